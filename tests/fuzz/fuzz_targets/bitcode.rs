//! Any bytes after bitcode's magic number give a module or a diagnostic, and never a panic.
#![no_main]

use spvd_queries::{Compiler, Request};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B") {
        let (mut compiler, mut request) = (Compiler::new(), Request::new(["input.bc"]));
        request.options.debug_lines = true;
        request.options.debug_info = true;
        compiler.set_source("input.bc", bytes);
        for diagnostic in compiler.build(&request).result.err().unwrap_or_default() {
            assert!(diagnostic.render(false).starts_with("error"));
        }
    }
});

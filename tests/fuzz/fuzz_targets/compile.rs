//! Any bytes give a module that spirv-val accepts or a located diagnostic, and the same after an edit as when clean.
#![no_main]

use std::{
    collections::HashSet,
    hash::BuildHasher,
    sync::{LazyLock, Mutex},
};

use spvd_queries::{Compiler, Diagnostic, Module, Request};

/// The hashes of the modules that have been validated, since most mutations leave the output as it was.
static VALIDATED: LazyLock<Mutex<HashSet<u64>>> = LazyLock::new(Mutex::default);

fn build(compiler: &mut Compiler, bytes: &[u8]) -> Result<Module, Vec<Diagnostic>> {
    compiler.set_source("input.ll", bytes);
    compiler.build(&Request::new(["input.ll"])).result
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let module = match build(&mut Compiler::new(), bytes) {
        Ok(module) => module,
        Err(diagnostics) => return assert!(diagnostics[0].render(false).contains("input.ll:")),
    };
    let mut validated = VALIDATED.lock().unwrap();
    let hash = validated.hasher().hash_one(module.words());
    if validated.insert(hash) {
        spvd_tests::validate(module.words(), &module.target_env().to_string());
        let (mut warm, third) = (Compiler::new(), bytes.len() / 3);
        _ = build(&mut warm, &[&bytes[..third], &bytes[2 * third..]].concat());
        assert_eq!(build(&mut warm, bytes).unwrap().words(), module.words());
    }
});

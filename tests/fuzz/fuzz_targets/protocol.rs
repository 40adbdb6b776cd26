//! Any bytes from a client or a daemon are a message or an error.
#![no_main]

use spvd_client::protocol::{Opening, Reply, Request, receive};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Opening::read(bytes);
    // Few mutations keep a length prefix right, so the same bytes are also tried behind one.
    for stream in [bytes, &[&(bytes.len() as u32).to_le_bytes(), bytes].concat()] {
        _ = receive::<Request>(stream);
        _ = receive::<Reply>(stream);
    }
});

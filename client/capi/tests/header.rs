//! The committed header is the one that cbindgen makes of the source.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let header = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs")).generate().unwrap();
    let changed = header.write_to_file(package.join("include/spvd.h"));
    assert!(!changed, "include/spvd.h was out of date and has been rewritten: review it and commit it");
}

//! Links `spvd` on Linux so that it starts quickly: at a fixed address, and with the C library inside it.
//!
//! Relocating its tables and loading three libraries took a fifth of a small build. `-C target-feature=+crt-static`
//! would do the same, but a package cannot ask for it, and it would reach the C API's shared library too.

use std::{env, ffi::OsString, fs, io, path::Path, process::Command};

/// The shared libraries that rustc names, and the archives that together stand in for each.
const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
const ARCHIVES: [&str; 8] =
    ["libgcc_eh.a", "libgcc.a", "libutil.a", "librt.a", "libpthread.a", "libm.a", "libdl.a", "libc.a"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=SPVD_SHARED_LIBC");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    if !variable("TARGET").ends_with("-linux-gnu") || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return Ok(());
    }
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // Flags may name another linker or a sanitizer, which the archives need not suit.
    let is_plain = variable("TARGET") == variable("HOST") && variable("CARGO_ENCODED_RUSTFLAGS").is_empty();
    if is_plain && variable("SPVD_SHARED_LIBC").is_empty() && ARCHIVES.into_iter().all(is_installed) {
        // A linker script takes each library's place, as glibc's own `libc.so` does.
        let (directory, script) = (variable("OUT_DIR"), format!("GROUP(-l:{})\n", ARCHIVES.join(" -l:")));
        for library in LIBRARIES {
            fs::write(Path::new(&directory).join(format!("lib{library}.so")), &script)?;
        }
        println!("cargo::rustc-link-arg-bins=-L{directory}");
        println!("cargo::rustc-link-arg-bins=-static");
    }
    Ok(())
}

/// The linker's driver answers with a whole path only for a file that it finds.
fn is_installed(archive: &str) -> bool {
    let driver = env::var_os("RUSTC_LINKER").unwrap_or(OsString::from("cc"));
    let answer = Command::new(driver).arg(format!("-print-file-name={archive}")).output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}

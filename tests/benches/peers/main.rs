//! spvd beside glslc, the Khronos translator and llc: `cargo bench -p spvd-tests --bench peers [-- PATH...]`.
//! A path is a folder of HLSL or a file of IR. Without any, it times generated programs.

mod hlsl;
mod ir;
#[allow(dead_code)]
#[path = "../../tests/daemon/support.rs"]
mod support;
mod timing;
mod workloads;

use std::{env, fs, path::PathBuf};

use spvd_tests::tools;

fn generated() {
    let shaders: Vec<_> = (0..200).map(|n| (PathBuf::from("pixel.frag"), workloads::pixel_shader(n))).collect();
    hlsl::compare("generated", &shaders);
    ir::print_heading();
    for functions in [20, 200, 2000] {
        ir::compare(&format!("kernel-{functions}"), &workloads::kernel_ir(functions));
    }
    for functions in [20, 200] {
        ir::compare(&format!("shader-{functions}"), &workloads::shader_ir(functions));
    }
}

fn main() {
    // `cargo test --all-targets` runs this too, without that argument.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    // Cargo starts a benchmark in its package's folder.
    let paths = env::args().skip(1).filter(|argument| argument != "--bench").map(|path| tools::workspace().join(path));
    let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
    if folders.is_empty() && files.is_empty() {
        return generated();
    }
    for folder in folders {
        hlsl::compare(&folder.display().to_string(), &hlsl::shaders_in(&folder));
    }
    if !files.is_empty() {
        ir::print_heading();
    }
    for file in files {
        ir::compare(&file.file_stem().unwrap().to_string_lossy(), &fs::read_to_string(&file).unwrap());
    }
}

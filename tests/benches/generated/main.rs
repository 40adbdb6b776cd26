//! How fast spvd's shaders run on lavapipe, beside llc's from the same IR: `cargo bench -p spvd-tests --bench generated`.

use std::{process::ExitCode, time::Instant};

use spvd_tests::{
    compile, to_words, tools,
    vulkan::{self, Resources},
};

const SHADERS: [&str; 3] = ["mandelbrot", "raymarch", "primes"];
const GROUPS: u32 = 2048;
const GROUP_SIZE: u32 = 64;
const MAX_RATIO: f64 = 1.1;

/// The seconds that one dispatch takes, with the pipeline's creation, and what it wrote.
fn run(words: &[u32], groups: u32) -> (f64, Vec<u32>) {
    let mut results = vec![0u32; (GROUPS * GROUP_SIZE) as usize];
    let start = Instant::now();
    vulkan::dispatch(words, "main", [groups, 1, 1], Resources::new().storage(0, 0, &mut results));
    (start.elapsed().as_secs_f64(), results)
}

fn main() -> ExitCode {
    println!("{:12} {:>8} {:>8} {:>6}", "shader", "spvd ms", "llc ms", "ratio");
    let mut holds = true;
    for name in SHADERS {
        let mut clang = tools::command("clang-22");
        clang.args([
            "-x",
            "hlsl",
            "--target=spirv1.6-unknown-vulkan1.3-compute",
            "-O3",
            "-S",
            "-emit-llvm",
            "-o",
            "-",
            "-I",
        ]);
        clang.arg(tools::workspace().join("tests/benches/generated"));
        let ir = tools::run(clang.arg(tools::workspace().join(format!("tests/benches/generated/{name}.hlsl"))));
        let theirs = to_words(&tools::pipe(tools::command("llc-22").args(["-O0", "-filetype=obj"]), ir.as_bytes()));
        let modules = [compile(&ir).words().to_vec(), theirs];
        assert!(run(&modules[0], GROUPS).1 == run(&modules[1], GROUPS).1, "{name}: the results differ");

        // Taking turns spreads the machine's noise over both. A dispatch of one group measures all but the work.
        let mut least = [[f64::INFINITY; 2]; 2];
        for _ in 0..9 {
            for (words, least) in modules.iter().zip(&mut least) {
                *least = [least[0].min(run(words, GROUPS).0), least[1].min(run(words, 1).0)];
            }
        }
        let [ours, theirs] = least.map(|[whole, overhead]| (whole - overhead) * 1e3);
        println!("{name:12} {ours:8.1} {theirs:8.1} {:6.2}", ours / theirs);
        holds &= ours / theirs <= MAX_RATIO;
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

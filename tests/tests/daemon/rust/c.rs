//! C and C++, through plain Clang.

use spvd_tests::{
    tools,
    vulkan::{self, Draw, Image, Resources, Sampler},
};

fn compile(source: &str, options: &[&str]) -> Vec<u32> {
    let mut clang = tools::command("clang-22");
    clang.args(["-ffreestanding", "-fconvergent-functions", "-S", "-emit-llvm", "-o", "-"]).args(options);
    clang.arg("-I").arg(tools::workspace().join("client/std/include")).arg("-");
    let ir = String::from_utf8(tools::pipe(&mut clang, source.as_bytes())).unwrap();
    spvd_tests::compile(&ir).words().to_vec()
}

#[test]
fn the_ir_of_each_cpu_computes_the_same() {
    let row = |id: u32| {
        let (step, chain) = (if id.is_multiple_of(2) { 2 * id } else { id * id }, (1..=id % 4 + 1).sum());
        let last = if id < 6 { id + 1 } else { 0 };
        [step, [4, 3, 3, 5][id as usize % 4], chain, 2 + id + (254 + id) % 256, (1 << id) >> 2, 70 - 10 * id, 8, last]
    };
    for target in ["--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu", "--target=wasm32"] {
        for options in [["-xc", "-O2", "-fPIC"], ["-xc", "-O0", "-g"], ["-xc++", "-O1", "-fno-exceptions"]] {
            let words = compile(include_str!("host.c"), &[&options[..], &[target]].concat());
            let mut rows = [[0u32; 8]; 8];
            vulkan::dispatch(&words, "compute", [1; 3], Resources::new().storage(0, 0, &mut rows));
            assert_eq!(rows, [0, 1, 2, 3, 4, 5, 6, 7].map(row), "{target} {options:?}");
        }
    }
}

#[test]
fn the_example_draws() {
    let source = include_str!("../../../../docs/examples/c/rings.c");
    // The test's pipeline wants both under one name.
    let named = source.replace("SPVD_VERTEX(cover)", r#"SPVD_ENTRY(cover, "name": "main", "stage": "Vertex")"#);
    let words = compile(
        &named.replace("SPVD_FRAGMENT(rings)", r#"SPVD_ENTRY(rings, "name": "main", "stage": "Fragment")"#),
        &["-xc", "-O2"],
    );
    let paper = Image::from_fn([2, 2], |x, y| [x as f32, y as f32, 1.0, 1.0]);
    let resources =
        Resources::new().push_constants(&[0.5f32, 8.0]).texture(0, 0, &paper).sampler(0, 1, Sampler::Nearest);
    let image = vulkan::draw(
        &Draw { vertex: &words, fragment: &words, attributes: &[], vertex_count: 3, size: [2, 2] },
        resources,
    );
    let (wave, [red, green, ..]) = ((0.125f32.sqrt() * 8.0 - 0.5).cos(), image.at(1, 0));
    assert!((red - wave).abs() < 1e-3 && green == 0.0, "{red} {green}");
}

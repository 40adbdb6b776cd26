//! C and C++, through plain Clang.

use spvd_queries::{Compiler, Request};
use spvd_tests::{
    tools,
    vulkan::{self, Draw, Image, Resources, Sampler},
};

const TARGETS: [&str; 3] = ["--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu", "--target=wasm32"];

fn ir_of(source: &str, options: &[&str]) -> String {
    let mut clang = tools::command("clang-22");
    clang.args(["-ffreestanding", "-fconvergent-functions", "-S", "-emit-llvm", "-o", "-"]).args(options);
    clang.arg("-I").arg(tools::workspace().join("client/std/include")).arg("-");
    String::from_utf8(tools::pipe(&mut clang, source.as_bytes())).unwrap()
}

fn compile(source: &str, options: &[&str]) -> Vec<u32> {
    spvd_tests::compile(&ir_of(source, options)).words().to_vec()
}

#[test]
fn the_ir_of_each_cpu_computes_the_same() {
    let row = |id: u32| {
        let (step, chain) = (if id.is_multiple_of(2) { 2 * id } else { id * id }, (1..=id % 4 + 1).sum());
        let last = if id < 6 { id + 1 } else { 0 };
        [step, [4, 3, 3, 5][id as usize % 4], chain, 2 + id + (254 + id) % 256, (1 << id) >> 2, 70 - 10 * id, 8, last]
    };
    for target in TARGETS {
        for options in [["-xc", "-O2", "-fPIC"], ["-xc", "-O0", "-g"], ["-xc++", "-O1", "-fno-exceptions"]] {
            let words = compile(include_str!("host.c"), &[&options[..], &[target]].concat());
            let mut rows = [[0u32; 8]; 8];
            vulkan::dispatch(&words, "compute", [1; 3], Resources::new().storage(0, 0, &mut rows));
            assert_eq!(rows, [0, 1, 2, 3, 4, 5, 6, 7].map(row), "{target} {options:?}");
        }
    }
}

#[test]
fn pointers_and_their_bits_agree() {
    for target in TARGETS {
        for level in ["-O0", "-O2"] {
            let words = compile(include_str!("addresses.c"), &["-xc", level, target]);
            let mut numbers: [u32; 17] = std::array::from_fn(|at| if at < 8 { at as u32 } else { 0 });
            vulkan::dispatch(&words, "compute", [1; 3], Resources::new().storage(0, 0, &mut numbers));
            assert_eq!(numbers[8..], [1, 1, 1, 1, 1, 1, 1, 1, 0], "{target} {level}");
        }
    }
}

#[test]
fn an_address_in_a_static_is_refused_in_any_type() {
    for keep in
        ["kept = (unsigned long)local", "unsigned *row[] = {local, 0}; __builtin_memcpy(&kept, row + n[0], n[1])"]
    {
        let source = format!(
            r#"#include "spvd_shader.h"
            static unsigned long kept;
            __attribute__((noinline)) static unsigned get(unsigned at) {{ return ((unsigned *)kept)[at]; }}
            SPVD_STORAGE_BUFFER(numbers, 0, 0);
            SPVD_COMPUTE(compute, 1, 1, 1) {{
                unsigned *n = spvd_contents(unsigned, numbers), local[] = {{n[0], n[1]}};
                {keep};
                n[2] = get(n[3]);
            }}"#
        );
        let mut compiler = Compiler::new();
        compiler.set_source("a.ll", ir_of(&source, &["-xc", "-O2", TARGETS[0]]));
        let faults = compiler.build(&Request::new(["a.ll"])).result.unwrap_err();
        assert!(faults[0].message.contains("in a static variable"), "{}", faults[0]);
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

//! `!spirv.Decorations` with every number, on every kind of target: each gives a valid module or a refusal.

use std::collections::HashSet;

use spvd_tests::{compile, disassemble, validate};

use crate::reader::{assert_refused, build};

const OPERANDS: [&str; 7] =
    ["", ", i32 0", ", i32 3", ", i32 999", r#", !"a""#, r#", !"a", i32 1"#, r#", !"a", i32 2"#];

const KERNELS: [&str; 7] = [
    "@v = addrspace(1) global i32 0, DECORATED }",
    "@v = external addrspace(7) global i32, DECORATED } define void @f() { load i32, ptr addrspace(7) @v ret void }",
    "define spir_kernel void @k(ptr addrspace(1) %p) !spirv.ParameterDecorations !{!{DECORATION}} { ret void }",
    "define void @f(i32 %i) { add i32 %i, %i, DECORATED } ret void }",
    "define void @f(float %x) { fadd float %x, %x, DECORATED } ret void }",
    "define void @f(float %x) { fptosi float %x to i32, DECORATED } ret void }",
    "define void @f() { alloca [4 x i32], DECORATED } ret void }",
];

fn shader(stage: &str, globals: &str, body: &str) -> String {
    format!(r#"{globals} define void @main() "hlsl.shader"="{stage}" {{ {body} ret void }}"#)
}

/// A pixel shader that writes an output of each type, with those decorations.
fn outputs(variables: &[(&str, &str)]) -> String {
    let (mut globals, mut body) = (String::new(), String::new());
    for (n, (ty, decorations)) in variables.iter().enumerate() {
        globals += &format!("@v{n} = external addrspace(8) global {ty}, !spirv.Decorations !{{{decorations}}}\n");
        body += &format!("store {ty} zeroinitializer, ptr addrspace(8) @v{n}\n");
    }
    shader("pixel", &globals, &body).replace("define", "«define")
}

fn shaders() -> Vec<String> {
    let variable = |(stage, space, other): (&str, u32, &str)| {
        let global = format!("@v = external addrspace({space}) global <4 x float>, DECORATED {other} }}");
        shader(stage, &global, &format!("load volatile <4 x float>, ptr addrspace({space}) @v"))
    };
    let (location, position) = (", !{i32 30, i32 0}", ", !{i32 11, i32 0}");
    let variables = [
        ("vertex", 7, location),
        ("vertex", 8, position),
        ("pixel", 7, location),
        ("pixel", 8, location),
        ("compute", 3, ""),
        ("compute", 13, ""),
    ];
    let helper = "define float @f(float %x) { %y = fadd float %x, %x, DECORATED } ret float %y }";
    variables.into_iter().map(variable).chain([shader("compute", helper, "call float @f(float 1.0)")]).collect()
}

#[test]
fn no_decoration_makes_an_invalid_module() {
    let targets = KERNELS.map(|ir| (ir.to_owned(), "spv1.4")).into_iter();
    let mut modules = HashSet::new();
    for (target, env) in targets.chain(shaders().into_iter().map(|ir| (ir, "vulkan1.3"))) {
        for (number, operands) in (0..48).chain([4469, 5635]).flat_map(|number| OPERANDS.map(|it| (number, it))) {
            let ir = target.replace("DECORATED", "!spirv.Decorations !{DECORATION");
            match build(ir.replace("DECORATION", &format!("!{{i32 {number}{operands}}}"))) {
                Ok(words) if modules.insert(words.clone()) => validate(&words, env),
                Ok(_) => {}
                Err(diagnostics) => assert!(!diagnostics[0].message.contains("expected"), "{}", diagnostics[0]),
            }
        }
    }
    assert!(modules.len() > 100, "only {} were accepted", modules.len());
}

#[test]
fn outputs_share_a_location_only_by_component_or_index() {
    let (first, second_source) = ("!{i32 30, i32 0}", "!{i32 30, i32 0}, !{i32 32, i32 1}");
    let from_third = "!{i32 30, i32 0}, !{i32 31, i32 2}";
    let shared = outputs(&[("<2 x float>", first), ("<2 x float>", from_third), ("<4 x float>", second_source)]);
    let listing = disassemble(compile(&shared.replace('«', "")).words());
    assert!(listing.contains("%v1 Component 2") && listing.contains("%v2 Index 1"), "{listing}");
    assert_refused(&outputs(&[("<3 x float>", first), ("float", from_third)]), "two variables at location 0");
    assert_refused(&outputs(&[("<3 x float>", from_third)]), "fits the rest of its location");
}

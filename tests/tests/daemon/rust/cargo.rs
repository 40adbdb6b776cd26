//! Cargo as a front end: what it reads, what it says, and what a save costs.

use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

use spvd_tests::tools;

use crate::support::{Sandbox, message};

const SHADER: &str = r#"#![cfg_attr(target_arch = "spirv", no_std)]
use spirv_std::spirv;

mod untouched {
    #[inline(never)]
    pub fn halve(x: u32) -> u32 { x / 2 }
}

#[spirv(compute(threads(1)))]
pub fn fill(#[spirv(storage_buffer, binding = 0)] words: &mut [u32; 2]) {
    *words = [common::number() + if cfg!(feature = "loud") { 5000 } else { 0 }, untouched::halve(words[1])];
}
"#;

fn common(number: u32) -> String {
    format!("#![no_std]\n#[inline(never)]\npub fn number() -> u32 {{ {number} }}\n")
}

fn workspace() -> Sandbox {
    let library = tools::workspace().join("client/std");
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let dependencies = format!(
        "[dependencies]\ncommon.path = \"../common\"\nspirv-std = {{ package = \"spvd-std\", path = {library:?} }}\n"
    );
    let manifest = format!("{}[lib]\ncrate-type = [\"dylib\"]\n[features]\nloud = []\n{dependencies}", package("sky"));
    Sandbox::with(&[
        ("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"sky\", \"common\"]\n"),
        // It pins what this checkout has fetched.
        ("Cargo.lock", include_str!("../../../../Cargo.lock")),
        ("sky/Cargo.toml", &manifest),
        ("sky/src/lib.rs", SHADER),
        ("common/Cargo.toml", &package("common")),
        ("common/src/lib.rs", &common(1001)),
        ("spvd.toml", "out-dir = \"out\"\n[[module]]\nsources = [\"sky/Cargo.toml\"]\n"),
    ])
}

fn has(sandbox: &Sandbox, output: &str, constant: u32) -> bool {
    spvd_tests::disassemble(&spvd_tests::to_words(&sandbox.read(output)))
        .contains(&format!("OpConstant %uint {constant}"))
}

/// These are one test, because a new workspace must first check glam.
#[test]
fn a_workspace_is_built_watched_and_explained() {
    let sandbox = workspace();
    sandbox.run("spvd build sky/Cargo.toml -o first.spv").succeeds();
    assert!(has(&sandbox, "first.spv", 1001) && !sandbox.path("target").exists());
    features_and_entry_points_are_chosen(&sandbox);
    a_file_that_is_put_back_is_noticed(&sandbox);
    saves_are_followed(&sandbox);
    what_a_gpu_cannot_do_is_refused_at_its_line(&sandbox);
    a_nightly_feature_is_warned_of(&sandbox);
    interfaces_keep_their_signs_and_rounding_its_order(&sandbox);
    parameters_are_read_as_rust_gpu_reads_them(&sandbox);

    sandbox.write("sky/src/lib.rs", SHADER);
    sandbox.write("common/src/lib.rs", common(1001));
    sandbox.run("spvd build sky/Cargo.toml -o last.spv").succeeds();
    let elsewhere = workspace();
    tools::run(elsewhere.command("spvd build sky/Cargo.toml -o clean.spv").env("SPVD_CACHE", "off"));
    assert!([sandbox.read("last.spv"), elsewhere.read("clean.spv")].iter().all(|it| *it == sandbox.read("first.spv")));
}

fn features_and_entry_points_are_chosen(sandbox: &Sandbox) {
    sandbox.run("spvd build sky/Cargo.toml --entry fill -Dloud --debug-info -o loud.spv").succeeds();
    let text = spvd_tests::disassemble(&spvd_tests::to_words(&sandbox.read("loud.spv")));
    assert!(has(sandbox, "loud.spv", 5000) && text.contains("pub fn halve"), "{text}");
    sandbox.run("spvd build sky/Cargo.toml --entry main").exits(1, "no entry point `main`; the crate has `fill`");
    sandbox.run("spvd build common/Cargo.toml").exits(1, "the crate has no entry point");
}

fn a_file_that_is_put_back_is_noticed(sandbox: &Sandbox) {
    sandbox.run("spvd build sky/Cargo.toml -o old.spv").succeeds();
    sandbox.write("common/src/lib.rs", common(1002));
    let file = File::options().write(true).open(sandbox.path("common/src/lib.rs")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    sandbox.run("spvd build sky/Cargo.toml -o old.spv").succeeds();
    assert!(has(sandbox, "old.spv", 1002));
}

fn saves_are_followed(sandbox: &Sandbox) {
    let watch = sandbox.start("spvd watch --json").once_ready();
    // The first build may have come from the cache, and lowered nothing.
    sandbox.save("common/src/lib.rs", common(std::process::id() + 10_000));
    watch.expect("built", "sky");
    sandbox.save("common/src/lib.rs", common(1003));
    // It is one function: the first attempt only finds that it needs the other files.
    assert_eq!(watch.expect("built", "sky")["executed"]["lower"], 2);
    assert!(has(sandbox, "out/sky.spv", 1003));

    sandbox.save("common/src/lib.rs", "#![no_std]\nmod later;\npub use later::number;\n");
    let failure = watch.expect("failed", "sky");
    assert!(message(&failure).contains("file not found for module `later`"), "{failure}");
    assert_eq!(failure["diagnostics"][0]["line"], 2);
    sandbox.save("common/src/later.rs", "pub fn number() -> u32 { let unused = 1; 1004 }\n");
    assert!(watch.expect("built", "sky")["warnings"][0]["message"].as_str().unwrap().contains("unused variable"));
    assert!(has(sandbox, "out/sky.spv", 1004));

    sandbox
        .save("sky/Cargo.toml", sandbox.text("sky/Cargo.toml").replace("loud = []", "loud = []\ndefault = [\"loud\"]"));
    watch.expect("built", "sky");
    assert!(has(sandbox, "out/sky.spv", 5000));
    drop(watch);
    fs::write(sandbox.path("sky/Cargo.toml"), sandbox.text("sky/Cargo.toml").replace("default = [\"loud\"]", ""))
        .unwrap();
}

fn what_a_gpu_cannot_do_is_refused_at_its_line(sandbox: &Sandbox) {
    let cases = [
        ("std::hint::black_box(vec![x; 9]).len() as u32", "a shader has no heap"),
        ("{ println!(\"{x}\"); x }", "a shader has no input or output"),
        ("if x < 2 { x } else { helper(x - 1) + helper(x - 2) }", "`common::helper` is recursive"),
    ];
    sandbox.write("sky/src/lib.rs", SHADER.replace("common::number()", "common::outer(words[0])"));
    for (body, reason) in cases {
        let helper = format!("#[inline(never)]\npub fn helper(x: u32) -> u32 {{\n    {body}\n}}\n");
        sandbox.write("common/src/lib.rs", format!("{helper}pub fn outer(x: u32) -> u32 {{ helper(x) }}\n"));
        let outcome =
            sandbox.run("spvd build sky/Cargo.toml -o no.spv").exits(1, reason).exits(1, "(in fill > outer > helper)");
        outcome.exits(1, "--> common/src/lib.rs:3:").exits(1, "called by `fill` at sky/src/lib.rs:11:");
    }
    sandbox.write("common/src/lib.rs", sandbox.text("common/src/lib.rs").replace("{ helper(x) }", "{ x }"));
    sandbox.run("spvd build sky/Cargo.toml -o unreached.spv").succeeds();

    let parameters = [
        ("#[spirv(uniform, binding = 0)] a: &mut u32", "cannot be `&mut`"),
        ("#[spirv(storage_buffer)] a: &[u32]", "needs a `binding`"),
        ("a: Option<f32>", "cannot pass between stages"),
        ("#[spirv(push_constant)] a: &&u32", "cannot hold the pointer"),
        ("#[spirv(colour)] a: f32", "`colour` is not a builtin"),
    ];
    for (parameter, reason) in parameters {
        sandbox.write("sky/src/lib.rs", format!("#[spirv_std::spirv(fragment)]\nfn f(\n{parameter}) {{ _ = a; }}\n"));
        sandbox.run("spvd build sky/Cargo.toml -o no.spv").exits(1, reason).exits(1, "--> sky/src/lib.rs:3:");
    }
    sandbox.write("sky/src/lib.rs", "\n#[spirv_std::spirv(vertex)]\nfn f() { spirv_std::arch::kill() }\n");
    sandbox
        .run("spvd build sky/Cargo.toml -o no.spv")
        .exits(1, "a vertex shader cannot discard")
        .exits(1, "--> sky/src/lib.rs:3:");
}

fn a_nightly_feature_is_warned_of(sandbox: &Sandbox) {
    sandbox.write("common/src/lib.rs", common(1001));
    sandbox.write("sky/src/lib.rs", format!("\n#![cfg_attr(target_arch = \"spirv\", feature(lang_items))]\n{SHADER}"));
    let event = sandbox.run("spvd build sky/Cargo.toml --json").exits(0, "sky/src/lib.rs:2:1").json();
    assert!(event["warnings"][0]["message"].as_str().unwrap().contains("is false in this crate"), "{event}");
    assert_eq!(event["warnings"][0]["line"], 2);
}

fn interfaces_keep_their_signs_and_rounding_its_order(sandbox: &Sandbox) {
    let source = "use spirv_std::{Image, arch, glam::*, spirv};
        #[repr(C)] pub struct Mixed { signed: IVec4, unsigned: UVec4, row: [i32; 2] }
        #[derive(Clone, Copy)] pub struct Id(u32);
        #[spirv(vertex)]
        pub fn vertex(#[spirv(instance_index)] id: Id, given: Mixed, v: Vec4, passed: &mut Mixed, rounded: &mut Vec4) {
            *passed = Mixed { unsigned: given.unsigned + id.0, ..given };
            *rounded = if arch::any(v.cmpgt(Vec4::ONE)) { v.round() } else { v };
        }
        #[spirv(compute(threads(1)))]
        pub fn paint(#[spirv(binding = 0)] image: &Image!(2D, format = r32f, sampled = false)) {
            unsafe { image.write(UVec2::ZERO, Vec4::ONE) };
        }";
    sandbox.write("sky/src/lib.rs", source);
    sandbox.run("spvd build sky/Cargo.toml --fast-math --validate -o mixed.spv").succeeds();
    let text = spvd_tests::disassemble(&spvd_tests::to_words(&sandbox.read("mixed.spv")));
    assert!(text.contains("OpTypeStruct %v4int %v4uint %_arr_int"), "{text}");
    // glam rounds by adding and subtracting a large number.
    assert_eq!(text.matches("NoContraction").count(), 2, "{text}");
}

fn parameters_are_read_as_rust_gpu_reads_them(sandbox: &Sandbox) {
    let source = r#"use spirv_std::{glam::*, spirv};
        #[spirv(vertex)]
        pub fn vertex<'a>(
            #[spirv(vertex_index)] index: usize,
            #[spirv(input)] offset: isize,
            #[cfg_attr(feature = "loud", spirv(location = 5))]
            #[cfg_attr(not(feature = "loud"), spirv(location = 2))]
            passed: &'a mut f32,
            #[cfg_attr(target_arch = "spirv", spirv(position))] position: &mut Vec4,
        ) {
            (*passed, *position) = (offset as f32, [Vec4::X, Vec4::Y, Vec4::Z][index % 3]);
        }"#;
    sandbox.write("sky/src/lib.rs", source);
    for (flags, location) in [("", 2), ("-Dloud", 5)] {
        let reflection = sandbox.run(&format!("spvd reflect sky/Cargo.toml --fast-math {flags}")).succeeds().json();
        let entry = &reflection["entry_points"][0];
        assert_eq!(entry["inputs"][0]["type"]["scalar"], "i32", "{entry}");
        assert!(entry["outputs"].as_array().unwrap().iter().any(|it| it["location"] == location), "{entry}");
    }
}

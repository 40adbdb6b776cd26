//! The crate in tests/shaders, on the CPU and on lavapipe.

use std::sync::OnceLock;

use spirv_std::glam::{Mat3, Mat4, UVec3, Vec2, Vec3, Vec4};
use spvd_test_shaders::{
    compute::{self, Particle, Step},
    language::{APPROXIMATE, Case, EXACT},
};
use spvd_tests::{
    tools,
    vulkan::{self, Draw, Image, Resources, Sampler},
};

use super::lasting;

fn build(options: &[&str]) -> Vec<u32> {
    let mut spvd = tools::spvd();
    spvd.arg("build").arg(tools::workspace().join("tests/shaders/Cargo.toml")).args(["-o", "-"]).args(options);
    let words = spvd_tests::to_words(&tools::pipe(spvd.env("SPVD_CACHE", lasting("cache")), &[]));
    spvd_tests::validate(&words, "vulkan1.3");
    words
}

/// Of every entry point. A driver is given only one of them.
fn module() -> &'static [u32] {
    static MODULE: OnceLock<Vec<u32>> = OnceLock::new();
    MODULE.get_or_init(|| build(&[]))
}

fn only(entries: &[&str], options: &[&str]) -> Vec<u32> {
    build(&entries.iter().flat_map(|entry| ["--entry", entry]).chain(options.iter().copied()).collect::<Vec<_>>())
}

fn run_alike(cases: &[Case], agree: impl Fn(u32, u32) -> bool) {
    let words = only(&cases.iter().map(|case| case.0).collect::<Vec<_>>(), &[]);
    let mut random = fastrand::Rng::with_seed(7);
    let inputs: Vec<u32> =
        (0..64).chain([u32::MAX, 1 << 31]).chain((0..190).map(|_| random.u32(..) >> random.u32(..20))).collect();
    let mut failures = Vec::new();
    for (entry, on_cpu) in cases {
        let mut outputs = inputs.clone();
        vulkan::dispatch(&words, entry, [inputs.len() as u32 / 8, 1, 1], Resources::new().storage(0, 0, &mut outputs));
        let wrong = inputs.iter().zip(outputs).find(|&(&input, output)| !agree(on_cpu(input), output));
        failures.extend(wrong.map(|(&input, output)| format!("{entry}({input}) is {}, not {output}", on_cpu(input))));
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn ordinary_rust_gives_what_it_gives_on_the_cpu() {
    run_alike(EXACT, |cpu, gpu| cpu == gpu);
}

#[test]
fn the_functions_of_libm_are_close_to_the_cpus() {
    run_alike(APPROXIMATE, |cpu, gpu| (f32::from_bits(cpu) / f32::from_bits(gpu) - 1.0).abs() < 1e-4);
}

#[test]
fn ordinary_rust_needs_no_capability_with_fast_math() {
    let entries: Vec<_> = EXACT.iter().map(|case| case.0).filter(|entry| !entry.contains("widest")).collect();
    let text = spvd_tests::disassemble(&only(&entries, &["--fast-math"]));
    assert_eq!(
        text.lines().filter_map(|line| line.trim().strip_prefix("OpCapability ")).collect::<Vec<_>>(),
        ["Shader"]
    );
}

#[test]
fn a_function_that_takes_references_stays_a_function() {
    let text = spvd_tests::disassemble(module());
    for name in ["language::Body::advance", "language::area", "compute::checked"] {
        assert!(text.contains(&format!("\"spvd_test_shaders::{name}\"")), "{name}");
    }
}

#[test]
fn every_stage_has_its_modes_and_locations() {
    let text = spvd_tests::disassemble(module());
    let expected = [
        "OpEntryPoint Geometry",
        "OpEntryPoint TessellationControl",
        "OpEntryPoint TessellationEvaluation",
        "OpEntryPoint TaskEXT",
        "OpEntryPoint MeshEXT",
        "%graphics__ends Invocations 1",
        "%graphics__evaluate SpacingFractionalOdd",
        "%graphics__mesh OutputPrimitivesEXT 1",
        "%centre Patch",
        "%centre Location 1",
        "%numbers PerPrimitiveEXT",
        "%weights Location 6",
        "%bones Location 8",
        "%below InputAttachmentIndex 1",
        "OpEmitMeshTasksEXT %uint_2 %uint_1 %uint_1 %payload",
        "%position Invariant",
    ];
    assert_eq!(expected.iter().filter(|line| !text.contains(**line)).collect::<Vec<_>>(), [&""; 0]);
}

/// The words of values whose padding may hold anything.
#[allow(unsafe_code)]
fn words_of<T: Copy>(values: &mut [T]) -> &mut [u32] {
    // SAFETY: they are only copied to and from the driver's memory, which leaves valid values in them.
    unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values) / 4) }
}

#[test]
fn structs_have_the_layout_that_the_engine_gives_them() {
    let particle = |number: u32| {
        let t = number as f32;
        let (turn, pair) = (Mat3::from_diagonal(Vec3::new(1.0, 2.0, t)), (0, [Vec2::splat(t), Vec2::X]));
        Particle {
            age: t,
            colour: Vec4::new(t, 1.0, 2.0, 3.0),
            position: Vec3::splat(t),
            turn,
            parent: (number == 1).then_some(8),
            pair,
        }
    };
    let mut step = [Step { time: 0.5, transform: Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0)), wind: Vec3::Y }];
    let (mut on_cpu, mut on_gpu) = ([0, 1, 2].map(particle), [0, 1, 2].map(particle));
    (0..3).for_each(|x| compute::particles(UVec3::new(x, 0, 0), &step[0], &mut on_cpu, &20, 6));
    let resources = Resources::new().storage(0, 0, words_of(&mut on_gpu)).uniform(0, 1, words_of(&mut step));
    vulkan::dispatch(
        &only(&["particles"], &[]),
        "particles",
        [3, 1, 1],
        resources.push_constants(&[20u32]).specialize(3, 6),
    );
    assert_eq!(on_gpu, on_cpu);
}

#[test]
fn a_panic_ends_the_invocation_and_can_say_where() {
    let mut words = [0u32, 1, 2, 3, 4, 1, 99, 3];
    vulkan::dispatch(&only(&["panics"], &[]), "panics", [1; 3], Resources::new().storage(0, 0, &mut words));
    assert_eq!(words, [1, 120, 1, 73, 1, 120, 1, 73]);
    let source = include_str!("../../../shaders/src/compute.rs");
    let line = source.lines().position(|line| line.contains("assert_ne!")).unwrap() + 1;
    let text = spvd_tests::disassemble(&only(&["panics"], &["--report-panics"]));
    assert!(text.contains(&format!("panicked at tests/shaders/src/compute.rs:{line}:5")), "{text}");
}

#[test]
fn invocations_cooperate() {
    let words = only(&["reduce", "atomics", "subgroups"], &[]);
    let mut values: Vec<u32> = (0..64).collect();
    vulkan::dispatch(&words, "reduce", [1; 3], Resources::new().storage(0, 0, &mut values));
    assert_eq!(values, (0..64).map(|id| 2016 + 63 - id).collect::<Vec<_>>());

    let (mut counts, mut least, mut bits) = ([0u32; 3], [0i32], [0u32]);
    let resources = Resources::new().storage(0, 0, &mut counts).storage(0, 1, &mut least).storage(0, 2, &mut bits);
    vulkan::dispatch(&words, "atomics", [2, 1, 1], resources);
    assert_eq!((counts, least, bits), ([2016, 64, 9], [-58], [u32::MAX >> 1]));

    let mut rows = [[0u32; 10]; 4];
    vulkan::dispatch(&words, "subgroups", [1; 3], Resources::new().storage(0, 0, &mut rows));
    let row =
        |id: u32| [6, 2 << id, -2i32 as u32, 2 * (id ^ 1), 7, 2 + 10 * (id / 2), 31, u32::from(id == 0), 3, 3 - id];
    assert_eq!(rows, [0, 1, 2, 3].map(row));
}

#[test]
fn images_are_sampled_fetched_and_measured() {
    let texel = |x: u32, y: u32| [(x + 10 * y) as f32, 1.0, 2.0, 3.0];
    let (image, mut results) = (Image::from_fn([4, 2], texel), [[0f32; 4]; 5]);
    let resources = Resources::new().storage(0, 0, &mut results).texture(0, 1, &image).sampler(0, 2, Sampler::Nearest);
    vulkan::dispatch(&only(&["textures"], &[]), "textures", [1; 3], resources);
    assert_eq!(results, [texel(3, 0), texel(1, 1), [10.0, 11.0, 1.0, 0.0], texel(2, 1), [4.0, 2.0, 1.0, 4.0]]);
}

#[test]
fn a_vertex_and_a_fragment_shader_draw() {
    let both = only(&["main"], &[]);
    let draw = Draw { vertex: &both, fragment: &both, attributes: &[], vertex_count: 3, size: [4, 4] };
    let image = vulkan::draw(&draw, Resources::new());
    assert_eq!([image.at(1, 2), image.at(3, 2)], [[0.375, 0.25, 1.0, -3.0], [0.0; 4]]);
}

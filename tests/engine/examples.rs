//! The examples in docs/examples do what they say.

use std::fs;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use spvd_tests::{
    compile,
    example::Example,
    opencl::{self, Argument},
    to_words, tools, validate,
    vulkan::{self, Resources},
};

use crate::game::Build;

/// Builds the example project, and returns each module.
fn built<const N: usize>(names: [&str; N]) -> [Vec<u32>; N] {
    let example = Example::copy();
    tools::run(example.command("spvd").arg("build"));
    assert_eq!(fs::read_dir(example.path("build")).unwrap().count(), 2, "every example is to be tested");
    names.map(|name| to_words(&fs::read(example.path(&format!("build/{name}.spv"))).unwrap()))
}

/// As wgpu and Bevy take SPIR-V.
#[track_caller]
fn assert_naga_loads(name: &str, words: &[u32]) {
    let module = naga::front::spv::parse_u8_slice(bytemuck::cast_slice(words), &Default::default());
    let module = module.unwrap_or_else(|error| panic!("naga cannot read {name}: {error:?}"));
    let checked = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    checked.unwrap_or_else(|error| panic!("naga refuses {name}: {error:?}"));
    assert_eq!(module.entry_points.len(), 1, "{name}");
}

#[test]
fn saxpy_scales_and_adds() {
    let module = compile(include_str!("../../docs/examples/saxpy.ll"));
    let (mut x, mut y) = ([1f32, 2., 3.], [10f32, 20., 30.]);
    let mut arguments = [Argument::value(&0.5f32), Argument::buffer(&mut x), Argument::buffer(&mut y)];
    opencl::run(module.words(), "saxpy", 3, &mut arguments);
    assert_eq!(y, [10.5, 21., 31.5]);
}

#[test]
fn tonemap_maps_as_many_colours_as_it_is_told() {
    let [words] = built(["tonemap"]);
    validate(&words, "vulkan1.3");
    let mut colours = [[0.5f32, 1.5, 3.5, 0.25]; 2];
    let settings = [2f32.to_bits(), 1];
    vulkan::dispatch(&words, "main", [1, 1, 1], Resources::new().storage(0, 0, &mut colours).push_constants(&settings));
    assert_eq!(colours, [[0.5, 0.75, 0.875, 0.25], [0.5, 1.5, 3.5, 0.25]]);
}

#[test]
fn the_example_shaders_load_in_naga() {
    let names = ["dusk", "tonemap"];
    for (name, words) in names.into_iter().zip(built(names)) {
        validate(&words, "vulkan1.3");
        assert_naga_loads(name, &words);
    }
}

#[test]
fn the_drawing_shaders_of_the_game_tests_load_in_naga() {
    for name in ["mesh.vertex", "mesh.pixel", "skinning.vertex", "screen.vertex"] {
        assert_naga_loads(name, Build::USUAL.compile(name).words());
    }
}

//! From saving a file to new pixels, through Clang, the daemon, the viewer and lavapipe.

use std::{fs::File, io::BufReader, process::Command};

use spirv_std::glam::{Vec2, Vec4};
use spvd_tests::{
    example::{Example, Running},
    tools,
};

fn viewer(example: &Example, module: &str) -> Command {
    let mut command = example.command(env!("CARGO_BIN_EXE_spvd-viewer"));
    command.args([module, "--headless", "frames", "--size", "96", "54"]);
    command
}

fn pixels(example: &Example, path: &str) -> Vec<u8> {
    let mut png = png::Decoder::new(BufReader::new(File::open(example.path(path)).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; 96 * 54 * 4];
    png.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn pixels_follow_an_included_header_and_outlast_its_errors() {
    let example = Example::copy();
    let viewer = Running::start(&mut viewer(&example, "dusk"));
    let save = |file: &str, from: &str, to: &str| {
        example.edit(&format!("shaders/{file}"), from, to);
        pixels(&example, &viewer.line())
    };
    // The nearest ridge fills the last row, and is the colour of ROCK.
    let ground = |pixels: &[u8]| pixels.last_chunk::<4>().copied();
    assert_eq!(ground(&pixels(&example, &viewer.line())), Some([13, 10, 31, 255]));

    let red = save("palette.hlsli", "float3(0.05, 0.04, 0.12)", "float3(1, 0, 0)");
    assert_eq!(ground(&red), Some([255, 0, 0, 255]));
    assert!(save("palette.hlsli", "float3(1, 0, 0)", "float3(1, 0,") == red, "a broken header changed the picture");
    let green = save("palette.hlsli", "float3(1, 0,", "float3(0, 1, 0)");
    assert_eq!(ground(&green), Some([0, 255, 0, 255]));

    // This one compiles, but reads more push constants than the viewer has.
    assert!(save("dusk.hlsl", "float seconds;", "float extra, seconds;") == green, "an unfit shader was drawn");
}

#[test]
fn the_picture_is_black_until_the_first_good_build() {
    let example = Example::copy();
    let output = tools::output(viewer(&example, "tonemap").args(["--frames", "1"]), &[]);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaint.contains("it has no pixel shader"), "{complaint}");
    assert!(pixels(&example, "frames/0000.png").chunks(4).all(|pixel| pixel == [0, 0, 0, 255]));
}

#[test]
fn an_unknown_module_is_refused() {
    let output = tools::output(&mut viewer(&Example::copy(), "dawn"), &[]);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && complaint.contains("no module `dawn`"), "{complaint}");
}

#[test]
fn a_shader_in_rust_draws_what_it_computes_on_the_cpu() {
    let example = Example::copy();
    let mut viewer = viewer(&example, "embers");
    viewer.args(["--frames", "1", "--manifest"]).arg(tools::workspace().join("docs/examples/embers/spvd.toml"));
    tools::run(viewer.env("SPVD_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/rust/cache")));
    let frame = embers::Frame { size: Vec2::new(96.0, 54.0), seconds: 0.0 };
    for (drawn, at) in pixels(&example, "frames/0000.png").chunks(4).zip(0..) {
        let mut colour = Vec4::ZERO;
        embers::main_fs(Vec4::new((at % 96) as f32 + 0.5, (at / 96) as f32 + 0.5, 0.0, 1.0), &frame, &mut colour);
        let drawn = Vec4::from_array(std::array::from_fn(|channel| f32::from(drawn[channel]) / 255.0));
        assert!(drawn.abs_diff_eq(colour.min(Vec4::ONE), 0.02), "pixel {at} is {drawn}, not {colour}");
    }
}

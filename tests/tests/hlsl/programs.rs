//! Shaders that check their own values. programs/check.hlsli says how.

use std::{fs, path::PathBuf};

use spvd_tests::{
    tools,
    vulkan::{self, Image, Resources, Sampler},
};

use crate::support::{module, run_in};

const HELD: u32 = 1;

fn folder() -> PathBuf {
    tools::workspace().join("tests/tests/hlsl/programs")
}

fn check(name: &str, clang: &str) {
    let folder = folder();
    let source = fs::read_to_string(folder.join(format!("{name}.hlsl"))).unwrap();
    let words = module(run_in(&folder, tools::path(clang), &format!("build {name}.hlsl --stage compute -o -")));

    let mut verdicts = vec![0u32; source.lines().count() + 1];
    let (floats, mut integers): (Vec<f32>, Vec<u32>) = (0..256u16).map(|it| (f32::from(it), u32::from(it))).unzip();
    let mut stored = floats.clone();
    let image = Image::from_fn([4, 4], |x, y| [x, y, x + 4 * y, 1].map(|it| it as f32));
    let buffers = Resources::new().storage(0, 0, &mut verdicts).uniform(0, 1, &floats);
    let buffers = buffers.storage(0, 2, &mut stored).storage(0, 3, &mut integers);
    vulkan::dispatch(&words, "main", [1; 3], buffers.texture(0, 4, &image).sampler(0, 5, Sampler::Nearest));

    let checks: Vec<_> = source.lines().zip(1..).filter(|(text, _)| text.contains("CHECK(")).collect();
    let failed: Vec<_> = checks.iter().filter(|&&(_, line)| verdicts[line] != HELD).collect();
    assert!(!checks.is_empty() && failed.is_empty(), "with {clang}: {failed:#?}");
}

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            ["clang-23", "clang-22"].into_iter().for_each(|clang| check(stringify!($name), clang));
        }
    )*};
}

/// Clang 22 reads only the lowest bit, of which spvd warns.
#[test]
fn any_bits_of_the_host_are_true() {
    check("booleans", "clang-23");
    let output = run_in(&folder(), tools::path("clang-22"), "build booleans.hlsl -o -");
    assert!(String::from_utf8_lossy(&output.stderr).contains("lowest bit"));
}

programs!(
    buffers,
    functions,
    initializers,
    intrinsics,
    matrices,
    members,
    operators,
    overloads,
    preprocessor,
    promotions,
    sharing,
    textures
);

use spvd_tests::vulkan::{Image, Resources, Sampler};

use super::{TARGETS, assert_refused, check_calls, demands, listing, shader};

/// Declares the type `%Image` from the parameters of `spirv.Image`, and `%Sampler`.
fn types(image: &str) -> String {
    format!("%Image = type target({image})\n%Sampler = type target(\"spirv.Sampler\")")
}

const HANDLES: &str =
    "  %t = call %Image @llvm.spv.resource.handlefrombinding.tspirv.Image_f32t(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %s = call %Sampler @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32 0, i32 1, i32 1, i32 0, ptr @name)\n";
const PLAIN: &str = r#""spirv.Image", float, 1, 2, 0, 0, 1, 0"#;

/// `result operation(arguments)` as a call on `%t`.
fn call(short: &str) -> String {
    let (head, arguments) = short.split_once('(').unwrap();
    let (result, operation) = head.rsplit_once(' ').unwrap();
    let separator = if arguments == ")" { "" } else { ", " };
    let suffix =
        result.trim_matches(['<', '>']).split_once(" x ").map_or(String::new(), |(lanes, _)| format!(".v{lanes}i32"));
    format!(
        "{result} @llvm.spv.resource.{operation}{suffix}(%Image %t{separator}{}",
        arguments.replace("%s,", "%Sampler %s,")
    )
}

fn check(cases: &[(&str, &[f64])], resources: Resources) {
    let prologue = format!(
        "{HANDLES}  %uv = freeze <2 x float> <float 0.375, float 0.25>
  %step = insertelement <2 x i32> zeroinitializer, i32 %lane, i32 0"
    );
    let calls: Vec<_> = cases.iter().map(|(short, _)| call(short)).collect();
    let cases: Vec<_> = calls.iter().zip(cases).map(|(call, (_, expected))| (&**call, *expected)).collect();
    check_calls(&types(PLAIN), &prologue, &cases, 0.0, resources);
}

#[test]
fn texels_are_sampled_gathered_and_fetched() {
    let image = Image::from_fn([4, 2], |x, y| [x as f32, y as f32, (10 * y + x) as f32, 1.0]);
    #[rustfmt::skip]
    check(&[
        ("<4 x float> samplelevel(%s, <2 x float> %uv, float 0.0, <2 x i32> zeroinitializer)", &[1.0, 0.0, 1.0, 1.0]),
        ("<2 x half> samplelevel(%s, <2 x float> %uv, float 0.0, <2 x i32> <i32 -1, i32 1>)", &[0.0, 1.0]),
        ("float samplegrad(%s, <2 x float> %uv, <2 x float> %uv, <2 x float> %uv, <2 x i32> <i32 2, i32 0>)", &[3.0]),
        ("<4 x float> gather(%s, <2 x float> splat (float 0.5), i32 2, <2 x i32> zeroinitializer)", &[11.0, 12.0, 2.0, 1.0]),
        ("<4 x float> gather(%s, <2 x float> splat (float 0.5), i32 0, <2 x i32> %step)", &[1.0, 2.0, 2.0, 1.0, 2.0, 3.0, 3.0, 2.0]),
        ("<3 x float> load.level(<2 x i32> <i32 0, i32 1>, i32 0, <2 x i32> %step)", &[0.0, 1.0, 10.0, 1.0, 1.0, 11.0]),
        ("<2 x i32> getdimensions.xy()", &[4.0, 2.0]),
        ("<3 x i32> getdimensions.levels.xy(i32 0)", &[4.0, 2.0, 1.0]),
    ], Resources::new().texture(0, 0, &image).sampler(0, 1, Sampler::Nearest));
}

/// Every operation that a sampled texture of this shape has, with all of its optional arguments.
fn operations(channel: &str, dim: u32, arrayed: u32) -> Vec<String> {
    let (axes, cube) = ([1, 2, 3, 3][dim as usize], dim == 3);
    let typed = |lanes, scalar: &str, value: &str| match lanes {
        1 => format!("{scalar} {value}"),
        _ => format!("<{lanes} x {scalar}> splat ({scalar} {value})"),
    };
    let (at, slope) = (typed(axes + arrayed, "float", "0.5"), typed(axes, "float", "0.25"));
    let offset = typed(axes, "i32", if cube { "0" } else { "-1" });
    let sizes = ["x", "xy", "xyz"][(axes + arrayed - u32::from(cube)) as usize - 1];
    let mut calls = vec![
        format!("<4 x {channel}> sample(%s, {at}, {offset})"),
        format!("<3 x {channel}> sample.clamp(%s, {at}, {offset}, float 1.0)"),
        format!("<2 x {channel}> samplebias(%s, {at}, float 1.0, {offset})"),
        format!("{channel} samplebias.clamp(%s, {at}, float 1.0, {offset}, float 1.0)"),
        format!("{channel} samplelevel(%s, {at}, float 1.0, {offset})"),
        format!("{channel} samplegrad(%s, {at}, {slope}, {slope}, {offset})"),
        format!("{channel} samplegrad.clamp(%s, {at}, {slope}, {slope}, {offset}, float 1.0)"),
        format!("float calculate.lod(%s, {slope})"),
        format!("float calculate.lod.unclamped(%s, {slope})"),
        "i32 getdimensions.x()".to_owned(),
        format!("<{} x i32> getdimensions.levels.{sizes}(i32 1)", sizes.len() + 1),
    ];
    let compares = channel == "float" && dim != 2;
    let optional = [
        (!cube, format!("{channel} load.level({}, i32 1, {offset})", typed(axes + arrayed, "i32", "2"))),
        (dim % 2 == 1, format!("<4 x {channel}> gather(%s, {at}, i32 3, {offset})")),
        (dim % 2 == 1 && compares, format!("<4 x float> gather.cmp(%s, {at}, float 0.5, {offset})")),
        (compares, format!("float samplecmp(%s, {at}, float 0.5, {offset})")),
        (compares, format!("float samplecmp.clamp(%s, {at}, float 0.5, {offset}, float 1.0)")),
        (compares, format!("float samplecmplevelzero(%s, {at}, float 0.5, {offset})")),
    ];
    calls.extend(optional.into_iter().filter(|row| row.0).map(|row| row.1));
    calls
}

fn pixel_shader(image: &str, calls: &[impl AsRef<str>]) -> String {
    let lines: String =
        calls.iter().enumerate().map(|(n, short)| format!("  %r{n} = call {}\n", call(short.as_ref()))).collect();
    shader("pixel", &types(image), &format!("{HANDLES}{lines}"))
}

#[test]
fn every_dimension_has_every_operation() {
    let shapes = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (3, 0), (3, 1)];
    let kinds = [("Image", "float"), ("Image", "i32"), ("SignedImage", "i32")];
    for (index, (dim, arrayed)) in shapes.into_iter().enumerate() {
        for (kind, channel) in kinds {
            let image = format!(r#""spirv.{kind}", {channel}, {dim}, 2, {arrayed}, 0, 1, 0"#);
            let calls = operations(channel, dim, arrayed);
            let text = listing(&pixel_shader(&image, &calls), TARGETS[index % TARGETS.len()]);
            // Asking for the levels takes a second query.
            assert_eq!(text.matches("= OpImage").count(), calls.len() + 1, "{text}");
        }
    }
}

#[test]
fn multisampled_and_writable_textures_are_fetched() {
    let at = "<2 x i32> <i32 1, i32 2>, i32 3, <2 x i32> zeroinitializer";
    let calls = [format!("float load.ms({at})"), "<3 x i32> getdimensions.ms.xy()".to_owned()];
    let text = listing(&pixel_shader(r#""spirv.Image", float, 1, 2, 0, 1, 1, 0"#, &calls), "vulkan1.3");
    assert!(text.contains("Sample %uint_3") && text.contains("OpImageQuerySamples"), "{text}");
    let text = listing(
        &pixel_shader(r#""spirv.Image", float, 1, 2, 0, 0, 2, 3"#, &[format!("float load.level({at})")]),
        "vulkan1.3",
    );
    assert!(text.contains("OpImageRead") && demands(&text).is_empty(), "{text}");
}

#[test]
fn plain_sampling_asks_for_nothing() {
    let text = listing(
        &pixel_shader(PLAIN, &["float sample(%s, <2 x float> zeroinitializer, <2 x i32> zeroinitializer)"]),
        "vulkan1.1",
    );
    assert!(demands(&text).is_empty() && !text.contains("Offset"), "{text}");
}

#[test]
fn reads_that_vulkan_lacks_are_refused() {
    let at = "%s, <2 x float> zeroinitializer";
    let sample = pixel_shader(PLAIN, &[format!("float sample({at}, <2 x i32> %step)")]);
    let step =
        "  %lane = call i32 @llvm.spv.subgroup.size()\n  %step = insertelement <2 x i32> undef, i32 %lane, i32 0\n";
    assert_refused(&sample.replace("  %r0", &format!("{step}  %r0")), "mark the loop `[unroll]`");
    assert_refused(&sample.replace("%step", "zeroinitializer").replace("pixel", "vertex"), "a vertex shader cannot");
    let gather = |channel| [format!("<4 x float> gather({at}, i32 {channel}, <2 x i32> zeroinitializer)")];
    assert_refused(&pixel_shader(PLAIN, &gather(4)), "from 0 to 3");
    assert_refused(&pixel_shader(r#""spirv.Image", float, 0, 2, 1, 0, 1, 0"#, &gather(0)), "cannot gather");
    assert_refused(&pixel_shader(r#""spirv.Image", float, 1, 2, 0, 0, 2, 3"#, &gather(0)), "with a sampler");
}

#[test]
fn a_chosen_texture_is_differentiated_outside_any_branch() {
    let choice = |count: u32| {
        format!(
            "  %lane = call i32 @llvm.spv.subgroup.local.invocation.id()
  %odd = trunc i32 %lane to i1
  %a = call %Image @llvm.spv.resource.handlefrombinding.tspirv.Image_f32t(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %b = call %Image @llvm.spv.resource.handlefrombinding.tspirv.Image_f32t(i32 0, i32 2, i32 {count}, i32 %lane, ptr @name)
  %t = select i1 %odd, %Image %b, %Image %a
  %s = call %Sampler @llvm.spv.resource.handlefrombinding.tspirv.Samplert(i32 0, i32 1, i32 1, i32 0, ptr @name)\n"
        )
    };
    for operation in operations("float", 1, 0) {
        let text = listing(
            &shader("pixel", &types(PLAIN), &format!("{}  %r = call {}", choice(4), call(&operation))),
            "vulkan1.3",
        );
        let differentiates = text.contains("ImplicitLod") || text.contains("OpImageQueryLod");
        assert_eq!(text.contains("OpBranchConditional"), !differentiates, "{text}");
        assert_eq!(text.contains(" NonUniform\n"), differentiates, "{text}");
    }

    let globals = types(PLAIN)
        + "\n@colour = external addrspace(8) global <4 x float>, !spirv.Decorations !{!{i32 30, i32 0}}
@pixel = external addrspace(7) global <4 x float>, !spirv.Decorations !{!{i32 11, i32 15}}";
    let column = "fptoui float %x to i32";
    let body = format!(
        "  %x = load float, ptr addrspace(7) @pixel\n{}  %r = call {}\n  store <4 x float> %r, ptr addrspace(8) @colour",
        choice(1).replace("call i32 @llvm.spv.subgroup.local.invocation.id()", column),
        call("<4 x float> sample(%s, <2 x float> zeroinitializer, <2 x i32> zeroinitializer)")
    );
    let [a, b] = [1.0, 2.0].map(|value| Image::from_fn([1, 1], |_, _| [value; 4]));
    let resources = Resources::new().texture(0, 0, &a).sampler(0, 1, Sampler::Nearest).texture(0, 2, &b);
    let image = super::stages::draw_with(&shader("pixel", &globals, &body), "vulkan1.3", resources);
    assert_eq!([0, 1, 2, 3].map(|x| image.at(x, 0)[0]), [1.0, 2.0, 1.0, 2.0]);
}

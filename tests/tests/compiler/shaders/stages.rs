use spvd_queries::Options;
use spvd_tests::{
    compile, compile_with,
    vulkan::{self, Attribute, Draw, Image, Resources},
};

use super::{TARGETS, assert_refused, check_calls, demands, listing, shader};

const INPUT: u32 = 7;
const OUTPUT: u32 = 8;
const LOCATION: u32 = 30;
const BUILTIN: u32 = 11;

/// Declares inputs and outputs, each with its address space, its type and one decoration.
fn variables(rows: &[(&str, u32, &str, u32, u32)]) -> String {
    let declare = |(n, (name, space, ty, kind, number))| {
        let keyword = if space == INPUT { "externally_initialized constant" } else { "global" };
        format!(
            "@{name} = external hidden thread_local addrspace({space}) {keyword} {ty}, !spirv.Decorations !{n}
!{n} = !{{!10{n}}}\n!10{n} = !{{i32 {kind}, i32 {number}}}\n"
        )
    };
    rows.iter().copied().enumerate().map(declare).collect()
}

fn draw(pixel: &str, target: &str) -> Image {
    draw_with(pixel, target, Resources::new())
}

/// Covers 4 by 4 pixels. Its outputs are 7 at location 0, `true` at 1, and twice the pixel's position at 2.
pub(super) fn draw_with(pixel: &str, target: &str, resources: Resources) -> Image {
    let globals = variables(&[
        ("corner", INPUT, "<4 x float>", LOCATION, 0),
        ("position", OUTPUT, "<4 x float>", BUILTIN, 0),
        ("number", OUTPUT, "i32", LOCATION, 0),
        ("flag", OUTPUT, "i1", LOCATION, 1),
        ("place", OUTPUT, "<4 x float>", LOCATION, 2),
    ]);
    let body = "  %corner = load <4 x float>, ptr addrspace(7) @corner
  store <4 x float> %corner, ptr addrspace(8) @position
  store i32 7, ptr addrspace(8) @number
  store i1 true, ptr addrspace(8) @flag
  %place = call <4 x float> @llvm.fma.v4f32(<4 x float> %corner, <4 x float> splat (float 4.0), <4 x float> splat (float 4.0))
  store <4 x float> %place, ptr addrspace(8) @place";
    let mut options = Options::default();
    options.target_env = Some(target.parse().unwrap());
    let (vertex, fragment) = (compile(&shader("vertex", &globals, body)), compile_with(pixel, options));
    let corners = [[-1.0, -1.0, 0.5, 1.0], [3.0, -1.0, 0.5, 1.0], [-1.0, 3.0, 0.5, 1.0]];
    let attributes = &[Attribute::Float(&corners)];
    let draw = Draw { vertex: vertex.words(), fragment: fragment.words(), attributes, vertex_count: 3, size: [4, 4] };
    vulkan::draw(&draw, resources)
}

fn pixel_shader(body: &str) -> String {
    let globals = variables(&[
        ("number", INPUT, "i32", LOCATION, 0),
        ("flag", INPUT, "i1", LOCATION, 1),
        ("place", INPUT, "<2 x float>", LOCATION, 2),
        ("pixel", INPUT, "<4 x float>", BUILTIN, 15),
        ("colour", OUTPUT, "<4 x float>", LOCATION, 0),
        ("depth", OUTPUT, "float", BUILTIN, 22),
        ("helper", INPUT, "i32", BUILTIN, 23),
    ]);
    let ending = "  %c0 = insertelement <4 x float> splat (float 1.0), float %red, i32 0
  %c1 = insertelement <4 x float> %c0, float %green, i32 1
  store <4 x float> %c1, ptr addrspace(8) @colour";
    shader("pixel", &globals, &format!("{body}\n{ending}"))
}

#[test]
fn integers_and_booleans_pass_between_stages_flat() {
    let pixel = pixel_shader(
        "  %number = load i32, ptr addrspace(7) @number
  %flag = load i1, ptr addrspace(7) @flag
  %helper = load i32, ptr addrspace(7) @helper
  %sum = add i32 %number, %helper
  %red = uitofp i32 %sum to float
  %green = uitofp i1 %flag to float",
    );
    assert_eq!(listing(&pixel, "vulkan1.3").matches(" Flat").count(), 2);
    assert_eq!(draw(&pixel, "vulkan1.3").texels, [[7.0, 1.0, 1.0, 1.0]; 16]);
}

#[test]
fn derivatives_of_floats_and_halves() {
    for (name, slope, capabilities) in [
        ("ddx", [2.0, 0.0], &["Float16"][..]),
        ("ddy", [0.0, 2.0], &["Float16"]),
        ("fwidth", [2.0, 2.0], &["Float16"]),
        ("ddx.fine", [2.0, 0.0], &["DerivativeControl", "Float16"]),
        ("ddy.coarse", [0.0, 2.0], &["DerivativeControl", "Float16"]),
    ] {
        let pixel = pixel_shader(&format!(
            "  %place = load <2 x float>, ptr addrspace(7) @place
  %x = extractelement <2 x float> %place, i32 0
  %red = call float @llvm.spv.{name}.f32(float %x)
  %halves = fptrunc <2 x float> %place to <2 x half>
  %slopes = call <2 x half> @llvm.spv.{name}.v2f16(<2 x half> %halves)
  %y = extractelement <2 x half> %slopes, i32 1
  %green = fpext half %y to float"
        ));
        assert_eq!(demands(&listing(&pixel, "vulkan1.3")), capabilities);
        assert_eq!(draw(&pixel, "vulkan1.3").at(1, 2)[..2], slope, "{name}");
    }
}

#[test]
fn discard_needs_no_extension_on_any_target() {
    let pixel = pixel_shader(
        "entry:
  %pixel = load <4 x float>, ptr addrspace(7) @pixel
  %red = extractelement <4 x float> %pixel, i32 0
  %left = fcmp olt float %red, 2.0
  br i1 %left, label %drop, label %shade
drop:
  call void @llvm.spv.discard()
  br label %shade
shade:
  %green = phi float [ 5.0, %drop ], [ 6.0, %entry ]",
    );
    for target in TARGETS {
        let demotes = target >= "vulkan1.3";
        assert_eq!(demands(&listing(&pixel, target)), Vec::from_iter(demotes.then_some("DemoteToHelperInvocation")));
        let image = draw(&pixel, target);
        assert_eq!([image.at(1, 0), image.at(2, 0)], [[0.0; 4], [2.5, 6.0, 1.0, 1.0]], "{target}");
    }
}

#[test]
fn written_depth_is_tested() {
    let with_depth = |depth| {
        let body = format!(
            "  store float {depth}, ptr addrspace(8) @depth\n  %red = freeze float 1.0\n  %green = freeze float 1.0"
        );
        draw(&pixel_shader(&body), "vulkan1.3").at(0, 0)
    };
    assert_eq!([with_depth("0.25"), with_depth("1.0")], [[1.0; 4], [0.0; 4]]);
}

#[test]
fn compute_shaders_form_quads_for_derivatives() {
    let ir = shader("compute", "", "  %slope = call float @llvm.spv.ddx.f32(float 1.0)");
    for (size, mode) in [("4,1,1", "DerivativeGroupLinear"), ("2,6,3", "DerivativeGroupQuads")] {
        assert!(listing(&ir.replace("4,1,1", size), "vulkan1.3").contains(&format!("OpExecutionMode %main {mode}")));
    }
    assert_refused(&ir.replace("4,1,1", "3,2,1"), "even width and height");
}

#[test]
fn each_entry_point_gets_what_it_reaches() {
    let more = r#"define internal void @helper() {
  %depth = load float, ptr addrspace(7) @in
  store float %depth, ptr addrspace(8) @depth
  ret void
}
define void @shade() "hlsl.shader"="pixel" "enable-maximal-reconvergence"="true" {
  call void @helper()
  ret void
}
define void @idle() "hlsl.shader"="pixel" {
  ret void
}"#;
    let globals = variables(&[
        ("in", INPUT, "float", LOCATION, 0),
        ("depth", OUTPUT, "float", BUILTIN, 22),
        ("id", INPUT, "<3 x i32>", BUILTIN, 26),
    ]);
    // The intrinsic and the variable are one builtin, which an entry point may list only once.
    let body = "  %x = call i32 @llvm.spv.group.id.i32(i32 0)\n  %all = load volatile <3 x i32>, ptr addrspace(7) @id";
    for target in TARGETS {
        let text = listing(&shader("compute", &(globals.clone() + more), body), target);
        let count = |start: &str| {
            text.lines().filter(|line| line.starts_with(start)).map(|line| line.matches('%').count()).sum::<usize>()
        };
        let interfaces = ["GLCompute %main", "Fragment %shade", "Fragment %idle"]
            .map(|entry| count(&format!("OpEntryPoint {entry}")) - 1);
        let modes = ["main", "shade", "idle"].map(|entry| count(&format!("OpExecutionMode %{entry}")));
        assert_eq!((interfaces, modes), ([1, 2, 0], [1, 3, 1]), "{text}");
    }
}

#[test]
fn specialization_constants_keep_their_defaults_until_overridden() {
    let declarations = "declare i1 @_Z20__spirv_SpecConstantib(i32, i1)
declare i16 @_Z20__spirv_SpecConstantis(i32, i16)
declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare double @_Z20__spirv_SpecConstantid(i32, double)";
    #[rustfmt::skip]
    check_calls(declarations, "", &[
        ("i1 @_Z20__spirv_SpecConstantib(i32 0, i1 true)", &[1.0]),
        ("i1 @_Z20__spirv_SpecConstantib(i32 1, i1 true)", &[0.0]),
        ("i16 @_Z20__spirv_SpecConstantis(i32 2, i16 -3)", &[-3.0]),
        ("i32 @_Z20__spirv_SpecConstantii(i32 3, i32 5)", &[9.0]),
        ("double @_Z20__spirv_SpecConstantid(i32 4, double 0.1)", &[0.1]),
    ], 0.0, Resources::new().specialize(1, 0).specialize(3, 9));
}

#[test]
fn a_stage_refuses_what_it_lacks() {
    let globals = variables(&[
        ("odd", INPUT, "float", BUILTIN, 15),
        ("in", INPUT, "float", LOCATION, 0),
        ("pair", OUTPUT, "[2 x float]", LOCATION, 0),
        ("out", OUTPUT, "float", LOCATION, 1),
    ]) + "@shared = internal addrspace(3) global i32 undef\n@bare = external addrspace(8) global float";
    for (stage, instruction, reason) in [
        ("compute", "call void @llvm.spv.discard()", "a compute shader cannot discard"),
        ("vertex", "%r = call float @llvm.spv.ddx.f32(float 1.0)", "a vertex shader cannot take derivatives"),
        ("pixel", "call void @llvm.spv.group.memory.barrier()", "a pixel shader cannot synchronise"),
        ("pixel", "store i32 1, ptr addrspace(3) @shared", "a pixel shader has no groupshared memory"),
        ("pixel", "%r = call i32 @llvm.spv.thread.id.i32(i32 0)", "a pixel shader has no input GlobalInvocationId"),
        ("pixel", "%r = load volatile float, ptr addrspace(7) @odd", "FragCoord cannot have this type"),
        ("pixel", "store float 1.0, ptr addrspace(8) @bare", "needs a Location or a BuiltIn"),
        ("compute", "%r = load volatile float, ptr addrspace(7) @in", "no inputs but builtins"),
        (
            "vertex",
            "store float 1.0, ptr addrspace(8) @pair store float 1.0, ptr addrspace(8) @out",
            "two variables at location 1",
        ),
        ("mesh", "", "stage `mesh` is not supported"),
    ] {
        assert_refused(&shader(stage, &globals, instruction), reason);
    }
    assert_refused(&shader("compute", "", "").replace("4,1,1", "4,0,1"), "three positive numbers");
    assert_refused(&shader("compute", "", "").replace("@main()", "@main(i32 %x)"), "no parameters");
}

#[test]
fn an_inline_type_keeps_its_room_and_has_no_value() {
    let types = r#"%Word = type target("spirv.Type", target("spirv.Literal", 32), target("spirv.Literal", 0), 21, 4, 4)
%Buffer = type target("spirv.VulkanBuffer", [0 x { %Word, i32 }], 12, 1)"#;
    let body = "  %buffer = call %Buffer @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %pair = call ptr addrspace(11) @llvm.spv.resource.getpointer(%Buffer %buffer, i32 1)
  %second = getelementptr { %Word, i32 }, ptr addrspace(11) %pair, i32 0, i32 1
  store i32 7, ptr addrspace(11) %second";
    let (ir, mut words) = (shader("compute", types, body), [0u32; 6]);
    vulkan::dispatch(compile(&ir).words(), "main", [1; 3], Resources::new().storage(0, 0, &mut words));
    assert_eq!(words, [0, 0, 0, 7, 0, 0]);
    assert_refused(&ir.replace("store i32 7", "%word = load volatile %Word"), "spirv.Type");
}

#[test]
fn helper_invocation_is_volatile_where_discard_changes_it() {
    let read = "  %helper = load i32, ptr addrspace(7) @helper\n  %red = uitofp i32 %helper to float\n  %green = freeze float 1.0";
    let discard = "  call void @llvm.spv.discard()\n";
    for (before, target, expected) in [(discard, "vulkan1.3", 1), ("", "vulkan1.3", 0), (discard, "vulkan1.2", 0)] {
        assert_eq!(listing(&pixel_shader(&format!("{before}{read}")), target).matches(" Volatile").count(), expected);
    }
}

#[test]
fn a_boolean_output_is_written_whole_through_any_pointer() {
    let globals = variables(&[
        ("a", OUTPUT, "i1", LOCATION, 0),
        ("b", OUTPUT, "i1", LOCATION, 1),
        ("which", INPUT, "i1", LOCATION, 0),
    ]);
    let writing = |write: &str| {
        let choice =
            "  %c = load i1, ptr addrspace(7) @which\n  %p = select i1 %c, ptr addrspace(8) @a, ptr addrspace(8) @b";
        shader("pixel", &globals, &format!("{choice}\n  {write}"))
    };
    for store in ["store i1 true, ptr addrspace(8) %p", "store i8 1, ptr addrspace(8) %p"] {
        let text = listing(&writing(store), "vulkan1.3");
        let counts = ["OpStore %a %uint_1\n", "OpStore %b %uint_1\n", "OpLoad"].map(|it| text.matches(it).count());
        assert_eq!(counts, [1; 3], "{text}");
    }
    assert_refused(
        &writing("call void @llvm.memset.p8.i32(ptr addrspace(8) %p, i8 1, i32 1, i1 false)"),
        "its own type",
    );
}

#[test]
fn a_vector_of_boolean_inputs_has_no_bytes() {
    let globals = variables(&[("flags", INPUT, "<4 x i1>", LOCATION, 0)]);
    assert_refused(&shader("pixel", &globals, "  %bits = load volatile i4, ptr addrspace(7) @flags"), "its own type");
    let output = "@flags = addrspace(8) global <2 x i1> splat (i1 true), !spirv.Decorations !{!{i32 30, i32 0}}";
    let store = "  store <2 x i1> zeroinitializer, ptr addrspace(8) @flags";
    assert_refused(&shader("pixel", output, store), "no initializer but zero");
}

#[test]
fn a_matrix_takes_a_location_for_each_vector() {
    let vertex = |lanes: u32, next: u32| {
        let matrix = format!("<{lanes} x float>");
        let globals = variables(&[
            ("matrix", INPUT, &matrix, LOCATION, 0),
            ("corner", INPUT, "<4 x float>", LOCATION, next),
            ("position", OUTPUT, "<4 x float>", BUILTIN, 0),
            ("picked", OUTPUT, "float", LOCATION, 0),
        ]);
        let body = format!(
            "  %all = load {matrix}, ptr addrspace(7) @matrix
  %one = extractelement {matrix} %all, i32 7
  store float %one, ptr addrspace(8) @picked
  %corner = load <4 x float>, ptr addrspace(7) @corner
  store <4 x float> %corner, ptr addrspace(8) @position"
        );
        shader("vertex", &globals, &body)
    };
    let globals = variables(&[("picked", INPUT, "float", LOCATION, 0), ("colour", OUTPUT, "float", LOCATION, 0)]);
    let copy = "  %one = load float, ptr addrspace(7) @picked\n  store float %one, ptr addrspace(8) @colour";
    let fragment = compile(&shader("pixel", &globals, copy));
    let vectors = [0.0, 10.0, 20.0, 30.0].map(|first| [[first, first + 1.0, first + 2.0, first + 3.0]; 3]);
    let corners = [[-1.0, -1.0, 0.5, 1.0], [3.0, -1.0, 0.5, 1.0], [-1.0, 3.0, 0.5, 1.0]];
    for (lanes, locations, expected) in [(16, 4, 13.0), (9, 3, 21.0)] {
        let module = compile(&vertex(lanes, locations));
        let attributes: Vec<_> =
            vectors[..locations as usize].iter().chain([&corners]).map(|it| Attribute::Float(it)).collect();
        let draw = Draw {
            vertex: module.words(),
            fragment: fragment.words(),
            attributes: &attributes,
            vertex_count: 3,
            size: [1, 1],
        };
        assert_eq!(vulkan::draw(&draw, Resources::new()).at(0, 0)[0], expected);
        assert_refused(&vertex(lanes, 1), "location 1; a matrix");
    }
}

#[test]
fn a_vertex_and_a_pixel_shader_each_get_their_lane_index() {
    let lane = "  %lane = call i32 @llvm.spv.subgroup.local.invocation.id()";
    let both = |body: &str| {
        let more = format!(
            "define void @ask() {{\n{lane}\n  ret void\n}}
define void @shade() \"hlsl.shader\"=\"pixel\" {{\n{body}\n  ret void\n}}"
        );
        shader("vertex", &more, body)
    };
    for target in TARGETS {
        let text = listing(&both(lane), target);
        assert_eq!(["BuiltIn SubgroupLocalInvocationId", " Flat"].map(|it| text.matches(it).count()), [2, 1]);
    }
    assert_refused(&both("  call void @ask()"), "the builtin SubgroupLocalInvocationId to be Flat");
}

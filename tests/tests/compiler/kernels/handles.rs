//! Images and samplers, with types of their own or as old front ends pass them.

use spvd_tests::{
    compile,
    opencl::{Argument, Program},
};

use super::{assert_refused, assert_shows, clang, programs};

const MIRROR: &str = "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    __attribute__((noinline)) uint4 fetch(read_only image2d_t image, sampler_t sampler, int2 at) {
        return read_imageui(image, sampler, at);
    }
    kernel void test(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), 0);
        uint4 texel = fetch(from, edge, (int2)(2 - at.x, 0));
        texel.y = read_imageui(from, at).y;
        texel.z = 10 * get_image_dim(from).x + get_image_height(to);
        texel.w = get_image_channel_order(from) == CLK_RGBA && get_image_channel_data_type(to) == CLK_UNSIGNED_INT8;
        write_imageui(to, at, texel);
    }";

#[track_caller]
fn assert_mirrors(program: &Program) {
    let (mut from, mut to) = ([[1, 2, 0, 0], [200, 4, 0, 0]], [[0; 4]; 2]);
    let arguments = &mut [&mut from, &mut to].map(|texels| Argument::Image { width: 2, texels });
    program.run("test", &[2], None, arguments);
    assert_eq!(to, [[200, 2, 21, 1], [200, 4, 21, 1]]);
}

#[test]
fn images_are_read_written_and_measured() {
    programs(MIRROR).iter().for_each(assert_mirrors);
}

#[test]
fn handles_that_come_as_plain_pointers_get_their_types() {
    for level in ["-O0", "-O2"] {
        let mut ir =
            clang(&["-S", "-emit-llvm", level], MIRROR).replace(r#"target("spirv.Sampler")"#, "ptr addrspace(2)");
        for access in 0..2 {
            ir = ir.replace(&format!(r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, {access})"#), "ptr addrspace(1)");
        }
        assert!(!ir.contains("target("));
        assert_mirrors(&Program::new(compile(&ir).words()));
    }
}

#[test]
fn a_sampler_may_be_an_integer() {
    let read = "<4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i";
    let ir = format!(
        "@linear = addrspace(2) constant i32 39
        declare {read}(ptr addrspace(1), i32, <2 x i32>)
        define spir_kernel void @test(ptr addrspace(1) %image, i32 %given) {{
          %slot = alloca i32
          store i32 18, ptr %slot
          %stored = load i32, ptr %slot
          %global = load i32, ptr addrspace(2) @linear
          call {read}(ptr addrspace(1) %image, i32 %given, <2 x i32> zeroinitializer)
          call {read}(ptr addrspace(1) %image, i32 %stored, <2 x i32> zeroinitializer)
          call {read}(ptr addrspace(1) %image, i32 %global, <2 x i32> zeroinitializer)
          ret void
        }}"
    );
    assert_shows(&ir, &["ClampToEdge 0 Nearest", "Repeat 1 Linear"]);
}

#[test]
fn a_sampled_image_is_made_in_the_block_that_samples_it() {
    let [image, sampled] =
        ["Image", "SampledImage"].map(|name| format!(r#"target("spirv.{name}", void, 1, 0, 0, 0, 0, 0, 0)"#));
    let ir = format!(
        r#"declare {sampled} @__spirv_SampledImage({image}, target("spirv.Sampler"))
        declare <4 x float> @__spirv_ImageSampleExplicitLod({sampled}, <2 x float>, i32, float)
        define void @f({image} %image, target("spirv.Sampler") %sampler) {{
          %both = call {sampled} @__spirv_SampledImage({image} %image, target("spirv.Sampler") %sampler)
          br label %later
        later:
          call <4 x float> @__spirv_ImageSampleExplicitLod({sampled} %both, <2 x float> zeroinitializer, i32 2, float 0.0)
          ret void
        }}"#
    );
    assert_shows(&ir, &["OpSampledImage"]);
}

#[test]
fn a_handle_that_opencl_lacks_is_refused() {
    for handle in [r#""spirv.Image", void, 3, 0, 0, 0, 0, 0, 0"#, r#""spirv.Pipe", 7"#] {
        assert_refused(&format!("define void @f(target({handle}) %h) {{ ret void }}"), "no type like");
    }
}

#[test]
fn a_handle_is_no_address_and_no_number() {
    let uses = [
        "store i32 1, ptr addrspace(2) %s",
        "%v = load i32, ptr addrspace(2) %s",
        "%v = atomicrmw add ptr addrspace(2) %s, i32 1 monotonic",
        "%v = icmp eq ptr addrspace(2) %s, null",
    ];
    for used in uses {
        let ir = format!(
            "declare ptr addrspace(2) @__translate_sampler_initializer(i32)
             define void @f() {{ %s = call ptr addrspace(2) @__translate_sampler_initializer(i32 19) {used} ret void }}"
        );
        assert_refused(&ir, "as an address or a number");
    }
}

#[test]
fn a_caller_that_cannot_know_of_a_handle_is_refused() {
    let ir = "declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
        define i32 @width(ptr addrspace(1) %image) {
          %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %image)
          ret i32 %width
        }";
    assert_shows(ir, &["OpTypeImage %void 2D"]);
    let caller = "define i32 @f(ptr addrspace(1) %p) { %w = call i32 @width(ptr addrspace(1) %p) ret i32 %w }";
    assert_refused(&format!("{ir} {caller}"), "which arguments of `@width` are images");
}

#[test]
fn a_users_name_makes_no_handle() {
    let source =
        "typedef enum { A, B } pipe_t; typedef struct { int n; } queue_t; typedef struct { int n; } image2d_desc_t;
        kernel void write_pipeline(global int *p);
        kernel void k(global int *p, pipe_t a, queue_t b, image2d_desc_t c) { p[0] = a + b.n; write_pipeline(p); }";
    let listing = assert_shows(&super::clang(&["-S", "-emit-llvm", "-O2", "-cl-std=CL1.2"], source), &[]);
    assert!(["OpTypePipe", "OpTypeQueue", "OpTypeImage"].iter().all(|handle| !listing.contains(handle)), "{listing}");
}

#[test]
fn an_old_sampler_is_not_taken_for_a_coordinate() {
    let ir = "%opencl.image1d_t = type opaque
        declare <4 x float> @_Z11read_imagef11ocl_image1d11ocl_sampleri(%opencl.image1d_t addrspace(1)*, i32, i32)
        define <4 x float> @f(%opencl.image1d_t addrspace(1)* %image) {
          %texel = call <4 x float> @_Z11read_imagef11ocl_image1d11ocl_sampleri(%opencl.image1d_t addrspace(1)* %image, i32 18, i32 0)
          ret <4 x float> %texel
        }";
    assert_shows(ir, &["OpConstantSampler", "OpImageSampleExplicitLod"]);
}

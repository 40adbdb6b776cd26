//! Shaders keep to Vulkan's rules at run time, and reflection tells what they need of a device.

use spvd_tests::{
    compile,
    vulkan::{self, Resources},
};

use super::{listing, shader, stages::draw_with};

/// `%id` is the invocation, and `%out` the start of a buffer of `element`s.
fn with_buffer(stage: &str, element: &str, globals: &str, body: &str) -> String {
    let buffer = format!(r#"target("spirv.VulkanBuffer", [0 x {element}], 12, 1)"#);
    let id = if stage == "compute" { "%id = call i32 @llvm.spv.flattened.thread.id.in.group()" } else { "" };
    let body = format!(
        "{id}\n%buffer = call {buffer} @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
         %out = call ptr addrspace(11) @llvm.spv.resource.getpointer({buffer} %buffer, i32 0)\n{body}"
    );
    shader(stage, globals, &body)
}

fn run<T: bytemuck::Pod, const N: usize>(ir: &str, mut data: [T; N]) -> [T; N] {
    vulkan::dispatch(compile(ir).words(), "main", [1; 3], Resources::new().storage(0, 0, &mut data));
    data
}

/// The features, extensions and properties.
fn requirements(ir: &str) -> Vec<String> {
    let needed = compile(ir).reflection().vulkan.clone().unwrap();
    [needed.features, needed.extensions, needed.properties].concat()
}

const STORE_OWN: &str =
    "%own = getelementptr i32, ptr addrspace(11) %out, i32 %id\nstore i32 %r, ptr addrspace(11) %own";

#[test]
fn floats_are_updated_atomically() {
    for element in ["float", "i32"] {
        let results = ["fadd", "fsub", "fmax", "fmin", "fmaximum"].map(|op| {
            let body = format!(
                "%x = uitofp i32 %id to float\n%old = atomicrmw {op} ptr addrspace(11) %out, float %x monotonic"
            );
            run(&with_buffer("compute", element, "", &body), [1.5f32])[0]
        });
        assert_eq!(results, [7.5, -4.5, 3.0, 0.0, 3.0], "in a buffer of {element}");
    }
    let shared = "store float 0.0, ptr addrspace(3) @sum\ncall void @llvm.spv.group.memory.barrier.with.group.sync()
      %old = atomicrmw fadd ptr addrspace(3) @sum, float 0.25 monotonic\ncall void @llvm.spv.group.memory.barrier.with.group.sync()
      %r = load i32, ptr addrspace(3) @sum\n";
    let ir =
        with_buffer("compute", "i32", "@sum = internal addrspace(3) global float undef", &[shared, STORE_OWN].concat());
    assert_eq!(run(&ir, [0f32; 4]), [1.0; 4]);
    assert_eq!(requirements(&ir)[..2], ["shaderSharedFloat32AtomicAdd", "VK_EXT_shader_atomic_float"]);
    assert_eq!(run(&ir.replace("global float", "global { float, [2 x i32] }"), [0f32; 4]), [1.0; 4]);
}

#[test]
fn an_atomic_operation_past_its_array_is_done() {
    let ir = |ty: &str| {
        let body = "%at = getelementptr i32, ptr addrspace(3) @shared, i32 %id\nstore i32 %id, ptr addrspace(3) %at
          %old = atomicrmw add ptr addrspace(3) %at, i32 10 monotonic\n%r = load i32, ptr addrspace(3) %at\n";
        with_buffer(
            "compute",
            "i32",
            &format!("@shared = internal addrspace(3) global {ty} undef"),
            &[body, STORE_OWN].concat(),
        )
    };
    assert_eq!(run(&ir("{ [2 x i32], float, float }"), [0; 4]), [10, 11, 12, 13]);
    assert_eq!(run(&ir("{ [2 x i32], double }").replace("4,1,1", "3,1,1"), [0; 3]), [10, 11, 12]);
}

#[test]
fn atomic_operations_on_private_memory_are_plain() {
    let body = "%old = atomicrmw add ptr addrspace(10) @count, i32 %id monotonic
      %pair = cmpxchg ptr addrspace(10) @count, i32 7, i32 100 seq_cst seq_cst
      %last = atomicrmw nand ptr addrspace(10) @count, i32 -1 monotonic\n%r = load i32, ptr addrspace(10) @count\n";
    let ir = with_buffer("compute", "i32", "@count = internal addrspace(10) global i32 5", &[body, STORE_OWN].concat());
    assert_eq!(run(&ir, [0; 4]), [!5, !6, !100, !8]);
}

#[test]
fn a_trap_ends_the_invocation_and_its_callers_stay_functions() {
    let functions = "define internal i32 @checked(i32 %x) noinline {
      %fails = icmp eq i32 %x, 2
      br i1 %fails, label %fail, label %pass
    fail:
      call void @llvm.trap()
      unreachable
    pass:
      ret i32 %x
    }
    define internal i32 @between(i32 %x) noinline {
      %y = call i32 @checked(i32 %x)
      %r = add i32 %y, 10
      ret i32 %r
    }";
    let ir = with_buffer("compute", "i32", functions, &format!("%r = call i32 @between(i32 %id)\n{STORE_OWN}"));
    assert_eq!(run(&ir, [-1; 4]), [10, 11, -1, 13]);
    assert_eq!(listing(&ir, "vulkan1.1").matches("OpFunctionCall").count(), 2);
}

#[test]
fn quads_are_square_in_a_group_of_two_dimensions() {
    let ir = |size| {
        let body = format!("%r = call i32 @llvm.spv.quad.read.across.y(i32 %id)\n{STORE_OWN}");
        with_buffer("compute", "i32", "", &body).replace("4,1,1", size)
    };
    assert_eq!(run(&ir("4,2,1"), [0; 8]), [4, 5, 6, 7, 0, 1, 2, 3]);
    for size in ["8,1,1", "2,4,1"] {
        assert_eq!(run(&ir(size), [0; 8]), [2, 3, 0, 1, 6, 7, 4, 5]);
        assert!(!listing(&ir(size), "vulkan1.3").contains("Derivative"));
    }
}

#[test]
fn a_compare_exchange_loop_ends_in_a_helper_invocation() {
    let globals = "@pixel = external addrspace(7) constant <4 x float>, !spirv.Decorations !{!{i32 11, i32 15}}";
    let body = "%place = load <4 x float>, ptr addrspace(7) @pixel
      %x = extractelement <4 x float> %place, i32 0
      %is_first = fcmp olt float %x, 1.0
      br i1 %is_first, label %drop, label %count
    drop:
      call void @llvm.spv.discard()
      br label %count
    count:
      %old = atomicrmw uinc_wrap ptr addrspace(11) %out, i32 100 monotonic";
    let (ir, mut count) = (with_buffer("pixel", "i32", globals, body), [0]);
    draw_with(&ir, "vulkan1.3", Resources::new().storage(0, 0, &mut count));
    assert_eq!(count, [12]);
    assert!(requirements(&ir).contains(&"fragmentStoresAndAtomics".to_owned()));
    assert!(!listing(&with_buffer("compute", "i32", "", body.lines().last().unwrap()), "vulkan1.3").contains("Helper"));
}

#[test]
fn an_image_is_marked_by_what_is_never_done_with_it() {
    const IMAGE: &str = r#"target("spirv.Image", float, 5, 2, 0, 0, 2, 0)"#;
    let bind = |name, binding| {
        format!(
            "%{name} = call {IMAGE} @llvm.spv.resource.handlefrombinding(i32 0, i32 {binding}, i32 1, i32 0, ptr @name)\n"
        )
    };
    let copy = |to| {
        let body = format!(
            "%texel = call <4 x float> @llvm.spv.resource.load.typedbuffer({IMAGE} %from, i32 0)
             call void @llvm.spv.resource.store.typedbuffer({IMAGE} %to, i32 1, <4 x float> %texel)"
        );
        shader("compute", "", &[bind("from", 0), bind("to", to), body].concat())
    };
    let marks =
        |to, target| ["NonReadable", "NonWritable"].map(|mark| listing(&copy(to), target).matches(mark).count());
    assert_eq!([marks(1, "vulkan1.3"), marks(1, "vulkan1.1"), marks(0, "vulkan1.1")], [[1, 0], [1, 1], [0, 0]]);
}

#[test]
fn reflection_names_what_no_capability_shows() {
    // The last vector straddles two registers.
    const CBUFFER: &str = r#"%c = call target("spirv.VulkanBuffer", <{ [3 x { i32 }], <2 x i32> }>, 2, 0)
        @llvm.spv.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr @name)
      %p = call ptr addrspace(12) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", <{ [3 x { i32 }], <2 x i32> }>, 2, 0) %c, i32 1)
      %x = load i32, ptr addrspace(12) %p
      store i32 %x, ptr addrspace(11) %out"#;
    let compute = |element, globals, body| requirements(&with_buffer("compute", element, globals, body));
    assert_eq!(compute("i32", "", "store i32 1, ptr addrspace(11) %out"), [""; 0]);
    assert_eq!(compute("i32", "", CBUFFER), ["scalarBlockLayout"]);
    assert_eq!(
        compute("i64", "", "%old = atomicrmw add ptr addrspace(11) %out, i64 1 monotonic"),
        ["shaderBufferInt64Atomics", "shaderInt64"]
    );
    assert_eq!(
        compute("float", "", "%old = atomicrmw xchg ptr addrspace(11) %out, float 1.0 monotonic"),
        ["shaderBufferFloat32Atomics", "VK_EXT_shader_atomic_float"]
    );
    let zeroed = "@zeroed = internal addrspace(3) global i32 zeroinitializer";
    assert_eq!(
        compute("i32", zeroed, "store i32 1, ptr addrspace(3) @zeroed"),
        ["shaderZeroInitializeWorkgroupMemory"]
    );

    // In a function that is not the entry point.
    let wave = "define internal i1 @same(i16 %x) { %r = call i1 @llvm.spv.wave.all.equal(i16 %x)\nret i1 %r }";
    let expected = [
        "shaderInt16",
        "shaderSubgroupExtendedTypes",
        "subgroupSupportedOperations=VK_SUBGROUP_FEATURE_VOTE_BIT",
        "subgroupSupportedStages=VK_SHADER_STAGE_VERTEX_BIT",
    ];
    assert_eq!(requirements(&shader("vertex", wave, "%r = call i1 @same(i16 1)")), expected);
}

#[test]
fn no_source_can_name_an_operation_of_the_passes() {
    for call in ["i32 @llvm.spvd.buffer.length(ptr addrspace(11) %out)", "i1 @llvm.spvd.has.trapped()"] {
        super::assert_refused(&with_buffer("compute", "i32", "", &format!("%r = call {call}")), "is not supported");
    }
}

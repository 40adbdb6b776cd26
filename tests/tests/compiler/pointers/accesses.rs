//! Accesses that do not match how their memory is declared, and pointers that are chosen at run time.

use spvd_tests::{
    compile,
    vulkan::{self, Resources},
};

use super::{CLANG_22, CLANG_23, count, module, run, shader};

#[test]
fn a_plain_element_access_is_one_chain_without_arithmetic() {
    let handle = r#"target("spirv.VulkanBuffer", [0 x { float, [4 x i32] }], 12, 1)"#;
    let text = "define void @main() #0 {
  %h = call ITEMS @bind.items(i32 0, i32 0, i32 1, i32 0, ptr null)
  %i = call i32 @llvm.spv.thread.id.i32(i32 0)
  %item = call REF @at.items(ITEMS %h, i32 %i)
  %lane = and i32 %i, 3
  %wide = zext i32 %lane to i64
  %array = getelementptr inbounds nuw i8, REF %item, i64 4
  %at = getelementptr inbounds nuw [4 x i8], REF %array, i64 %wide
  store i32 7, REF %at
  ret void
}";
    let module = compile(&module(CLANG_23, &[("items", handle)], text));
    assert_eq!(count(&module, "OpAccessChain %_ptr_StorageBuffer"), 1);
    assert_eq!(["OpIAdd", "OpIMul", "OpBranch"].map(|op| count(&module, op)), [0; 3]);
    assert_eq!(module.reflection().capabilities, ["Shader"]);
    assert_eq!(run(&module, [0; 5]), [0, 7, 0, 0, 0]);
}

#[test]
fn an_index_may_leave_its_array_for_another_member_or_element() {
    let handle = r#"target("spirv.VulkanBuffer", [0 x { [2 x i32], float }], 12, 1)"#;
    let text = "@mixed = internal addrspace(10) global { <2 x float>, i16, i16, i32 } { <2 x float> <float 1.0, float 2.0>, i16 3, i16 4, i32 5 }
define void @main() #0 {
  %h = call ITEMS @bind.items(i32 0, i32 0, i32 1, i32 0, ptr null)
  %item = call REF @at.items(ITEMS %h, i32 0)
  %i = load i32, REF %item
  %from = getelementptr i32, ptr addrspace(10) @mixed, i32 %i
  %word = load i32, ptr addrspace(10) %from
  %to = getelementptr inbounds [2 x i32], REF %item, i32 0, i32 %i
  store i32 %word, REF %to
  ret void
}";
    let module = compile(&module(CLANG_23, &[("items", handle)], text));
    assert_eq!(run(&module, [1, 0, 0, 0, 0, 0]), [1, 2f32.to_bits(), 0, 0, 0, 0]);
    assert_eq!(run(&module, [2, 0, 0, 0, 0, 0]), [2, 0, 0x4_0003, 0, 0, 0]);
    assert_eq!(run(&module, [3, 0, 0, 0, 0, 0]), [3, 0, 0, 5, 0, 0]);
}

#[test]
fn the_members_beside_an_indexed_array_cost_no_refusal_and_no_atomics() {
    let module = compile(&shader(
        "@shared = external addrspace(3) global { double, [4 x i32], float, i64 }
define void @main() #0 {
  %i = call i32 @get(i32 0)
  %at = getelementptr { double, [4 x i32], float, i64 }, ptr addrspace(3) @shared, i32 0, i32 1, i32 %i
  store i32 5, ptr addrspace(3) %at
  atomicrmw add ptr addrspace(3) %at, i32 2 monotonic
  %sum = load i32, ptr addrspace(3) %at
  call void @put(i32 0, i32 %sum)
  ret void
}",
    ));
    assert_eq!(count(&module, "Int64Atomics"), 0);
    assert_eq!(run(&module, [3]), [7]);
}

#[test]
fn a_buffers_last_array_may_follow_padding() {
    let handle = r#"target("spirv.VulkanBuffer", <{ i32, target("spirv.Padding", 4), [0 x i32] }>, 12, 1)"#;
    let text = "define void @main() #0 {
  %h = call LIST @bind.list(i32 0, i32 0, i32 1, i32 0, ptr null)
  %list = call REF @llvm.spv.resource.getbasepointer(LIST %h)
  %i = load i32, REF %list
  %items = getelementptr i8, REF %list, i32 8
  %at = getelementptr i32, REF %items, i32 %i
  store i32 7, REF %at
  ret void
}";
    assert_eq!(run(&compile(&module(CLANG_23, &[("list", handle)], text)), [1, 0, 0, 0]), [1, 0, 0, 7]);
}

#[test]
fn an_index_whose_constant_part_was_folded_away_finds_its_array() {
    // `pair.second[i - 2]`, as the optimiser leaves it: the constant lands in the first array.
    let module = compile(&shader(
        "@pair = internal addrspace(10) global { [3 x i32], [3 x i32] } { [3 x i32] [i32 1, i32 2, i32 3], [3 x i32] [i32 4, i32 5, i32 6] }
define void @main() #0 {
  %i = call i32 @get(i32 0)
  %moved = getelementptr [4 x i8], ptr addrspace(10) @pair, i32 %i
  %at = getelementptr i8, ptr addrspace(10) %moved, i32 4
  %value = load i32, ptr addrspace(10) %at
  call void @put(i32 0, i32 %value)
  ret void
}",
    ));
    assert_eq!([0, 2, 4].map(|index| run(&module, [index])[0]), [2, 4, 6]);
}

#[test]
fn a_pointer_walks_an_array_until_it_equals_the_end() {
    let module = compile(&shader(
        "@table = private unnamed_addr constant [2 x [2 x i32]] [[2 x i32] [i32 1, i32 20], [2 x i32] [i32 300, i32 4000]]
define void @main() #0 {
entry:
  %count = call i32 @get(i32 0)
  %end = getelementptr i32, ptr @table, i32 %count
  br label %loop
loop:
  %at = phi ptr [ @table, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %value = load i32, ptr %at
  %new = add i32 %sum, %value
  %next = getelementptr i8, ptr %at, i64 4
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  call void @put(i32 0, i32 %new)
  ret void
}",
    ));
    assert_eq!([1, 3, 4].map(|count| run(&module, [count])[0]), [1, 321, 4321]);
}

#[test]
fn pointers_swap_between_variables_and_null() {
    let module = compile(&shader(
        "define void @main() #0 {
entry:
  %local = alloca i32
  store i32 5, ptr %local
  %turns = call i32 @get(i32 0)
  br label %loop
loop:
  %a = phi ptr [ %local, %entry ], [ %b, %loop ]
  %b = phi ptr [ null, %entry ], [ %a, %loop ]
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %turn, 1
  %done = icmp eq i32 %turn, %turns
  br i1 %done, label %exit, label %loop
exit:
  %is_null = icmp eq ptr %a, null
  br i1 %is_null, label %end, label %read
read:
  %value = load i32, ptr %a
  call void @put(i32 1, i32 %value)
  br label %end
end:
  ret void
}",
    ));
    assert_eq!([0, 1, 2].map(|turns| run(&module, [turns, 9])[1]), [5, 9, 5]);
}

#[test]
fn bytes_that_threads_store_in_one_word_all_arrive() {
    for element in ["i8", "float"] {
        let handle = format!(r#"target("spirv.VulkanBuffer", [0 x {element}], 12, 1)"#);
        let text = r#"define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1" {
  %h = call DATA @bind.data(i32 0, i32 0, i32 1, i32 0, ptr null)
  %start = call REF @at.data(DATA %h, i32 0)
  %i = call i32 @llvm.spv.thread.id.i32(i32 0)
  %at = getelementptr i8, REF %start, i32 %i
  call void @llvm.memset.p11.i32(REF %at, i8 33, i32 1, i1 false)
  ret void
}
declare void @llvm.memset.p11.i32(REF, i8, i32, i1)"#;
        let module = compile(&module(CLANG_23, &[("data", &handle)], text));
        assert_eq!(module.reflection().capabilities, ["Shader"]);
        assert_eq!(run(&module, [u32::MAX; 17])[..], [[0x2121_2121; 16].as_slice(), &[u32::MAX]].concat());
    }
}

#[test]
fn a_wide_vector_loads_across_a_cbuffers_padding() {
    let text = r#"%row = type <{ <3 x float>, target("spirv.Padding", 4) }>
%matrix = type <{ [2 x %row], <3 x float> }>
@holder = internal global CONSTANTS poison
@matrix = external addrspace(12) global %matrix
@last = external addrspace(12) global i32
define void @main() #0 {
  %h = call CONSTANTS @bind.constants(i32 0, i32 1, i32 1, i32 0, ptr null)
  store CONSTANTS %h, ptr @holder
  %all = load <11 x i32>, ptr addrspace(12) @matrix, align 4
  %tenth = extractelement <11 x i32> %all, i32 9
  %row = call i32 @get(i32 0)
  %at = getelementptr %row, ptr addrspace(12) @matrix, i32 %row
  %first = load i32, ptr addrspace(12) %at
  %last = load i32, ptr addrspace(12) @last
  call void @put(i32 0, i32 %tenth)
  call void @put(i32 1, i32 %first)
  call void @put(i32 2, i32 %last)
  ret void
}
!hlsl.cbs = !{!0}
!0 = !{ptr @holder, ptr addrspace(12) @matrix, null, ptr addrspace(12) @last}"#;
    let handle = r#"target("spirv.VulkanBuffer", <{ %matrix, i32, target("spirv.Padding", 8), i32 }>, 2, 0)"#;
    let module = compile(&module(CLANG_23, &[("constants", handle)], text));
    let (mut io, constants) = ([2, 0, 0], std::array::from_fn::<u32, 16, _>(|index| 100 + index as u32));
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 0, &mut io).uniform(0, 1, &constants));
    assert_eq!(io, [109, 108, 114]);
    assert_eq!(count(&module, r#"0 "matrix""#) + count(&module, r#"2 "last""#), 2);
}

#[test]
fn a_cbuffer_of_three_element_vectors_is_packed_as_clang_22_means_it() {
    // `uint3 a; uint b; uint3 c[2]; uint d; uint4 e;`, with the padding that Clang 22 gives it.
    let text = r#"%c = type <{ [1 x <{ <3 x i32>, target("spirv.Padding", 4) }>], <3 x i32> }>
@holder = global CONSTANTS poison
@b = external addrspace(12) global i32
@c = external addrspace(12) global %c
@d = external addrspace(12) global i32
@e = external addrspace(12) global <4 x i32>
define void @main() #0 {
  %h = call CONSTANTS @bind.constants(i32 0, i32 1, i32 1, i32 0, ptr null)
  store CONSTANTS %h, ptr @holder
  %b = load i32, ptr addrspace(12) @b
  %c = load i32, ptr addrspace(12) getelementptr (i8, ptr addrspace(12) @c, i64 24)
  %d = load i32, ptr addrspace(12) @d
  %e = load i32, ptr addrspace(12) @e
  call void @put(i32 0, i32 %b)
  call void @put(i32 1, i32 %c)
  call void @put(i32 2, i32 %d)
  call void @put(i32 3, i32 %e)
  ret void
}
!hlsl.cbs = !{!0}
!0 = !{ptr @holder, null, ptr addrspace(12) @b, ptr addrspace(12) @c, ptr addrspace(12) @d, ptr addrspace(12) @e}"#;
    let handle =
        r#"target("spirv.VulkanBuffer", <{ <3 x i32>, i32, %c, i32, target("spirv.Padding", 8), <4 x i32> }>, 2, 0)"#;
    let module = compile(&module(CLANG_22, &[("constants", handle)], text));
    let (mut io, constants) = ([0; 4], std::array::from_fn::<u32, 16, _>(|index| index as u32));
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 0, &mut io).uniform(0, 1, &constants));
    assert_eq!(io, [3, 9, 11, 12]);
}

#[test]
fn the_older_layout_type_places_a_cbuffers_members() {
    let text = r#"@holder = global CONSTANTS poison
@array = external addrspace(12) global [2 x i32]
@last = external addrspace(12) global i32
define void @main() #0 {
  %h = call CONSTANTS @bind.constants(i32 0, i32 1, i32 1, i32 0, ptr null)
  store CONSTANTS %h, ptr @holder
  %second = load i32, ptr addrspace(12) getelementptr (i8, ptr addrspace(12) @array, i64 4)
  %last = load i32, ptr addrspace(12) @last
  call void @put(i32 0, i32 %second)
  call void @put(i32 1, i32 %last)
  ret void
}
!hlsl.cbs = !{!0}
!0 = !{ptr @holder, ptr addrspace(12) @array, ptr addrspace(12) @last}"#;
    let handle = r#"target("spirv.VulkanBuffer", target("spirv.Layout", <{ [2 x i32], i32 }>, 36, 0, 32), 2, 0)"#;
    let module = compile(&module(CLANG_22, &[("constants", handle)], text));
    let (mut io, constants) = ([0; 2], std::array::from_fn::<u32, 12, _>(|index| 100 + index as u32));
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 0, &mut io).uniform(0, 1, &constants));
    assert_eq!(io, [104, 108]);
}

#[test]
fn vectors_lie_where_the_data_layout_puts_them() {
    let text = "@push = external addrspace(13) global { i32, <3 x i32>, i32 }
define void @main() #0 {
  %at = getelementptr { i32, <3 x i32>, i32 }, ptr addrspace(13) @push, i32 0, i32 1
  %vector = load <3 x i32>, ptr addrspace(13) %at
  %last = extractelement <3 x i32> %vector, i32 2
  call void @put(i32 0, i32 %last)
  ret void
}";
    for (layout, expected) in [(CLANG_23, 3), (CLANG_22, 6)] {
        let (module, mut io) = (compile(&module(layout, &[], text)), [0u32]);
        let resources = Resources::new().storage(0, 0, &mut io).push_constants(&[0u32, 1, 2, 3, 4, 5, 6, 7, 8]);
        vulkan::dispatch(module.words(), "main", [1; 3], resources);
        assert_eq!(io, [expected]);
    }
}

#[test]
fn initializers_keep_their_bytes_in_types_that_vulkan_has() {
    let module = compile(&shader(
        r#"@text = internal addrspace(10) global [5 x i8] c"\01\02\03\04\05"
@odd = internal addrspace(10) global { i24, <5 x i32> } { i24 70000, <5 x i32> <i32 1, i32 2, i32 3, i32 4, i32 50> }
define void @main() #0 {
  %i = call i32 @get(i32 0)
  %at = getelementptr i8, ptr addrspace(10) @text, i32 %i
  %bytes = load i24, ptr addrspace(10) %at, align 1
  %first = zext i24 %bytes to i32
  %small = load i24, ptr addrspace(10) @odd
  %second = zext i24 %small to i32
  %third = load i32, ptr addrspace(10) getelementptr (i8, ptr addrspace(10) @odd, i32 20)
  call void @put(i32 0, i32 %first)
  call void @put(i32 1, i32 %second)
  call void @put(i32 2, i32 %third)
  ret void
}"#,
    ));
    assert_eq!(run(&module, [2, 0, 0]), [0x05_04_03, 70000, 50]);
    assert_eq!(module.reflection().capabilities, ["Shader"]);
}

#[test]
fn a_long_copy_is_a_loop() {
    let module = compile(&shader(
        "define void @main() #0 {
  %local = alloca [1000 x <2 x float>]
  %io = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %start = call REF @at.words(WORDS %io, i32 0)
  %words = addrspacecast REF %start to ptr
  call void @llvm.memset.p0.i32(ptr %local, i8 1, i32 8000, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %words, ptr %local, i32 7998, i1 false)
  ret void
}",
    ));
    assert!(module.words().len() < 1000);
    let io = run(&module, [0; 2001]);
    assert_eq!((&io[..1999], &io[1999..]), (&[0x0101_0101; 1999][..], &[0x0101, 0][..]));
}

#[test]
fn an_alignment_that_the_stride_contradicts_is_not_believed() {
    let handle = r#"target("spirv.VulkanBuffer", [0 x <{ i32, i16 }>], 12, 1)"#;
    let cases = [
        ("store i32 -1, REF %at, align 4", [1, 0xffff_0000, 0xffff, 0]),
        ("call void @llvm.memset.p11.i32(REF align 4 %at, i8 -1, i32 6, i1 false)", [1, 0xffff_0000, u32::MAX, 0]),
    ];
    for (access, expected) in cases {
        let text = format!(
            "define void @main() #0 {{
  %h = call ITEMS @bind.items(i32 0, i32 0, i32 1, i32 0, ptr null)
  %i = call i32 @get(i32 0)
  %at = call REF @at.items(ITEMS %h, i32 %i)
  {access}
  ret void
}}"
        );
        assert_eq!(run(&compile(&module(CLANG_23, &[("items", handle)], &text)), [1, 0, 0, 0]), expected, "{access}");
    }
}

#[test]
fn a_run_time_number_of_groupshared_structs_is_filled_and_moved() {
    let element = |index| format!("ptr addrspace(3) getelementptr (%P, ptr addrspace(3) @g, i32 {index})");
    let (first, second) = (element(0), element(1));
    let cases = [
        (format!("memset.p3.i32({second}, i8 0"), [10, 0, 0, 13]),
        (format!("memmove.p3.p3.i32({second}, {first}"), [10, 10, 11, 13]),
        (format!("memmove.p3.p3.i32({first}, {second}"), [11, 12, 12, 13]),
    ];
    for (call, expected) in cases {
        let fill = (0..4).map(|n| format!("store %P <{{ float {}.0, half 0xH4000 }}>, {}\n", 10 + n, element(n)));
        let read = (0..4).map(|n| {
            format!(
                "%f{n} = load float, {}\n %w{n} = fptoui float %f{n} to i32\n call void @put(i32 {n}, i32 %w{n})\n",
                element(n)
            )
        });
        let text = format!(
            "%P = type <{{ float, half }}>
@g = external addrspace(3) global [4 x %P]
define void @main() #0 {{
  {}
  %n = call i32 @get(i32 0)
  %bytes = mul nuw nsw i32 %n, 6
  call void @llvm.{call}, i32 %bytes, i1 false)
  {}
  ret void
}}",
            fill.collect::<String>(),
            read.collect::<String>()
        );
        assert_eq!(run(&compile(&shader(&text)), [2, 0, 0, 0]), expected, "{call}");
    }
}

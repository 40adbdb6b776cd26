//! The layouts that Clang 22 gives cbuffers.

use spvd_queries::Module;
use spvd_tests::{
    compile, tools,
    vulkan::{self, Resources},
};

use super::{CLANG_22, count, module};

/// A shader that reads a word of the last of `members`, at the index that it is given.
fn reader(members: &[&str]) -> Module {
    let others = members.iter().filter(|member| !member.starts_with("PAD")).skip(1).map(|_| "null, ");
    let text = format!(
        "@holder = global CONSTANTS poison
@last = external addrspace(12) global {}
define void @main() #0 {{
  %h = call CONSTANTS @bind.constants(i32 0, i32 1, i32 1, i32 0, ptr null)
  store CONSTANTS %h, ptr @holder
  %i = call i32 @get(i32 0)
  %at = getelementptr i32, ptr addrspace(12) @last, i32 %i
  %word = load i32, ptr addrspace(12) %at
  call void @put(i32 0, i32 %word)
  ret void
}}
!hlsl.cbs = !{{!0}}
!0 = !{{ptr @holder, {}ptr addrspace(12) @last}}",
        members[members.len() - 1],
        others.collect::<String>()
    );
    let handle = format!(r#"target("spirv.VulkanBuffer", <{{ {} }}>, 2, 0)"#, members.join(", "));
    compile(&module(CLANG_22, &[("constants", &handle)], &text).replace("PAD(", r#"target("spirv.Padding", "#))
}

/// The byte offset in the cbuffer that the shader reads for `index`.
fn offset_read(module: &Module, index: u32) -> u32 {
    let (mut io, constants) = ([index], std::array::from_fn::<u32, 32, _>(|word| 4 * word as u32));
    vulkan::dispatch(module.words(), "main", [1; 3], Resources::new().storage(0, 0, &mut io).uniform(0, 1, &constants));
    io[0]
}

#[test]
fn a_flat_matrix_needs_no_scalar_block_layout() {
    let cases = [
        ("[1 x float]", 1),
        ("[4 x float]", 4),
        ("[6 x i32]", 6),
        ("[9 x float]", 9),
        ("[16 x float]", 16),
        ("[4 x double]", 8),
        ("[3 x <2 x float>]", 6),
        ("[4 x half]", 2),
    ];
    for (matrix, words) in cases {
        let module = reader(&["<4 x float>", matrix]);
        tools::pipe(tools::command("spirv-val").args(["--target-env", "vulkan1.3", "-"]), module.bytes());
        for index in [0, words / 2, words - 1] {
            assert_eq!(offset_read(&module, index), 16 + 4 * index, "{matrix}");
        }
    }
    assert_eq!(count(&reader(&["[16 x float]"]), "OpTypeArray %v4float %uint_4"), 1);
}

#[test]
fn a_vector_after_a_miscounted_member_gets_hlsls_offset() {
    let (array, light) =
        ("<{ [1 x <{ <3 x float>, PAD(4) }>], <3 x float> }>", "<{ <3 x float>, float, <3 x float> }>");
    let cases: [(&[&str], u32); 6] = [
        (&[array, "PAD(12)", "<3 x float>"], 32),
        (&[light, "PAD(12)", "<3 x float>"], 32),
        (&[array, "PAD(4)", "<2 x float>"], 32),
        (&[array, "float"], 28),
        // These are, or may be, what a `packoffset` asks for.
        (&[array, "PAD(28)", "<3 x float>"], 64),
        (&["float", "PAD(12)", "<3 x float>"], 16),
    ];
    for (members, offset) in cases {
        assert_eq!(offset_read(&reader(members), 0), offset, "{members:?}");
    }
}

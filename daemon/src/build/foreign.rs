//! Checking that what another compiler wrote is a whole SPIR-V module. Only `--validate` checks what it means.

use std::collections::BTreeSet;

use spirv::{Capability, MAGIC_NUMBER, Op};

const HEADER_WORDS: usize = 5;
/// The first Vulkan to take each minor version of SPIR-V 1.
const VULKAN: [&str; 7] =
    ["vulkan1.0", "vulkan1.1", "vulkan1.1", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"];

pub struct Outline {
    pub target_env: String,
    pub is_shader: bool,
    pub is_empty: bool,
}

/// The module's words, in this machine's byte order.
pub fn read(bytes: &[u8]) -> Result<(Vec<u32>, Outline), String> {
    let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
    if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    let outline = match words[..] {
        [] => Err("it is empty".to_owned()),
        [magic, ..] if magic != MAGIC_NUMBER => Err("it does not begin with SPIR-V's magic number".to_owned()),
        [_, version, _, bound, _, ..] if bytes.len().is_multiple_of(4) => outline(&words, version, bound),
        _ => Err(format!("it is cut short, at {} bytes", bytes.len())),
    };
    outline.map(|outline| (words, outline))
}

fn outline(words: &[u32], version: u32, bound: u32) -> Result<Outline, String> {
    let [0, 1, minor, 0] = version.to_be_bytes() else { return Err(format!("it has the version {version:#x}")) };
    let (mut needed, mut defined) = (BTreeSet::new(), BTreeSet::new());
    let (mut is_kernel, mut has_memory_model, mut is_in_function, mut at) = (false, false, false, HEADER_WORDS);
    for instruction in instructions(words) {
        match (opcode(instruction), &instruction[1..]) {
            (Some(Op::Capability), &[capability]) => is_kernel |= capability == Capability::Kernel as u32,
            (Some(Op::MemoryModel), _) => has_memory_model = true,
            (Some(Op::EntryPoint), &[_, function, ..]) | (Some(Op::FunctionCall), &[_, _, function, ..]) => {
                needed.insert(function);
            }
            (Some(Op::Function), &[_, id, _, _]) if !is_in_function && id < bound => {
                is_in_function = true;
                defined.insert(id);
            }
            (Some(Op::FunctionEnd), []) if is_in_function => is_in_function = false,
            (Some(Op::Function | Op::FunctionEnd), _) => break,
            _ => {}
        }
        at += instruction.len();
    }
    if at < words.len() {
        return Err(format!("the instruction at word {at} is malformed or cut short"));
    }
    if is_in_function || !has_memory_model || !needed.is_subset(&defined) || defined.is_empty() && !is_kernel {
        return Err("it lacks a function or its memory model, as if it were cut short".to_owned());
    }
    let vulkan = VULKAN.get(usize::from(minor)).filter(|_| !is_kernel);
    let target_env = vulkan.map_or_else(|| format!("spv1.{minor}"), |name| (*name).to_owned());
    Ok(Outline { target_env, is_shader: !is_kernel, is_empty: defined.is_empty() })
}

/// The module without its names.
pub fn strip(words: &[u32]) -> Vec<u32> {
    let kept = instructions(words).filter(|it| !matches!(opcode(it), Some(Op::Name | Op::MemberName)));
    words[..HEADER_WORDS].iter().chain(kept.flatten()).copied().collect()
}

/// It ends at the first whose length is impossible.
fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let length = *rest.first()? as usize >> 16;
        rest.split_off(..length).filter(|instruction| !instruction.is_empty())
    })
}

fn opcode(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xffff)
}

//! Rewrites a finished Vulkan 1.1 module into one that wgpu loads, and that means the same there.
//!
//! wgpu reads SPIR-V with naga, which has only what WGSL has, and which takes some valid SPIR-V for something else
//! without a word. Each step here mends one such gap or refuses it, and naga itself has the last word. The result is
//! still a valid Vulkan module. This crate is internal to spvd and has no stable interface.

mod bindings;
mod buffers;
mod check;
mod editor;
mod images;
mod layout;
mod operations;
mod requirements;
mod signs;
mod varyings;

use editor::Editor;
use rspirv::binary::Assemble;

pub struct Adapted {
    pub words: Vec<u32>,
    /// What reflection should read: the new bindings and formats, with the source's own buffer layouts and names.
    pub interface: Vec<u32>,
}

/// What wgpu lacks.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    /// The offset, in the words that were given, of an instruction that needs it.
    pub offset: Option<usize>,
}

type Step = fn(&mut Editor) -> Result<(), Refusal>;

/// The steps whose results an engine must know of.
const INTERFACE_STEPS: [Step; 3] = [bindings::split_combined_samplers, bindings::separate, images::declare_storage];

const BODY_STEPS: [Step; 9] = [
    buffers::fit_layouts,
    varyings::fit,
    images::fit_operands,
    images::drop_layer_counts,
    operations::expand,
    operations::close_conditional_exits,
    signs::make_explicit,
    operations::keep_pointers_in_their_blocks,
    requirements::trim,
];

/// `words` must have their names, which tell a buffer's views from other buffers. `strip` drops them from the result.
pub fn adapt(words: &[u32], strip: bool) -> Result<Adapted, Refusal> {
    let mut editor = Editor::load(words)?;
    INTERFACE_STEPS.iter().try_for_each(|step| step(&mut editor))?;
    let mut interface = editor.module.clone();
    BODY_STEPS.iter().try_for_each(|step| step(&mut editor))?;
    editor.drop_unused();
    let mut words = editor.assemble();
    check::check(&words).map_err(|fault| Refusal { offset: editor.blame(fault.offset), ..fault })?;
    if strip {
        editor.module.debug_names.clear();
        words = editor.assemble();
    }
    (interface.header, interface.capabilities) = (editor.module.header, editor.module.capabilities);
    interface.extensions = editor.module.extensions;
    Ok(Adapted { words, interface: interface.assemble() })
}

/// Says why wgpu would not load a module as it is.
pub fn check(words: &[u32]) -> Result<(), String> {
    check::check(words).map_err(|fault| fault.message)
}

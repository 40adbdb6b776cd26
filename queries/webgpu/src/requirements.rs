//! Capabilities, extensions and hints that naga refuses, and that a module can do without once naga has it.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, Decoration, Op, StorageClass},
};

use crate::{Refusal, editor::Editor};

const CAPABILITIES: [Capability; 9] = [
    // Each image has a format by now, and each offset is constant.
    Capability::StorageImageReadWithoutFormat,
    Capability::StorageImageWriteWithoutFormat,
    Capability::ImageGatherExtended,
    // naga finds out for itself which indices are uniform.
    Capability::ShaderNonUniform,
    Capability::SampledImageArrayNonUniformIndexing,
    Capability::StorageImageArrayNonUniformIndexing,
    Capability::SampledImageArrayDynamicIndexing,
    Capability::StorageImageArrayDynamicIndexing,
    Capability::FloatControls2,
];
const DECORATIONS: [Decoration; 4] =
    [Decoration::NonUniform, Decoration::NoSignedWrap, Decoration::NoUnsignedWrap, Decoration::FPFastMathMode];
const EXTENSIONS: [&str; 2] = ["SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_float_controls2"];

pub fn trim(editor: &mut Editor) -> Result<(), Refusal> {
    let names = |inst: &Instruction, operand: Operand| inst.operands.contains(&operand);
    let module = &mut editor.module;
    module.capabilities.retain(|inst| !CAPABILITIES.into_iter().any(|it| names(inst, it.into())));
    module.extensions.retain(|inst| !EXTENSIONS.into_iter().any(|it| names(inst, it.into())));
    module.annotations.retain(|inst| !DECORATIONS.into_iter().any(|it| names(inst, it.into())));
    // wgpu clears shared memory itself.
    for variable in module.types_global_values.iter_mut().filter(|inst| inst.class.opcode == Op::Variable) {
        if names(variable, StorageClass::Workgroup.into()) {
            variable.operands.truncate(1);
        }
    }
    // naga has these only for buffers.
    for (image, ..) in editor.variables(&[StorageClass::UniformConstant]) {
        [Decoration::Coherent, Decoration::Volatile].into_iter().for_each(|kind| editor.undecorate(image, kind));
    }
    Ok(())
}

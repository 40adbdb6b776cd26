//! Kernels as entry points, and the attributes of parameters.

use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute as Attribute};
use spvd_ir::{FunctionHeader, Header, Metadata, ParamFlags, Refusal, Symbol, Type, refuse};

use crate::{EntryPoint, Mode, context::Context, writer::Writer};

const SIZE_MODES: [(&str, ExecutionMode); 2] =
    [("reqd_work_group_size", ExecutionMode::LocalSize), ("work_group_size_hint", ExecutionMode::LocalSizeHint)];

const ATTRIBUTES: [(ParamFlags, Attribute); 8] = [
    (ParamFlags::ZEROEXT, Attribute::Zext),
    (ParamFlags::SIGNEXT, Attribute::Sext),
    (ParamFlags::BYVAL, Attribute::ByVal),
    (ParamFlags::SRET, Attribute::Sret),
    (ParamFlags::NOALIAS, Attribute::NoAlias),
    (ParamFlags::NOCAPTURE, Attribute::NoCapture),
    (ParamFlags::READONLY, Attribute::NoWrite),
    (ParamFlags::READNONE, Attribute::NoReadWrite),
];

pub(crate) fn entry_point(context: &mut Context, _symbol: Symbol, header: &Header) -> Result<EntryPoint, Refusal> {
    if header.function().is_some_and(|function| function.result.ty != Type::Void) {
        refuse!("a kernel must return `void`");
    }
    let size_mode = |&(kind, mode): &(&str, ExecutionMode)| {
        let sizes = header.attachment(context.pool, kind)?.operands();
        Some(Mode(mode, (0..3).map(|axis| sizes.get(axis).and_then(Metadata::as_u32).unwrap_or(1)).collect()))
    };
    Ok(EntryPoint { model: ExecutionModel::Kernel, modes: SIZE_MODES.iter().filter_map(size_mode).collect() })
}

impl Writer<'_> {
    pub fn describe_kernel_params(&mut self, _header: &Header, signature: &FunctionHeader) -> Result<(), Refusal> {
        for (index, param) in signature.params.iter().enumerate() {
            let id = self.params[index].id;
            if let Some(name) = param.name {
                self.name(id, &self.cx.pool[name]);
            }
            for (_, attribute) in ATTRIBUTES.iter().filter(|row| param.flags.contains(row.0)) {
                self.decorate(id, Decoration::FuncParamAttr, [*attribute as u32]);
            }
            if param.align != 0 && self.cx.pool.erase(param.ty).is_ptr() {
                self.decorate(id, Decoration::Alignment, [param.align]);
            }
        }
        Ok(())
    }
}

//! The names and attributes of parameters.

use rspirv::spirv::{Decoration, FunctionParameterAttribute as Attribute};
use spvd_ir::{FunctionHeader, Header, Metadata, Param, ParamFlags, Refusal, Type};
use spvd_passes::Arguments;

use crate::{Global, Role, Word, decorations::Decorated, writer::Writer};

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

impl Writer<'_> {
    pub fn describe_kernel_params(&mut self, header: &Header, signature: &FunctionHeader) -> Result<(), Refusal> {
        let arguments = (self.role == Role::Entry).then(|| Arguments::of(self.cx.env, self.symbol, header));
        let asked_for =
            header.attachment(self.cx.pool, "spirv.ParameterDecorations").map_or(&[][..], Metadata::operands);
        for (index, param) in signature.params.iter().enumerate() {
            let (id, text) = (self.params[index].id, |kind| arguments.as_ref()?.text(kind, index));
            if let Some(name) = text("kernel_arg_name").or(param.name.map(|name| &self.cx.pool[name])) {
                self.name(id, name);
            }
            let target = Decorated::Parameter(self.cx.pool.erase(param.ty));
            for decoration in self.cx.decorations(asked_for.get(index), target)? {
                self.decorate_with(id, decoration);
            }
            let is_volatile = text("kernel_arg_type_qual").is_some_and(|qualifiers| qualifiers.contains("volatile"));
            self.decorate_param(id, param, is_volatile);
        }
        if matches!(signature.result.ty, Type::Int(_)) {
            let itself = self.cx.key(Global::Function(self.symbol, self.role));
            self.decorate_param(itself.into(), &signature.result, false);
        }
        if let Some(arguments) = arguments.filter(|arguments| arguments.node("kernel_arg_name").is_some()) {
            self.keep_argument_types(&header.name, &arguments, signature.params.len());
        }
        Ok(())
    }

    fn decorate_param(&mut self, id: Word, param: &Param, is_volatile: bool) {
        let ty = self.cx.pool.erase(param.ty);
        let extensions = ParamFlags::ZEROEXT | ParamFlags::SIGNEXT;
        let flags = match ty {
            Type::Ptr(_) => param.flags - extensions,
            Type::Int(_) if self.cx.legal_type(ty) == ty => param.flags & extensions,
            _ => return,
        };
        for (_, attribute) in ATTRIBUTES.iter().filter(|row| flags.contains(row.0)) {
            self.decorate(id, Decoration::FuncParamAttr, [*attribute as u32]);
        }
        if ty.is_ptr() && param.align != 0 {
            self.decorate(id, Decoration::Alignment, [param.align]);
        }
        if ty.is_ptr() && is_volatile {
            self.decorate(id, Decoration::Volatile, []);
        }
    }

    /// The strings from which drivers answer `clGetKernelArgInfo`. Clang names arguments when asked for that.
    fn keep_argument_types(&mut self, kernel: &str, arguments: &Arguments, count: usize) {
        for kind in ["kernel_arg_type", "kernel_arg_type_qual"] {
            let texts: Option<Vec<&str>> = (0..count).map(|index| arguments.text(kind, index)).collect();
            if let Some(texts) = texts.filter(|texts| !texts.is_empty()) {
                let text = self.cx.pool.name(&format!("{kind}.{kernel}.{},", texts.join(",")));
                self.keep(self.cx.key(Global::String(text)));
            }
        }
    }
}

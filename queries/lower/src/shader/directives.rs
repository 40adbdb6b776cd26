//! The intrinsics that speak to the host rather than compute: specialization constants, execution modes and `printf`.

use rspirv::spirv::{Capability, ExecutionMode, Op as Spv};
use spvd_ir::{Inst, Intrinsic, Refusal, StageUse, Type, Value, refuse};

use super::checks::expect;
use crate::{
    Global, Mode, Version, Word,
    code::words,
    string_words,
    writer::{Typed, Writer, Written},
};

/// The modes that code can ask for, all of pixel shaders, with what each needs.
const MODES: [(ExecutionMode, Option<(Capability, &str)>); 5] = [
    (ExecutionMode::EarlyFragmentTests, None),
    (ExecutionMode::DepthGreater, None),
    (ExecutionMode::DepthLess, None),
    (ExecutionMode::DepthUnchanged, None),
    (ExecutionMode::PostDepthCoverage, Some((Capability::SampleMaskPostDepthCoverage, "SPV_KHR_post_depth_coverage"))),
];

pub(super) fn write(writer: &mut Writer, intrinsic: Intrinsic, call: &Inst) -> Option<Written> {
    Some(match intrinsic {
        Intrinsic::SpecConstant | Intrinsic::NamedSpecConstant => writer.spec_constant(call).map(Some),
        Intrinsic::ExecutionMode => writer.execution_mode(call.args[0]).map(|()| None),
        Intrinsic::Printf => writer.debug_printf(call).map(|()| None),
        _ => return None,
    })
}

impl Writer<'_> {
    fn spec_constant(&mut self, call: &Inst) -> Result<Typed, Refusal> {
        let &[Value::Int(32, id), default @ (Value::Int(_, bits) | Value::Float(_, bits)), ref rest @ ..] =
            &call.args[..]
        else {
            refuse!("a specialization constant needs a constant id and a constant default, which is a scalar");
        };
        expect(self.type_of(default) == call.ty)?;
        let plain = self.cx.ty(call.ty)?;
        let (name, ty) = match *rest {
            [Value::Text(name), is_signed] => {
                (Some(name), if is_signed.is_zero() { plain } else { self.cx.signed(plain) })
            }
            _ => (None, plain),
        };
        // A narrow signed number fills its word with its sign.
        let bits = if ty == plain { bits } else { default.as_signed().unwrap_or(0) as u64 };
        let constant = Typed { id: self.cx.key(Global::SpecConstant { ty, id: id as u32, bits, name }).into(), ty };
        Ok(if ty == plain { constant } else { self.op(Spv::Bitcast, plain, words![constant]) })
    }

    fn execution_mode(&mut self, number: Value) -> Result<(), Refusal> {
        let Some(&(mode, needed)) = MODES.iter().find(|row| number.as_unsigned() == Some(row.0 as u64)) else {
            refuse!("this execution mode is not supported");
        };
        if let Some((capability, extension)) = needed {
            self.cx.needs.capability(capability);
            self.cx.needs.extension(extension);
            self.cx.needs.mode(Mode::plain(ExecutionMode::EarlyFragmentTests));
        }
        self.cx.needs.stage_use(StageUse::Pixels);
        self.cx.needs.mode(Mode::plain(mode));
        Ok(())
    }

    /// Only the validation layers print anything.
    fn debug_printf(&mut self, call: &Inst) -> Result<(), Refusal> {
        const DEBUG_PRINTF: u32 = 1;
        let [Value::Text(format), ref values @ ..] = call.args[..] else { return expect(false) };
        expect(values.iter().all(|&value| self.type_of(value).scalar().is_some()))?;
        self.cx.extension_before(Version(6), "SPV_KHR_non_semantic_info");
        let operands = string_words("NonSemantic.DebugPrintf").map(Word::Literal).collect();
        let set = self.cx.key(Global::Other { op: Spv::ExtInstImport, ty: None, operands, decorations: [].into() });
        let (void, format, values) = (self.cx.ty(Type::Void)?, self.cx.key(Global::String(format)), self.ids(values)?);
        self.op(Spv::ExtInst, void, words![set, DEBUG_PRINTF, format].into_iter().chain(values));
        Ok(())
    }
}

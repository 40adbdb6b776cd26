//! Atomic operations on memory that cannot take them as they are.

use spvd_ir::{Access, Builder, Inst, Op, Ordering, Refusal, RmwOp, Type, Value};

use super::Rewriter;
use crate::{
    Api,
    chains::Datum,
    expansion::{Built, do_while},
    intrinsics::{unshared, updated_value},
    provenance::{Place, Root},
    spaces,
};

impl Rewriter<'_> {
    pub fn atomic(&mut self, b: &mut Builder, inst: &Inst, token: Option<Value>) -> Built {
        let accessed = inst.args.get(1).map_or(inst.ty, |&value| b.type_of(value));
        if self.is_private(inst.args[0])? {
            let at = self.tracer.pointer(inst.args[0])?;
            return unshared(b, Api::Vulkan, inst, |b, ty, stored| match stored {
                Some(value) => self.store(b, &at, Datum::Typed(ty), value, Access::PLAIN),
                None => self.load(b, &at, Datum::Typed(ty), Access::PLAIN),
            });
        }
        if accessed == Type::F32 && self.has_only_words_for_floats(inst.args[0])? {
            return self.on_words(b, inst);
        }
        self.reissue(b, inst, 0, token)
    }

    /// Whether `pointer` leads to groupshared memory that is declared without floats. A buffer can be declared again.
    fn has_only_words_for_floats(&self, pointer: Value) -> Result<bool, Refusal> {
        let lacks_floats = |place: &Place| {
            let Root::Variable(Value::Global(symbol, spaces::WORKGROUP)) = place.root else { return false };
            let header = self.tracer.program.header(symbol);
            let shape = header.variable().map(|variable| self.tracer.shapes.global(header, variable.ty));
            shape.is_some_and(|shape| !shape.contains(&|shape| shape.ty.lane() == Type::F32))
        };
        Ok(self.tracer.pointer(pointer)?.places.iter().all(lacks_floats))
    }

    /// An operation on a float, by operations on its bits.
    fn on_words(&mut self, b: &mut Builder, inst: &Inst) -> Built {
        let mut emit = |b: &mut Builder, op, ty, values: &[Value]| {
            let words: Vec<Value> = values.iter().map(|&value| b.bitcast(value, Type::I32)).collect();
            self.reissue(b, &Inst::new(op, ty, [inst.args[0]].into_iter().chain(words), inst.origin), 0, None)
        };
        let old = match inst.op {
            Op::Store(_) => return emit(b, inst.op, Type::Void, &inst.args[1..]),
            Op::AtomicRmw(op, access) if op != RmwOp::Xchg => {
                let first = emit(b, Op::Load(Access { ordering: Ordering::Monotonic, ..access }), Type::I32, &[])?;
                let [old] = do_while(b, [first], |b, [expected]| {
                    let (old, pair) =
                        (b.bitcast(expected, Type::F32), b.pool.structure([Type::I32, Type::BOOL], false));
                    let new = updated_value(b, Api::Vulkan, op, old, inst.args[1])?;
                    let outcome = emit(b, Op::CmpXchg(access, Ordering::Monotonic), pair, &[expected, new])?;
                    let (seen, is_done) = (b.extract(outcome, 0), b.extract(outcome, 1));
                    Ok(([seen], b.not(is_done)))
                })?;
                old
            }
            _ => emit(b, inst.op, Type::I32, &inst.args[1..])?,
        };
        Ok(b.bitcast(old, Type::F32))
    }
}

//! Splits the vectors that SPIR-V lacks into their lanes, and the bitcasts that it lacks into shifts.

use std::borrow::Cow;

use spvd_ir::{Builder, CastOp, Function, Inst, IntPredicate, Op, Refusal, Traits, Type, Value, refuse};

use super::{
    retype::{self, Halfway, carry, retype},
    types::TypeMap,
};
use crate::expansion::{Built, bits_at, check_growth, emit_like, with_bits_at};

pub(super) fn split(types: &TypeMap, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let has_bit_pattern = |ty: Type| types.api.has(ty) && !ty.is_bool();
    let must_repack =
        |from: Type, to: Type| (from.is_vector() || to.is_vector()) && !(has_bit_pattern(from) && has_bit_pattern(to));
    let is_bitcast = |inst: &Inst| inst.op == Op::Cast(CastOp::Bitcast);
    let mut bitcasts = function.placed().map(|(_, inst)| inst).filter(|inst| is_bitcast(inst));
    let repacks = bitcasts.any(|inst| must_repack(function.type_of(types.pool, inst.args[0]), inst.ty));
    drop(bitcasts);
    if !repacks && !retype::is_needed(types, function) {
        return Ok(());
    }
    retype(
        types,
        function.to_mut(),
        |inst, was| is_bitcast(inst) && must_repack(was[0], inst.ty),
        |b, halfway| Splitter { b, types, halfway }.split(),
    )
}

struct Splitter<'a, 'b> {
    b: &'a mut Builder<'b>,
    types: &'a TypeMap<'a>,
    halfway: &'a Halfway,
}

impl Splitter<'_, '_> {
    fn split(&mut self) -> Built {
        let Halfway { inst, was } = self.halfway;
        let is_single = |ty| matches!(ty, Type::Vector(_, 1));
        match inst.op {
            Op::Cast(CastOp::Bitcast) if was[0].lanes() != inst.ty.lanes() => self.reshape(),
            Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(_) | Op::Gep(_) => self.lanewise(),
            Op::Select if was[0].is_vector() => self.lanewise(),
            Op::Freeze if inst.ty.is_vector() => self.lanewise(),
            Op::Intrinsic(intrinsic) if inst.ty.is_vector() && intrinsic.is(Traits::ELEMENTWISE) => self.lanewise(),
            Op::Extract(_) | Op::ExtractElement if is_single(was[0]) => Ok(inst.args[0]),
            Op::Insert(_) | Op::InsertElement if is_single(inst.ty) => Ok(inst.args[1]),
            Op::Construct if is_single(inst.ty) => Ok(inst.args[0]),
            Op::ExtractElement => Ok(self.extract_element()),
            Op::InsertElement => self.insert_element(),
            Op::Shuffle => self.shuffle(),
            Op::Chain(root) => self.chain(root),
            _ => carry(self.b, self.types, self.halfway),
        }
    }

    /// One lane of an argument. A scalar stands for every lane.
    fn lane(&mut self, position: usize, index: u32) -> Value {
        let value = self.halfway.inst.args[position];
        if self.halfway.was[position].lanes() == 1 { value } else { self.b.extract(value, index) }
    }

    /// The instruction's result, from its lanes.
    fn assemble(&mut self, mut lane: impl FnMut(&mut Self, u32) -> Value) -> Built {
        let ty = self.halfway.inst.ty;
        let lanes = (0..ty.lanes().into()).map(|index| check_growth(self.b).map(|()| lane(self, index)));
        let lanes: Vec<Value> = lanes.collect::<Result<_, _>>()?;
        Ok(if let [only] = lanes[..] { only } else { self.b.construct(self.types.ty(ty), lanes) })
    }

    fn lanewise(&mut self) -> Built {
        let Halfway { inst, was } = self.halfway;
        if was.iter().any(|ty| ty.is_vector() && ty.lanes() != inst.ty.lanes()) {
            refuse!("the vectors of this operation differ in length");
        }
        self.assemble(|this, index| {
            let args: Vec<Value> = (0..inst.args.len()).map(|position| this.lane(position, index)).collect();
            emit_like(this.b, inst, inst.ty.lane(), args)
        })
    }

    fn extract_element(&mut self) -> Value {
        let wanted = self.b.resize(self.halfway.inst.args[1], Type::I32, false);
        (1..self.halfway.was[0].lanes().into()).fold(self.lane(0, 0), |found, index| {
            let (here, lane) = (self.b.icmp(IntPredicate::Eq, wanted, Value::i32(index)), self.lane(0, index));
            self.b.select(here, lane, found)
        })
    }

    fn insert_element(&mut self) -> Built {
        let args = &self.halfway.inst.args;
        let wanted = self.b.resize(args[2], Type::I32, false);
        self.assemble(|this, index| {
            let (here, lane) = (this.b.icmp(IntPredicate::Eq, wanted, Value::i32(index)), this.lane(0, index));
            this.b.select(here, args[1], lane)
        })
    }

    fn shuffle(&mut self) -> Built {
        let (length, lane) = (u64::from(self.halfway.was[0].lanes()), self.halfway.inst.ty.lane());
        self.assemble(|this, index| match this.lane(2, index).as_unsigned() {
            Some(source) if source < 2 * length => this.lane((source / length) as usize, (source % length) as u32),
            _ => Value::Undef(lane),
        })
    }

    /// A vector of one lane has become that lane, so a last index into it goes.
    fn chain(&mut self, root: Type) -> Built {
        let Halfway { inst, was } = self.halfway;
        let (mut inst, pool) = (inst.clone(), self.b.pool);
        let parent = inst.args.get(1..inst.args.len() - 1).and_then(|indices| {
            indices.iter().try_fold(root, |ty, index| pool.member(ty, index.as_unsigned().unwrap_or(0)))
        });
        if let Some(Type::Vector(_, 1)) = parent {
            inst.args.pop();
        }
        carry(self.b, self.types, &Halfway { inst, was: was.clone() })
    }

    /// A bitcast between shapes. Where a few lanes of one make a lane of the other, SPIR-V can cast those.
    fn reshape(&mut self) -> Built {
        let (from, to) = (self.halfway.was[0], self.halfway.inst.ty);
        let (many, few) = if from.lanes() > to.lanes() { (from, to) } else { (to, from) };
        let group = many.repeated(many.lanes() / few.lanes());
        let size = u32::from(group.lanes());
        let are_castable = [group, few.lane()].iter().all(|&ty| self.types.api.has(ty) && !ty.is_bool());
        if !are_castable || !many.lanes().is_multiple_of(few.lanes()) {
            return self.repack();
        }
        if many == from {
            return self.assemble(|this, index| {
                let lanes: Vec<Value> = (0..size).map(|within| this.lane(0, index * size + within)).collect();
                let lanes = this.b.construct(group, lanes);
                this.b.bitcast(lanes, to.lane())
            });
        }
        let mut lanes = Vec::new();
        for index in 0..from.lanes().into() {
            let lane = self.lane(0, index);
            let pieces = self.b.bitcast(lane, group);
            lanes.extend(self.b.members(pieces));
        }
        self.assemble(|_, index| lanes[index as usize])
    }

    /// Any bitcast: each new lane collects its bits from the old lanes that it overlaps.
    fn repack(&mut self) -> Built {
        let (from, to) = (self.halfway.was[0], self.halfway.inst.ty);
        let (from_int, to_int) = (Type::Int(from.lane_bits()), Type::Int(to.lane_bits()));
        let (from_bits, to_bits) = (u64::from(from.lane_bits()), u64::from(to.lane_bits()));
        let sources: Vec<Value> = (0..from.lanes().into())
            .map(|index| {
                let lane = self.lane(0, index);
                self.b.bitcast(lane, from_int)
            })
            .collect();
        self.assemble(|Self { b, .. }, index| {
            let start = u64::from(index) * to_bits;
            let overlapped = start / from_bits..(start + to_bits).div_ceil(from_bits);
            let bits = overlapped.fold(Value::zero(to_int), |bits, source| {
                let source_start = source * from_bits;
                let piece = bits_at(b, sources[source as usize], start.saturating_sub(source_start), to_int);
                with_bits_at(b, bits, source_start.saturating_sub(start), piece)
            });
            b.bitcast(bits, to.lane())
        })
    }
}

//! Vectors, arrays and structs as values, and selects.

use rspirv::spirv::Op as Spv;
use spvd_ir::{Inst, Refusal, Type, Value, refuse};

use super::{Operands, Typed, Writer};
use crate::{Code, Global, Key, Version, Word, code::words};

impl Writer<'_> {
    fn member_type(&self, composite: Key, index: usize) -> Result<Key, Refusal> {
        self.cx.member_type(composite, index).ok_or_else(|| Refusal::new("this value has no such member"))
    }

    pub fn member(&mut self, composite: Typed, index: u32) -> Result<Typed, Refusal> {
        let ty = self.member_type(composite.ty, index as usize)?;
        Ok(self.op(Spv::CompositeExtract, ty, words![composite, index]))
    }

    pub(super) fn extract(&mut self, composite: Value, index: u32) -> Result<Typed, Refusal> {
        let composite = self.value(composite)?;
        self.member(composite, index)
    }

    pub(super) fn insert(&mut self, inst: &Inst, index: u32) -> Result<Typed, Refusal> {
        let composite = self.value(inst.args[0])?;
        let member = self.value_as(inst.args[1], self.member_type(composite.ty, index as usize)?)?;
        Ok(self.op(Spv::CompositeInsert, composite.ty, words![member, composite, index]))
    }

    pub(super) fn construct(&mut self, inst: &Inst) -> Result<Typed, Refusal> {
        let ty = self.cx.ty(inst.ty)?;
        let mut members = Operands::new();
        for (index, &member) in inst.args.iter().enumerate() {
            members.push(self.value_as(member, self.member_type(ty, index)?)?);
        }
        Ok(self.op(Spv::CompositeConstruct, ty, members))
    }

    pub(super) fn shuffle(&mut self, inst: &Inst) -> Result<Typed, Refusal> {
        let (ty, mut operands) = (self.cx.ty(inst.ty)?, self.ids(&inst.args[..2])?);
        // Any lane will do for an undefined one, and a fixed one needs no `freeze`.
        let picked = |lane: u16| self.cx.pool.constant_member(inst.args[2], lane.into())?.as_unsigned();
        operands.extend((0..inst.ty.lanes()).map(|lane| Word::Literal(picked(lane).unwrap_or(0) as u32)));
        Ok(self.op(Spv::VectorShuffle, ty, operands))
    }

    /// The scalar `lane` in every lane of the vector type `ty`.
    pub fn splat(&mut self, ty: Type, lane: Typed) -> Result<Typed, Refusal> {
        if !ty.is_vector() {
            return Ok(lane);
        }
        let key = self.cx.ty(ty)?;
        Ok(self.op(Spv::CompositeConstruct, key, std::iter::repeat_n(lane.id, ty.lanes().into())))
    }

    pub(super) fn select(&mut self, inst: &Inst) -> Result<Typed, Refusal> {
        let condition = self.value(inst.args[0])?;
        let ty = self.joined_type(inst.ty, inst.args[1]).and_then(|ty| self.in_class_of(ty, inst.args[1]))?;
        let (if_true, if_false) = (self.value_as(inst.args[1], ty)?, self.value_as(inst.args[2], ty)?);
        self.choose(condition, [if_true, if_false].map(|id| Typed { id, ty }))
    }

    /// Before SPIR-V 1.4, `OpSelect` takes no aggregate, and a vector needs a condition for each lane.
    fn choose(&mut self, mut condition: Typed, [if_true, if_false]: [Typed; 2]) -> Result<Typed, Refusal> {
        let ty = if_true.ty;
        let members = match self.cx.global(ty) {
            Global::Other { .. } if self.cx.target.is_opencl() => {
                return Ok(self.choose_handle(condition, [if_true, if_false]));
            }
            Global::Other { .. } => refuse!("SPIR-V cannot select between images, samplers or other handles"),
            _ if self.cx.target.has(Version(4)) => None,
            Global::Vector { length, .. } if *self.cx.global(condition.ty) == Global::Bool => {
                condition = self.splat(Type::BOOL.repeated(*length), condition)?;
                None
            }
            Global::Array { length, .. } => *length,
            Global::Struct { members, .. } => Some(members.len() as u64),
            _ => None,
        };
        let Some(members) = members else { return Ok(self.op(Spv::Select, ty, words![condition, if_true, if_false])) };
        if members > Code::MAX_INSTRUCTION as u64 || self.locals > Code::MAX_BOUND {
            refuse!("this aggregate is too large to select member by member; SPIR-V 1.4 can select it whole");
        }
        let mut chosen = Operands::new();
        for index in 0..members as u32 {
            let pair = [self.member(if_true, index)?, self.member(if_false, index)?];
            chosen.push(self.choose(condition, pair)?.id);
        }
        Ok(self.op(Spv::CompositeConstruct, ty, chosen))
    }
}

//! Instructions. Their operands are checked only as far as the type of their result needs.

use crate::{
    attributes::Position,
    bitstream::{Record, entry, signed},
    error::{Error, Result},
    module::Module,
    operators::{self, ATOMIC_OPERATORS, CASTS, Flags, ORDERINGS},
    text::{AddressSpace, Align, Quoted, Spell, Text, comma, put, when},
    types::{MISMATCH, Type, TypeId},
    values::{Bare, Value},
};

mod code {
    pub const BINARY: u64 = 2;
    pub const CAST: u64 = 3;
    pub const EXTRACT_ELEMENT: u64 = 6;
    pub const INSERT_ELEMENT: u64 = 7;
    pub const SHUFFLE: u64 = 8;
    pub const RETURN: u64 = 10;
    pub const BRANCH: u64 = 11;
    pub const SWITCH: u64 = 12;
    pub const INVOKE: u64 = 13;
    pub const UNREACHABLE: u64 = 15;
    pub const PHI: u64 = 16;
    pub const ALLOCA: u64 = 19;
    pub const LOAD: u64 = 20;
    pub const VA_ARG: u64 = 23;
    pub const EXTRACT_VALUE: u64 = 26;
    pub const INSERT_VALUE: u64 = 27;
    pub const COMPARE: u64 = 28;
    pub const SELECT: u64 = 29;
    pub const INDIRECT_BRANCH: u64 = 31;
    pub const CALL: u64 = 34;
    pub const FENCE: u64 = 36;
    /// Takes its value's type from its pointer's.
    pub const TYPED_POINTER_RMW: u64 = 38;
    pub const RESUME: u64 = 39;
    pub const ATOMIC_LOAD: u64 = 41;
    pub const GEP: u64 = 43;
    pub const STORE: u64 = 44;
    pub const ATOMIC_STORE: u64 = 45;
    pub const COMPARE_EXCHANGE: u64 = 46;
    pub const LANDING_PAD: u64 = 47;
    pub const CLEANUP_RETURN: u64 = 48;
    pub const CATCH_SWITCH: u64 = 52;
    pub const NEGATE: u64 = 56;
    pub const CALL_BRANCH: u64 = 57;
    pub const FREEZE: u64 = 58;
    pub const RMW: u64 = 59;
}

/// The bit of a call's convention that says that fast-maths flags follow.
const HAS_FLAGS: u64 = 1 << 17;
/// In a bundle, this says that the next operand is metadata.
const METADATA_FOLLOWS: u64 = 1 << 31;

/// Appends pieces to the current line.
macro_rules! emit {
    ($writer:expr; $($piece:expr),+ $(,)?) => {
        put!(&mut $writer.module.out, in &$writer.module.values; $($piece),+)
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Continues,
    EndsBlock,
}

/// `%N`, for a block.
struct Label(u64);

impl<T> Spell<T> for Label {
    fn spell(self, _: &T, text: &mut Text) {
        put!(text; "%", self.0);
    }
}

pub(crate) struct Writer<'m> {
    pub module: &'m mut Module,
    /// The number that the text gives the first block.
    first_block: u64,
    block_count: u64,
    started_blocks: u64,
    /// The id that the current instruction's result would get. Its operands count back from here.
    here: u32,
    /// The operands of the current `getelementptr`.
    path: Vec<Value>,
    /// The tags and operands of the next call's bundles.
    bundles: Vec<(u64, Vec<Value>)>,
}

impl<'m> Writer<'m> {
    pub fn new(module: &'m mut Module, first_block: u64, block_count: u64) -> Self {
        Self { module, first_block, block_count, started_blocks: 0, here: 0, path: Vec::new(), bundles: Vec::new() }
    }

    pub fn start_block(&mut self) -> Result<()> {
        let Label(number) = self.label(self.started_blocks)?;
        emit!(self; "\n", number, ":");
        self.started_blocks += 1;
        Ok(())
    }

    pub fn bundle(&mut self, mut record: Record) -> Result<()> {
        self.here = self.module.values.next_id();
        let (tag, mut operands) = (record.number()?, Vec::new());
        while let Some(&next) = record.operands.first() {
            match next {
                METADATA_FOLLOWS => _ = record.take(2)?,
                _ => operands.push(self.value(&mut record)?),
            }
        }
        self.bundles.push((tag, operands));
        Ok(())
    }

    pub fn instruction(&mut self, mut record: Record) -> Result<Flow> {
        self.here = self.module.values.next_id();
        self.module.out.push("\n  ");
        let record = &mut record;
        match record.code {
            code::BINARY => self.binary(record),
            code::NEGATE | code::FREEZE => self.unary(record),
            code::CAST => self.cast(record),
            code::COMPARE => self.compare(record),
            code::SELECT => self.select(record),
            code::PHI => self.phi(record),
            code::EXTRACT_ELEMENT => self.extract_element(record),
            code::INSERT_ELEMENT => self.insert_element(record),
            code::SHUFFLE => self.shuffle(record),
            code::EXTRACT_VALUE => self.extract_value(record),
            code::INSERT_VALUE => self.insert_value(record),
            code::ALLOCA => self.alloca(record),
            code::GEP => self.address(record),
            code::LOAD | code::ATOMIC_LOAD => self.load(record),
            code::STORE | code::ATOMIC_STORE => self.store(record),
            code::COMPARE_EXCHANGE => self.compare_exchange(record),
            code::RMW | code::TYPED_POINTER_RMW => self.read_modify_write(record),
            code::FENCE => self.fence(record),
            code::CALL => self.call(record),
            code::VA_ARG => self.va_arg(record),
            code::LANDING_PAD => self.landing_pad(record),
            _ => return self.terminator(record).map(|()| Flow::EndsBlock),
        }?;
        Ok(Flow::Continues)
    }

    /// Starts the line of an instruction that has a result.
    #[inline]
    fn define(&mut self, ty: TypeId) {
        self.module.values.add_result(ty);
        emit!(self; Bare(self.here), " = ");
    }

    #[inline]
    fn ty(&self, record: &mut Record) -> Result<TypeId> {
        self.module.values.types.id(record.number()?)
    }

    /// An operand whose type is known. A distance that wraps round leads forward.
    #[inline]
    fn value_of(&self, ty: TypeId, record: &mut Record) -> Result<Value> {
        Ok(Value { id: self.here.wrapping_sub(record.number()? as u32), ty })
    }

    /// An operand, which its type follows if it is not defined yet.
    #[inline]
    fn value(&self, record: &mut Record) -> Result<Value> {
        match self.here.wrapping_sub(record.number()? as u32) {
            id if id < self.here => self.module.values.get(id.into()),
            id => Ok(Value { id, ty: self.ty(record)? }),
        }
    }

    fn label(&self, block: u64) -> Result<Label> {
        match block < self.block_count {
            true => Ok(Label(self.first_block + block)),
            false => Err(Error::Damaged("a block is not defined")),
        }
    }

    fn binary(&mut self, record: &mut Record) -> Result<()> {
        let left = self.value(record)?;
        let right = self.value_of(left.ty, record)?;
        let opcode = operators::binary(record.number()?, self.module.values.types.is_float(left.ty))?;
        self.define(left.ty);
        emit!(self; opcode, Flags::of(opcode, record.optional().unwrap_or(0)), " ", left, ", ", Bare(right.id));
        Ok(())
    }

    fn unary(&mut self, record: &mut Record) -> Result<()> {
        let operand = self.value(record)?;
        let opcode = if record.code == code::NEGATE { "fneg" } else { "freeze" };
        self.define(operand.ty);
        emit!(self; opcode, Flags::fast_maths(record.operands.get(1).copied().unwrap_or(0)), " ", operand);
        Ok(())
    }

    fn cast(&mut self, record: &mut Record) -> Result<()> {
        let (operand, ty, opcode) = (self.value(record)?, self.ty(record)?, CASTS.get(record.number()?)?);
        self.define(ty);
        emit!(self; opcode, Flags::of(opcode, record.optional().unwrap_or(0)), " ", operand, " to ", ty);
        Ok(())
    }

    fn compare(&mut self, record: &mut Record) -> Result<()> {
        let left = self.value(record)?;
        let right = self.value_of(left.ty, record)?;
        let (opcode, predicate) = operators::comparison(record.number()?)?;
        let types = &mut self.module.values.types;
        let ty = types.imply(Type::Int(1)).and_then(|lane| types.with_lane(left.ty, lane))?;
        self.define(ty);
        let flags = Flags::of(opcode, record.optional().unwrap_or(0));
        emit!(self; opcode, flags, " ", predicate, " ", left, ", ", Bare(right.id));
        Ok(())
    }

    fn select(&mut self, record: &mut Record) -> Result<()> {
        let if_true = self.value(record)?;
        let (if_false, condition) = (self.value_of(if_true.ty, record)?, self.value(record)?);
        self.define(if_true.ty);
        let flags = Flags::fast_maths(record.optional().unwrap_or(0));
        emit!(self; "select", flags, " ", condition, ", ", if_true, ", ", if_false);
        Ok(())
    }

    fn phi(&mut self, record: &mut Record) -> Result<()> {
        let ty = self.ty(record)?;
        let (edges, flags) = record.operands.as_chunks();
        self.define(ty);
        emit!(self; "phi", Flags::fast_maths(flags.first().copied().unwrap_or(0)), " ", ty, " ");
        for (index, &[distance, block]) in edges.iter().enumerate() {
            let (value, block) = (Bare(self.here.wrapping_sub(signed(distance) as u32)), self.label(block)?);
            emit!(self; comma(index), "[ ", value, ", ", block, " ]");
        }
        Ok(())
    }

    fn extract_element(&mut self, record: &mut Record) -> Result<()> {
        let (vector, index) = (self.value(record)?, self.value(record)?);
        self.define(self.module.values.types.lane(vector.ty));
        emit!(self; "extractelement ", vector, ", ", index);
        Ok(())
    }

    fn insert_element(&mut self, record: &mut Record) -> Result<()> {
        let vector = self.value(record)?;
        let (lane, index) = (self.value_of(self.module.values.types.lane(vector.ty), record)?, self.value(record)?);
        self.define(vector.ty);
        emit!(self; "insertelement ", vector, ", ", lane, ", ", index);
        Ok(())
    }

    fn shuffle(&mut self, record: &mut Record) -> Result<()> {
        let first = self.value(record)?;
        let (second, mask) = (self.value_of(first.ty, record)?, self.value(record)?);
        let types = &mut self.module.values.types;
        let ty = types.with_lane(mask.ty, types.lane(first.ty))?;
        self.define(ty);
        emit!(self; "shufflevector ", first, ", ", second, ", ", mask);
        Ok(())
    }

    fn extract_value(&mut self, record: &mut Record) -> Result<()> {
        let whole = self.value(record)?;
        let ty = record.operands.iter().try_fold(whole.ty, |ty, &index| self.module.values.types.member(ty, index))?;
        self.define(ty);
        emit!(self; "extractvalue ", whole);
        record.operands.iter().for_each(|&index| emit!(self; ", ", index));
        Ok(())
    }

    fn insert_value(&mut self, record: &mut Record) -> Result<()> {
        let (whole, member) = (self.value(record)?, self.value(record)?);
        self.define(whole.ty);
        emit!(self; "insertvalue ", whole, ", ", member);
        record.operands.iter().for_each(|&index| emit!(self; ", ", index));
        Ok(())
    }

    fn alloca(&mut self, record: &mut Record) -> Result<()> {
        let (ty, count_type) = (self.ty(record)?, self.ty(record)?);
        // The count is named by its id, not by its distance. Three flags lie amid the alignment's bits.
        let [count, packed] = record.numbers()?;
        let (count, align) = (Value { id: count as u32, ty: count_type }, (packed & 0x1F) | (packed >> 8 & 7) << 5);
        let space = record.optional().unwrap_or(self.module.stack_space);
        let address = self.module.values.types.pointer_to(ty, space)?;
        self.define(address);
        emit!(self; "alloca ", ty, ", ", count, Align(align), when(space != 0, ","), AddressSpace(space));
        Ok(())
    }

    fn address(&mut self, record: &mut Record) -> Result<()> {
        let (flags, source, base) = (Flags::address(record.number()?), self.ty(record)?, self.value(record)?);
        self.path.clear();
        while !record.is_empty() {
            self.path.push(self.value(record)?);
        }
        let values = &mut self.module.values;
        let mut pointer = values.types.lane(base.ty);
        if let Type::Pointer { pointee: Some(_), space } = *values.types.get(pointer) {
            let step = |ty, &index: &Value| values.types.member(ty, values.field_index(index));
            let reached = self.path.iter().skip(1).try_fold(source, step)?;
            pointer = values.types.pointer_to(reached, space)?;
        }
        let shape = self.path.iter().map(|index| index.ty).find(|&ty| values.types.lane(ty) != ty).unwrap_or(base.ty);
        let ty = values.types.with_lane(shape, pointer)?;
        self.define(ty);
        emit!(self; "getelementptr", flags, " ", source, ", ", base);
        self.path.iter().for_each(|&index| emit!(self; ", ", index));
        Ok(())
    }

    fn synchronisation(&mut self, record: &mut Record) -> Result<()> {
        let [ordering, scope] = record.numbers()?;
        let scope = entry(&self.module.sync_scopes, scope).ok_or(Error::Damaged("an atomic scope is not defined"))?;
        if !scope.is_empty() {
            emit!(self; " syncscope(", Quoted(scope), ")");
        }
        emit!(self; " ", ORDERINGS.get(ordering)?);
        Ok(())
    }

    fn load(&mut self, record: &mut Record) -> Result<()> {
        let (pointer, ty, [align, volatile]) = (self.value(record)?, self.ty(record)?, record.numbers()?);
        let is_atomic = record.code == code::ATOMIC_LOAD;
        self.define(ty);
        emit!(self; "load ", when(is_atomic, "atomic "), when(volatile != 0, "volatile "), ty, ", ", pointer);
        if is_atomic {
            self.synchronisation(record)?;
        }
        emit!(self; Align(align));
        Ok(())
    }

    fn store(&mut self, record: &mut Record) -> Result<()> {
        let (pointer, value, [align, volatile]) = (self.value(record)?, self.value(record)?, record.numbers()?);
        let is_atomic = record.code == code::ATOMIC_STORE;
        emit!(self; "store ", when(is_atomic, "atomic "), when(volatile != 0, "volatile "), value, ", ", pointer);
        if is_atomic {
            self.synchronisation(record)?;
        }
        emit!(self; Align(align));
        Ok(())
    }

    fn compare_exchange(&mut self, record: &mut Record) -> Result<()> {
        let (pointer, expected) = (self.value(record)?, self.value(record)?);
        let (new, volatile) = (self.value_of(expected.ty, record)?, record.number()?);
        let types = &mut self.module.values.types;
        let fields = vec![expected.ty, types.imply(Type::Int(1))?];
        let ty = types.imply(Type::Struct { fields, packed: false })?;
        self.define(ty);
        let weak = when(record.operands.get(3) == Some(&1), "weak ");
        emit!(self; "cmpxchg ", weak, when(volatile != 0, "volatile "), pointer, ", ", expected, ", ", new);
        self.synchronisation(record)?;
        let [on_failure, _weak] = record.numbers()?;
        emit!(self; " ", ORDERINGS.get(on_failure)?, Align(record.optional().unwrap_or(0)));
        Ok(())
    }

    fn read_modify_write(&mut self, record: &mut Record) -> Result<()> {
        let pointer = self.value(record)?;
        let value = match (record.code, self.module.values.types.get(pointer.ty)) {
            (code::RMW, _) => self.value(record)?,
            (_, &Type::Pointer { pointee: Some(ty), .. }) => self.value_of(ty, record)?,
            _ => return Err(MISMATCH),
        };
        let [operator, volatile] = record.numbers()?;
        self.define(value.ty);
        let (operator, volatile) = (ATOMIC_OPERATORS.get(operator)?, when(volatile != 0, "volatile "));
        emit!(self; "atomicrmw ", volatile, operator, " ", pointer, ", ", value);
        self.synchronisation(record)?;
        emit!(self; Align(record.optional().unwrap_or(0)));
        Ok(())
    }

    fn fence(&mut self, record: &mut Record) -> Result<()> {
        emit!(self; "fence");
        self.synchronisation(record)
    }

    fn va_arg(&mut self, record: &mut Record) -> Result<()> {
        let list = self.ty(record).and_then(|ty| self.value_of(ty, record))?;
        let ty = self.ty(record)?;
        self.define(ty);
        emit!(self; "va_arg ", list, ", ", ty);
        Ok(())
    }

    /// It is only ever refused, so its clauses do not matter.
    fn landing_pad(&mut self, record: &mut Record) -> Result<()> {
        let ty = self.ty(record)?;
        self.define(ty);
        emit!(self; "landingpad ", ty, " cleanup");
        Ok(())
    }

    fn call(&mut self, record: &mut Record) -> Result<()> {
        let [attributes, convention] = record.numbers()?;
        let flags = if convention & HAS_FLAGS == 0 { 0 } else { record.number()? };
        self.any_call("call", Flags::fast_maths(flags), attributes, record)
    }

    /// What `call`, `invoke` and `callbr` share: the callee's type, the callee, its arguments and the bundles.
    fn any_call(&mut self, opcode: &str, flags: Flags, attributes: u64, record: &mut Record) -> Result<()> {
        let (list, signature, callee) =
            (self.module.attributes.list(attributes)?, self.ty(record)?, self.value(record)?);
        let &Type::Function { result, .. } = self.module.values.types.get(signature) else { return Err(MISMATCH) };
        if *self.module.values.types.get(result) != Type::Void {
            self.define(result);
        }
        // Alone, a typed pointer could be taken for the type of the callee.
        let is_ambiguous = matches!(self.module.values.types.get(result), Type::Pointer { pointee: Some(_), .. });
        emit!(self; opcode, flags, " ", if is_ambiguous { signature } else { result }, " ", Bare(callee.id), "(");
        for index in 0.. {
            let types = &self.module.values.types;
            let Type::Function { params, variadic, .. } = types.get(signature) else { return Err(MISMATCH) };
            let argument = match params.get(index) {
                Some(&ty) => self.value_of(ty, record)?,
                None if *variadic && !record.is_empty() => self.value(record)?,
                None => break,
            };
            let attributes = self.module.attributes.at(list, Position::param(index));
            emit!(self; comma(index), argument.ty, attributes, " ");
            match types.get(argument.ty) {
                Type::Metadata => emit!(self; self.module.metadata.get(argument.id.into())?),
                _ => emit!(self; Bare(argument.id)),
            }
        }
        emit!(self; ")", self.module.attributes.at(list, Position::FUNCTION));
        self.write_bundles()
    }

    fn write_bundles(&mut self) -> Result<()> {
        let count = self.bundles.len();
        for (index, (tag, operands)) in self.bundles.drain(..).enumerate() {
            let tag = entry(&self.module.bundle_tags, tag).ok_or(Error::Damaged("a bundle's tag is not defined"))?;
            emit!(self; if index == 0 { " [ " } else { ", " }, Quoted(tag), "(");
            operands.into_iter().enumerate().for_each(|(index, operand)| emit!(self; comma(index), operand));
            emit!(self; ")", when(index + 1 == count, " ]"));
        }
        Ok(())
    }

    fn terminator(&mut self, record: &mut Record) -> Result<()> {
        match (record.code, record.operands) {
            (code::UNREACHABLE, _) => emit!(self; "unreachable"),
            (code::RETURN, []) => emit!(self; "ret void"),
            (code::RETURN | code::RESUME, _) => {
                let value = self.value(record)?;
                emit!(self; if record.code == code::RETURN { "ret " } else { "resume " }, value);
            }
            (code::BRANCH, &[target]) => {
                let target = self.label(target)?;
                emit!(self; "br label ", target);
            }
            (code::BRANCH, &[if_true, if_false, condition]) => {
                let (if_true, if_false) = (self.label(if_true)?, self.label(if_false)?);
                let condition = Bare(self.here.wrapping_sub(condition as u32));
                emit!(self; "br i1 ", condition, ", label ", if_true, ", label ", if_false);
            }
            (code::SWITCH, _) => self.switch(record)?,
            (code::INDIRECT_BRANCH, _) => {
                let address = self.ty(record).and_then(|ty| self.value_of(ty, record))?;
                emit!(self; "indirectbr ", address, ", ");
                self.labels(record.operands)?;
            }
            (code::INVOKE, _) => {
                let [attributes, _convention, normal, unwind] = record.numbers()?;
                let (normal, unwind) = (self.label(normal)?, self.label(unwind)?);
                self.any_call("invoke", Flags::fast_maths(0), attributes, record)?;
                emit!(self; " to label ", normal, " unwind label ", unwind);
            }
            (code::CALL_BRANCH, _) => {
                let [attributes, _convention, normal, count] = record.numbers()?;
                let (normal, others) = (self.label(normal)?, record.take(count)?);
                self.any_call("callbr", Flags::fast_maths(0), attributes, record)?;
                emit!(self; " to label ", normal, " ");
                self.labels(others)?;
            }
            (code::CLEANUP_RETURN..=code::CATCH_SWITCH, _) => return Err(Error::Funclets),
            (code, _) => return Err(Error::Unknown("instruction", code)),
        }
        Ok(())
    }

    fn switch(&mut self, record: &mut Record) -> Result<()> {
        let selector = self.ty(record).and_then(|ty| self.value_of(ty, record))?;
        let default = self.label(record.number()?)?;
        emit!(self; "switch ", selector, ", label ", default, " [");
        for &[case, target] in record.operands.as_chunks().0 {
            let (case, target) = (self.module.values.get(case)?, self.label(target)?);
            emit!(self; " ", case, ", label ", target);
        }
        emit!(self; " ]");
        Ok(())
    }

    fn labels(&mut self, blocks: &[u64]) -> Result<()> {
        emit!(self; "[");
        for (index, &block) in blocks.iter().enumerate() {
            let block = self.label(block)?;
            emit!(self; comma(index), "label ", block);
        }
        emit!(self; "]");
        Ok(())
    }
}

//! Appends instructions to a block, folding what it can.

use crate::{
    Access, BinaryOp, BlockId, CastOp, FloatPredicate, Function, Inst, IntPredicate, Intrinsic, Op, Origin, Pool, Type,
    Value,
};

pub struct Builder<'a> {
    pub pool: &'a Pool,
    pub function: &'a mut Function,
    /// Where instructions go.
    pub block: BlockId,
    /// Where new instructions say they came from.
    pub origin: Origin,
}

/// Declares a shorthand for each binary operation.
macro_rules! binary_shorthands {
    ($($method:ident => $op:ident),*) => {
        $(pub fn $method(&mut self, left: Value, right: Value) -> Value {
            self.binary(BinaryOp::$op, left, right)
        })*
    };
}

impl Builder<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(self.pool, value)
    }

    /// Appends `inst` as it is.
    pub fn push(&mut self, inst: Inst) -> Value {
        let id = self.function.add_inst(inst);
        self.function[self.block].insts.push(id);
        Value::Inst(id)
    }

    /// Appends an instruction, unless its result is a constant or a value that exists already.
    pub fn emit(&mut self, op: Op, ty: Type, args: impl IntoIterator<Item = Value>) -> Value {
        let inst = Inst::new(op, ty, args, self.origin);
        self.fold(&inst).unwrap_or_else(|| self.push(inst))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(left), [left, right])
    }

    binary_shorthands!(add => Add, sub => Sub, mul => Mul, and => And, or => Or, xor => Xor);
    binary_shorthands!(shl => Shl, lshr => LShr, ashr => AShr);

    /// A binary operation whose right side is `constant` in every lane.
    pub fn binary_with(&mut self, op: BinaryOp, left: Value, constant: u64) -> Value {
        self.binary(op, left, self.pool.int(self.type_of(left), constant))
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.xor(value, self.pool.ones(self.type_of(value)))
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.emit(Op::ICmp(predicate), self.type_of(left).with_lane(Type::BOOL), [left, right])
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.emit(Op::FCmp(predicate), self.type_of(left).with_lane(Type::BOOL), [left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), [condition, if_true, if_false])
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.emit(Op::Cast(op), ty, [value])
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// Truncates or extends integers to the width of `ty`.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let extend = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if ty.lane_bits() < self.type_of(value).lane_bits() { CastOp::Trunc } else { extend }, value, ty)
    }

    /// A member of a vector, array or struct.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        let ty = self.pool.member(self.type_of(composite), index.into()).expect("the member exists");
        self.emit(Op::Extract(index), ty, [composite])
    }

    /// Every member of a vector, array or struct; anything else is its own one member.
    pub fn members(&mut self, value: Value) -> Vec<Value> {
        match self.pool.member_count(self.type_of(value)) {
            Some(count) => (0..count as u32).map(|index| self.extract(value, index)).collect(),
            None => vec![value],
        }
    }

    pub fn construct(&mut self, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
        self.emit(Op::Construct, ty, members)
    }

    /// The scalar `lane` in every lane of `ty`, which may be a scalar too.
    pub fn splat(&mut self, ty: Type, lane: Value) -> Value {
        if ty.is_vector() { self.construct(ty, std::iter::repeat_n(lane, ty.lanes().into())) } else { lane }
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, [pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.emit(Op::Store(access), Type::Void, [pointer, value]);
    }

    /// `pointer`, moved by a number of bytes.
    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        self.emit(Op::Gep(Type::I8), self.type_of(pointer), [pointer, bytes])
    }

    /// One new private variable. It may stand anywhere: lowering hoists it.
    pub fn alloca(&mut self, ty: Type) -> Value {
        self.emit(Op::Alloca(ty, 0), Type::Ptr(0), [Value::i32(1)])
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: impl IntoIterator<Item = Value>) -> Value {
        self.emit(Op::Intrinsic(intrinsic), ty, args)
    }

    /// Appends a phi, which must come before all else in the block.
    pub fn phi(&mut self, ty: Type, incoming: impl IntoIterator<Item = (Value, BlockId)>) -> Value {
        let args = incoming.into_iter().flat_map(|(value, from)| [value, Value::Block(from)]);
        self.push(Inst::new(Op::Phi, ty, args, self.origin))
    }

    pub fn add_incoming(&mut self, phi: Value, value: Value, from: BlockId) {
        let phi = phi.as_inst().expect("a phi is an instruction");
        self.function[phi].args.extend([value, Value::Block(from)]);
    }

    pub fn jump(&mut self, target: BlockId) {
        self.emit(Op::Jump, Type::Void, [Value::Block(target)]);
    }

    pub fn branch(&mut self, condition: Value, if_true: BlockId, if_false: BlockId) {
        self.emit(Op::Branch, Type::Void, [condition, Value::Block(if_true), Value::Block(if_false)]);
    }

    /// Builds `if condition { arm(true) } else { arm(false) }`, and gives the arms' result, if `ty` is not void.
    pub fn if_else<E>(
        &mut self,
        condition: Value,
        ty: Type,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let [if_true, if_false, after] = [(); 3].map(|()| self.function.add_block());
        self.branch(condition, if_true, if_false);
        let mut incoming = Vec::new();
        for (block, taken) in [(if_true, true), (if_false, false)] {
            self.block = block;
            incoming.push((arm(self, taken)?, self.block));
            self.jump(after);
        }
        self.block = after;
        Ok(if ty == Type::Void { Value::Undef(ty) } else { self.phi(ty, incoming) })
    }

    /// Builds a switch that runs `arm(n)` when `selector` is `cases[n]`, and gives the arms' result of type `ty`.
    pub fn switch<E>(
        &mut self,
        selector: Value,
        cases: &[u32],
        ty: Type,
        arm: &mut dyn FnMut(&mut Self, usize) -> Result<Value, E>,
    ) -> Result<Value, E> {
        match cases {
            [_] => return arm(self, 0),
            &[first, _] => {
                let is_first = self.icmp(IntPredicate::Eq, selector, Value::i32(first));
                return self.if_else(is_first, ty, |b, taken| arm(b, usize::from(!taken)));
            }
            _ => {}
        }
        let blocks: Vec<_> = cases.iter().map(|_| self.function.add_block()).collect();
        let after = self.function.add_block();
        let pairs =
            cases.iter().zip(&blocks).skip(1).flat_map(|(&case, &block)| [Value::i32(case), Value::Block(block)]);
        self.emit(Op::Switch, Type::Void, [selector, Value::Block(blocks[0])].into_iter().chain(pairs));
        let mut incoming = Vec::new();
        for (index, block) in blocks.into_iter().enumerate() {
            self.block = block;
            incoming.push((arm(self, index)?, self.block));
            self.jump(after);
        }
        self.block = after;
        Ok(if ty == Type::Void { Value::Undef(ty) } else { self.phi(ty, incoming) })
    }

    /// Builds `for index in 0..count { body(index) }`.
    pub fn repeat<E>(&mut self, count: Value, body: impl FnOnce(&mut Self, Value) -> Result<(), E>) -> Result<(), E> {
        let [header, inside, after] = [(); 3].map(|()| self.function.add_block());
        let (ty, before) = (self.type_of(count), self.block);
        self.jump(header);
        self.block = header;
        let index = self.phi(ty, [(Value::zero(ty), before)]);
        let more = self.icmp(IntPredicate::Ult, index, count);
        self.branch(more, inside, after);
        self.block = inside;
        body(self, index)?;
        let next = self.binary_with(BinaryOp::Add, index, 1);
        self.add_incoming(index, next, self.block);
        self.jump(header);
        self.block = after;
        Ok(())
    }
}

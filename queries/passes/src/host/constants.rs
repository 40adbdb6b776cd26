//! Constant data: loads from it, and tables of pointers such as vtables and arrays of strings.

use rustc_hash::FxHashSet;
use spvd_ir::{
    Access, BlockId, Builder, ConstantKind, Failure, Function, Inst, InstId, IntPredicate, Intrinsic, Layout, Op,
    Program, Refusal, Rewrite, Step, Symbol, Type, Value, refuse, rewrite,
};

use super::prologue;
use crate::{Input, address::holds_address, expansion::Built, promote::Addresses};

/// How large a constant may be that holds pointers. Each function that uses it builds it.
const MAX_COPIED_BYTES: u64 = 1 << 16;

/// What lies at an address that is a constant, if that can never change.
pub(super) fn data_of(program: &dyn Program, address: Value) -> Option<Value> {
    match (address, program.pool().constant_kind(address)) {
        (_, Some(&ConstantKind::Literal { data, .. })) => Some(data),
        (Value::Global(symbol, 0), _) if program.header(symbol).variable()?.constant => program.initializer(symbol),
        _ => None,
    }
}

/// The contents of a constant that holds pointers.
pub(super) fn with_pointers(program: &dyn Program, symbol: Symbol) -> Option<Value> {
    holds_address(program.pool(), program.header(symbol).variable()?.ty).then_some(())?;
    data_of(program, Value::Global(symbol, 0))
}

/// `None` for a byte of an address.
fn byte_at(layout: &Layout, data: Value, offset: u64) -> Option<u8> {
    let ty = layout.pool.constant_type(data);
    match (data, layout.pool.constant_kind(data)) {
        _ if offset >= layout.store_size(ty) => Some(0),
        (Value::Zero(_) | Value::Undef(_), _) => Some(0),
        (Value::Int(_, bits) | Value::Float(_, bits), _) => Some(bits.unbounded_shr(8 * offset as u32) as u8),
        (_, Some(ConstantKind::WideInt(limbs))) => Some((limbs.get(offset as usize / 8)? >> (offset % 8 * 8)) as u8),
        (_, Some(ConstantKind::Aggregate(members))) if !ty.is_bool() => {
            let (mut low, mut high) = (0, members.len() as u64);
            while high - low > 1 {
                let middle = low.midpoint(high);
                (low, high) = if layout.offset(ty, middle) <= offset { (middle, high) } else { (low, middle) };
            }
            byte_at(layout, members[low as usize], offset - layout.offset(ty, low))
        }
        _ => None,
    }
}

/// The number, or the vector of them, at `offset` in `data`.
pub(super) fn value_at(layout: &Layout, data: Value, offset: u64, ty: Type) -> Option<Value> {
    let size = u64::from(ty.lane_bits() / 8);
    if ty.is_vector() {
        let lanes = (0..ty.lanes().into()).map(|lane: u64| value_at(layout, data, offset + lane * size, ty.lane()));
        return Some(layout.pool.aggregate(ty, lanes.collect::<Option<Vec<_>>>()?));
    }
    (matches!(ty.lane_bits(), 8 | 16 | 32 | 64)).then_some(())?;
    let bits =
        (0..size).rev().try_fold(0, |bits, at| Some(bits << 8 | u64::from(byte_at(layout, data, offset + at)?)))?;
    Some(if let Type::Float(kind) = ty { Value::Float(kind, bits) } else { Value::int(ty.lane_bits(), bits) })
}

/// Gives whether it folded any.
pub(super) fn fold_loads(program: &dyn Program, layout: &Layout, function: &mut Function) -> Result<bool, Refusal> {
    let addresses = Addresses::new(layout, function, true);
    let loaded = |inst: &Inst| {
        matches!(inst.op, Op::Load(access) if !access.volatile).then_some(())?;
        let (root, offset) = addresses.get(inst.args[0])?;
        value_at(layout, data_of(program, root)?, offset.try_into().ok()?, inst.ty)
    };
    if !function.placed().any(|(_, inst)| loaded(inst).is_some()) {
        return Ok(false);
    }
    rewrite(layout.pool, function, |_, Step { inst, .. }| Ok(loaded(inst).map_or(Rewrite::Keep, Rewrite::Replace)))?;
    Ok(true)
}

/// `llvm.load.relative`, whose table holds the distance of each target from the table.
pub(super) fn load_relative(b: &mut Builder, program: &dyn Program, table: Value, offset: Value) -> Built {
    /// The left side of the subtraction, under any casts.
    fn target(b: &mut Builder, entry: Value) -> Option<Value> {
        match b.pool.constant_kind(entry) {
            _ if b.type_of(entry).is_ptr() => address(b, entry, &mut |_, root| Ok(root)).ok(),
            Some(ConstantKind::Expr(_, args)) => target(b, args[0]),
            _ => None,
        }
    }
    let entries = data_of(program, table).and_then(|data| b.pool.constant_kind(data));
    let Some(ConstantKind::Aggregate(entries)) = entries else {
        refuse!("`llvm.load.relative` needs a constant table")
    };
    let mut chosen = Value::Zero(Type::Ptr(0));
    for (&entry, index) in entries.iter().zip(0..) {
        let Some(pointer) = target(b, entry) else { refuse!("this table does not hold the distances of addresses") };
        let is_it = b.icmp(IntPredicate::Eq, offset, b.pool.int(b.type_of(offset), 4 * index));
        chosen = if index == 0 { pointer } else { b.select(is_it, pointer, chosen) };
    }
    Ok(chosen)
}

/// A constant expression as instructions, with what `root` gives for each global in it.
fn address(
    b: &mut Builder,
    value: Value,
    root: &mut dyn FnMut(&mut Builder, Value) -> Result<Value, Failure>,
) -> Result<Value, Failure> {
    match (value, b.pool.constant_kind(value)) {
        (Value::Global(..), _) => root(b, value),
        (_, Some(ConstantKind::Expr(op, args))) => {
            let args: Vec<_> = args.iter().map(|&arg| address(b, arg, root)).collect::<Result<_, _>>()?;
            Ok(b.emit(*op, b.type_of(value), args))
        }
        _ => Ok(value),
    }
}

/// The locals that stand for constants whose addresses matter. Code that is inlined later must find the same ones.
#[derive(Default)]
pub(super) struct LastingCopies {
    copies: Vec<LocalCopy>,
    /// Uses that keep those from being promoted.
    pins: FxHashSet<InstId>,
}

impl LastingCopies {
    /// Once nothing more is inlined.
    pub fn release(self, function: &mut Function) {
        function.blocks.iter_mut().for_each(|block| block.insts.retain(|id| !self.pins.contains(id)));
    }
}

#[derive(Clone, Copy)]
struct LocalCopy {
    constant: Symbol,
    local: Value,
    data: Value,
}

/// Puts a local in place of each constant that holds pointers, so that those are followed like any others in memory.
pub(super) fn copy_to_locals(
    input: &Input,
    lasting: &mut LastingCopies,
    function: &mut Function,
) -> Result<(), Failure> {
    let holds_pointers =
        |arg: &Value| matches!(*arg, Value::Global(symbol, 0) if with_pointers(input.program, symbol).is_some());
    let used: Vec<Value> = function.placed().flat_map(|(_, inst)| &inst.args).copied().filter(holds_pointers).collect();
    if used.is_empty() {
        return Ok(());
    }
    let mut copier = Copier { input, copies: lasting.copies.clone() };
    let (first, built) = prologue(input, function, |b| {
        used.iter().try_for_each(|&constant| copier.local(b, constant).map(drop))?;
        // Filling one may call for more.
        let mut next = lasting.copies.len();
        while let Some(&copy) = copier.copies.get(next) {
            copier.fill(b, copy.local, 0, copy.data)?;
            if input.program.header(copy.constant).variable().is_some_and(|variable| !variable.unnamed_addr) {
                lasting.copies.push(copy);
                lasting.pins.extend(b.intrinsic(Intrinsic::AddressBits, Type::I64, [copy.local]).as_inst());
            }
            next += 1;
        }
        Ok::<_, Failure>(())
    });
    built?;
    function.map_args(|arg| copier.find(arg).unwrap_or(arg));
    function[BlockId::ENTRY].insts.splice(0..0, first);
    Ok(())
}

struct Copier<'a> {
    input: &'a Input<'a>,
    copies: Vec<LocalCopy>,
}

impl Copier<'_> {
    fn find(&self, address: Value) -> Option<Value> {
        self.copies.iter().find(|copy| Value::Global(copy.constant, 0) == address).map(|copy| copy.local)
    }

    /// What stands for the address of a global.
    fn local(&mut self, b: &mut Builder, global: Value) -> Result<Value, Failure> {
        let Value::Global(symbol, 0) = global else { return Ok(global) };
        let symbol = self.input.program.definition(symbol)?;
        let global = Value::Global(symbol, 0);
        let Some(data) = with_pointers(self.input.program, symbol) else { return Ok(global) };
        if let Some(local) = self.find(global) {
            return Ok(local);
        }
        let size = self.input.layout.size(b.type_of(data));
        if size > MAX_COPIED_BYTES {
            let message =
                format!("a constant that holds pointers is larger than the limit of {MAX_COPIED_BYTES} bytes");
            return Err(Refusal::new(message).into());
        }
        let local = b.alloca(b.pool.array(Type::I8, size));
        self.copies.push(LocalCopy { constant: symbol, local, data });
        Ok(local)
    }

    fn fill(&mut self, b: &mut Builder, local: Value, offset: u64, data: Value) -> Result<(), Failure> {
        let (layout, ty) = (self.input.layout, b.type_of(data));
        let store = |b: &mut Builder, at: u64, value: Value| {
            let pointer = b.offset(local, Value::i32(at as u32));
            b.store(pointer, value, Access::aligned(1));
        };
        match b.pool.member_count(ty) {
            _ if data.is_undef() => {}
            _ if !holds_address(b.pool, ty) => {
                let size = layout.store_size(ty);
                for at in (0..size).step_by(4) {
                    let Some(word) = value_at(layout, data, at, Type::I32) else {
                        return Err(Refusal::new("a shader's constant cannot hold an address as an integer").into());
                    };
                    let bytes = b.resize(word, Type::Int(8 * (size - at).min(4) as u16), false);
                    store(b, offset + at, bytes);
                }
            }
            None => {
                let pointer = address(b, data, &mut |b, global| self.local(b, global))?;
                store(b, offset, pointer);
            }
            Some(count) => {
                for (index, member) in
                    (0..count).filter_map(|index| Some((index, layout.pool.constant_member(data, index)?)))
                {
                    self.fill(b, local, offset + layout.offset(ty, index), member)?;
                }
            }
        }
        Ok(())
    }
}

//! Both sides of a call that passes the words behind its pointers, and tells whether the invocation has ended.

use spvd_ir::{
    Access, BlockId, Builder, Failure, Function, FunctionHeader, Inst, Intrinsic, Op, Param, Pool, Program, Refusal,
    Rewrite, Step, Type, Value,
    interface::{Descriptor, Resource, Variable},
    rewrite,
};

use super::{
    constants,
    convention::{Convention, Passing, Words},
    points_to::{PointsTo, Target},
    prologue,
};
use crate::{
    Api, Input, Signatures,
    chains::{from_words, to_words},
    spaces,
};

const MAX_LEAVES: usize = 64;
const WORD: Access = Access::aligned(4);

/// Whether a value is passed as it is. Integers of other widths would need capabilities.
fn is_leaf(ty: Type) -> bool {
    (ty.is_float() || matches!(ty.lane(), Type::BOOL | Type::I32)) && Api::Vulkan.has(ty)
}

/// The types that a value is passed as, unless it holds a pointer or is too large.
pub(super) fn leaves(pool: &Pool, ty: Type) -> Option<Vec<Type>> {
    let leaves = match (ty, pool.member_count(ty)) {
        (Type::Void, _) => Vec::new(),
        _ if is_leaf(ty) => vec![ty],
        (Type::Int(bits), _) => vec![Type::I32; bits.div_ceil(32).into()],
        (_, Some(count)) if count <= MAX_LEAVES as u64 => {
            (0..count).map(|index| leaves(pool, pool.member(ty, index)?)).collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    };
    (leaves.len() <= MAX_LEAVES).then_some(leaves)
}

fn flatten(b: &mut Builder, value: Value, into: &mut Vec<Value>) {
    match b.type_of(value) {
        ty if is_leaf(ty) => into.push(value),
        Type::Int(_) => into.extend(to_words(b, value)),
        _ => b.members(value).into_iter().for_each(|member| flatten(b, member, into)),
    }
}

/// The reverse of [`flatten`].
fn assemble(b: &mut Builder, ty: Type, leaves: &mut dyn Iterator<Item = Value>) -> Value {
    match (ty, b.pool.member_count(ty)) {
        _ if is_leaf(ty) => leaves.next().expect("the signature has each leaf"),
        (Type::Int(bits), _) => from_words(b, &leaves.take(bits.div_ceil(32).into()).collect::<Vec<_>>(), ty),
        (_, None) => Value::Undef(ty),
        (_, Some(count)) => {
            let types = (0..count).filter_map(|index| b.pool.member(ty, index));
            let members: Vec<_> = types.collect::<Vec<_>>().into_iter().map(|ty| assemble(b, ty, leaves)).collect();
            b.construct(ty, members)
        }
    }
}

/// The offset and the type of each word of `set`.
fn slots(words: Words, set: u128) -> impl Iterator<Item = (Value, Type)> {
    let ty = move |word: u32| if words.floats >> word & 1 != 0 { Type::F32 } else { Type::I32 };
    (0..u128::BITS - set.leading_zeros())
        .filter(move |word| set >> word & 1 != 0)
        .map(move |word| (Value::i32(4 * word), ty(word)))
}

fn load_words(b: &mut Builder, pointer: Value, words: Words, set: u128, into: &mut Vec<Value>) {
    for (offset, ty) in slots(words, set) {
        let pointer = b.offset(pointer, offset);
        into.push(b.load(ty, pointer, WORD));
    }
}

fn store_words(b: &mut Builder, pointer: Value, words: Words, set: u128, values: &mut dyn Iterator<Item = Value>) {
    for ((offset, _), value) in slots(words, set).zip(values) {
        let pointer = b.offset(pointer, offset);
        b.store(pointer, value, WORD);
    }
}

/// A function's types when it is called by value. Its results are its own, the words written, and whether it ended.
struct Flat {
    params: Vec<Type>,
    results: Vec<Type>,
}

impl Flat {
    fn new(pool: &Pool, params: impl Iterator<Item = Type>, result: Type, passing: &Passing) -> Self {
        let plain = |ty| leaves(pool, ty).unwrap_or_default();
        let types = |words: Words, set: u128| slots(words, set).map(|(_, ty)| ty);
        let params =
            params.zip(&passing.words).flat_map(|(ty, &words)| plain(ty).into_iter().chain(types(words, words.read)));
        let written = passing.words.iter().flat_map(|&words| types(words, words.written));
        let results = plain(result).into_iter().chain(written).chain(passing.may_end.then_some(Type::BOOL));
        Self { params: params.collect(), results: results.collect() }
    }

    fn result(&self, pool: &Pool) -> Type {
        match self.results[..] {
            [] => Type::Void,
            [only] => only,
            _ => pool.structure(self.results.clone(), false),
        }
    }

    fn header(&self, pool: &Pool) -> FunctionHeader {
        let (result, params) = (Param::of(self.result(pool)), self.params.iter().copied().map(Param::of).collect());
        FunctionHeader { result, params, variadic: false, kernel: false, entry_point: None }
    }
}

fn return_all(b: &mut Builder, mut results: Vec<Value>) {
    if results.len() > 1 {
        results = vec![b.construct(b.function.result, results)];
    }
    b.emit(Op::Return, Type::Void, results);
}

/// The callee's side: each pointer becomes that of a local. Gives the function's new signature.
pub(super) fn receive(input: &Input, passing: &Passing, function: &mut Function) -> Result<FunctionHeader, Refusal> {
    let pool = input.layout.pool;
    let flat = Flat::new(pool, function.params.iter().copied(), function.result, passing);
    let old_params = std::mem::replace(&mut function.params, flat.params.clone());
    function.result = flat.result(pool);
    let (first, params) = prologue(input, function, |b| {
        let given = &mut (0..).map(Value::Param);
        let receive = |(&ty, &words): (&Type, &Words)| {
            if !ty.is_ptr() {
                return assemble(b, ty, given);
            }
            let length = u128::BITS - (words.read | words.written | 1).leading_zeros();
            let local = b.alloca(pool.array(Type::I32, length.into()));
            store_words(b, local, words, words.read, given);
            local
        };
        old_params.iter().zip(&passing.words).map(receive).collect::<Vec<_>>()
    });
    function.map_args(|arg| if let Value::Param(index) = arg { params[index as usize] } else { arg });
    function[BlockId::ENTRY].insts.splice(0..0, first);
    rewrite(pool, function, |b, Step { inst, .. }| {
        if inst.op != Op::Return {
            return Ok(Rewrite::Keep);
        }
        let mut results = Vec::new();
        inst.args.iter().for_each(|&result| flatten(b, result, &mut results));
        for (&local, &words) in params.iter().zip(&passing.words) {
            load_words(b, local, words, words.written, &mut results);
        }
        results.extend(passing.may_end.then_some(Value::FALSE));
        return_all(b, results);
        Ok(Rewrite::Remove)
    })?;
    Ok(flat.header(pool))
}

/// Makes each trap a return whose last result is true.
pub(super) fn return_from_traps(pool: &Pool, function: &mut Function) -> Result<(), Refusal> {
    rewrite(pool, function, |b, Step { inst, .. }| {
        if inst.op != Op::Intrinsic(Intrinsic::Trap) {
            return Ok(Rewrite::Keep);
        }
        let mut results = b.members(Value::zero(b.function.result));
        results.pop();
        results.push(Value::TRUE);
        return_all(b, results);
        b.block = b.function.add_block();
        Ok(Rewrite::Remove)
    })
}

/// The caller's side.
pub(super) fn pass_by_value(
    input: &Input,
    function: &mut Function,
    signatures: &mut Signatures,
) -> Result<(), Failure> {
    let pool = input.layout.pool;
    Ok(rewrite(pool, function, |b, Step { inst, .. }| {
        let Op::Call(callee) = inst.op else { return Ok(Rewrite::Keep) };
        let Ok(Convention::ByValue(passing)) = (input.convention_of)(callee) else { return Ok(Rewrite::Keep) };
        let flat = Flat::new(pool, inst.args.iter().map(|&arg| b.type_of(arg)), inst.ty, &passing);
        signatures.entry(callee).or_insert_with(|| flat.header(pool));
        let mut args = Vec::new();
        for (&arg, &words) in inst.args.iter().zip(&passing.words) {
            if b.type_of(arg).is_ptr() {
                load_words(b, arg, words, words.read, &mut args)
            } else {
                flatten(b, arg, &mut args)
            }
        }
        let call = b.push(Inst { ty: flat.result(pool), args: args.into(), ..inst.clone() });
        let mut results = if flat.results.len() > 1 { b.members(call) } else { vec![call] };
        if let Some(has_ended) = results.pop_if(|_| passing.may_end) {
            let [ended, onward] = [(); 2].map(|()| b.function.add_block());
            b.branch(has_ended, ended, onward);
            b.block = ended;
            b.intrinsic(Intrinsic::Trap, Type::Void, []);
            b.emit(Op::Unreachable, Type::Void, []);
            b.block = onward;
        }
        let results = &mut results.into_iter();
        let result = assemble(b, inst.ty, results);
        for (&arg, &words) in inst.args.iter().zip(&passing.words) {
            store_words(b, arg, words, words.written, results);
        }
        Ok(Rewrite::Replace(result))
    })?)
}

/// Whether copies serve as well as the memory itself, which they do if it holds no address and nobody else can see it change.
pub(super) fn can_pass(input: &Input, points_to: &PointsTo, caller: &Function, call: &Inst, passing: &Passing) -> bool {
    let program = input.program;
    let mut taken: Vec<(Target, u64, bool)> = Vec::new();
    for (&arg, words) in call.args.iter().zip(&passing.words) {
        let (targets, used) = (points_to.of(arg), words.read | words.written);
        if !caller.type_of(program.pool(), arg).is_ptr() {
            if !targets.iter().all(Target::is_distance) {
                return false;
            }
        } else if used != 0 {
            let (size, is_exclusive) =
                (4 * u64::from(u128::BITS - used.leading_zeros()), words.written != 0 || words.is_opaque);
            let fits = |target: &Target| {
                let is_local = caller.definition(target.root).is_some_and(|root| matches!(root.op, Op::Alloca(..)));
                let clashes = |(other, other_size, excludes): &(Target, u64, bool)| {
                    (is_exclusive || *excludes) && target.overlaps(size, other, *other_size)
                };
                let holds_address = |(offset, _): (Value, Type)| {
                    points_to.holds_address(&target.moved(offset.as_signed().unwrap_or(0), 0), 4)
                };
                (is_local || !is_exclusive && is_read_only(program, points_to, caller, target.root))
                    && target.is_aligned(4)
                    && (words.are_promised || is_within(input, caller, target, size))
                    && !taken.iter().any(clashes)
                    && !slots(*words, words.read).any(holds_address)
            };
            if targets.is_empty() || !targets.iter().all(fits) {
                return false;
            }
            taken.extend(targets.iter().map(|&target| (target, size, is_exclusive)));
        }
    }
    true
}

/// Whether so many bytes are sure to lie in the target's variable. The callee may touch fewer than are copied.
fn is_within(input: &Input, caller: &Function, target: &Target, size: u64) -> bool {
    let ty = match (target.root, caller.definition(target.root)) {
        (_, Some(&Inst { op: Op::Alloca(ty, _), .. })) => Some(ty),
        (Value::Global(symbol, _), _) => input.program.header(symbol).variable().map(|variable| variable.ty),
        (root, _) => constants::data_of(input.program, root).map(|data| input.layout.pool.constant_type(data)),
    };
    let start = target.exact_offset().and_then(|offset| u64::try_from(offset).ok());
    ty.zip(start).is_some_and(|(ty, start)| start + size <= input.layout.size(ty).next_multiple_of(4))
}

fn is_read_only(program: &dyn Program, points_to: &PointsTo, caller: &Function, root: Value) -> bool {
    let is_read_only_buffer = |handle: &Target| {
        let Value::Global(symbol, _) = handle.root else { return false };
        let Some(Variable::Resource(Resource { descriptor, .. })) = program.header(symbol).description() else {
            return false;
        };
        matches!(descriptor, Descriptor::UniformBuffer(_) | Descriptor::StorageBuffer { writable: false, .. })
    };
    match root {
        Value::Const(_) | Value::Global(_, spaces::INPUT | spaces::PUSH_CONSTANT) => true,
        Value::Global(symbol, 0) => program.header(symbol).variable().is_some_and(|variable| variable.constant),
        Value::Inst(base) => points_to.of(caller[base].args[0]).iter().all(is_read_only_buffer),
        _ => false,
    }
}

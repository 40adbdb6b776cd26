//! The `__atomic_*` and `__sync_*` functions, which a front end calls where it takes the target to lack an atomic
//! instruction. No driver has them.

use std::borrow::Cow;

use spvd_ir::{Access, Builder, Function, Inst, Op, Ordering, Program, Refusal, RmwOp, Type, Value, refuse};

use crate::{
    Api,
    expansion::{Built, NOTHING, expand_where},
    intrinsics,
};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Load,
    Store,
    /// With whether it gives the new value rather than the old.
    Update(RmwOp, bool),
    /// Takes a pointer to the expected value, and updates that.
    CompareExchange,
    /// Takes the expected value, and gives the old one or, as a narrower type, whether they were equal.
    CompareAndSwap {
        gives_old: bool,
    },
}

#[derive(Clone, Copy)]
struct Callee {
    operation: Operation,
    /// Without one, the size is the first argument and every value is passed by its address.
    bytes: Option<u16>,
}

/// By C's `memory_order`.
const ORDERINGS: [Ordering; 6] =
    [Ordering::Monotonic, Ordering::Acquire, Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];

fn recognise(name: &str) -> Option<Callee> {
    let name = name.strip_prefix("__atomic_").or_else(|| name.strip_prefix("__sync_"))?;
    let sized = name.rsplit_once('_').and_then(|(name, bytes)| Some((name, Some(bytes.parse().ok()?))));
    let (name, bytes) = sized.unwrap_or((name, None));
    let update = |op: &str, gives_new| RmwOp::from_keyword(op).map(|op| Operation::Update(op, gives_new));
    let operation = match name {
        "load" => Operation::Load,
        "store" => Operation::Store,
        "exchange" | "lock_test_and_set" => Operation::Update(RmwOp::Xchg, false),
        "compare_exchange" => Operation::CompareExchange,
        "val_compare_and_swap" => Operation::CompareAndSwap { gives_old: true },
        "bool_compare_and_swap" => Operation::CompareAndSwap { gives_old: false },
        _ if let Some(op) = name.strip_prefix("fetch_and_").or(name.strip_prefix("fetch_")) => update(op, false)?,
        _ => update(name.strip_suffix("_and_fetch").or(name.strip_suffix("_fetch"))?, true)?,
    };
    Some(Callee { operation, bytes })
}

pub(crate) fn replace_calls(program: &dyn Program, api: Api, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let callee_of = |inst: &Inst| {
        let Op::Call(symbol) = inst.op else { return None };
        let header = Some(program.header(symbol)).filter(|header| !header.defined)?;
        recognise(&header.name).filter(|_| !program.is_linked(symbol)).map(|callee| (callee, &header.name))
    };
    expand_where(
        program.pool(),
        function,
        |_, inst| callee_of(inst).is_some(),
        |b, call| {
            let (callee, name) = callee_of(call).expect("it was wanted");
            replace(b, api, callee, call)
                .map_err(|refusal| Refusal::new(format!("cannot call `{name}`: {}", refusal.message)))
        },
    )
}

/// The arguments that are still to be taken.
struct Arguments<'a> {
    rest: &'a [Value],
    ty: Type,
    are_indirect: bool,
}

impl Arguments<'_> {
    fn next(&mut self, b: &Builder, fits: impl Fn(Type) -> bool) -> Built {
        match self.rest.split_off_first() {
            Some(&arg) if fits(b.type_of(arg)) => Ok(arg),
            _ => refuse!("its arguments are not those of the library's function"),
        }
    }

    fn pointer(&mut self, b: &Builder) -> Built {
        self.next(b, |ty| matches!(ty, Type::Ptr(_)))
    }

    fn value(&mut self, b: &mut Builder) -> Built {
        let ty = self.ty;
        if self.are_indirect {
            return self.pointer(b).map(|pointer| b.load(ty, pointer, Access::aligned(1)));
        }
        self.next(b, |given| given == ty)
    }

    /// Where the result goes, unless it is returned.
    fn destination(&mut self, b: &Builder) -> Result<Option<Value>, Refusal> {
        self.are_indirect.then(|| self.pointer(b)).transpose()
    }

    /// The strongest serves for one that is missing or not constant.
    fn access(&mut self) -> Access {
        let given = self.rest.split_off_first().and_then(|order| ORDERINGS.get(order.as_unsigned()? as usize));
        Access {
            ordering: given.copied().unwrap_or(Ordering::SeqCst),
            ..Access::aligned((self.ty.lane_bits() / 8).into())
        }
    }
}

fn replace(b: &mut Builder, api: Api, Callee { operation, bytes }: Callee, call: &Inst) -> Built {
    let mut rest = &call.args[..];
    let Some(size @ (1 | 2 | 4 | 8)) = bytes.map(u64::from).or_else(|| rest.split_off_first()?.as_unsigned()) else {
        refuse!("a device has atomic operations only on 1, 2, 4 or 8 bytes");
    };
    let ty = Type::Int(8 * size as u16);
    let mut args = Arguments { rest, ty, are_indirect: bytes.is_none() };
    let object = args.pointer(b)?;
    let (result, destination) = match operation {
        Operation::Load => {
            let destination = args.destination(b)?;
            (b.load(ty, object, args.access()), destination)
        }
        Operation::Store => {
            let value = args.value(b)?;
            b.store(object, value, args.access());
            (NOTHING, None)
        }
        Operation::Update(op, gives_new) if !op.is_float() => {
            let (operand, destination) = (args.value(b)?, args.destination(b)?);
            let old = b.emit(Op::AtomicRmw(op, args.access()), ty, [object, operand]);
            (if gives_new { intrinsics::updated_value(b, api, op, old, operand)? } else { old }, destination)
        }
        Operation::Update(..) => refuse!("the library has no such function"),
        Operation::CompareAndSwap { gives_old } => {
            let values = [args.value(b)?, args.value(b)?];
            let pair = compare_exchange(b, object, values, &mut args);
            (b.extract(pair, if gives_old { 0 } else { 1 }), None)
        }
        Operation::CompareExchange => {
            let place = args.pointer(b)?;
            let values = [b.load(ty, place, Access::aligned(1)), args.value(b)?];
            let pair = compare_exchange(b, object, values, &mut args);
            let (old, is_done) = (b.extract(pair, 0), b.extract(pair, 1));
            // Success may have published the place, so only failure writes it.
            b.if_else(is_done, Type::Void, |b, is_done| {
                (!is_done).then(|| b.store(place, old, Access::aligned(1)));
                Ok::<_, Refusal>(NOTHING)
            })?;
            (is_done, None)
        }
    };
    match (destination, b.type_of(result), call.ty) {
        (Some(place), _, Type::Void) => b.store(place, result, Access::aligned(1)),
        (None, _, Type::Void) => {}
        (None, Type::Int(_), Type::Int(_)) => return Ok(b.resize(result, call.ty, false)),
        _ => refuse!("its result is not that of the library's function"),
    }
    Ok(NOTHING)
}

fn compare_exchange(b: &mut Builder, object: Value, [expected, new]: [Value; 2], args: &mut Arguments) -> Value {
    let (pair, success, failure) = (b.pool.structure([args.ty, Type::BOOL], false), args.access(), args.access());
    b.emit(Op::CmpXchg(success, failure.ordering), pair, [object, expected, new])
}

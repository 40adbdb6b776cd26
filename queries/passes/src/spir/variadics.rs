//! A variadic function with a body takes its further arguments in memory, through one more parameter.
//!
//! Each lies at its own alignment, and a `va_list` is a pointer to the next, as Clang takes for granted.

use std::borrow::Cow;

use spvd_ir::{
    Access, Builder, CastOp, Failure, Function, FunctionHeader, Inst, Intrinsic, Layout, Op, Param, Symbol, Type,
    Value, refuse,
};

use super::root;
use crate::{
    Input, Signatures,
    expansion::{Built, NOTHING, expand_where, take_token},
};

const BUFFER: Type = Type::Ptr(0);

pub(crate) fn pass_variadics_in_memory(
    input: &Input,
    signatures: &mut Signatures,
    function: &mut Cow<Function>,
) -> Result<(), Failure> {
    let mut retype = |symbol: Symbol, header: &FunctionHeader| {
        let signature = signatures.entry(symbol).or_insert_with(|| header.clone());
        if std::mem::take(&mut signature.variadic) {
            signature.params.push(Param::of(BUFFER));
        }
    };
    let own = input.header.function().filter(|header| header.variadic && !input.is_entry).map(|header| {
        retype(input.symbol, header);
        function.to_mut().params.push(BUFFER);
        Value::Param(header.params.len() as u32)
    });
    let mut callees = Vec::new();
    for (_, inst) in function.placed() {
        if let Op::Call(callee) = inst.op
            && let Some(header) = input.program.header(callee).function().filter(|header| header.variadic)
            && input.program.is_defined(callee)?
        {
            retype(callee, header);
            callees.push((callee, header.params.len()));
        }
    }

    let named_of = |inst: &Inst| callees.iter().find(|it| inst.op == Op::Call(it.0)).map(|it| it.1);
    let wanted = |_: &Function, inst: &Inst| {
        matches!(inst.op, Op::Intrinsic(Intrinsic::VaStart | Intrinsic::VaCopy | Intrinsic::VaArg))
            || named_of(inst).is_some()
    };
    Ok(expand_where(input.layout.pool, function, wanted, |b, inst| match named_of(inst) {
        Some(named) => Ok(call(b, input.layout, inst, named)),
        None => use_list(b, input.layout, inst, own),
    })?)
}

fn call(b: &mut Builder, layout: &Layout, inst: &Inst, named: usize) -> Value {
    let (token, (named, further)) = (take_token(b), inst.args.split_at(named));
    let ty = b.pool.structure(further.iter().map(|&arg| b.type_of(arg)).collect::<Vec<_>>(), false);
    let buffer = match further {
        [] => Value::Zero(BUFFER),
        _ => b.emit(Op::Alloca(ty, layout.align(ty) as u32), BUFFER, [Value::i32(1)]),
    };
    for (&arg, index) in further.iter().zip(0..) {
        let place = b.offset(buffer, Value::i32(layout.offset(ty, index) as u32));
        b.store(place, arg, Access::PLAIN);
    }
    token.map(|token| b.emit(Op::Converge, Type::Void, [token]));
    b.push(Inst { args: named.iter().copied().chain([buffer]).collect(), ..inst.clone() })
}

fn use_list(b: &mut Builder, layout: &Layout, inst: &Inst, own: Option<Value>) -> Built {
    let Op::Intrinsic(intrinsic) = inst.op else { unreachable!("it was wanted") };
    if !b.function.fits(b.pool, inst, intrinsic.signatures()[0]) {
        refuse!("a variable argument list must be given by its address");
    }
    let (list, cursor) = (inst.args[0], cursor_type(b, inst.args[0]));
    let (next, result) = match (intrinsic, own) {
        (Intrinsic::VaStart, Some(buffer)) => (b.cast(CastOp::AddrSpace, buffer, cursor), NOTHING),
        (Intrinsic::VaStart, None) => refuse!("only a variadic function that is no kernel has further arguments"),
        (Intrinsic::VaCopy, _) => (b.load(cursor, inst.args[1], Access::PLAIN), NOTHING),
        _ => {
            let at = b.load(cursor, list, Access::PLAIN);
            let address = b.cast(CastOp::PtrToInt, at, Type::I32);
            let back = b.sub(Value::i32(0), address);
            let padding = b.and(back, Value::i32(layout.align(inst.ty) as u32 - 1));
            let at = b.offset(at, padding);
            (b.offset(at, Value::i32(layout.size(inst.ty) as u32)), b.load(inst.ty, at, Access::PLAIN))
        }
    };
    b.store(list, next, Access::PLAIN);
    Ok(result)
}

/// The type of the pointer that a list holds: generic in a language that has such pointers, as the list's own is.
fn cursor_type(b: &Builder, list: Value) -> Type {
    match b.function.definition(root(b.function, list)).map(|inst| inst.op) {
        Some(Op::Alloca(ty, _)) if let ty @ Type::Ptr(_) = b.pool.erase(ty) => ty,
        _ => b.type_of(list),
    }
}

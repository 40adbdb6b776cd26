//! Calls into the host's libraries: those that the compiler stands in for, those that never return, and the rest.

use spvd_ir::{
    Access, BlockId, Builder, Function, Header, Inst, InstId, IntPredicate, Intrinsic, NeedsLink, Op, Program, Refusal,
    Symbol, Type, Value,
};

use super::{
    constants::{data_of, value_at},
    maths, source_name,
};
use crate::{Input, address::keeps_address};

const HEAP: &str = "a shader has no heap";
const OUTSIDE: &str = "a shader has no input or output but its variables";

/// Why a function cannot be had, by how its name starts.
const MISSING: [(&[&str], &str); 4] = [
    (
        &["__rustc::__rust_", "__rust_", "alloc::", "<alloc::", "malloc", "calloc", "realloc", "free", "_Zn", "_Zd"],
        HEAP,
    ),
    (
        &[
            "std::io::",
            "std::fs::",
            "std::net::",
            "std::env::",
            "std::time::",
            "printf",
            "puts",
            "putchar",
            "fopen",
            "fprintf",
            "fwrite",
        ],
        OUTSIDE,
    ),
    (&["core::fmt::", "<core::fmt::"], "a shader cannot format text, except with `debug_printf!`"),
    (&["core::", "std::", "<"], "the standard library has this function only as machine code"),
];

/// Whether a function that has a body is not to be compiled.
pub(super) fn is_replaced(header: &Header) -> bool {
    is_panic(header) || maths::find(header).is_some()
}

/// Whether a call that never returns ends the program. Generic code has its own copies of some of Rust's.
fn is_panic(header: &Header) -> bool {
    !header.defined
        || header.name.contains("panic")
            && ["core::", "std::"].iter().any(|it| source_name(&header.name).starts_with(it))
}

/// Whether it is C's way to end the program, which a freestanding Clang does not know never to return.
pub(super) fn is_abort(header: &Header) -> bool {
    !header.defined && matches!(&*header.name, "abort" | "__assert_fail")
}

/// The end of a block that ends the program. Both are positions in the block.
pub(super) struct Panic {
    /// From here on, only its message is made.
    start: usize,
    call: usize,
}

impl Panic {
    /// Whether the instruction at `position` is the call, or only serves it.
    pub fn drops(&self, function: &Function, position: usize, inst: &Inst) -> bool {
        let is_local = |mut pointer: Value| loop {
            match function.definition(pointer) {
                Some(step) if matches!(step.op, Op::Gep(_)) || keeps_address(step) => pointer = step.args[0],
                root => return root.is_some_and(|root| matches!(root.op, Op::Alloca(..))),
            }
        };
        position == self.call || position >= self.start && matches!(inst.op, Op::Store(_)) && is_local(inst.args[0])
    }
}

pub(super) fn panic_in(program: &dyn Program, function: &Function, block: BlockId) -> Result<Option<Panic>, NeedsLink> {
    let [ref before @ .., call, last] = function[block].insts[..] else { return Ok(None) };
    let (Op::Call(callee), Op::Unreachable) = (function[call].op, function[last].op) else { return Ok(None) };
    let may_read = |&id: &InstId| {
        let op = function[id].op;
        let is_marker =
            matches!(op, Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::DoNothing));
        !is_marker && matches!(op, Op::Call(_) | Op::Load(_) | Op::Intrinsic(_))
    };
    let start = before.iter().rposition(may_read).map_or(0, |position| position + 1);
    Ok(is_panic(program.header(program.definition(callee)?)).then_some(Panic { start, call: before.len() }))
}

/// Puts a trap in place of a panic.
pub(super) fn end_invocation(
    input: &Input,
    function: &mut Function,
    block: BlockId,
    panic: Panic,
) -> Result<(), NeedsLink> {
    let insts = std::mem::take(&mut function[block].insts);
    let call = function[insts[panic.call]].clone();
    let kept = insts[..panic.call]
        .iter()
        .enumerate()
        .filter(|&(position, &id)| !panic.drops(function, position, &function[id]));
    function[block].insts = kept.map(|(_, &id)| id).collect();
    let mut b = Builder { pool: input.layout.pool, function, block, origin: call.origin };
    if input.target.reports_panics {
        let place = call.args.iter().rev().find_map(|&arg| location(input, arg));
        let message = place.map_or("panicked\n".into(), |place| format!("panicked at {}\n", place.replace('%', "%%")));
        b.intrinsic(Intrinsic::Printf, Type::Void, [Value::Text(b.pool.name(&message))]);
    }
    b.intrinsic(Intrinsic::Trap, Type::Void, []);
    b.emit(Op::Unreachable, Type::Void, []);
    Ok(())
}

/// `FILE:LINE:COLUMN`, if `address` is that of a constant `core::panic::Location`: a string, and two words.
fn location(input: &Input, address: Value) -> Option<String> {
    let (layout, data) = (input.layout, data_of(input.program, address)?);
    let file = layout.pool.c_string(data_of(input.program, layout.pool.constant_member(data, 0)?)?)?;
    let word = |index: u64| value_at(layout, data, 2 * layout.size(Type::Ptr(0)) + 4 * index, Type::I32)?.as_unsigned();
    Some(format!("{file}:{}:{}", word(0)?, word(1)?))
}

/// What a call gives, if the compiler stands in for its callee.
pub(super) fn expand(b: &mut Builder, callee: &Header, call: &Inst) -> Result<Option<Value>, Refusal> {
    Ok(match (&*callee.name, &call.args[..], call.ty) {
        (.., Type::Void) if is_abort(callee) => Some(b.intrinsic(Intrinsic::Trap, Type::Void, [])),
        ("memcmp" | "bcmp", &[left, right, length], Type::I32) if !callee.defined && b.type_of(length).is_int() => {
            Some(compare_bytes(b, [left, right], length))
        }
        _ => maths::find(callee).map(|routine| routine.expand(b, call)),
    })
}

fn compare_bytes(b: &mut Builder, sides: [Value; 2], length: Value) -> Value {
    let length = b.resize(length, Type::I32, false);
    let (before, [header, inside, after]) = (b.block, [(); 3].map(|()| b.function.add_block()));
    b.jump(header);
    b.block = header;
    let index = b.phi(Type::I32, [(Value::i32(0), before)]);
    let has_more = b.icmp(IntPredicate::Ult, index, length);
    b.branch(has_more, inside, after);
    b.block = inside;
    let [left, right] = sides.map(|side| {
        let pointer = b.offset(side, index);
        let byte = b.load(Type::I8, pointer, Access::PLAIN);
        b.resize(byte, Type::I32, false)
    });
    let (difference, next) = (b.sub(left, right), b.add(index, Value::i32(1)));
    b.add_incoming(index, next, inside);
    let is_same = b.icmp(IntPredicate::Eq, left, right);
    b.branch(is_same, header, after);
    b.block = after;
    b.phi(Type::I32, [(Value::i32(0), header), (difference, inside)])
}

/// For the quicksort behind Rust's `sort_unstable`: the heapsort that it falls back on, which takes the same arguments.
pub(super) fn without_recursion(program: &dyn Program, callee: Symbol) -> Result<Option<Symbol>, NeedsLink> {
    let is = |symbol, name: &str| {
        source_name(&program.header(symbol).name)
            .strip_prefix("core::slice::sort::unstable::")
            .is_some_and(|it| it.starts_with(name))
    };
    let mut found = Some(callee).filter(|&callee| is(callee, "ipnsort"));
    for name in ["quicksort::quicksort", "heapsort::heapsort"] {
        let Some(caller) = found else { break };
        let calls = program.body(program.definition(caller)?)?.into_iter().flat_map(Function::placed);
        found = calls
            .filter_map(|(_, inst)| if let Op::Call(it) = inst.op { Some(it) } else { None })
            .find(|&it| is(it, name));
    }
    let types =
        |symbol| program.header(symbol).function().map(|it| it.params.iter().map(|param| param.ty).collect::<Vec<_>>());
    found.filter(|&other| types(other) == types(callee)).map(|other| program.definition(other)).transpose()
}

/// Refuses the first call of a function that has no body.
pub(super) fn refuse_undefined(program: &dyn Program, function: &Function) -> Result<(), Refusal> {
    for (_, inst) in function.placed() {
        // The pointer pass has the guards of C++'s static locals.
        if let Op::Call(callee) = inst.op
            && let header = program.header(callee)
            && !header.defined
            && !header.name.starts_with("__cxa_guard_")
        {
            let name = source_name(&header.name);
            let reason = MISSING.iter().find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)));
            let reason = reason.map_or("no linked file defines it", |row| row.1);
            return Err(Refusal::new(format!("this calls `{name}`, and {reason}")).at(inst.origin));
        }
    }
    Ok(())
}

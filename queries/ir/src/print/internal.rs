//! The operations that only passes make, spelled as calls of `llvm.spvd.*`. A source that calls one is refused.

use crate::{Args, Binding, Function, Inst, Intrinsic, Op, Pool, Type, Uniformity, Value};

const CONSTRUCT: &str = "spvd.construct";
/// The first argument only carries the root's type.
const CHAIN: &str = "spvd.chain";
/// The index, the set, the number, the count, the name, the traits in words, and perhaps the holder.
const RESOURCE: &str = "spvd.resource";
/// The record, the offset, and perhaps the value.
const DEBUG_VALUE: &str = "spvd.debug.value";
const ATTACHMENT: &str = "attachment=";
/// The first argument says what it was.
const UNSUPPORTED: &str = "spvd.unsupported";

const UNIFORMITIES: [(&str, Uniformity); 3] =
    [("uniform", Uniformity::Uniform), ("unknown", Uniformity::Unknown), ("nonuniform", Uniformity::NonUniform)];

/// The name and the arguments of the call that stands for `inst`, if LLVM has no such instruction.
pub(super) fn as_call(pool: &Pool, inst: &Inst) -> Option<(&'static str, Args)> {
    let after = |first: Value| [first].into_iter().chain(inst.args.iter().copied()).collect();
    Some(match inst.op {
        Op::Construct => (CONSTRUCT, inst.args.clone()),
        Op::Chain(root) => (CHAIN, after(Value::Undef(root))),
        Op::DebugValue { record, offset } => {
            (DEBUG_VALUE, [record, offset].map(Value::i32).into_iter().chain(inst.args.iter().copied()).collect())
        }
        Op::Unsupported(what) => (UNSUPPORTED, after(Value::Text(what))),
        Op::Resource(binding, uniformity) => {
            let Binding { set, number, implicit, counter, count, name, holder, coherent, attachment, .. } =
                pool[binding];
            let traits = UNIFORMITIES.iter().filter(|row| row.1 == uniformity).map(|row| row.0);
            let flags = [(implicit, "implicit"), (counter, "counter"), (coherent, "coherent")];
            let traits = traits.chain(flags.iter().filter(|flag| flag.0).map(|flag| flag.1)).map(String::from);
            let traits: Vec<_> = traits.chain(attachment.map(|index| format!("{ATTACHMENT}{index}"))).collect();
            let mut args = inst.args.clone();
            args.extend([set, number, count].map(Value::i32));
            args.extend([name, pool.name(&traits.join(" "))].map(Value::Text));
            args.extend(holder.map(|holder| Value::Global(holder, 0)));
            (RESOURCE, args)
        }
        _ => return None,
    })
}

/// Gives a function that was read from [`print`](super::print)'s text its internal operations back.
pub fn restore_internal_operations(pool: &Pool, function: &mut Function) {
    for inst in &mut function.insts {
        if let Op::UnknownIntrinsic(name) = inst.op
            && let Some((op, args)) = from_call(pool, &pool[name], inst.ty, &inst.args)
        {
            (inst.op, inst.args) = (op, args);
        }
    }
}

fn from_call(pool: &Pool, name: &str, ty: Type, args: &[Value]) -> Option<(Op, Args)> {
    Some(match (name, args) {
        (CONSTRUCT, members) => (Op::Construct, members.into()),
        (CHAIN, [Value::Undef(root), rest @ ..]) => (Op::Chain(*root), rest.into()),
        (DEBUG_VALUE, [Value::Int(32, record), Value::Int(32, offset), value @ ..]) => {
            (Op::DebugValue { record: *record as u32, offset: *offset as u32 }, value.into())
        }
        (UNSUPPORTED, [Value::Text(what), rest @ ..]) => (Op::Unsupported(*what), rest.into()),
        (RESOURCE, &[index, set, number, count, Value::Text(name), Value::Text(traits), ref holder @ ..]) => {
            let has = |word: &str| pool[traits].split(' ').any(|it| it == word);
            let [set, number, count] = [set, number, count].map(|it| it.as_unsigned().unwrap_or(0) as u32);
            let holder = if let [Value::Global(holder, _)] = *holder { Some(holder) } else { None };
            let [implicit, counter, coherent] = ["implicit", "counter", "coherent"].map(has);
            let attachment = pool[traits].split(' ').find_map(|it| it.strip_prefix(ATTACHMENT)?.parse().ok());
            let binding = Binding { ty, set, number, implicit, counter, count, name, holder, coherent, attachment };
            (Op::Resource(pool.binding(binding), UNIFORMITIES.iter().find(|row| has(row.0))?.1), [index][..].into())
        }
        _ => (Op::Intrinsic(Intrinsic::named(name)?), args.into()),
    })
}

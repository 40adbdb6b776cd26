//! The functions of a kernel module that no source has a body for.

use spvd_ir::{
    Builder, Failure, Function, FunctionHeader, Header, HeaderKind, Intrinsic, Linkage, Op, Origin, Param, Refusal,
    Symbol, Type, Value,
};

use crate::{Environment, Fragment, Role, Target, lower};

/// Exports the function `aliasee` under the name of `alias` too, since a function can have only one.
pub fn lower_alias(
    env: &dyn Environment,
    target: &Target,
    alias: Symbol,
    aliasee: Symbol,
) -> Result<Fragment, Failure> {
    let signature = env.header(aliasee).function().expect("only an alias of a function is lowered");
    let header = Header {
        kind: HeaderKind::Function(FunctionHeader { kernel: false, ..signature.clone() }),
        ..env.header(alias).clone()
    };
    generate(env, target, (alias, Role::Callee), &header, |b| {
        let result = b.emit(Op::Call(aliasee), b.function.result, (0..signature.params.len() as u32).map(Value::Param));
        (b.function.result != Type::Void).then_some(result)
    })
}

/// One kernel for all of [`ModuleFacts::steps`](spvd_passes::ModuleFacts), since several would run in any order.
pub fn lower_start_up(
    env: &dyn Environment,
    target: &Target,
    (symbol, role): (Symbol, Role),
) -> Result<Fragment, Failure> {
    let signature = FunctionHeader {
        result: Param::of(Type::Void),
        params: Vec::new(),
        variadic: false,
        kernel: true,
        entry_point: None,
    };
    let header = Header {
        name: if role == Role::Initializer { "spvd.initializer" } else { "spvd.finalizer" }.into(),
        linkage: Linkage::Internal,
        defined: true,
        metadata: Vec::new(),
        attributes: Default::default(),
        kind: HeaderKind::Function(signature),
        ..env.header(symbol).clone()
    };
    generate(env, target, (symbol, role), &header, |b| {
        for &step in &env.facts().steps {
            match env.header(step) {
                Header { kind: HeaderKind::Function(function), .. } => {
                    let args = function.params.iter().map(|param| Value::zero(b.pool.erase(param.ty)));
                    b.emit(Op::Call(step), b.pool.erase(function.result.ty), args)
                }
                variable => b.intrinsic(Intrinsic::Initialize, Type::Void, [Value::Global(step, variable.space)]),
            };
        }
        None
    })
}

/// Lowers the function whose one block `build` fills, giving the result.
fn generate(
    env: &dyn Environment,
    target: &Target,
    (symbol, role): (Symbol, Role),
    header: &Header,
    build: impl FnOnce(&mut Builder) -> Option<Value>,
) -> Result<Fragment, Failure> {
    let (pool, signature) = (env.pool(), header.function().expect("it is a function's header"));
    let params = signature.params.iter().map(|param| pool.erase(param.ty)).collect();
    let mut body = Function { params, result: pool.erase(signature.result.ty), ..Function::default() };
    let (block, origin) = (body.add_block(), Origin { function: symbol, index: 0, inlined_at: None });
    let mut b = Builder { pool, function: &mut body, block, origin };
    let result = build(&mut b);
    b.emit(Op::Return, Type::Void, result);
    // No instruction of the source is at fault.
    lower(env, target, (symbol, role), header, Some(&body)).map_err(|failure| match failure {
        Failure::Refused(refusal) => Refusal::new(refusal.message).into(),
        Failure::NeedsLink => failure,
    })
}

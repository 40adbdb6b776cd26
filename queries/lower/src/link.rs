//! What a mention of a function or variable becomes when another file defines it.

use spvd_ir::{Refusal, Symbol, Value};

use crate::{Environment, Global, Key, Role, Target, context::Context};

/// The key that stands for `used` once it is linked to `owner`, if their types allow that. A variable has no role.
pub fn linked_key(
    env: &dyn Environment,
    target: &Target,
    (used, role): (Symbol, Option<Role>),
    owner: Symbol,
) -> Option<Key> {
    let mut context = Context::new(env, target);
    let key = context.key(role.map_or(Global::Variable(owner), |role| Global::Function(owner, role)));
    // Equal IR types can still differ in what their pointers are declared to point to.
    let [wanted, given] = [used, owner].map(|symbol| mentioned_type(&mut context, symbol).ok());
    let [used, owned] = [used, owner].map(|symbol| env.header(symbol).variable().map(|it| context.pool.erase(it.ty)));
    if wanted == given && (target.is_opencl() || used == owned) {
        return Some(key);
    }
    // A kernel can see a variable through another type.
    let ((wanted, given), size) = (wanted.zip(given)?, context.layout.size(used?));
    let fits = size == 0 || size == context.layout.size(owned?);
    (target.is_opencl() && fits && context.class_of(wanted) == context.class_of(given)).then_some(())?;
    context.cast_constant_pointer(key, given, wanted).ok()
}

fn mentioned_type(context: &mut Context, symbol: Symbol) -> Result<Key, Refusal> {
    let header = context.env.header(symbol);
    let Some(function) = header.function() else { return Ok(context.constant(Value::Global(symbol, header.space))?.1) };
    let (result, params) = context.signature(function)?;
    Ok(context.key(Global::FunctionType { result, params: params.into() }))
}

/// The key that stands for a weak variable that nothing defines.
pub fn null_key(env: &dyn Environment, target: &Target, variable: Symbol) -> Option<Key> {
    let mut context = Context::new(env, target);
    mentioned_type(&mut context, variable).ok().map(|ty| context.key(Global::Null(ty)))
}

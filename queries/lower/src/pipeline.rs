//! The passes that make a function fit to be written.

use std::borrow::Cow;

use spvd_ir::{Failure, Function, Refusal, Type, Value};
use spvd_passes as passes;

use crate::{Global, context::Context};

pub(crate) fn prepare<'f>(context: &mut Context, body: &'f Function) -> Result<Cow<'f, Function>, Failure> {
    let (pool, api, mut body) = (context.pool, context.target.api, Cow::Borrowed(body));
    passes::check_allocas(&body)?;
    if context.target.is_opencl() {
        passes::expand_intrinsics(pool, api, &mut body)?;
        passes::lay_out_memory(&context.layout, &mut body)?;
    } else {
        let (env, target) = (context.env, context.target);
        passes::inline_and_promote(env, &context.layout, &mut body)?;
        passes::expand_intrinsics(pool, api, &mut body)?;
        context.needs.non_uniform_escapes = passes::non_uniform_escapes(pool, &body);
        let (shapes, held_by) = (passes::Shapes::new(&context.layout), |variable| env.held_by(target, variable));
        let declared = passes::logical_pointers(env, &shapes, &held_by, &mut body)?;
        context.declared = declared.into_iter().map(|binding| context.key(Global::Resource(binding))).collect();
    }
    passes::return_after_calls(&mut body);
    passes::legalize(pool, api, &mut body)?;
    if context.target.is_opencl() {
        crate::kernel::mark_hinted_loops(pool, &mut body);
    } else {
        if !context.target.can_demote() {
            passes::stop_at_discard(pool, &mut body)?;
        }
        // The writer skips convergence tokens, and a single block has nothing else to structure.
        if body.blocks.len() > 1 {
            passes::structurize(pool, body.to_mut())?;
        }
    }
    Ok(body)
}

impl Context<'_> {
    /// The type that carries values of type `ty`.
    pub fn legal_type(&self, ty: Type) -> Type {
        passes::legal_type(self.pool, self.target.api, ty)
    }

    /// The type of a kernel's variable that holds a `ty`.
    pub fn storage_type(&self, ty: Type) -> Type {
        passes::storage_type(&self.layout, ty)
    }

    pub fn storage_constant(&self, value: Value) -> Result<Value, Refusal> {
        passes::storage_constant(&self.layout, value)
    }

    /// The alignment to ask for, or 0. A stand-in does not bring that of the type that it stands for.
    pub fn storage_alignment(&self, ty: Type, given: u32) -> u32 {
        if given == 0 && self.storage_type(ty) != ty { self.layout.align(ty) as u32 } else { given }
    }
}

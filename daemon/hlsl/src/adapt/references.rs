//! Clang copies an `out` or `inout` argument in and out, and DXC passes its address. That differs for memory that
//! invocations share: a copy loses atomic operations and the others' writes. So a parameter that is given any becomes
//! a reference, unless another call gives it something that only a copy can stand for. One that an atomic operation
//! reaches is always a reference, and such a call is then an error.

use super::{
    Parser, Qualifiers, Span,
    expressions::{Expression, Form},
};
use crate::{
    diagnostic::{Fault, Position, Result, fail},
    scopes::{Entity, Parameter, ScopeId, Signature, Variable},
    types::Type,
};

const COPIED: &str = "this is copied in and out, where DXC passes the memory itself; that is so if the function \
    is a template or is linked, or if any call gives it what has no address, such as a swizzle";
const NOT_ATOMIC: &str = "an atomic operation cannot reach its memory through a parameter of a template or of a \
    linked function, which is a copy";

/// An `out` or `inout` parameter, in all the declarations of its function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenId(usize);

/// What an expression that names memory is part of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Root {
    Private,
    /// Groupshared memory, or a buffer.
    Shared,
    Parameter(WrittenId),
    /// An `out` or `inout` parameter that cannot be a reference, as in a template.
    Copy,
}

#[derive(Default)]
pub(super) struct Written<'a> {
    function: &'a str,
    /// Each with its text as a reference.
    declarations: Vec<(Span, String)>,
    is_defined: bool,
    is_static: bool,
    /// Whether its declarations must stay as they are.
    is_fixed: bool,
    /// Whether some call needs it to be a copy.
    needs_copy: bool,
    /// Where it is given shared memory.
    shared_at: Option<Position>,
    /// Where an atomic operation reaches it.
    atomic_at: Option<Position>,
    /// Where it is passed on, and to what.
    passed: Vec<(Position, WrittenId)>,
}

impl<'a> Parser<'a, '_> {
    /// Notes a declaration of a function, whose parameters are in `scope`. `first` is an earlier one.
    pub(super) fn note_written(
        &mut self,
        (function, qualifiers): (&'a str, &Qualifiers),
        parameters: &mut [Parameter<'a>],
        scope: ScopeId,
        first: Option<&Signature>,
    ) {
        let is_defined = self.is("{");
        for (index, Parameter { member, span, written, .. }) in parameters.iter_mut().enumerate() {
            let is_incomplete =
                matches!(*member.ty.without_arrays().0, Type::Struct(id) if !self.scopes[id].is_complete);
            let is_fit = member.qualifiers.is_written() && member.qualifiers.words_for(&member.ty).is_none();
            let Some(ty) = self.scopes.spell(&member.ty).filter(|_| is_fit) else { continue };
            let id = first.and_then(|first| first.parameters[index].written).unwrap_or_else(|| {
                self.written.push(Written { function, ..Written::default() });
                WrittenId(self.written.len() - 1)
            });
            let known = &mut self.written[id.0];
            known.declarations.push((*span, format!("__hlsl::Ref< {ty} > {}", member.name)));
            known.is_defined |= is_defined;
            known.is_static |= qualifiers.is_static;
            known.is_fixed |= qualifiers.is_export || is_incomplete;
            *written = Some(id);
            let variable = Variable { root: Some(Root::Parameter(id)), ..Variable::new(member.ty.clone()) };
            self.scopes.declare_in(scope, member.name, Entity::Variable(variable));
        }
    }

    /// Notes that `argument` may be passed as `parameter`.
    pub(super) fn note_passing(&mut self, argument: &Expression, parameter: &Parameter) {
        let at = self.token(argument.span.start).at;
        let Some(id) = parameter.written else {
            match (argument.root, &argument.ty) {
                _ if !parameter.member.qualifiers.is_written() => {}
                (Some(Root::Shared), Type::Array(..)) => self.warn(at, COPIED),
                // Clang deduces no type from a reference to an array.
                (Some(Root::Parameter(own)), Type::Array(..)) => self.written[own.0].needs_copy = true,
                _ => {}
            }
            return;
        };
        let has_address = argument.ty == parameter.member.ty && !matches!(argument.form, Form::Lane { .. });
        match argument.root.filter(|_| has_address) {
            None => self.written[id.0].needs_copy = true,
            Some(Root::Private | Root::Copy) => {}
            Some(Root::Shared) => self.written[id.0].shared_at = Some(at),
            Some(Root::Parameter(own)) => self.written[own.0].passed.push((at, id)),
        }
        if matches!(argument.root, Some(Root::Copy)) && self.written[id.0].atomic_at.is_some() {
            self.note_atomic(argument);
        }
    }

    pub(super) fn note_atomic(&mut self, target: &Expression) {
        let at = self.token(target.span.start).at;
        match target.root {
            Some(Root::Parameter(id)) => self.written[id.0].atomic_at = Some(at),
            Some(Root::Copy) => _ = self.uses.lack.get_or_insert_with(|| Fault::new(at, NOT_ATOMIC)),
            _ => {}
        }
    }

    /// Once every call is known. A library exports all that is not `static`.
    pub(super) fn make_references(&mut self, is_library: bool) -> Result<()> {
        // What is passed on to an atomic operation is reached by it too.
        while let Some((index, at)) = self.written.iter().enumerate().find_map(|(index, written)| {
            let reaches_atomic = |(_, callee): &&(_, WrittenId)| self.written[callee.0].atomic_at.is_some();
            written.passed.iter().filter(|_| written.atomic_at.is_none()).find(reaches_atomic).map(|it| (index, it.0))
        }) {
            self.written[index].atomic_at = Some(at);
        }
        let wanted = |(index, it): (usize, &Written)| Some((it.atomic_at.or(it.shared_at)?, WrittenId(index)));
        let mut pending: Vec<_> = self.written.iter().enumerate().filter_map(wanted).collect();
        while let Some((at, id)) = pending.pop() {
            let written = &mut self.written[id.0];
            let is_fixed = written.is_fixed || !written.is_defined || is_library && !written.is_static;
            let needs_copy = written.needs_copy || self.unresolved_callees.contains(written.function);
            match written.atomic_at {
                Some(at) if is_fixed => fail!(at, "{NOT_ATOMIC}"),
                None if is_fixed || needs_copy => self.warn(at, COPIED),
                _ => {
                    pending.append(&mut written.passed);
                    written.declarations.drain(..).for_each(|(span, text)| self.edits.replace(span, text));
                }
            }
        }
        Ok(())
    }
}

//! Clang copies an `out` or `inout` argument in and out, and DXC passes its address. That differs for memory that
//! invocations share: a copy loses atomic operations and the others' writes. So a parameter that is given any becomes
//! a reference, unless another call gives it something that only a copy can stand for.

use super::{Parser, Span, expressions::Expression};
use crate::{
    diagnostic::Position,
    scopes::{Entity, Parameter, ScopeId, Signature, Variable},
    types::Type,
};

const COPIED: &str = "this is copied in and out, where DXC passes the memory itself; \
    the function is a template, is in another file, or is elsewhere given a swizzle or another type";

/// An `out` or `inout` parameter, in all the declarations of its function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenId(usize);

/// What an expression that has an address is part of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Root {
    Private,
    /// Groupshared memory, or a buffer.
    Shared,
    Parameter(WrittenId),
}

#[derive(Default)]
pub(super) struct Written {
    /// Each with its text as a reference.
    declarations: Vec<(Span, String)>,
    is_defined: bool,
    needs_copy: bool,
    /// Where it is given shared memory.
    shared_at: Option<Position>,
    /// Where it is passed on, and to what.
    passed: Vec<(Position, WrittenId)>,
}

impl<'a> Parser<'a, '_> {
    /// Notes a declaration of a function, whose parameters are in `scope`. `first` is an earlier one.
    pub(super) fn note_written(
        &mut self,
        parameters: &mut [Parameter<'a>],
        scope: ScopeId,
        first: Option<&Signature>,
        is_export: bool,
    ) {
        let is_defined = self.is("{");
        for (index, Parameter { member, span, written, .. }) in parameters.iter_mut().enumerate() {
            let is_incomplete =
                matches!(*member.ty.without_arrays().0, Type::Struct(id) if !self.scopes[id].is_complete);
            let is_fit = member.qualifiers.is_written() && member.qualifiers.words_for(&member.ty).is_none();
            let Some(ty) = self.scopes.spell(&member.ty).filter(|_| is_fit) else { continue };
            let id = first.and_then(|first| first.parameters[index].written).unwrap_or_else(|| {
                self.written.push(Written::default());
                WrittenId(self.written.len() - 1)
            });
            let known = &mut self.written[id.0];
            known.declarations.push((*span, format!("__hlsl::Ref< {ty} > {}", member.name)));
            known.is_defined |= is_defined;
            known.needs_copy |= is_export || is_incomplete;
            *written = Some(id);
            let variable = Variable { root: Some(Root::Parameter(id)), ..Variable::new(member.ty.clone()) };
            self.scopes.declare_in(scope, member.name, Entity::Variable(variable));
        }
    }

    /// Notes that `argument` may be passed as `parameter`.
    pub(super) fn note_passing(&mut self, argument: &Expression, parameter: &Parameter) {
        let at = self.token(argument.span.start).at;
        let Some(id) = parameter.written else {
            if let (Some(Root::Shared), Type::Array(..)) = (argument.root, &argument.ty)
                && parameter.member.qualifiers.is_written()
            {
                self.warn(at, COPIED);
            }
            return;
        };
        match argument.root.filter(|_| argument.ty == parameter.member.ty) {
            None => self.written[id.0].needs_copy = true,
            Some(Root::Private) => {}
            Some(Root::Shared) => self.written[id.0].shared_at = Some(at),
            Some(Root::Parameter(own)) => self.written[own.0].passed.push((at, id)),
        }
    }

    /// Once every call is known.
    pub(super) fn make_references(&mut self) {
        let given = self.written.iter().enumerate().filter_map(|(index, it)| Some((it.shared_at?, WrittenId(index))));
        let mut pending: Vec<_> = given.collect();
        while let Some((at, id)) = pending.pop() {
            let written = &mut self.written[id.0];
            if written.needs_copy || !written.is_defined {
                self.warn(at, COPIED);
                continue;
            }
            pending.append(&mut written.passed);
            written.declarations.drain(..).for_each(|(span, text)| self.edits.replace(span, text));
        }
    }
}

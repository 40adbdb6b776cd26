//! Calls of functions, intrinsics, methods and constructors.

use std::rc::Rc;

use super::{
    Constant, Direction, Parser, Qualifiers, Span,
    expressions::{Expression, Form},
    intrinsics::{self, Intrinsic, Lack, Rule},
    overloads,
    type_names::{Argument, Name},
};
use crate::{
    diagnostic::Result,
    scopes::{Entity, Signature},
    types::{ResourceClass, Scalar, Type},
};

impl<'a> Parser<'a, '_> {
    pub(super) fn arguments(&mut self) -> Result<Vec<Expression>> {
        self.expect("(")?;
        self.list(")", Self::assignment)
    }

    /// Such as `float3(a, b)`.
    pub(super) fn construction(&mut self) -> Result<Expression> {
        let (start, is_matrix) = (self.at, self.is("matrix"));
        let ty = self.type_name(&mut Qualifiers::default())?;
        let (open, mut arguments) = (self.at, self.arguments()?);
        arguments.iter_mut().for_each(|argument| self.fit_converted(argument, &ty));
        // Braces take the numbers of structs too, evaluate each argument only once, and work in Clang 22's templates.
        let is_flattened = |it: &Expression| {
            it.ty.is_matrix() || arguments.len() > 1 && (it.has_effects || it.ty == Type::Unknown || self.in_template)
        };
        if is_matrix || ty.is_matrix() || arguments.iter().any(is_flattened) {
            self.edits.set(open, "{");
            self.edits.set(self.at - 1, "}");
        }
        let list = Expression::list(self.since(start), &arguments);
        Ok(Expression {
            value: list.value.as_ref().and_then(|value| value.convert(&ty)),
            ty,
            form: Form::Plain,
            ..list
        })
    }

    /// A name that is no variable, and the arguments after it.
    pub(super) fn call(&mut self, name: Name<'a>) -> Result<Expression> {
        let overloads = if let Some(Entity::Functions(overloads)) = &name.entity { &overloads[..] } else { &[] };
        let intrinsic = match name.qualifier {
            None | Some("hlsl") => Intrinsic::named(name.text),
            Some("vk") => Intrinsic::named(&format!("vk_{}", name.text)),
            Some(_) => None,
        };
        if overloads.is_empty() && intrinsic.is_none() {
            self.note_if_lacking(&name);
        }
        let says_template = self.token(name.span.end.saturating_sub(2)).text == "template";
        let is_template = says_template
            || overloads.iter().any(|it| it.is_template)
            || name.qualifier == Some("vk")
            || intrinsic.is_some();
        let given = if is_template && self.eat("<") { self.template_arguments()? } else { Vec::new() };
        if !self.is("(") {
            return Ok(Expression::new(self.since(name.span.start), Type::Unknown));
        }
        let mut arguments = self.arguments()?;
        let span = self.since(name.span.start);
        self.uses.callees.push(name.text);
        // In a template, Clang crashes on a call of an overloaded method that does not name its object.
        if self.in_template
            && name.qualifier.is_none()
            && overloads.len() > 1
            && overloads.iter().all(|it| it.has_object)
        {
            self.edits.before(name.span.start, if given.is_empty() { "this." } else { "this.template " });
        }
        let has_own = overloads.iter().any(|overload| overload.takes(arguments.len()));
        let Some(intrinsic) = intrinsic else {
            return Ok(self.own_call(span, name.span.end - 1, overloads, arguments));
        };
        if overloads.is_empty() {
            self.edits.replace(name.span, format!("__hlsl::{}", intrinsic.name));
        }
        if !has_own && intrinsic.is_pure() {
            arguments.iter_mut().filter(|it| matches!(it.ty, Type::Enum(..))).for_each(|it| self.make_scalar(it));
        }
        let widest = arguments.iter().filter(|it| !it.is_literal).filter_map(|it| it.ty.scalar()).max();
        let result = intrinsic.result(&arguments.iter().map(|argument| &argument.ty).collect::<Vec<_>>());
        let is_computed_in = |widest: &Scalar| widest.is_float() || !result.scalar().is_some_and(Scalar::is_float);
        if let Some(widest) = widest.filter(|widest| !has_own && is_computed_in(widest)).map(Type::Scalar) {
            arguments.iter_mut().for_each(|argument| self.fit_literal(argument, &widest));
        }
        if !has_own && matches!(intrinsic.rule, Rule::Common | Rule::Reduce | Rule::Multiply) {
            for other in arguments.iter().map(|it| it.ty.clone()).collect::<Vec<_>>() {
                arguments.iter_mut().for_each(|argument| self.match_sign(argument, &other));
            }
        }
        match (intrinsic.rule, arguments.first()) {
            (Rule::Atomic, Some(target)) if !has_own => self.take_address(target),
            (Rule::Raw, _) => self.note_raw_access(&given, arguments.get(1)),
            _ => self.note_rows(intrinsic, &arguments.iter().collect::<Vec<_>>()),
        }
        let mut call = Expression::of(span, Type::Unknown, &arguments);
        call.has_effects |= has_own || !intrinsic.is_pure();
        if !has_own {
            call.ty = intrinsic.result(&arguments.iter().map(|argument| &argument.ty).collect::<Vec<_>>());
            call.value = fold(intrinsic.name, &arguments, &call.ty);
        }
        Ok(call)
    }

    pub(super) fn note_if_lacking(&mut self, name: &Name<'a>) {
        let token = self.token(name.span.end - 1);
        match intrinsics::lack(name.text) {
            Some(lack) => self.uses.lack(token, lack),
            None if name.qualifier == Some("vk") => {
                self.uses.lack_named(token.at, &format!("vk::{}", name.text), Lack::Feature)
            }
            None => {}
        }
    }

    /// Makes `span`, which holds `operands` with commas between them, a call.
    pub(super) fn call_intrinsic(&mut self, name: &str, span: Span, operands: &[&Expression]) {
        self.edits.call(&format!("__hlsl::{name}"), span);
        Intrinsic::named(name).into_iter().for_each(|intrinsic| self.note_rows(intrinsic, operands));
    }

    fn note_rows(&mut self, intrinsic: Intrinsic, arguments: &[&Expression]) {
        if intrinsic.is_elementwise() && arguments.iter().any(|argument| argument.ty.may_be_matrix()) {
            self.needs.rowwise.insert(intrinsic.name);
        }
    }

    /// HLSL has no references, and an `inout` parameter would be a copy.
    fn take_address(&mut self, target: &Expression) {
        self.note_atomic(target);
        match &target.form {
            Form::Lane { vector, index } => {
                self.edits.remove(Span { start: vector.end, end: target.span.end });
                self.edits.wrap("__hlsl::lane(__builtin_addressof(", *vector, &format!("), {index})"));
            }
            _ => self.edits.call("__builtin_addressof", target.span),
        }
    }

    /// A struct is moved to and from plain bytes by a function that is made for it.
    fn note_raw_access(&mut self, given: &[Argument], stored: Option<&Expression>) {
        let given = given.iter().filter_map(|it| if let Argument::Type(ty) = it { Some(ty) } else { None });
        for ty in given.chain(stored.map(|value| &value.ty)) {
            if let &Type::Struct(id) = ty.without_arrays().0 {
                self.raw_structs.push(id);
            }
        }
    }

    /// A call of the shader's own function, whose name is at the index `name`.
    ///
    /// Where the overload is not known, only what all agree on is.
    fn own_call(
        &mut self,
        span: Span,
        name: usize,
        overloads: &[Rc<Signature<'a>>],
        arguments: Vec<Expression>,
    ) -> Expression {
        if overloads.is_empty() {
            self.unresolved_callees.insert(self.token(name).text);
        }
        let mut candidates: Vec<_> = overloads.iter().filter(|overload| overload.takes(arguments.len())).collect();
        let best = overloads::best(&candidates, &arguments);
        let is_contested = best.is_some_and(|best| candidates.iter().any(|other| !other.has_parameters_of(best)));
        candidates.retain(|candidate| best.is_none_or(|best| candidate.has_parameters_of(best)));
        let alias = candidates.first().and_then(|first| first.alias.as_ref());
        if let Some(alias) = alias.filter(|&alias| candidates.iter().all(|it| it.alias.as_ref() == Some(alias))) {
            self.edits.set(name, alias);
        }
        let agreed = |of: &dyn Fn(&Signature) -> Type| {
            let first = candidates.first().map(|first| of(first));
            first.filter(|first| candidates.iter().all(|other| of(other) == *first)).unwrap_or(Type::Unknown)
        };
        for (index, argument) in arguments.into_iter().enumerate() {
            candidates.iter().for_each(|candidate| self.note_passing(&argument, &candidate.parameters[index]));
            let parameter = agreed(&|signature| {
                let member = &signature.parameters[index].member;
                if member.qualifiers.direction.unwrap_or_default() == Direction::In {
                    member.ty.clone()
                } else {
                    Type::Unknown
                }
            });
            // Clang would assign the base back to the whole.
            if let base @ Type::Struct(_) = agreed(&|it| it.parameters[index].member.ty.clone())
                && parameter == Type::Unknown
                && self.scopes.derives(&argument.ty, &base)
            {
                self.edits
                    .call(&format!("(__hlsl::Ref< {} >)", self.scopes.spell(&base).unwrap_or_default()), argument.span);
            }
            let is_float = |ty: &Type| ty.scalar().map(Scalar::is_float);
            if is_contested && (is_float(&argument.ty), is_float(&parameter)) == (Some(true), Some(false)) {
                let message = "as with DXC, the overload that is called drops this fraction; cast the other arguments to choose another";
                self.warn(self.token(argument.span.start).at, message);
            }
            // Even an equal type may be another to Clang, which computes a `half` of 32 bits as a `float`.
            let needs_cast = is_contested && !argument.ty.is_matrix();
            let converted = self.convert(argument, &parameter);
            if needs_cast
                && let (Type::Scalar(_) | Type::Vector(..), Some(ty)) = (&parameter, self.scopes.spell(&parameter))
            {
                self.edits.call(&format!("({ty})"), converted.span);
            }
        }
        Expression { has_effects: true, ..Expression::new(span, agreed(&|signature| signature.result.clone())) }
    }

    /// `index` is that of the method's name, which has been read.
    pub(super) fn method_call(&mut self, base: Expression, index: usize, says_template: bool) -> Result<Expression> {
        let name = self.token(index).text;
        let has_given = self.eat("<");
        let given = if has_given { self.template_arguments()? } else { Vec::new() };
        if has_given && !says_template {
            self.edits.before(index, "template ");
        }
        let arguments = self.arguments()?;
        let span = self.since(base.span.start);
        self.uses.callees.push(name);
        let (resource, element) = match &base.ty {
            Type::Resource(resource, element) => (resource, element),
            &Type::Struct(id)
                if let Some(Entity::Functions(overloads)) = self.scopes.member(self.scopes[id].scope, name) =>
            {
                return Ok(self.own_call(span, index, &overloads.clone(), arguments));
            }
            _ => return Ok(self.own_call(span, index, &[], arguments)),
        };
        if let (Form::Resource(global), true) = (&base.form, name.ends_with("Counter")) {
            self.uses.counters.push(*global);
        }
        let ty = match (resource.class, &given[..]) {
            (ResourceClass::Bytes, [Argument::Type(ty)]) if name == "Load" => ty.clone(),
            (ResourceClass::Bytes, _) => match *name.as_bytes() {
                [b'L', b'o', b'a', b'd', lanes @ b'2'..=b'4'] => Type::Vector(Scalar::Uint, lanes - b'0'),
                _ => Type::Scalar(Scalar::Uint),
            },
            _ if name.starts_with("SampleCmp") || name.starts_with("Calculate") => Type::Scalar(Scalar::Float),
            _ if name == "GetSamplePosition" => Type::Vector(Scalar::Float, 2),
            _ if name.starts_with("Gather") => element.scalar().map_or(Type::Unknown, |scalar| Type::Vector(scalar, 4)),
            _ if name.ends_with("Counter") => Type::Scalar(Scalar::Uint),
            _ => Type::clone(element),
        };
        if resource.class == ResourceClass::Bytes {
            self.note_raw_access(&given, arguments.get(1));
            // Its words are unsigned, unless the value's own type says otherwise.
            let is_unsigned = |it: &&Expression| name.starts_with("Interlocked") && it.exact.is_some_and(|it| it >= 0);
            let word = if name.contains("64") { Scalar::Uint64 } else { Scalar::Uint };
            for literal in arguments.iter().skip(1).filter(is_unsigned) {
                self.edits.wrap(&format!("(({word})"), literal.span, ")");
            }
        }
        let mut call = Expression::of(span, ty, arguments.iter().chain([&base]));
        call.has_effects |= name.ends_with("Counter") || name == "Consume";
        Ok(call)
    }
}

/// What an intrinsic gives for one lane of each argument.
type Fold = fn(&[f64]) -> Option<f64>;

/// The intrinsics that sizes are made with.
const FOLDS: [(&str, Fold); 10] = [
    ("min", |it| it.as_array().map(|&[a, b]| a.min(b))),
    ("max", |it| it.as_array().map(|&[a, b]| a.max(b))),
    ("clamp", |it| it.as_array().map(|&[a, low, high]| a.max(low).min(high))),
    ("pow", |it| it.as_array().map(|&[a, b]| a.powf(b))),
    ("abs", |it| it.as_array().map(|[a]| a.abs())),
    ("ceil", |it| it.as_array().map(|[a]| a.ceil())),
    ("floor", |it| it.as_array().map(|[a]| a.floor())),
    ("sqrt", |it| it.as_array().map(|[a]| a.sqrt())),
    ("log2", |it| it.as_array().map(|[a]| a.log2())),
    ("firstbithigh", |it| it.as_array().and_then(|&[a]| (a as u32).checked_ilog2().map(f64::from))),
];

fn fold(name: &str, arguments: &[Expression], ty: &Type) -> Option<Constant> {
    let fold = FOLDS.into_iter().find(|row| row.0 == name)?.1;
    let values: Vec<_> = arguments.iter().map(|it| it.value.as_ref()?.convert(ty)).collect::<Option<_>>()?;
    let lane = |lane: usize| fold(&values.iter().map(|value| value.0[lane]).collect::<Vec<_>>());
    Constant((0..values.first()?.0.len()).map(lane).collect::<Option<_>>()?).convert(ty)
}

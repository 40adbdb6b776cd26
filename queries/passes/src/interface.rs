//! What Vulkan's stages do differently from the IR: Booleans in inputs and outputs, and `discard`.

use std::borrow::Cow;

use spvd_ir::{
    Compound, Function, Header, Inst, Intrinsic, Metadata, Op, Pool, Refusal, Traits, Type,
    interface::{Variable, Varying},
};

use crate::{
    expansion::{NOTHING, expand_where},
    spaces::{INPUT, OUTPUT, WORKGROUP},
};

/// SPIR-V's numbers for the decoration BuiltIn, and for FrontFacing, HelperInvocation and FullyCoveredEXT.
const BUILTIN: u32 = 11;
const BOOLEAN_BUILTINS: [u32; 3] = [17, 23, 5264];

/// What an input or output says of itself, if it is described.
pub fn varying(header: &Header) -> Option<&Varying> {
    if let Variable::Input(varying) | Variable::Output(varying) = header.description()? { Some(varying) } else { None }
}

/// The number of the builtin that an input is, if that is all that its decorations say.
pub fn builtin_input(pool: &Pool, header: &Header) -> Option<u32> {
    if let Some(Variable::Input(varying)) = header.description() {
        return varying
            .builtin
            .filter(|_| varying.interpolation.is_empty() && !varying.patch && !varying.per_primitive)
            .map(|builtin| builtin as u32);
    }
    let [only] = header.attachment(pool, "spirv.Decorations")?.operands() else { return None };
    let [kind, builtin] = only.operands().as_array()?.each_ref().map(Metadata::as_u32);
    builtin.filter(|_| header.space == INPUT && kind == Some(BUILTIN))
}

/// The type to declare a variable of type `ty` with. The Boolean builtins are the only inputs and outputs that can
/// be Booleans, and they must be, although Clang keeps them as integers.
pub fn declared_type(pool: &Pool, header: &Header, ty: Type) -> Type {
    match builtin_input(pool, header) {
        Some(builtin) if BOOLEAN_BUILTINS.contains(&builtin) && matches!(ty, Type::Int(_)) => Type::BOOL,
        _ if header.space == WORKGROUP && pool.contains(ty, &|ty| is_array_of_words(pool, ty)) => {
            floats_as_words(pool, ty)
        }
        _ if matches!(header.space, INPUT | OUTPUT) && ty.is_bool() => ty.with_lane(Type::I32),
        _ => ty,
    }
}

fn is_array_of_words(pool: &Pool, ty: Type) -> bool {
    matches!(pool.compound(ty), Some(Compound::Array { element, .. }) if element.lane() == Type::I32)
}

/// The index of an atomic operation may leave its array, and only an integer can take the operation.
fn floats_as_words(pool: &Pool, ty: Type) -> Type {
    match pool.compound(ty) {
        _ if !pool.contains(ty, &|ty| ty.lane() == Type::F32) => ty,
        Some(&Compound::Array { element, length }) => pool.array(floats_as_words(pool, element), length),
        Some(Compound::Struct { fields, packed }) => {
            pool.structure(fields.iter().map(|&field| floats_as_words(pool, field)).collect::<Vec<_>>(), *packed)
        }
        _ => ty.with_lane(Type::I32),
    }
}

/// Whether a variable is an input or output that the stages match by its location.
pub(crate) fn has_location(pool: &Pool, header: &Header) -> bool {
    let is_builtin = |decoration: &Metadata| decoration.operands().first().and_then(Metadata::as_u32) == Some(BUILTIN);
    matches!(header.space, INPUT | OUTPUT)
        && varying(header).is_none_or(|varying| varying.builtin.is_none())
        && !header.attachment(pool, "spirv.Decorations").is_some_and(|list| list.operands().iter().any(is_builtin))
}

/// Puts `unreachable` after each operation that ends the invocation, as `llvm.spv.discard` does unless it `demotes`.
pub fn stop_at_discard(pool: &Pool, demotes: bool, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let is_discard = |_: &Function, inst: &Inst| match inst.op {
        Op::Intrinsic(Intrinsic::Discard) => !demotes,
        op => matches!(op, Op::Intrinsic(intrinsic) if intrinsic.is(Traits::TERMINATES)),
    };
    expand_where(pool, function, is_discard, |b, discard| {
        b.push(discard.clone());
        b.emit(Op::Unreachable, Type::Void, []);
        b.block = b.function.add_block();
        Ok(NOTHING)
    })
}

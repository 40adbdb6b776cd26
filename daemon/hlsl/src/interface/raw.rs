//! Moves structs to and from plain bytes, for `Load<T>`, `Store`, `vk::RawBufferLoad` and `vk::RawBufferStore`.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use spvd_interface as described;

use super::{
    Generated,
    layout::{Placer, Rules, Triples},
};
use crate::{
    diagnostic::Position,
    scopes::{Scopes, StructId},
    types::{Order, Type},
};

/// Adds an overload of the prelude's `transfer` for each struct. One that no buffer can hold gets none, and Clang says so.
pub(crate) fn transfer_structs(scopes: &Scopes, structs: &[StructId], generated: &mut Generated) {
    let mut done = FxHashSet::default();
    for &id in structs.iter().filter(|&&id| done.insert(id)) {
        let (ty, at) = (Type::Struct(id), scopes[id].fields.first().map_or(Position::default(), |field| field.at));
        // DXC packs the structs of a byte-address buffer, and gives those behind an address std430.
        let [packed, aligned] = [Rules::Scalar, Rules::Std430].map(|rules| {
            let mut text = String::new();
            transfer(
                scopes,
                &ty,
                &Placer::new(scopes, rules, Triples::Packed).place(&ty, at).ok()?.ty,
                "value",
                "at",
                &mut text,
            );
            Some(text)
        });
        if let (Some(packed), Some(aligned), Some(ty)) = (packed, aligned, scopes.spell(&ty)) {
            let head = format!("template <class A> inline void transfer(A access, unsigned int at, inout {ty} value)");
            generated.lines.push((
                at,
                format!("namespace __hlsl {{ {head} {{ if (A::is_packed) {{ {packed}}} else {{ {aligned}}} }} }}"),
            ));
        }
    }
}

/// Writes the statements that move `place`, which lies at the offset `at`.
fn transfer(scopes: &Scopes, ty: &Type, layout: &described::Type, place: &str, at: &str, text: &mut String) {
    match (ty, layout) {
        (&Type::Struct(id), described::Type::Struct { members, .. }) => {
            let bases = scopes[id].bases.iter().map(|base| (base, ""));
            let all = bases.chain(scopes[id].fields.iter().map(|field| (&field.ty, field.name)));
            for ((ty, name), member) in all.filter(|(ty, _)| super::size_of(scopes, ty) != Some(0)).zip(members) {
                let place = if name.is_empty() { place.to_owned() } else { format!("{place}.{name}") };
                transfer(scopes, ty, &member.ty, &place, &format!("{at} + {}", member.offset), text);
            }
        }
        (Type::Array(inner, _), described::Type::Array { element, length: Some(length), stride, .. }) => {
            let index = format!("i{}", place.len());
            _ = write!(text, "for (unsigned int {index} = 0; {index} < {length}; ++{index}) {{ ");
            transfer(scopes, inner, element, &format!("{place}[{index}]"), &format!("{at} + {index} * {stride}"), text);
            *text += "} ";
        }
        (Type::Matrix(matrix), described::Type::Matrix { stride, .. } | described::Type::Array { stride, .. }) => {
            let size = matrix.scalar.stored().bytes();
            let [down, across] = if matrix.order == Some(Order::RowMajor) { [*stride, size] } else { [size, *stride] };
            _ = write!(text, "transfer_matrix(access, {at}, {place}, {down}, {across}); ");
        }
        _ => _ = write!(text, "transfer(access, {at}, {place}); "),
    }
}

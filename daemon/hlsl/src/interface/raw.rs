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
    scopes::{Member, Scopes, StructId},
    types::{Order, Scalar, Type},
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
            let head = format!("template <class A> inline {ty} transfer(A access, unsigned int at, {ty} value)");
            generated.lines.push((
                at,
                format!("namespace __hlsl {{ {head} {{ if (A::is_packed) {{ {packed}}} else {{ {aligned}}} return value; }} }}"),
            ));
        }
    }
}

/// Writes the statements that move `place`, which lies at the offset `at`.
fn transfer(scopes: &Scopes, ty: &Type, layout: &described::Type, place: &str, at: &str, text: &mut String) {
    match (ty, layout) {
        (&Type::Struct(id), described::Type::Struct { members, .. }) => {
            let bases = scopes[id].bases.iter().map(|base| (base, &[][..]));
            let fields = scopes[id].fields.chunk_by(|_, next| !next.takes_room()).filter(|unit| unit[0].takes_room());
            let all = bases.chain(fields.map(|unit| (&unit[0].ty, unit)));
            for ((ty, unit), member) in all.filter(|(ty, _)| super::size_of(scopes, ty) != Some(0)).zip(members) {
                let at = &format!("{at} + {}", member.offset);
                match unit.first() {
                    None => transfer(scopes, ty, &member.ty, place, at, text),
                    Some(first) if first.qualifiers.bits.is_some() => transfer_bits(unit, place, at, text),
                    Some(field) => transfer(scopes, ty, &member.ty, &format!("{place}.{}", field.name), at, text),
                }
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
            _ = write!(text, "{place} = transfer_matrix(access, {at}, {place}, {down}, {across}); ");
        }
        _ => _ = write!(text, "{place} = transfer(access, {at}, {place}); "),
    }
}

/// As [`transfer`], for the bit-fields of `place` that share one integer.
fn transfer_bits(fields: &[Member], place: &str, at: &str, text: &mut String) {
    let word = match fields[0].ty.scalar().map(|scalar| scalar.stored().bytes()) {
        Some(2) => Scalar::Uint16,
        Some(8) => Scalar::Uint64,
        _ => Scalar::Uint,
    };
    let (mut packing, mut unpacking) = (String::new(), String::new());
    for (name, bits) in
        fields.iter().filter(|it| !it.name.is_empty()).filter_map(|it| Some((it.name, it.qualifiers.bits?)))
    {
        let (field, shift, mask) = (format!("{place}.{name}"), bits.shift, u64::MAX >> (64 - bits.width.clamp(1, 64)));
        _ = write!(packing, " | (({word}){field} & {mask:#x}) << {shift}");
        _ = write!(unpacking, "{field} = (decltype({field}))(word >> {shift} & {mask:#x}); ");
    }
    _ = write!(text, "{{ {word} word = transfer(access, {at}, ({word})(0{packing})); {unpacking}}} ");
}

//! What the passes for shaders' memory need to know of pointers and handles.

use spvd_ir::{CastOp, Compound, Inst, Layout, Op, Pool, Type, Value};

/// Whether `ty` names a resource, such as a buffer, an image or a sampler.
pub(crate) fn is_handle(pool: &Pool, ty: Type) -> bool {
    pool.target(ty).is_some_and(|(name, ..)| !matches!(name, "spirv.Padding" | "spirv.Layout" | "spirv.Type"))
}

/// Whether `ty` is a pointer or a handle.
pub(crate) fn is_address(pool: &Pool, ty: Type) -> bool {
    matches!(ty, Type::Ptr(_)) || is_handle(pool, ty)
}

/// Whether there is a pointer or a handle anywhere in `ty`.
pub(crate) fn holds_address(pool: &Pool, ty: Type) -> bool {
    pool.contains(ty, &|ty| ty.is_ptr() || is_handle(pool, ty))
}

/// Whether `inst` gives the address of its first argument under another type or name.
pub(crate) fn keeps_address(inst: &Inst) -> bool {
    matches!(inst.op, Op::Cast(CastOp::AddrSpace | CastOp::Bitcast) | Op::Freeze)
}

/// An index of a `getelementptr` that is known only at run time.
pub(crate) struct VariableIndex {
    pub value: Value,
    pub stride: i64,
    /// The length of the array or vector that it indexes, if the instruction names one.
    pub length: Option<u64>,
}

/// The bytes that the constant indices of a `getelementptr` over `ty` add. `visit` gets the other indices.
pub(crate) fn walk_indices(layout: &Layout, ty: Type, indices: &[Value], mut visit: impl FnMut(VariableIndex)) -> i64 {
    let (mut constant, mut outer) = (0i64, None);
    for &value in indices {
        let known = if value.is_undef() { Some(0) } else { value.as_signed() };
        let inner = match outer {
            None => ty,
            Some(outer) => layout.pool.member(outer, known.unwrap_or(0) as u64).unwrap_or(Type::Void),
        };
        let bytes = match (outer.filter(|&ty| matches!(layout.pool.compound(ty), Some(Compound::Struct { .. }))), known)
        {
            (Some(structure), _) => layout.offset(structure, known.unwrap_or(0) as u64) as i64,
            (None, Some(index)) => index.wrapping_mul(layout.size(inner) as i64),
            (None, None) => {
                let length = outer.and_then(|outer| layout.pool.member_count(outer));
                visit(VariableIndex { value, stride: layout.size(inner) as i64, length });
                0
            }
        };
        constant = constant.wrapping_add(bytes);
        outer = Some(inner);
    }
    constant
}

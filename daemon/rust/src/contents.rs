//! A Rust type as the contents of a variable. Every byte stays where the host has it.

use spvd_interface::{Member, Scalar, Type};

use crate::layout::{Kind, Layout};

/// What a type's place in its variable is known to be a multiple of.
#[derive(Clone, Copy)]
pub struct Alignment {
    bytes: u32,
    /// Whether Vulkan's rules for buffers apply. A vector that would break them is then given as its lanes, so that
    /// no device needs `scalarBlockLayout`.
    is_buffer: bool,
}

impl Alignment {
    pub const BUFFER: Self = Self { bytes: 32, is_buffer: true };
    pub const VARIABLE: Self = Self { bytes: 32, is_buffer: false };

    /// After a step of any multiple of `bytes`.
    fn moved(self, bytes: u32) -> Self {
        Self { bytes: 1 << (self.bytes | bytes).trailing_zeros(), ..self }
    }

    fn fits(self, lane: Scalar, lanes: u8) -> bool {
        self.bytes >= lane.bytes() * if self.is_buffer { u32::from(lanes.next_power_of_two()) } else { 1 }
    }
}

/// What a whole variable holds.
pub fn contents(layout: &Layout, alignment: Alignment) -> Result<Type, String> {
    match &layout.kind {
        // Nothing follows it, so its size does not count.
        Kind::Struct(_) => structure(layout, alignment),
        _ => describe(layout, alignment),
    }
}

fn describe(layout: &Layout, alignment: Alignment) -> Result<Type, String> {
    Ok(match layout.kind {
        Kind::Bool => Type::Scalar(Scalar::U8),
        Kind::Scalar(scalar) if alignment.fits(scalar, 1) => Type::Scalar(scalar),
        Kind::Vector(lane, lanes) if alignment.fits(lane, lanes) => Type::Vector(lane, lanes),
        Kind::Matrix(ref column, columns)
            if let Ok(Type::Vector(scalar, rows)) = describe(column, alignment.moved(column.size)) =>
        {
            Type::Matrix { scalar, columns, rows, row_major: false, stride: column.size, source_stride: None }
        }
        Kind::Vector(..) | Kind::Matrix(..) => structure(layout, alignment)?,
        Kind::Struct(_) => structure(layout, alignment.moved(layout.size))?,
        Kind::Cell(ref inner) => describe(inner, alignment)?,
        // Bytes that fill words are mostly padding, which must not cost the capability to store bytes.
        Kind::Array(ref element, Some(_)) if element.size == 1 && alignment.moved(layout.size).bytes >= 4 => {
            bytes(layout, alignment)
        }
        Kind::Array(ref element, length) => {
            let (stride, element) = (element.size, describe(element, alignment.moved(element.size))?.into());
            Type::Array { element, length, stride, source_stride: None }
        }
        Kind::Scalar(_) | Kind::Bytes => bytes(layout, alignment),
        Kind::Pointer => return Err(format!("a shader's interface cannot hold the pointer `{}`", layout.name)),
        _ => return Err(format!("`{}` is a descriptor, and cannot be part of other data", layout.name)),
    })
}

fn bytes(layout: &Layout, alignment: Alignment) -> Type {
    let unit = [Scalar::U8, Scalar::U16, Scalar::U32][alignment.moved(layout.size).bytes.ilog2().min(2) as usize];
    let (length, stride) = (Some(layout.size / unit.bytes()), unit.bytes());
    Type::Array { element: Type::Scalar(unit).into(), length, stride, source_stride: None }
}

fn structure(layout: &Layout, alignment: Alignment) -> Result<Type, String> {
    let mut members = Vec::new();
    add_parts(layout, "", 0, alignment, &mut members)?;
    Ok(Type::Struct { name: layout.name.clone(), members })
}

/// Adds the fields of a struct, the columns of a matrix or the lanes of a vector.
fn add_parts(
    layout: &Layout,
    prefix: &str,
    start: u32,
    alignment: Alignment,
    members: &mut Vec<Member>,
) -> Result<(), String> {
    let in_turn = |part: &Layout, count: u8, suffix: &str| {
        let names = "xyzw".chars().take(count.into()).map(|letter| format!("{letter}{suffix}"));
        names.zip(0..).map(|(name, index)| (name, index * part.size, part.clone())).collect::<Vec<_>>()
    };
    let parts = match layout.kind {
        Kind::Vector(lane, lanes) => {
            in_turn(&Layout { name: String::new(), size: lane.bytes(), kind: Kind::Scalar(lane) }, lanes, "")
        }
        Kind::Matrix(ref column, columns) => in_turn(column, columns, "_axis"),
        Kind::Struct(ref fields) => {
            fields.iter().map(|field| (field.name.clone(), field.offset, field.layout.clone())).collect()
        }
        _ => Vec::new(),
    };
    for (name, offset, part) in parts {
        let (name, offset) = (format!("{prefix}{name}"), start + offset);
        match (describe(&part, alignment.moved(offset))?, &part.kind) {
            (Type::Struct { .. }, Kind::Vector(..) | Kind::Matrix(..)) => {
                add_parts(&part, &format!("{name}."), offset, alignment, members)?
            }
            (ty, _) => members.push(Member { name, offset, source_offset: None, ty }),
        }
    }
    Ok(())
}

/// How many locations an input or output takes.
pub fn locations(ty: &Type) -> u32 {
    let of_vector = |lane: Scalar, lanes: u8| (lane.bytes() * u32::from(lanes)).div_ceil(16);
    match *ty {
        Type::Scalar(_) => 1,
        Type::Vector(lane, lanes) => of_vector(lane, lanes),
        Type::Matrix { scalar, columns, rows, .. } => of_vector(scalar, rows) * u32::from(columns),
        Type::Array { ref element, length, .. } => locations(element).saturating_mul(length.unwrap_or(1)),
        Type::Struct { ref members, .. } => {
            members.iter().map(|member| locations(&member.ty)).fold(0, u32::saturating_add)
        }
    }
}

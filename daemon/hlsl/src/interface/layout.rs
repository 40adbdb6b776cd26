//! Where the members of a buffer lie: for the host by DXC's rules, and in the IR by Clang's.

use std::cell::Cell;

use spvd_interface as described;

use crate::{
    adapt::RegisterClass,
    diagnostic::{Position, Result, fail},
    scopes::{Member, Scopes},
    types::{Length, Matrix, Order, Scalar, Type},
};

const ROW: u64 = 16;
/// Of members in one buffer, with each struct counted wherever it stands.
const MAX_MEMBERS: u32 = 1 << 16;
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rules {
    /// With a vector aligned as its elements, unless it would then cross a row.
    Std140,
    /// Likewise.
    Std430,
    /// Direct3D's cbuffers: as `Std140`, but a member may use the rest of the last row of an array or a struct.
    PackedRows,
    /// Direct3D's structured buffers.
    Scalar,
}

/// How much room Clang gives a vector of three.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Triples {
    Packed,
    /// That of four, before Clang 23.
    Padded,
}

pub(super) struct Placed {
    pub ty: described::Type,
    size: u64,
    align: u64,
    pub in_ir: InIr,
}

/// What Clang makes of a type.
#[derive(Clone, Copy, Default)]
pub(super) struct InIr {
    /// Its structs have no padding.
    pub size: u64,
    pub has_booleans: bool,
}

pub(super) struct Placer<'s, 'a> {
    scopes: &'s Scopes<'a>,
    rules: Rules,
    triples: Triples,
    members: Cell<u32>,
    depth: Cell<u32>,
}

/// What DXC's `sizeof` gives.
pub(crate) fn size_of(scopes: &Scopes, ty: &Type) -> Option<u32> {
    Placer::new(scopes, Rules::Scalar, Triples::Packed).place(ty, Position::default()).ok()?.size.try_into().ok()
}

impl<'s, 'a> Placer<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>, rules: Rules, triples: Triples) -> Self {
        Self { scopes, rules, triples, members: Cell::new(0), depth: Cell::new(0) }
    }

    /// What an array or a struct is aligned to, given what its members are.
    fn outer_align(&self, align: u64) -> u64 {
        if matches!(self.rules, Rules::Std140 | Rules::PackedRows) { align.max(ROW) } else { align }
    }

    pub fn place(&self, ty: &Type, at: Position) -> Result<Placed> {
        if self.depth.replace(self.depth.get() + 1) == MAX_DEPTH {
            fail!(at, "a buffer's structs and arrays nest deeper than the limit of {MAX_DEPTH}");
        }
        let placed = match ty {
            &(Type::Scalar(scalar) | Type::Enum(_, scalar)) => self.vector(scalar, 1),
            &Type::Vector(scalar, length) => self.vector(scalar, length),
            Type::Matrix(matrix) => self.matrix(matrix, at)?,
            &Type::Array(ref element, Length::Fixed(length)) => {
                self.array(self.place(element, at)?, Some(length), at)?
            }
            Type::Array(..) => {
                fail!(at, "an array in a buffer needs a length that is a number or a `static const` variable")
            }
            &Type::Struct(id) if self.scopes[id].is_complete => {
                let definition = &self.scopes[id];
                let base = |ty: &Type| Member { name: "", at, ty: ty.clone(), qualifiers: Default::default() };
                let bases: Vec<_> = definition.bases.iter().map(base).collect();
                self.structure(
                    definition.name,
                    &bases.iter().chain(&definition.fields).filter(|it| it.takes_room()).collect::<Vec<_>>(),
                )?
            }
            Type::Resource(..) => {
                fail!(at, "a resource cannot be in a struct that the host provides; declare it by itself")
            }
            _ => fail!(
                at,
                "a buffer cannot hold this: its type is not declared, or its layout depends on a template's specialisation"
            ),
        };
        self.depth.set(self.depth.get() - 1);
        Ok(placed)
    }

    fn vector(&self, scalar: Scalar, length: u8) -> Placed {
        let (has_booleans, scalar, count) = (scalar == Scalar::Bool, scalar.stored(), u64::from(length));
        let (bytes, rounded) = (u64::from(scalar.bytes()), count.next_power_of_two());
        Placed {
            ty: if length == 1 { described::Type::Scalar(scalar) } else { described::Type::Vector(scalar, length) },
            size: bytes * count,
            align: if matches!(self.rules, Rules::Std140 | Rules::Std430) { bytes * rounded } else { bytes },
            in_ir: InIr { size: bytes * if self.triples == Triples::Padded { rounded } else { count }, has_booleans },
        }
    }

    /// The prelude's matrix is an array of its rows, which are the columns of DXC's SPIR-V.
    fn matrix(&self, &Matrix { scalar, rows, columns, order }: &Matrix, at: Position) -> Result<Placed> {
        let (row, is_row_major) = (self.vector(scalar, columns), order == Some(Order::RowMajor));
        let in_ir = InIr { size: row.in_ir.size * u64::from(rows), ..row.in_ir };
        let (length, count) = if is_row_major { (columns, rows) } else { (rows, columns) };
        if (rows == 1 || columns == 1) && (self.rules != Rules::PackedRows || count == 1) {
            return Ok(Placed { in_ir, ..self.vector(scalar, rows * columns) });
        }
        let stored = self.array(self.vector(scalar, length), Some(count.into()), at)?;
        let described::Type::Array { stride, .. } = stored.ty else { unreachable!("an array is placed as one") };
        let ty = match (scalar.is_float() && length > 1, is_row_major || length == 1) {
            (true, _) => described::Type::Matrix {
                scalar: scalar.stored(),
                columns: rows,
                rows: columns,
                row_major: !is_row_major,
                stride,
                source_stride: Some(row.in_ir.size as u32).filter(|&source| source != stride),
            },
            (false, true) => stored.ty,
            // Only the size is wanted.
            (false, false) if self.rules == Rules::Scalar && at == Position::default() => stored.ty,
            (false, false) => {
                fail!(at, "a matrix of integers or Booleans in a buffer must be `row_major`, for DXC too")
            }
        };
        Ok(Placed { ty, in_ir, ..stored })
    }

    /// `None` is the length of a structured buffer.
    pub fn array(&self, element: Placed, length: Option<u32>, at: Position) -> Result<Placed> {
        let (align, count) = (self.outer_align(element.align), u64::from(length.unwrap_or(1)));
        let stride = element.size.next_multiple_of(align);
        let last = if self.rules == Rules::PackedRows { element.size } else { stride };
        let (size, source_size) = (stride * (count - 1) + last, element.in_ir.size * count);
        bytes(size.max(source_size), at)?;
        let source_stride = (element.in_ir.size != stride).then_some(element.in_ir.size as u32);
        let ty = described::Type::Array { element: element.ty.into(), length, stride: stride as u32, source_stride };
        Ok(Placed { ty, size, align, in_ir: InIr { size: source_size, ..element.in_ir } })
    }

    pub fn structure(&self, name: &str, fields: &[&Member]) -> Result<Placed> {
        let (mut members, mut end, mut align, mut source_size) = (Vec::new(), 0, 1, 0);
        let placed = fields.iter().map(|field| self.member(field)).collect::<Result<Vec<_>>>()?;
        let has_booleans = placed.iter().any(|member| member.in_ir.has_booleans);
        // In `$Globals`, what has no `register(cN)` follows all that has.
        let registered = |field: &Member| match field.qualifiers.register.slot {
            Some((RegisterClass::C, row)) => Some(ROW * u64::from(row)),
            _ => None,
        };
        let mut next =
            fields.iter().zip(&placed).filter_map(|(field, it)| Some(registered(field)? + it.size)).max().unwrap_or(0);
        for (field, placed) in fields.iter().zip(placed) {
            // Clang gives an empty struct a byte, unless it is a base.
            if placed.size == 0 {
                source_size += if field.name.is_empty() { 0 } else { placed.in_ir.size };
                continue;
            }
            let offset = registered(field)
                .or(field.qualifiers.offset.map(u64::from))
                .unwrap_or_else(|| self.offset(next, &placed));
            if registered(field).is_none() {
                next = offset + placed.size;
            }
            (end, align) = (end.max(offset + placed.size), align.max(placed.align));
            let source_offset = (source_size != offset).then_some(bytes(source_size, field.at)?);
            source_size += placed.in_ir.size;
            members.push(described::Member {
                name: field.name.into(),
                offset: bytes(offset, field.at)?,
                source_offset,
                ty: placed.ty,
            });
        }
        let align = self.outer_align(align);
        let size = if self.rules == Rules::PackedRows { end } else { end.next_multiple_of(align) };
        Ok(Placed {
            ty: described::Type::Struct { name: name.into(), members },
            size,
            align,
            in_ir: InIr { size: source_size.max(1), has_booleans },
        })
    }

    fn member(&self, field: &Member) -> Result<Placed> {
        if self.members.replace(self.members.get() + 1) == MAX_MEMBERS {
            fail!(field.at, "a buffer has more members than the limit of {MAX_MEMBERS}");
        }
        self.place(&field.ty, field.at)
    }

    /// The first offset from `free` on at which a member may lie.
    fn offset(&self, free: u64, member: &Placed) -> u64 {
        let described::Type::Vector(scalar, _) = member.ty else { return free.next_multiple_of(member.align) };
        let offset = free.next_multiple_of(if scalar.bytes() <= 4 { scalar.bytes().into() } else { member.align });
        let crosses = offset % ROW != 0 && offset / ROW != (offset + member.size - 1) / ROW;
        if crosses && self.rules != Rules::Scalar { offset.next_multiple_of(ROW) } else { offset }
    }
}

fn bytes(count: u64, at: Position) -> Result<u32> {
    match i32::try_from(count) {
        Ok(count) => Ok(count as u32),
        Err(_) => fail!(at, "a buffer must be smaller than 2 GiB"),
    }
}

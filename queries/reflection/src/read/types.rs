//! Unfolds SPIR-V's graph of types into trees, and lays them out.

use std::cell::Cell;

use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::index::{Index, Target};
use crate::{Access, AddressSpace, Dimension, Image, Member, Scalar, Type};

// A graph of a few hundred words can unfold into a tree of any size, so both ways are bounded.
// The depth also keeps the JSON within the 128 levels that serde_json reads.
const MAX_DEPTH: u32 = 24;
/// A type costs its depth and more for a long name, as it does in indented JSON.
const MAX_COST: u32 = 1 << 20;

/// A type with its size and alignment in bytes.
pub struct Laid {
    pub ty: Type,
    pub size: u64,
    align: u64,
}

impl Laid {
    /// C's `sizeof`, which counts the padding at the end.
    pub fn padded_size(&self) -> u64 {
        round_up(self.size, self.align)
    }

    fn opaque(ty: Type) -> Self {
        Self { ty, size: 0, align: 1 }
    }

    fn aligned_to_size(ty: Type, size: u64) -> Self {
        Self { ty, size, align: size.max(1) }
    }
}

pub struct Types<'a> {
    index: &'a Index<'a>,
    remaining: Cell<u32>,
}

impl<'a> Types<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        Self { index, remaining: Cell::new(MAX_COST) }
    }

    pub fn get(&self, id: u32) -> Laid {
        self.unfold(id, (id, None), 0)
    }

    /// Whether anything was left.
    fn spend(&self, cost: u32) -> bool {
        self.remaining.replace(self.remaining.get().saturating_sub(cost)) > 0
    }

    fn name(&self, target: Target) -> Option<String> {
        self.index.name(target).filter(|name| name.len() < 64 || self.spend(name.len() as u32 / 64))
    }

    /// `holder` is the nearest enclosing member, which is where a matrix's layout is stated.
    fn unfold(&self, id: u32, holder: Target, depth: u32) -> Laid {
        if depth > MAX_DEPTH || !self.spend(depth.max(4)) {
            return Laid::opaque(Type::Elided);
        }
        let (op, operands) = self.index.definition(id);
        let known = match (op, operands) {
            (Op::TypeVector, _) => self.vector(id).map(|(element, count)| {
                let size = u64::from(element.size()) * u64::from(count);
                Laid { ty: Type::Vector { element, count }, size, align: size.next_power_of_two() }
            }),
            (Op::TypeMatrix, &[_, column, columns]) => self.matrix(column, columns, holder),
            (Op::TypeArray | Op::TypeRuntimeArray, [_, element, length @ ..]) => {
                let length = length.first().and_then(|&length| self.index.count(length));
                Some(self.array(id, self.unfold(*element, holder, depth + 1), length))
            }
            (Op::TypeStruct, [_, members @ ..]) => Some(self.structure(id, members, depth)),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[_, class, ..]) => {
                Some(Laid::aligned_to_size(Type::Pointer { space: address_space(class) }, self.index.pointer_size))
            }
            (Op::TypeImage, _) => self.image(id),
            (Op::TypeSampledImage, &[_, image]) => self.image(image),
            (Op::TypeSampler, _) => Some(Laid::opaque(Type::Sampler)),
            _ => self.index.scalar(id).map(|scalar| Laid::aligned_to_size(Type::Scalar(scalar), scalar.size().into())),
        };
        known.unwrap_or_else(|| Laid::opaque(Type::Opaque(format!("{op:?}").trim_start_matches("Type").to_owned())))
    }

    fn vector(&self, id: u32) -> Option<(Scalar, u32)> {
        let (Op::TypeVector, &[_, element, count]) = self.index.definition(id) else { return None };
        Some((self.index.scalar(element)?, count))
    }

    fn matrix(&self, column: u32, columns: u32, holder: Target) -> Option<Laid> {
        let (element, rows) = self.vector(column)?;
        let row_major = self.index.has(holder, Decoration::RowMajor);
        let (lines, across) = if row_major { (rows, columns) } else { (columns, rows) };
        let line = element.size().checked_mul(across)?;
        let stride = self.index.decoration(holder, Decoration::MatrixStride).unwrap_or(line);
        let size = span(lines.into(), stride.into(), line.into());
        Some(Laid {
            ty: Type::Matrix { element, rows, columns, stride, row_major },
            size,
            align: element.size().into(),
        })
    }

    fn array(&self, id: u32, element: Laid, length: Option<u64>) -> Laid {
        let stated = self.index.decoration((id, None), Decoration::ArrayStride);
        let stride = stated.map_or(element.padded_size(), u64::from);
        let size = span(length.unwrap_or(0), stride, element.size);
        Laid { ty: Type::Array { element: Box::new(element.ty), length, stride }, size, align: element.align }
    }

    fn structure(&self, id: u32, member_types: &[u32], depth: u32) -> Laid {
        let packed = self.index.has((id, None), Decoration::CPacked);
        let (mut members, mut size, mut align) = (Vec::new(), 0, 1);
        for (position, &member_type) in (0..).zip(member_types) {
            let target = (id, Some(position));
            let member = self.unfold(member_type, target, depth + 1);
            let member_align = if packed { 1 } else { member.align };
            let (offset, member_size) = match self.index.decoration(target, Decoration::Offset) {
                Some(offset) => (offset.into(), member.size),
                None => (round_up(size, member_align), member.padded_size()),
            };
            size = size.max(offset.saturating_add(member_size));
            align = align.max(member_align);
            members.push(Member { name: self.name(target), offset, ty: member.ty });
            if self.remaining.get() == 0 && members.last().is_some_and(|last| last.ty == Type::Elided) {
                break;
            }
        }
        Laid { ty: Type::Struct { name: self.name((id, None)), members }, size, align }
    }

    fn image(&self, id: u32) -> Option<Laid> {
        let (_, [_, element, dim, depth, arrayed, multisampled, _, format, access @ ..]) = self.index.definition(id)
        else {
            return None;
        };
        let dimension = match Dim::from_u32(*dim)? {
            Dim::Dim1D => Dimension::D1,
            Dim::Dim2D => Dimension::D2,
            Dim::Dim3D => Dimension::D3,
            Dim::DimCube => Dimension::Cube,
            Dim::DimRect => Dimension::Rect,
            Dim::DimBuffer => Dimension::Buffer,
            Dim::DimSubpassData | Dim::DimTileImageDataEXT => Dimension::Subpass,
        };
        let accesses = [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];
        Some(Laid::opaque(Type::Image(Image {
            dimension,
            arrayed: *arrayed == 1,
            multisampled: *multisampled == 1,
            depth: *depth == 1,
            element: self.index.scalar(*element),
            format: ImageFormat::from_u32(*format).filter(|&f| f != ImageFormat::Unknown).map(|f| format!("{f:?}")),
            access: access.first().and_then(|&access| accesses.get(access as usize).copied()),
        })))
    }
}

/// From the start of the first of `count` elements to the end of the last.
fn span(count: u64, stride: u64, element: u64) -> u64 {
    count.checked_sub(1).map_or(0, |before| before.saturating_mul(stride).saturating_add(element))
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

fn address_space(class: u32) -> AddressSpace {
    match StorageClass::from_u32(class) {
        Some(StorageClass::UniformConstant) => AddressSpace::Constant,
        Some(StorageClass::Workgroup) => AddressSpace::Local,
        Some(StorageClass::Function | StorageClass::Private) => AddressSpace::Private,
        Some(StorageClass::Generic) => AddressSpace::Generic,
        _ => AddressSpace::Global,
    }
}

//! How memory is declared in a shader: the IR's type without its padding, in members that Vulkan has.

use std::sync::Arc;

use spvd_ir::{Type, Visited};

#[derive(Debug)]
pub struct Shape {
    /// The type that access chains walk. An array of length 0 has its length at run time.
    pub ty: Type,
    /// The bytes up to the end of its last member.
    pub size: u64,
    pub kind: ShapeKind,
    /// Whether `ty` is the IR's own type, so that the IR can load and store it whole.
    pub(crate) is_plain: bool,
}

#[derive(Debug)]
pub enum ShapeKind {
    Scalar,
    /// Room for a handle or pointer, which cannot be read as anything else.
    Address,
    /// An array or a vector. `host_stride` is the one to declare.
    Sequence {
        element: Arc<Shape>,
        length: u64,
        stride: u64,
        host_stride: u64,
    },
    Struct(Vec<Field>),
}

#[derive(Debug)]
pub struct Field {
    pub shape: Arc<Shape>,
    /// Where the IR's pointers find it.
    pub offset: u64,
    /// Where the host puts it. The two differ only in cbuffers.
    pub host_offset: u64,
    /// Its position among the members of the IR's struct, padding aside.
    pub position: u32,
}

/// The size of an array whose length is known only at run time.
pub(crate) const UNBOUNDED: u64 = 1 << 48;
/// A handle in memory: its binding's code and its array index.
pub(crate) const STORED_HANDLE: Type = Type::Vector(spvd_ir::Scalar::Int(32), 2);

impl Shape {
    /// Whether `test` holds for it or for anything in it.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        self.search(test, &mut Visited::default())
    }

    fn search(&self, test: &impl Fn(&Self) -> bool, visited: &mut Visited<*const Self>) -> bool {
        test(self)
            || match &self.kind {
                ShapeKind::Sequence { element, .. } => element.search(test, visited),
                ShapeKind::Struct(fields) if visited.is_new(self) => {
                    fields.iter().any(|field| field.shape.search(test, visited))
                }
                _ => false,
            }
    }

    /// As `size`, where the host puts things.
    pub fn host_size(&self) -> u64 {
        let size = match &self.kind {
            ShapeKind::Scalar | ShapeKind::Address => self.size,
            ShapeKind::Sequence { element, length, host_stride, .. } => {
                host_stride.saturating_mul(length.saturating_sub(1)).saturating_add(element.host_size())
            }
            ShapeKind::Struct(fields) => {
                fields.last().map_or(0, |last| last.host_offset.saturating_add(last.shape.host_size()))
            }
        };
        size.min(UNBOUNDED)
    }

    /// Whether an array of it can have this stride.
    fn fits(&self, stride: u64, align: u64) -> bool {
        stride.is_multiple_of(align) && stride >= self.host_size()
    }

    /// The size of its widest scalar, if each of them lies at a multiple of its size.
    pub(crate) fn scalar_alignment(&self) -> Option<u64> {
        match &self.kind {
            ShapeKind::Scalar | ShapeKind::Address => Some(self.size.max(1)),
            ShapeKind::Sequence { element, host_stride, .. } => {
                element.scalar_alignment().filter(|&align| element.fits(*host_stride, align))
            }
            ShapeKind::Struct(fields) => fields.iter().try_fold(1, |widest, field| {
                let align = field.shape.scalar_alignment().filter(|&align| field.host_offset.is_multiple_of(align));
                Some(align?.max(widest))
            }),
        }
    }

    /// Its base alignment, if it keeps the storage buffer rules that every Vulkan 1.1 device has.
    pub(crate) fn standard_alignment(&self) -> Option<u64> {
        match &self.kind {
            ShapeKind::Scalar | ShapeKind::Address => Some(self.size.max(1)),
            ShapeKind::Sequence { length, stride, .. } if self.ty.is_vector() => {
                Some(length.next_power_of_two() * stride)
            }
            ShapeKind::Sequence { element, host_stride, .. } => {
                element.standard_alignment().filter(|&align| element.fits(*host_stride, align))
            }
            ShapeKind::Struct(fields) => {
                let (mut largest, mut free) = (1, 0);
                for Field { shape, host_offset: offset, .. } in fields {
                    let (align, end) = (shape.standard_alignment()?, offset.saturating_add(shape.size));
                    let is_placed_well = match shape.ty.is_vector() {
                        true => offset.is_multiple_of(16) || offset / 16 == (end - 1) / 16,
                        false => offset.is_multiple_of(align),
                    };
                    if !is_placed_well || *offset < free {
                        return None;
                    }
                    free = if shape.ty.is_vector() { end } else { end.checked_next_multiple_of(align)? };
                    largest = largest.max(align);
                }
                Some(largest)
            }
        }
    }
}

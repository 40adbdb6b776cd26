//! How a shader declares its memory: the [`Shape`] of each type, for each kind of memory.

mod cbuffer;
mod constant;
mod described;
mod shape;

use std::{cell::RefCell, sync::Arc};

use rustc_hash::FxHashMap;
use spvd_ir::{BufferType, Compound, Header, Layout, Type, interface::Variable};

use self::cbuffer::ROW;
use crate::{
    Api,
    address::is_address,
    interface::{declared_type, has_location, varying},
    spaces,
};

pub use self::shape::{Field, Shape, ShapeKind};
pub(crate) use self::shape::{STORED_HANDLE, UNBOUNDED};

/// Who else sees the memory, which decides what it may hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    /// The shader's own, with no layout.
    Variable,
    /// The host's, with a layout and no Booleans.
    Block,
    /// As `Block`, with arrays in place of vectors.
    ScalarBlock,
    /// As `Block`, with the offsets that a cbuffer's padding is meant to give.
    Uniform,
}

/// Works out shapes under one data layout.
pub struct Shapes<'a> {
    pub layout: &'a Layout<'a>,
    known: RefCell<FxHashMap<(Type, Storage), Arc<Shape>>>,
    blocks: RefCell<FxHashMap<Type, Arc<Shape>>>,
}

impl<'a> Shapes<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        Self { layout, known: RefCell::default(), blocks: RefCell::default() }
    }

    /// A local, private, workgroup, input or output variable.
    pub fn variable(&self, ty: Type) -> Arc<Shape> {
        match self.layout.pool.compound(ty) {
            Some(&Compound::Array { element: Type::I8, length }) => self.words(length.div_ceil(4).max(1)),
            _ => self.shape(ty, Storage::Variable),
        }
    }

    /// A global variable, to which the IR gives the type `ty`.
    pub fn global(&self, header: &Header, ty: Type) -> Arc<Shape> {
        let ty = declared_type(self.layout.pool, header, ty);
        // A long vector is a matrix, and would otherwise take a location for each number.
        let width = [4, 3].into_iter().find(|&width| ty.lanes() > 4 && ty.lanes().is_multiple_of(width));
        match width.map(|width| ty.lane().repeated(width)) {
            _ if let Some(Variable::PushConstants(block)) = header.description() => {
                self.wrap(self.described(&block.contents))
            }
            _ if let Some(contents) = header.description().and_then(Variable::contents) => self.described(contents),
            _ if header.space == spaces::PUSH_CONSTANT => self.block(ty),
            Some(part) if Api::Vulkan.has(part) && has_location(self.layout.pool, header) => {
                let (length, stride) = (ty.lanes() / part.lanes(), self.layout.store_size(part));
                self.sequence(Type::Void, None, self.variable(part), length.into(), [stride; 2])
            }
            _ if varying(header).is_some_and(|varying| varying.signed) => self.elementwise(self.variable(ty)),
            _ => self.variable(ty),
        }
    }

    /// The same shape, whose arrays cannot be moved whole: no bitcast gives an array signed integers.
    fn elementwise(&self, shape: Arc<Shape>) -> Arc<Shape> {
        match shape.kind {
            ShapeKind::Sequence { ref element, length, stride, .. } if !shape.ty.is_vector() => {
                self.sequence(Type::Void, None, self.elementwise(element.clone()), length, [stride; 2])
            }
            _ => shape,
        }
    }

    /// The struct that is declared for a buffer.
    pub fn buffer(&self, buffer: BufferType) -> Arc<Shape> {
        match buffer.uniform {
            _ if let Some(Compound::Described(contents)) = self.layout.pool.compound(buffer.contents) => self
                .blocks
                .borrow_mut()
                .entry(buffer.contents)
                .or_insert_with(|| self.wrap(self.described(contents)))
                .clone(),
            // Arrays in a uniform buffer need a stride of 16, so they would not help its vectors.
            true => self.wrap(self.shape(buffer.contents, Storage::Uniform)),
            false => self.block(buffer.contents),
        }
    }

    /// The struct that is declared for a storage buffer or push constants.
    fn block(&self, contents: Type) -> Arc<Shape> {
        let (Layout { pool, rules, .. }, choose) = (self.layout, || self.most_portable_block(contents));
        let block = || pool.once_if_wide("block", contents, || (*rules).clone(), choose);
        self.blocks.borrow_mut().entry(contents).or_insert_with(block).clone()
    }

    /// Tightly packed vectors would need the scalarBlockLayout feature, so they become arrays where that avoids it.
    fn most_portable_block(&self, contents: Type) -> Arc<Shape> {
        let declared = self.wrap(self.shape(contents, Storage::Block));
        if declared.standard_alignment().is_some() {
            return declared;
        }
        if declared.scalar_alignment().is_none() {
            // No layout lets a scalar be misaligned, as it can be in a packed struct.
            return self.wrap(self.words(if declared.size < UNBOUNDED { declared.size.div_ceil(4) } else { 0 }));
        }
        let scalar = self.wrap(self.shape(contents, Storage::ScalarBlock));
        if scalar.standard_alignment().is_some() { scalar } else { declared }
    }

    fn wrap(&self, shape: Arc<Shape>) -> Arc<Shape> {
        match shape.kind {
            ShapeKind::Struct(_) => shape,
            _ => self.structure(Type::Void, vec![Field { shape, offset: 0, host_offset: 0, position: 0 }], false),
        }
    }

    /// The bytes from one element of a structured buffer to the next.
    pub(crate) fn element_stride(&self, element: Type) -> u64 {
        // A buffer of three-element vectors is packed, whatever alignment the data layout gives them.
        if element.is_vector() { self.layout.store_size(element) } else { self.layout.size(element) }
    }

    /// The stride of the array that ends a buffer, as it is declared and as the IR sees it.
    pub(crate) fn open_strides(&self, buffer: BufferType) -> Option<[u64; 2]> {
        let (pool, block) = (self.layout.pool, self.buffer(buffer));
        let ShapeKind::Struct(fields) = &block.kind else { return None };
        let ShapeKind::Sequence { length: 0, stride, .. } = fields.last()?.shape.kind else { return None };
        match pool.compound(buffer.contents)? {
            Compound::Array { element, .. } => Some([stride, self.element_stride(*element)]),
            _ => Some([stride; 2]),
        }
    }

    fn shape(&self, ty: Type, storage: Storage) -> Arc<Shape> {
        if let Some(known) = self.known.borrow().get(&(ty, storage)) {
            return known.clone();
        }
        let inputs = || (self.layout.rules.clone(), storage);
        let shape = self.layout.pool.once_if_wide("shape", ty, inputs, || self.build(ty, storage));
        self.known.borrow_mut().insert((ty, storage), shape.clone());
        shape
    }

    fn build(&self, ty: Type, storage: Storage) -> Arc<Shape> {
        let (layout, pool) = (self.layout, self.layout.pool);
        match (ty, pool.compound(ty)) {
            (Type::BOOL, _) if storage == Storage::Variable => node(ty, 1, ShapeKind::Scalar, true),
            (Type::Int(8 | 16 | 32 | 64) | Type::F16 | Type::F32 | Type::F64, _) => {
                node(ty, layout.store_size(ty), ShapeKind::Scalar, true)
            }
            (Type::Vector(lane, length), _) if matches!(layout.bits(lane.into()), 8 | 16 | 32 | 64) => {
                let (element, stride) = (self.shape(lane.into(), storage), layout.store_size(lane.into()));
                let stays = Api::Vulkan.has(ty) && element.is_plain && storage != Storage::ScalarBlock;
                match length {
                    1 => node(
                        element.ty,
                        stride,
                        if ty.is_ptr() { ShapeKind::Address } else { ShapeKind::Scalar },
                        false,
                    ),
                    _ => self.sequence(ty, stays.then_some(ty), element, length.into(), [stride; 2]),
                }
            }
            (_, Some(Compound::Array { length: 0, .. })) if storage == Storage::Variable => {
                self.structure(Type::Void, Vec::new(), false)
            }
            (_, Some(&Compound::Array { element: Type::I8, length })) if length.is_multiple_of(4) => {
                self.words(length / 4)
            }
            (_, Some(&Compound::Array { element, length })) => {
                let stride = if length == 0 { self.element_stride(element) } else { layout.size(element) };
                let element = self.shape(self.without_padding(element).unwrap_or(element), storage);
                match storage {
                    Storage::Uniform if let Some(shape) = self.without_short_stride(&element, length, stride) => shape,
                    _ => self.sequence(ty, None, element, length, [stride; 2]),
                }
            }
            (_, Some(Compound::Struct { fields, packed })) => match self.peeled_array(fields) {
                Some((length, stride)) if *packed => {
                    let element = self.shape(fields[1], storage);
                    let is_off = storage == Storage::Uniform && self.is_inflated(fields[1]);
                    let host_stride = if is_off { element.host_size().next_multiple_of(ROW) } else { stride };
                    self.sequence(ty, None, element, length, [stride, host_stride])
                }
                _ if *packed && storage == Storage::Uniform && self.is_inflated(ty) => {
                    let mut members = self.fields(ty, fields, storage);
                    self.place_tightly(fields, &mut members);
                    self.structure(Type::Void, members, true)
                }
                _ => self.structure(ty, self.fields(ty, fields, storage), *packed),
            },
            _ if let Some(("spirv.Layout", &[inner], [_, offsets @ ..])) = pool.target(ty) => {
                self.with_offsets(inner, offsets, storage)
            }
            // A pointer that the host can see is a device address. As two words, it needs no capability until it is used.
            _ if let Type::Ptr(space) = pool.erase(ty)
                && layout.size(ty) == 8
                && (storage != Storage::Variable || space == spaces::DEVICE_ADDRESS) =>
            {
                self.shape(Type::I32.repeated(2), storage)
            }
            _ if is_address(pool, pool.erase(ty)) => node(STORED_HANDLE, layout.size(ty), ShapeKind::Address, false),
            _ if ty.scalar().is_none() => self.structure(ty, Vec::new(), false),
            _ => match layout.size(ty) {
                size @ (1 | 2 | 4) => node(Type::Int(size as u16 * 8), size, ShapeKind::Scalar, false),
                size => self.words(size.div_ceil(4)),
            },
        }
    }

    fn words(&self, length: u64) -> Arc<Shape> {
        self.sequence(Type::Void, None, self.shape(Type::I32, Storage::Variable), length, [4; 2])
    }

    fn fields(&self, ty: Type, members: &[Type], storage: Storage) -> Vec<Field> {
        let data = members.iter().zip(0..).filter(|&(&member, _)| self.layout.padding(member).is_none());
        let fields = data.zip(0..).filter_map(|((&member, index), position)| {
            let (shape, offset) = (self.shape(member, storage), self.layout.offset(ty, index));
            // Only the last member of a buffer can have its length at run time. Any other array of no length is empty.
            let has_data = shape.size != 0 && (shape.size < UNBOUNDED || index as usize + 1 == members.len());
            has_data.then_some(Field { shape, offset, host_offset: offset, position })
        });
        fields.collect()
    }

    fn sequence(
        &self,
        source: Type,
        vector: Option<Type>,
        element: Arc<Shape>,
        length: u64,
        strides: [u64; 2],
    ) -> Arc<Shape> {
        let (ty, [stride, host_stride]) =
            (vector.unwrap_or_else(|| self.layout.pool.array(element.ty, length)), strides);
        let size = match length {
            _ if element.size == 0 || element.size >= UNBOUNDED => {
                return self.structure(Type::Void, Vec::new(), false);
            }
            0 => UNBOUNDED,
            _ => stride.saturating_mul(length - 1).saturating_add(element.size).min(UNBOUNDED - 1),
        };
        node(ty, size, ShapeKind::Sequence { element, length, stride, host_stride }, ty == source)
    }

    fn structure(&self, source: Type, fields: Vec<Field>, packed: bool) -> Arc<Shape> {
        let ty = self.layout.pool.structure(fields.iter().map(|field| field.shape.ty).collect::<Vec<_>>(), packed);
        let size = fields.last().map_or(0, |last| last.offset.saturating_add(last.shape.size).min(UNBOUNDED));
        node(ty, size, ShapeKind::Struct(fields), ty == source)
    }
}

fn node(ty: Type, size: u64, kind: ShapeKind, is_plain: bool) -> Arc<Shape> {
    Arc::new(Shape { ty, size, kind, is_plain })
}

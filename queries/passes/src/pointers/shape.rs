//! How memory is declared in a shader: the IR's type without its padding, in members that Vulkan has.

use std::{cell::RefCell, rc::Rc};

use rustc_hash::FxHashMap;
use spvd_ir::{Compound, Layout, Type, Visited};

use super::BufferType;
use crate::{Flavour, address::is_address};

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

#[derive(Debug)]
pub struct Shape {
    /// The type that access chains walk. An array of length 0 has its length at run time.
    pub ty: Type,
    /// The bytes up to the end of its last member.
    pub size: u64,
    pub kind: ShapeKind,
    /// Whether `ty` is the IR's own type, so that the IR can load and store it whole.
    pub(super) is_plain: bool,
}

#[derive(Debug)]
pub enum ShapeKind {
    Scalar,
    /// Room for a handle or pointer, which cannot be read as anything else.
    Address,
    /// An array or a vector. `host_stride` is the one to declare.
    Sequence {
        element: Rc<Shape>,
        length: u64,
        stride: u64,
        host_stride: u64,
    },
    Struct(Vec<Field>),
}

#[derive(Debug)]
pub struct Field {
    pub shape: Rc<Shape>,
    /// Where the IR's pointers find it.
    pub offset: u64,
    /// Where the host puts it. The two differ only in cbuffers.
    pub host_offset: u64,
    /// Its position among the members of the IR's struct, padding aside.
    pub position: u32,
}

/// The size of an array whose length is known only at run time.
pub(super) const UNBOUNDED: u64 = 1 << 48;
/// The bytes of one row of a cbuffer.
const ROW: u64 = 16;
/// A handle in memory: its binding's code and its array index.
pub(super) const STORED_HANDLE: Type = Type::Vector(spvd_ir::Scalar::Int(32), 2);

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
    fn scalar_alignment(&self) -> Option<u64> {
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
    fn standard_alignment(&self) -> Option<u64> {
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

/// Works out shapes under one data layout.
pub struct Shapes<'a> {
    pub layout: &'a Layout<'a>,
    known: RefCell<FxHashMap<(Type, Storage), Rc<Shape>>>,
    blocks: RefCell<FxHashMap<Type, Rc<Shape>>>,
}

impl<'a> Shapes<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        Self { layout, known: RefCell::default(), blocks: RefCell::default() }
    }

    /// A local, private, workgroup, input or output variable.
    pub fn variable(&self, ty: Type) -> Rc<Shape> {
        match self.layout.pool.compound(ty) {
            Some(&Compound::Array { element: Type::I8, length }) => self.words(length.div_ceil(4).max(1)),
            _ => self.shape(ty, Storage::Variable),
        }
    }

    /// The struct that is declared for a buffer.
    pub fn buffer(&self, buffer: BufferType) -> Rc<Shape> {
        match buffer.uniform {
            // Arrays in a uniform buffer need a stride of 16, so they would not help its vectors.
            true => self.wrap(self.shape(buffer.contents, Storage::Uniform)),
            false => self.block(buffer.contents),
        }
    }

    /// The struct that is declared for a storage buffer or push constants.
    pub fn block(&self, contents: Type) -> Rc<Shape> {
        self.blocks.borrow_mut().entry(contents).or_insert_with(|| self.most_portable_block(contents)).clone()
    }

    /// Tightly packed vectors would need the scalarBlockLayout feature, so they become arrays where that avoids it.
    fn most_portable_block(&self, contents: Type) -> Rc<Shape> {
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

    fn wrap(&self, shape: Rc<Shape>) -> Rc<Shape> {
        match shape.kind {
            ShapeKind::Struct(_) => shape,
            _ => self.structure(Type::Void, vec![Field { shape, offset: 0, host_offset: 0, position: 0 }], false),
        }
    }

    /// The bytes from one element of a structured buffer to the next.
    pub(super) fn element_stride(&self, element: Type) -> u64 {
        // A buffer of three-element vectors is packed, whatever alignment the data layout gives them.
        if element.is_vector() { self.layout.store_size(element) } else { self.layout.size(element) }
    }

    /// The stride of the array that ends a buffer, as it is declared and as the IR sees it.
    pub(super) fn open_strides(&self, buffer: BufferType) -> Option<[u64; 2]> {
        let (pool, block) = (self.layout.pool, self.buffer(buffer));
        let ShapeKind::Struct(fields) = &block.kind else { return None };
        let ShapeKind::Sequence { length: 0, stride, .. } = fields.last()?.shape.kind else { return None };
        match pool.compound(buffer.contents)? {
            Compound::Array { element, .. } => Some([stride, self.element_stride(*element)]),
            _ => Some([stride; 2]),
        }
    }

    fn shape(&self, ty: Type, storage: Storage) -> Rc<Shape> {
        if let Some(known) = self.known.borrow().get(&(ty, storage)) {
            return known.clone();
        }
        let shape = self.build(ty, storage);
        self.known.borrow_mut().insert((ty, storage), shape.clone());
        shape
    }

    fn build(&self, ty: Type, storage: Storage) -> Rc<Shape> {
        let (layout, pool) = (self.layout, self.layout.pool);
        match (ty, pool.compound(ty)) {
            (Type::BOOL, _) if storage == Storage::Variable => node(ty, 1, ShapeKind::Scalar, true),
            (Type::Int(8 | 16 | 32 | 64) | Type::F16 | Type::F32 | Type::F64, _) => {
                node(ty, layout.store_size(ty), ShapeKind::Scalar, true)
            }
            (Type::Vector(lane, length), _) if matches!(layout.bits(lane.into()), 8 | 16 | 32 | 64) => {
                let (element, stride) = (self.shape(lane.into(), storage), layout.store_size(lane.into()));
                let stays = Flavour::Shader.has(ty) && element.is_plain && storage != Storage::ScalarBlock;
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
                self.sequence(ty, None, element, length, [stride; 2])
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
            _ if is_address(pool, pool.erase(ty)) => node(STORED_HANDLE, layout.size(ty), ShapeKind::Address, false),
            _ if ty.scalar().is_none() => self.structure(ty, Vec::new(), false),
            _ => match layout.size(ty) {
                size @ (1 | 2 | 4) => node(Type::Int(size as u16 * 8), size, ShapeKind::Scalar, false),
                size => self.words(size.div_ceil(4)),
            },
        }
    }

    fn words(&self, length: u64) -> Rc<Shape> {
        self.sequence(Type::Void, None, self.shape(Type::I32, Storage::Variable), length, [4; 2])
    }

    /// `T` out of `<{ T, padding }>`, an element of a cbuffer's array.
    fn without_padding(&self, ty: Type) -> Option<Type> {
        match self.layout.pool.compound(ty)? {
            Compound::Struct { fields, packed: true } if let [element, padding] = fields[..] => {
                self.layout.padding(padding).map(|_| element)
            }
            _ => None,
        }
    }

    /// The length and stride of `<{ [N x <{ T, padding }>], T }>`: an array whose last element has no padding.
    fn peeled_array(&self, fields: &[Type]) -> Option<(u64, u64)> {
        let &[most, last] = fields else { return None };
        let &Compound::Array { element, length } = self.layout.pool.compound(most)? else { return None };
        (self.without_padding(element)? == last).then(|| (length.saturating_add(1), self.layout.size(element)))
    }

    fn fields(&self, ty: Type, members: &[Type], storage: Storage) -> Vec<Field> {
        let data = members.iter().zip(0..).filter(|&(&member, _)| self.layout.padding(member).is_none());
        let fields = data.zip(0..).map(|((&member, index), position)| {
            let offset = self.layout.offset(ty, index);
            Field { shape: self.shape(member, storage), offset, host_offset: offset, position }
        });
        // Only the last member of a buffer can have its length at run time. Any other array of no length is empty.
        let is_open = |position: u32| position as usize + 1 == members.len();
        fields
            .filter(|field| field.shape.size != 0 && (field.shape.size < UNBOUNDED || is_open(field.position)))
            .collect()
    }

    /// Whether the data layout gives some vector in `ty` more bytes than its lanes have.
    fn is_inflated(&self, ty: Type) -> bool {
        self.layout.pool.contains(ty, &|ty| ty.is_vector() && self.layout.size(ty) != self.layout.store_size(ty))
    }

    /// Clang 22 pads a cbuffer as if a `float3` had 12 bytes, though its data layout says 16, and then measures the
    /// arrays and structs around it by that layout. This gives the offsets that it means.
    fn place_tightly(&self, members: &[Type], fields: &mut [Field]) {
        // Where the last member ends as Clang counts, the same with the padding after it, and where it really ends.
        let (mut counted_end, mut counted, mut end) = (0u64, 0u64, 0u64);
        let (mut fields, mut position) = (fields.iter_mut().peekable(), 0);
        for &member in members {
            if let Some(padding) = self.layout.padding(member) {
                counted += padding;
                continue;
            }
            let size = self.layout.store_size(member).min(UNBOUNDED);
            let packed_after = |end: u64| {
                let start =
                    end.next_multiple_of(if member.scalar().is_some() { self.layout.size(member.lane()) } else { ROW });
                if start % ROW + size > ROW { start.next_multiple_of(ROW) } else { start }
            };
            if let Some(field) = fields.next_if(|field| field.position == position) {
                // Any other offset is one that the source asks for.
                field.host_offset = if packed_after(counted_end) == counted { packed_after(end) } else { counted };
                end = field.host_offset + field.shape.host_size();
            }
            (counted_end, counted, position) = (counted + size, counted + size, position + 1);
        }
    }

    /// `target("spirv.Layout", struct, size, offsets...)`, in which each element of an array starts a row of 16 bytes.
    fn with_offsets(&self, ty: Type, offsets: &[u32], storage: Storage) -> Rc<Shape> {
        let Some(Compound::Struct { fields: members, packed }) = self.layout.pool.compound(ty) else {
            return self.shape(ty, storage);
        };
        let (mut fields, mut end) = (self.fields(ty, members, storage), 0);
        for field in &mut fields {
            field.host_offset = offsets.get(field.position as usize).map_or(field.offset, |&offset| offset.into());
            field.shape = self.in_rows(members[field.position as usize], storage).0;
            // The data layout does not know how large a nested layout is.
            field.offset = field.offset.max(end);
            end = field.offset.saturating_add(field.shape.size);
        }
        self.structure(Type::Void, fields, *packed)
    }

    /// A member under `spirv.Layout`, with the bytes that the host gives it.
    fn in_rows(&self, ty: Type, storage: Storage) -> (Rc<Shape>, u64) {
        match self.layout.pool.compound(ty) {
            Some(&Compound::Array { element, length }) => {
                let (shape, size) = self.in_rows(element, storage);
                let strides = [self.layout.size(element).max(shape.size), size.next_multiple_of(ROW)];
                (self.sequence(Type::Void, None, shape, length, strides), strides[1].saturating_mul(length))
            }
            _ if let Some(("spirv.Layout", _, &[size, ..])) = self.layout.pool.target(ty) => {
                (self.shape(ty, storage), size.into())
            }
            _ => (self.shape(ty, storage), self.layout.store_size(ty)),
        }
    }

    fn sequence(
        &self,
        source: Type,
        vector: Option<Type>,
        element: Rc<Shape>,
        length: u64,
        strides: [u64; 2],
    ) -> Rc<Shape> {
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

    fn structure(&self, source: Type, fields: Vec<Field>, packed: bool) -> Rc<Shape> {
        let ty = self.layout.pool.structure(fields.iter().map(|field| field.shape.ty).collect::<Vec<_>>(), packed);
        let size = fields.last().map_or(0, |last| last.offset.saturating_add(last.shape.size).min(UNBOUNDED));
        node(ty, size, ShapeKind::Struct(fields), ty == source)
    }
}

fn node(ty: Type, size: u64, kind: ShapeKind, is_plain: bool) -> Rc<Shape> {
    Rc::new(Shape { ty, size, kind, is_plain })
}

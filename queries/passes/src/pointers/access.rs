//! Accesses through a pointer: one for each root that it can have.

use std::sync::Arc;

use spvd_ir::{
    Access, BufferType, Builder, Compound, ConstantKind, Inst, IntPredicate, Op, Pool, Refusal, Scope, Type, Value,
    refuse,
};

use super::Rewriter;
use crate::{
    Api, Shape, ShapeKind,
    chains::Route,
    chains::{Base, Cursor, Datum, Memory, Texel},
    interface::declared_type,
    intrinsics::unshared,
    provenance::{Place, Pointer, Root},
    shapes::STORED_HANDLE,
    spaces,
};

pub(super) const PARTIAL_BOOLEANS: &str = "an input or output of Booleans needs a `load` or `store` of its own type";

/// What is done with one place. It gives a value of the type that was asked for.
pub(super) type PlaceAction<'a, 'r> = dyn FnMut(&mut Rewriter<'r>, &mut Builder, &Place) -> Result<Value, Refusal> + 'a;

impl<'r> Rewriter<'r> {
    /// Runs `action` on whichever place `pointer` has at run time.
    pub fn each_place(
        &mut self,
        b: &mut Builder,
        pointer: &Pointer,
        ty: Type,
        action: &mut PlaceAction<'_, 'r>,
    ) -> Result<Value, Refusal> {
        let mut places = pointer.places.iter().filter(|place| place.root != Root::Null);
        match (pointer.tag, places.clone().next()) {
            (_, None) if self.may_have_dead_accesses => Ok(Value::Undef(ty)),
            (_, None) => refuse!("this uses a null or undefined pointer, or a resource that is never bound"),
            (None, Some(place)) => action(self, b, place),
            (Some(tag), _) => {
                let places: Vec<&Place> = places.by_ref().collect();
                let cases: Vec<u32> = places.iter().map(|place| self.tag_of(place.root)).collect();
                b.switch(tag, &cases, ty, &mut |b, arm| action(self, b, places[arm]))
            }
        }
    }

    /// The root of a place that is not in an image, and the position in it.
    pub fn open(
        &self,
        b: &mut Builder,
        place: &Place,
        access: Access,
        writes: bool,
    ) -> Result<(Memory<'r>, Cursor), Refusal> {
        let (shapes, pool) = (self.tracer.shapes, b.pool);
        let (base, shape, extent, space, is_writable) = match (place.root, place.resource(b)) {
            (Root::Variable(variable), _) => {
                let (ty, shape, space) = self.variable_type(b, variable)?;
                let is_writable = !matches!(space, spaces::INPUT | spaces::PUSH_CONSTANT);
                (Base::Variable(variable), shape, shapes.layout.size(ty), space, is_writable)
            }
            (_, Some(resource)) if let Some(buffer) = BufferType::of(pool, resource.binding.ty) => {
                (Base::Buffer(resource), shapes.buffer(buffer), 0, spaces::BUFFER, buffer.writable)
            }
            _ => refuse!("this pointer leads to no variable, buffer or texel"),
        };
        if writes && !is_writable {
            refuse!("this writes to memory that a shader can only read");
        }
        let memory = Memory {
            layout: shapes.layout,
            base,
            shape: shape.clone(),
            pointer: Type::Ptr(space),
            is_block: matches!(space, spaces::BUFFER | spaces::PUSH_CONSTANT),
            shared_with: match space {
                spaces::WORKGROUP | spaces::TASK_PAYLOAD => Some(Scope::Workgroup),
                spaces::BUFFER => Some(Scope::Device),
                _ => None,
            },
            access: Access { volatile: access.volatile, ..Access::PLAIN },
        };
        let mut cursor = Cursor::new(shape, extent, place.offset.clone());
        if let (Root::Resource(_, Some(position)), ShapeKind::Struct(fields)) = (place.root, &cursor.shape.kind) {
            let Ok(index) = fields.binary_search_by_key(&position, |field| field.position) else {
                refuse!("this buffer has no data in member {position}");
            };
            cursor.indices.push(Value::i32(index as u32));
            cursor.shape = fields[index].shape.clone();
        }
        Ok((memory, cursor))
    }

    /// A variable's type, its shape and its address space.
    fn variable_type(&self, b: &Builder, variable: Value) -> Result<(Type, Arc<Shape>, u16), Refusal> {
        let ty = match (variable, b.pool.constant_kind(variable)) {
            (Value::Inst(id), _) => super::allocated_type(b.pool, &b.function[id])?,
            (Value::Global(symbol, space), _)
                if let header = self.tracer.program.header(symbol)
                    && let Some(variable) = header.variable() =>
            {
                if !header.defined && is_open_ended(b.pool, variable.ty) {
                    refuse!("`@{}` is declared without its size, which a shader needs", header.name);
                }
                let shape = self.tracer.shapes.global(header, variable.ty);
                return Ok((declared_type(b.pool, header, variable.ty), shape, space));
            }
            (_, Some(&ConstantKind::Literal { data, .. })) => b.pool.constant_type(data),
            _ => refuse!("this pointer leads to no variable, buffer or texel"),
        };
        Ok((ty, self.tracer.shapes.variable(ty), 0))
    }

    /// If `place` is in an input or output whose Booleans are converted: its type in the IR, and as declared.
    pub fn stage_booleans(&self, place: &Place) -> Option<(Type, Type)> {
        let Root::Variable(Value::Global(symbol, spaces::INPUT | spaces::OUTPUT)) = place.root else { return None };
        let header = self.tracer.program.header(symbol);
        let ty = header.variable()?.ty;
        Some((ty, declared_type(self.tracer.program.pool(), header, ty))).filter(|&(ty, declared)| ty != declared)
    }

    /// As [`Self::open`], with what the alignment of an access of type `ty` says of a run-time offset.
    fn open_aligned(
        &self,
        b: &mut Builder,
        place: &Place,
        datum: Datum,
        access: Access,
        writes: bool,
    ) -> Result<(Memory<'r>, Cursor), Refusal> {
        let (memory, mut cursor) = self.open(b, place, access, writes)?;
        if let Datum::Typed(ty) = datum {
            let promised = if access.align == 0 { memory.layout.align(ty) } else { access.align.into() };
            // Front ends promise more for a vector than a buffer keeps, so only the part that its lanes need counts.
            let needed =
                if ty.scalar().is_some() { memory.layout.store_size(ty.lane()).next_power_of_two() } else { 4 };
            let size = memory.layout.store_size(ty);
            let align =
                cursor.offset.credible_alignment(promised.min(needed).min(size.next_power_of_two()).min(8) as i64);
            cursor.offset.widen_to(size);
            cursor.offset.assume_aligned(b, align);
        }
        Ok((memory, cursor))
    }

    pub fn load(&mut self, b: &mut Builder, pointer: &Pointer, datum: Datum, access: Access) -> Result<Value, Refusal> {
        let ty = match datum {
            Datum::Typed(ty) => ty,
            Datum::Bytes(_) => Type::I32,
            Datum::Handle => STORED_HANDLE,
        };
        self.each_place(b, pointer, ty, &mut |this, b, place| {
            if let Some(texel) = Texel::at(b, place)? {
                return texel.load(b, datum);
            }
            let (memory, cursor) = this.open_aligned(b, place, datum, access, false)?;
            match datum {
                Datum::Typed(ty)
                    if let Some((whole, declared)) = this.stage_booleans(place)
                        && ty == whole =>
                {
                    let loaded = memory.load(b, &cursor, declared)?;
                    Ok(match declared.is_bool() {
                        true => b.resize(loaded, ty, false),
                        false => b.icmp(IntPredicate::Ne, loaded, Value::zero(declared)),
                    })
                }
                // The IR packs a vector of Booleans into bits, and the input has a word for each.
                _ if this.stage_booleans(place).is_some_and(|(whole, _)| whole.is_vector()) => {
                    refuse!("{PARTIAL_BOOLEANS}")
                }
                Datum::Typed(ty) => memory.load(b, &cursor, ty),
                Datum::Bytes(size) => memory.load_bytes(b, &cursor, size),
                Datum::Handle => at_handle(b, &memory, &cursor, ty, &mut |b, pointer| b.load(ty, pointer, access)),
            }
        })
    }

    pub fn store(
        &mut self,
        b: &mut Builder,
        pointer: &Pointer,
        datum: Datum,
        value: Value,
        access: Access,
    ) -> Result<Value, Refusal> {
        self.each_place(b, pointer, Type::Void, &mut |this, b, place| {
            if let Some(texel) = Texel::at(b, place)? {
                return texel.store(b, datum, value);
            }
            let (memory, cursor) = this.open_aligned(b, place, datum, access, true)?;
            match datum {
                _ if let Some((whole, declared)) = this.stage_booleans(place) => {
                    if datum != Datum::Typed(whole) && (datum, whole) != (Datum::Typed(Type::I8), Type::BOOL) {
                        refuse!("{PARTIAL_BOOLEANS}");
                    }
                    let value = b.resize(value, declared, false);
                    memory.store(b, &cursor, value)
                }
                Datum::Typed(_) => memory.store(b, &cursor, value),
                Datum::Bytes(size) => memory.store_bytes(b, &cursor, value, size),
                Datum::Handle => at_handle(b, &memory, &cursor, Type::Void, &mut |b, pointer| {
                    b.emit(Op::Store(access), Type::Void, [pointer, value])
                }),
            }
        })
    }

    /// Runs `operate`, which gives a `result`, on a real pointer to a scalar of type `ty`, as an atomic operation needs.
    /// `atomic` is that operation, if it is an instruction.
    pub fn with_scalar(
        &mut self,
        b: &mut Builder,
        place: &Place,
        (ty, result): (Type, Type),
        (writes, atomic): (bool, Option<&Inst>),
        operate: &mut dyn FnMut(&mut Self, &mut Builder, Value) -> Result<Value, Refusal>,
    ) -> Result<Value, Refusal> {
        if let Some(texel) = Texel::at(b, place)? {
            let pointer = texel.pointer(b, ty)?;
            return operate(self, b, pointer);
        }
        let (memory, cursor) = self.open_aligned(b, place, Datum::Typed(ty), Access::aligned(8), writes)?;
        if memory.shared_with.is_none() {
            refuse!("a shader's atomic operations work only on buffers, images and groupshared memory");
        }
        let (size, is_wanted) = (memory.layout.store_size(ty), |shape: &Shape| shape.ty == ty);
        let is_found = |cursor: &Cursor| cursor.offset.is_zero() && is_wanted(&cursor.shape);
        let mut finish = |b: &mut Builder, memory: &Memory, cursor: Option<&Cursor>| match cursor {
            Some(cursor) if is_found(cursor) => {
                let pointer = memory.chain(b, cursor);
                operate(self, b, pointer)
            }
            // The index has left its array for a member of another width. Refusing would also refuse every such array.
            Some(cursor @ Cursor { route: Route::Stray, .. }) if let Some(atomic) = atomic => {
                unshared(b, Api::Vulkan, atomic, |b, ty, stored| match stored {
                    Some(value) => memory.store(b, cursor, value),
                    None => memory.load(b, cursor, ty),
                })
            }
            Some(_) => {
                refuse!("an atomic operation on `{}` needs memory that is declared with that type", b.pool.show(ty))
            }
            // Padding holds nothing.
            None => Ok(Value::Undef(result)),
        };
        cursor.reach(b, (size, result), &is_wanted, &mut |b, cursor| match (cursor, memory.base) {
            (Some(cursor), Base::Buffer(buffer))
                if buffer.binding.is_writable(b.pool)
                    && !is_found(cursor)
                    && matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64) =>
            {
                let (memory, mut cursor) = memory.as_array(buffer, cursor, ty);
                cursor.offset.assume_aligned(b, size as i64);
                cursor.reach(b, (size, result), &is_wanted, &mut |b, cursor| finish(b, &memory, cursor))
            }
            _ => finish(b, &memory, cursor),
        })
    }
}

/// Whether a variable that is declared with this type may be larger.
fn is_open_ended(pool: &Pool, ty: Type) -> bool {
    match pool.compound(ty) {
        Some(Compound::Array { length: 0, .. } | Compound::Opaque(_)) => true,
        Some(Compound::Struct { fields, .. }) => fields.last().is_some_and(|&last| is_open_ended(pool, last)),
        _ => false,
    }
}

/// Runs `operate`, which gives a `ty`, on a real pointer to the room for a handle.
fn at_handle(
    b: &mut Builder,
    memory: &Memory,
    cursor: &Cursor,
    ty: Type,
    operate: &mut dyn FnMut(&mut Builder, Value) -> Value,
) -> Result<Value, Refusal> {
    let size = memory.layout.store_size(Type::Ptr(0));
    cursor.reach(b, (size, ty), &|_| false, &mut |b, cursor| match cursor {
        Some(cursor) if matches!(cursor.shape.kind, ShapeKind::Address) => {
            let pointer = memory.chain(b, cursor);
            Ok(operate(b, pointer))
        }
        Some(Cursor { route: Route::Direct, .. }) => {
            refuse!("a shader can keep a resource handle only in memory that is declared to hold one")
        }
        _ => Ok(Value::Undef(ty)),
    })
}

//! The table of types. It grows, since an instruction's result type is implied, not stored.

use rustc_hash::FxHashMap;

use crate::{
    bitstream::{Contents, Record, entry},
    error::{Error, Result},
    text::{AddressSpace, Name, Quoted, Span, Spell, Text, comma, put, when},
};

mod code {
    pub const ENTRY_COUNT: u64 = 1;
    pub const VOID: u64 = 2;
    pub const LABEL: u64 = 5;
    pub const OPAQUE: u64 = 6;
    pub const INTEGER: u64 = 7;
    pub const TYPED_POINTER: u64 = 8;
    pub const ARRAY: u64 = 11;
    pub const VECTOR: u64 = 12;
    pub const METADATA: u64 = 16;
    pub const MMX: u64 = 17;
    pub const STRUCT: u64 = 18;
    /// Names the next type.
    pub const NAME: u64 = 19;
    pub const NAMED_STRUCT: u64 = 20;
    pub const FUNCTION: u64 = 21;
    pub const TOKEN: u64 = 22;
    pub const POINTER: u64 = 25;
    pub const TARGET: u64 = 26;
}

/// Each code with its keyword and bits.
const FLOATS: [(u64, &str, u32); 7] = [
    (3, "float", 32),
    (4, "double", 64),
    (10, "half", 16),
    (13, "x86_fp80", 80),
    (14, "fp128", 128),
    (15, "ppc_fp128", 128),
    (23, "bfloat", 16),
];

const UNDEFINED: Error = Error::Damaged("a type is not defined");
pub(crate) const MISMATCH: Error = Error::Damaged("an operand has the wrong type");

/// A checked index into [`Types`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Label,
    Metadata,
    Token,
    Int(u64),
    Float { keyword: &'static str, bits: u32 },
    Pointer { pointee: Option<TypeId>, space: u64 },
    Array { length: u64, element: TypeId },
    Vector { length: u64, lane: TypeId, scalable: bool },
    Struct { fields: Vec<TypeId>, packed: bool },
    Opaque,
    Function { result: TypeId, params: Vec<TypeId>, variadic: bool },
    Target { name: Vec<u8>, types: Vec<TypeId>, ints: Vec<u64> },
}

#[derive(Clone)]
pub(crate) struct Types {
    types: Vec<(Type, Span)>,
    spellings: Text,
    draft: Text,
    implied: FxHashMap<Type, TypeId>,
    has_typed_pointers: bool,
}

impl Types {
    pub fn new(limit: usize) -> Self {
        let (spellings, draft) = (Text::new(limit), Text::new(limit));
        Self { types: Vec::new(), spellings, draft, implied: FxHashMap::default(), has_typed_pointers: false }
    }

    /// Reads the table, and writes the definitions of its named structs to `out`.
    pub fn read(&mut self, contents: &Contents, out: &mut Text) -> Result<()> {
        let count = contents.records().filter(|record| !matches!(record.code, code::ENTRY_COUNT | code::NAME)).count();
        let (mut name, mut unnamed, mut named) = (Vec::new(), 0.., Vec::new());
        for record in contents.records() {
            match record.code {
                code::ENTRY_COUNT => continue,
                code::NAME => {
                    name = record.bytes();
                    continue;
                }
                code::OPAQUE | code::NAMED_STRUCT => {
                    match name.is_empty() {
                        true => put!(&mut self.draft; "%", unnamed.next().unwrap_or(u64::MAX)),
                        false => put!(&mut self.draft; "%", Name(&name)),
                    }
                    named.push(self.types.len());
                }
                _ => {}
            }
            self.has_typed_pointers |= record.code == code::TYPED_POINTER;
            let ty = decode(record, std::mem::take(&mut name), count)?;
            self.types.push((ty, self.spellings.adopt(&mut self.draft)?));
        }
        // Only a named struct may be used before its record, so the others can now be spelled in order.
        for index in 0..self.types.len() {
            if self.types[index].1.is_empty() {
                self.types[index].1 = self.spell(&self.types[index].0.clone())?;
            }
        }
        for index in named {
            let (ty, name) = self.types[index].clone();
            let body = self.spell(&ty)?;
            put!(out; self.spellings.get(name), " = type ", self.spellings.get(body), "\n");
        }
        Ok(())
    }

    fn spell(&mut self, ty: &Type) -> Result<Span> {
        let of = |id: TypeId| match self.types[id.0 as usize].1 {
            span if span.is_empty() => Err(UNDEFINED),
            span => Ok(self.spellings.get(span)),
        };
        let list = |out: &mut Text, members: &[TypeId]| {
            members.iter().enumerate().try_for_each(|(index, &member)| of(member).map(|it| put!(out; comma(index), it)))
        };
        let out = &mut self.draft;
        match ty {
            Type::Void => put!(out; "void"),
            Type::Label => put!(out; "label"),
            Type::Metadata => put!(out; "metadata"),
            Type::Token => put!(out; "token"),
            Type::Opaque => put!(out; "opaque"),
            &Type::Int(bits) => put!(out; "i", bits),
            &Type::Float { keyword, .. } => put!(out; keyword),
            &Type::Pointer { pointee: None, space } => put!(out; "ptr", AddressSpace(space)),
            &Type::Pointer { pointee: Some(pointee), space } => put!(out; of(pointee)?, AddressSpace(space), "*"),
            &Type::Array { length, element } => put!(out; "[", length, " x ", of(element)?, "]"),
            &Type::Vector { length, lane, scalable } => {
                put!(out; "<", when(scalable, "vscale x "), length, " x ", of(lane)?, ">");
            }
            Type::Struct { fields, packed } => {
                put!(out; when(*packed, "<"), "{ ");
                list(out, fields)?;
                put!(out; " }", when(*packed, ">"));
            }
            Type::Function { result, params, variadic } => {
                put!(out; of(*result)?, " (");
                list(out, params)?;
                put!(out; when(*variadic, comma(params.len())), when(*variadic, "..."), ")");
            }
            Type::Target { name, types, ints } => {
                put!(out; "target(", Quoted(name), comma(types.len()));
                list(out, types)?;
                ints.iter().for_each(|&int| put!(out; ", ", int));
                put!(out; ")");
            }
        }
        self.spellings.adopt(&mut self.draft)
    }

    #[inline]
    pub fn id(&self, operand: u64) -> Result<TypeId> {
        entry(&self.types, operand).map(|_| TypeId(operand as u32)).ok_or(UNDEFINED)
    }

    #[inline]
    pub fn get(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize].0
    }

    #[inline]
    pub fn spelling(&self, id: TypeId) -> &str {
        self.spellings.get(self.types[id.0 as usize].1)
    }

    /// A type that no record names. The table may then hold it twice, which is harmless, as both are spelled alike.
    pub fn imply(&mut self, ty: Type) -> Result<TypeId> {
        if let Some(&id) = self.implied.get(&ty) {
            return Ok(id);
        }
        let (id, spelling) = (TypeId(self.types.len() as u32), self.spell(&ty)?);
        self.types.push((ty.clone(), spelling));
        self.implied.insert(ty, id);
        Ok(id)
    }

    pub fn pointer_to(&mut self, pointee: TypeId, space: u64) -> Result<TypeId> {
        self.imply(Type::Pointer { pointee: self.has_typed_pointers.then_some(pointee), space })
    }

    /// The type itself, unless it is a vector.
    #[inline]
    pub fn lane(&self, id: TypeId) -> TypeId {
        if let &Type::Vector { lane, .. } = self.get(id) { lane } else { id }
    }

    /// `lane`, or a vector of it if `shape` is one.
    pub fn with_lane(&mut self, shape: TypeId, lane: TypeId) -> Result<TypeId> {
        match *self.get(shape) {
            Type::Vector { length, scalable, .. } => self.imply(Type::Vector { length, lane, scalable }),
            _ => Ok(lane),
        }
    }

    #[inline]
    pub fn is_float(&self, id: TypeId) -> bool {
        matches!(self.get(self.lane(id)), Type::Float { .. })
    }

    pub fn member(&self, id: TypeId, index: u64) -> Result<TypeId> {
        match self.get(id) {
            Type::Array { element: member, .. } | Type::Vector { lane: member, .. } => Ok(*member),
            Type::Struct { fields, .. } => entry(fields, index).copied().ok_or(MISMATCH),
            _ => Err(MISMATCH),
        }
    }
}

impl Spell<Types> for TypeId {
    fn spell(self, types: &Types, text: &mut Text) {
        text.push(types.spelling(self));
    }
}

/// One entry of a table of `count`.
fn decode(mut record: Record, name: Vec<u8>, count: usize) -> Result<Type> {
    let id = |operand: u64| if operand < count as u64 { Ok(TypeId(operand as u32)) } else { Err(UNDEFINED) };
    let ids = |operands: &[u64]| operands.iter().map(|&operand| id(operand)).collect::<Result<Vec<_>>>();
    Ok(match record.code {
        code::VOID => Type::Void,
        code::LABEL => Type::Label,
        code::METADATA => Type::Metadata,
        code::TOKEN => Type::Token,
        code::OPAQUE => Type::Opaque,
        code::MMX => Type::Int(64),
        code::INTEGER => Type::Int(record.number()?),
        code::POINTER => Type::Pointer { pointee: None, space: record.number()? },
        code::TYPED_POINTER => {
            Type::Pointer { pointee: Some(id(record.number()?)?), space: record.optional().unwrap_or(0) }
        }
        code::ARRAY => Type::Array { length: record.number()?, element: id(record.number()?)? },
        code::VECTOR => {
            let [length, lane] = record.numbers()?;
            Type::Vector { length, lane: id(lane)?, scalable: record.optional() == Some(1) }
        }
        code::STRUCT | code::NAMED_STRUCT => {
            Type::Struct { packed: record.number()? != 0, fields: ids(record.operands)? }
        }
        code::FUNCTION => {
            let [variadic, result] = record.numbers()?;
            Type::Function { result: id(result)?, params: ids(record.operands)?, variadic: variadic != 0 }
        }
        code::TARGET => {
            let types = record.number()?;
            Type::Target { name, types: ids(record.take(types)?)?, ints: record.operands.to_vec() }
        }
        other => {
            let &(_, keyword, bits) = FLOATS.iter().find(|row| row.0 == other).ok_or(Error::Unknown("type", other))?;
            Type::Float { keyword, bits }
        }
    })
}

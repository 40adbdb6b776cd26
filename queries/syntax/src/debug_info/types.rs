//! The types of the source.

use std::sync::Arc;

use spvd_ir::{DebugMember, DebugType, Encoding, Space, TypeKind};

use super::{
    NodeReader,
    node::{Node, flag, symbol, tag},
};

/// DWARF's encodings.
const ENCODINGS: [(u64, Encoding); 7] = [
    (0x02, Encoding::Boolean),
    (0x04, Encoding::Float),
    (0x05, Encoding::Signed),
    (0x06, Encoding::SignedChar),
    (0x07, Encoding::Unsigned),
    (0x08, Encoding::UnsignedChar),
    (0x10, Encoding::Unsigned),
];

/// How many pointers lie between a variable and a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pointers {
    None,
    One,
    Several,
}

impl<'a> NodeReader<'a> {
    pub(super) fn type_or_void(&mut self, operand: Option<&'a str>, pointers: Pointers) -> Arc<DebugType> {
        operand.and_then(|operand| self.ty(operand, pointers)).unwrap_or_else(|| {
            let name = self.file.pool().name("void");
            Arc::new(DebugType { name, bits: 0, kind: TypeKind::Basic(Encoding::Unspecified) })
        })
    }

    pub(super) fn ty(&mut self, operand: &'a str, pointers: Pointers) -> Option<Arc<DebugType>> {
        let key = symbol(self.file, operand).map(|symbol| (symbol, pointers));
        self.memoized((operand, key), |reader| &mut reader.types, |reader, node| reader.new_type(node, pointers))
    }

    fn new_type(&mut self, node: &Node<'a>, pointers: Pointers) -> Option<Arc<DebugType>> {
        let base = node.field("baseType");
        let kind = match (node.kind, node.number("tag")) {
            ("DIBasicType", _) => {
                let encoding = ENCODINGS.iter().find(|row| row.0 == node.number("encoding"));
                TypeKind::Basic(encoding.map_or(Encoding::Unspecified, |row| row.1))
            }
            ("DIDerivedType", tag::POINTER | tag::REFERENCE | tag::RVALUE_REFERENCE) => {
                let further = if pointers == Pointers::None { Pointers::One } else { Pointers::Several };
                TypeKind::Pointer {
                    pointee: self.type_or_void(base, further),
                    space: node.number("dwarfAddressSpace") as Space,
                }
            }
            ("DIDerivedType", tag::TYPEDEF) => return self.aliased(node, pointers),
            ("DIDerivedType", _) => return self.ty(base?, pointers),
            ("DICompositeType", tag::ENUMERATION) => match base {
                Some(base) => return self.ty(base, pointers),
                None => TypeKind::Basic(Encoding::Signed),
            },
            ("DICompositeType", tag::ARRAY) => return self.array(node, pointers),
            ("DICompositeType", kind) => {
                let elements =
                    if pointers == Pointers::Several { Default::default() } else { self.list(node, "elements") };
                TypeKind::Struct {
                    members: elements.into_iter().filter_map(|element| self.member(element, pointers)).collect(),
                    position: self.position(node, None),
                    is_union: kind == tag::UNION,
                }
            }
            _ => return None,
        };
        Some(Arc::new(DebugType { name: self.name(node, "name"), bits: node.number("size"), kind }))
    }

    /// A struct that has no name takes its alias's.
    fn aliased(&mut self, alias: &Node<'a>, pointers: Pointers) -> Option<Arc<DebugType>> {
        let ty = self.ty(alias.field("baseType")?, pointers)?;
        let is_anonymous = matches!(ty.kind, TypeKind::Struct { .. }) && self.file.pool()[ty.name].is_empty();
        Some(match is_anonymous {
            true => Arc::new(DebugType { name: self.name(alias, "name"), bits: ty.bits, kind: ty.kind.clone() }),
            false => ty,
        })
    }

    /// Each further dimension is an array within the array.
    fn array(&mut self, node: &Node<'a>, pointers: Pointers) -> Option<Arc<DebugType>> {
        const MAX_DIMENSIONS: usize = 16;
        let mut ty = self.ty(node.field("baseType")?, pointers)?;
        let (name, ranges) = (self.name(node, "name"), self.list(node, "elements"));
        for (dimension, range) in ranges.into_iter().enumerate().take(MAX_DIMENSIONS).rev() {
            let length = Node::of(self.file, range)?.number("count");
            let bits = if dimension == 0 { node.number("size") } else { ty.bits.saturating_mul(length) };
            let kind = TypeKind::Array { element: ty, length, is_vector: node.has_flag(flag::VECTOR) };
            ty = Arc::new(DebugType { name, bits, kind });
        }
        Some(ty)
    }

    /// A base class is a member with the name of its type.
    fn member(&mut self, operand: &'a str, pointers: Pointers) -> Option<DebugMember> {
        let node = Node::of(self.file, operand).filter(|node| !node.has_flag(flag::STATIC_MEMBER))?;
        let kind = Some(node.number("tag")).filter(|kind| matches!(*kind, tag::MEMBER | tag::INHERITANCE))?;
        let ty = self.type_or_void(node.field("baseType"), pointers);
        let (name, bits) = match kind {
            tag::MEMBER => (self.name(&node, "name"), node.number("size")),
            _ => (ty.name, ty.bits),
        };
        Some(DebugMember { name, ty, offset: node.number("offset"), bits, position: self.position(&node, None) })
    }
}

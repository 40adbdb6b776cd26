//! The types and decorations of what the IR describes (docs/interface.md).

use rspirv::spirv::{self, Op as Spv, StorageClass};
use spvd_ir::interface::{Interpolation, Member, Scalar, Type, Varying};
use spvd_passes::Shape;

use crate::{Decoration, Global, Key, code::words, context::Context};

impl Context<'_> {
    /// The outermost struct of a buffer or of push constants, which is made for `contents` unless that is one.
    pub(super) fn described_block(
        &mut self,
        contents: &Type,
        shape: &Shape,
        class: StorageClass,
        is_read_only: bool,
    ) -> Key {
        self.allow_shape(class, shape);
        match contents {
            Type::Struct { name, members } => self.described_struct(name, members, Some(is_read_only)),
            other => {
                let only = Member { name: String::new(), offset: 0, source_offset: None, ty: other.clone() };
                self.described_struct("", &[only], Some(is_read_only))
            }
        }
    }

    /// `block` is given for the outermost one, with whether it is read-only.
    fn described_struct(&mut self, name: &str, members: &[Member], block: Option<bool>) -> Key {
        let mut decorations = Vec::new();
        for (member, index) in members.iter().zip(0..) {
            let mut own = vec![Decoration::new(spirv::Decoration::Offset, [member.offset])];
            let mut inner = &member.ty;
            while let Type::Array { element, .. } = inner {
                inner = element;
            }
            if let Type::Matrix { row_major, stride, .. } = *inner {
                let order = if row_major { spirv::Decoration::RowMajor } else { spirv::Decoration::ColMajor };
                own.extend([Decoration::new(spirv::Decoration::MatrixStride, [stride]), Decoration::new(order, [])]);
            }
            own.extend((block == Some(true)).then(|| Decoration::new(spirv::Decoration::NonWritable, [])));
            decorations.extend(own.into_iter().map(|decoration| Decoration { member: Some(index), ..decoration }));
        }
        decorations.extend(block.map(|_| Decoration::new(spirv::Decoration::Block, [])));
        let named = |name: &str| (!name.is_empty()).then(|| self.pool.name(name));
        let (name, names) = (named(name), members.iter().map(|member| named(&member.name)).collect());
        let members = members.iter().map(|member| self.described_type(&member.ty)).collect();
        self.key(Global::Block { members, decorations: decorations.into(), name, names })
    }

    fn described_type(&mut self, ty: &Type) -> Key {
        let scalar = |scalar: Scalar| {
            let bits = 8 * scalar.bytes() as u16;
            self.key(if scalar.is_float() {
                Global::Float { bits }
            } else {
                Global::Int { bits, signed: scalar.is_signed_integer() }
            })
        };
        let vector = |lane: Scalar, length: u8| self.key(Global::Vector { lane: scalar(lane), length: length.into() });
        match *ty {
            Type::Scalar(only) => scalar(only),
            Type::Vector(lane, length) => vector(lane, length),
            Type::Matrix { scalar, columns, rows, .. } => {
                let operands = words![vector(scalar, rows), u32::from(columns)].into();
                self.key(Global::Other { op: Spv::TypeMatrix, ty: None, operands, decorations: [].into() })
            }
            Type::Array { ref element, length, stride, .. } => {
                let element = self.described_type(element);
                self.key(Global::Array { element, length: length.map(u64::from), stride: Some(stride) })
            }
            Type::Struct { ref name, ref members } => self.described_struct(name, members, None),
        }
    }

    pub(crate) fn is_signed(&self, ty: Key) -> bool {
        match *self.global(ty) {
            Global::Vector { lane, .. } => self.is_signed(lane),
            ref scalar => matches!(scalar, Global::Int { signed: true, .. }),
        }
    }

    /// The same type, with signed integers where `contents` has them.
    pub(super) fn signed_as(&self, ty: Key, contents: &Type) -> Key {
        match (self.global(ty).clone(), contents) {
            (Global::Array { element, length, stride }, Type::Array { element: inner, .. }) => {
                self.key(Global::Array { element: self.signed_as(element, inner), length, stride })
            }
            (mut whole @ Global::Struct { .. }, Type::Struct { members: described, .. }) => {
                if let Global::Struct { members, .. } = &mut whole {
                    *members = members.iter().zip(described).map(|(&ty, it)| self.signed_as(ty, &it.ty)).collect();
                }
                self.key(whole)
            }
            (_, Type::Scalar(lane) | Type::Vector(lane, _)) if lane.is_signed_integer() => self.signed(ty),
            _ => ty,
        }
    }

    /// The same type, with signed integers.
    pub(super) fn signed(&self, ty: Key) -> Key {
        match *self.global(ty) {
            Global::Int { bits, .. } => self.key(Global::Int { bits, signed: true }),
            Global::Vector { lane, length } => self.key(Global::Vector { lane: self.signed(lane), length }),
            Global::Array { element, length, stride } => {
                self.key(Global::Array { element: self.signed(element), length, stride })
            }
            _ => ty,
        }
    }
}

pub(super) fn varying_decorations(varying: &Varying) -> impl Iterator<Item = Decoration> {
    let numbered = [
        (spirv::Decoration::BuiltIn, varying.builtin.map(|builtin| builtin as u32)),
        (spirv::Decoration::Location, varying.location),
        (spirv::Decoration::Index, varying.index),
        (spirv::Decoration::Component, varying.component),
    ];
    let interpolation = varying.interpolation.iter().map(|interpolation| match interpolation {
        Interpolation::Flat => spirv::Decoration::Flat,
        Interpolation::NoPerspective => spirv::Decoration::NoPerspective,
        Interpolation::Centroid => spirv::Decoration::Centroid,
        Interpolation::Sample => spirv::Decoration::Sample,
    });
    let numbered = numbered.into_iter().filter_map(|(kind, number)| Some(Decoration::new(kind, [number?])));
    let flags = [
        (spirv::Decoration::Patch, varying.patch),
        (spirv::Decoration::PerPrimitiveEXT, varying.per_primitive),
        (spirv::Decoration::Invariant, varying.invariant),
    ];
    let flags = flags.into_iter().filter_map(|(kind, is_set)| is_set.then_some(kind));
    numbered.chain(interpolation.chain(flags).map(|kind| Decoration::new(kind, [])))
}

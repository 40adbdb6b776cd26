//! The shape of memory whose layout the IR describes. It has a field for each member, so their indices agree.

use std::sync::Arc;

use spvd_ir::{Type, interface};

use super::{Field, Shape, ShapeKind, Shapes, node};
use crate::described::scalar_type;

impl Shapes<'_> {
    pub(super) fn described(&self, description: &interface::Type) -> Arc<Shape> {
        let scalar =
            |scalar: interface::Scalar| node(scalar_type(scalar), scalar.bytes().into(), ShapeKind::Scalar, true);
        let vector = |lane: interface::Scalar, lanes: u8, host_stride: u32| {
            let ty = scalar_type(lane).repeated(lanes.into());
            self.sequence(ty, Some(ty), scalar(lane), lanes.into(), [lane.bytes().into(), host_stride.into()])
        };
        match *description {
            interface::Type::Scalar(only) => scalar(only),
            interface::Type::Vector(lane, lanes) => vector(lane, lanes, lane.bytes()),
            interface::Type::Matrix { scalar, columns, rows, row_major, stride, source_stride } => {
                let [across, down] = if row_major { [scalar.bytes(), stride] } else { [stride, scalar.bytes()] };
                let strides = [source_stride.unwrap_or(stride), across].map(u64::from);
                self.sequence(Type::Void, None, vector(scalar, rows, down), columns.into(), strides)
            }
            interface::Type::Array { ref element, length, stride, source_stride } => {
                let strides = [source_stride.unwrap_or(stride), stride].map(u64::from);
                self.sequence(Type::Void, None, self.described(element), length.unwrap_or(0).into(), strides)
            }
            interface::Type::Struct { ref members, .. } => {
                let field = |(member, position): (&interface::Member, u32)| Field {
                    shape: self.described(&member.ty),
                    offset: member.source_offset.unwrap_or(member.offset).into(),
                    host_offset: member.offset.into(),
                    position,
                };
                self.structure(Type::Void, members.iter().zip(0..).map(field).collect(), false)
            }
        }
    }
}

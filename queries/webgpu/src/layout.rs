//! Where the parts of a buffer lie, and whether WGSL would put them there.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::editor::{Editor, Id, Numeric, id_at};

/// What a uniform buffer aligns its arrays and structs to.
pub const ROW_BYTES: u32 = 16;

pub struct Layout {
    pub ty: Id,
    pub parts: Parts,
}

pub enum Parts {
    Scalar(Numeric),
    /// A vector, a matrix or an array. Only an array may have no length.
    Sequence {
        op: Op,
        element: Rc<Layout>,
        length: Option<u32>,
        stride: u32,
    },
    /// With their offsets.
    Members(Vec<(u32, Rc<Layout>)>),
}

/// What a struct's member says of the matrices in it.
#[derive(Clone, Copy, Default)]
struct Matrices {
    stride: u32,
    is_row_major: bool,
}

impl Layout {
    /// `None` if it holds anything but numbers. Where no decoration places a part, it follows the one before.
    pub fn of(editor: &Editor, ty: Id) -> Option<Rc<Self>> {
        Self::read(editor, ty, Matrices::default(), None)
    }

    /// `lane_stride` is for a column of a row-major matrix.
    fn read(editor: &Editor, ty: Id, matrices: Matrices, lane_stride: Option<u32>) -> Option<Rc<Self>> {
        let inst = editor.global(ty)?;
        let op = inst.class.opcode;
        let element = |lane_stride| Self::read(editor, id_at(inst, 0), matrices, lane_stride);
        let lane_bytes = || Some(editor.numeric(id_at(inst, 0))?.bits / 8);
        let count = || Some(inst.operands[1].unwrap_literal_bit32());
        let parts = match op {
            Op::TypeInt | Op::TypeFloat => Parts::Scalar(editor.numeric(ty)?),
            Op::TypeVector => {
                Parts::Sequence { op, element: element(None)?, length: count(), stride: lane_stride.or(lane_bytes())? }
            }
            Op::TypeMatrix if matrices.is_row_major => {
                Parts::Sequence { op, element: element(Some(matrices.stride))?, length: count(), stride: lane_bytes()? }
            }
            Op::TypeMatrix => {
                let element = element(None)?;
                let stride = Some(matrices.stride).filter(|stride| *stride > 0).or(element.extent())?;
                Parts::Sequence { op, element, length: count(), stride }
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let length = if op == Op::TypeArray { Some(editor.bits_of(id_at(inst, 1))? as u32) } else { None };
                let element = element(None)?;
                let stride = editor.number(ty, None, Decoration::ArrayStride).or(element.extent())?;
                Parts::Sequence { op, element, length, stride }
            }
            Op::TypeStruct => {
                let mut end = 0;
                let member = |index: u32| {
                    let matrices = Matrices {
                        stride: editor.number(ty, Some(index), Decoration::MatrixStride).unwrap_or(0),
                        is_row_major: editor.decoration(ty, Some(index), Decoration::RowMajor).is_some(),
                    };
                    let layout = Self::read(editor, id_at(inst, index as usize), matrices, None)?;
                    let offset = editor.number(ty, Some(index), Decoration::Offset).unwrap_or(end);
                    end = offset.saturating_add(layout.extent().unwrap_or(0));
                    Some((offset, layout))
                };
                Parts::Members((0..inst.operands.len() as u32).map(member).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(Rc::new(Self { ty, parts }))
    }

    /// Where its last byte ends. `None` if it has no end.
    pub fn extent(&self) -> Option<u32> {
        match &self.parts {
            Parts::Scalar(scalar) => Some(scalar.bits / 8),
            Parts::Sequence { element, length, stride, .. } => {
                (*length)?.saturating_sub(1).checked_mul(*stride)?.checked_add(element.extent()?)
            }
            Parts::Members(members) => {
                members.iter().try_fold(0, |end: u32, (at, member)| Some(end.max(at.checked_add(member.extent()?)?)))
            }
        }
    }

    /// Whether it can be read and written a word at a time.
    pub fn is_in_words(&self) -> bool {
        match &self.parts {
            Parts::Scalar(scalar) => scalar.bits >= 32,
            Parts::Sequence { element, .. } => element.is_in_words(),
            Parts::Members(members) => members.iter().all(|(_, member)| member.is_in_words()),
        }
    }

    /// Whether each part lies just where WGSL puts it. naga takes some other layouts, but loses them on the way to a
    /// browser or to Metal.
    pub fn is_wgsl(&self, class: StorageClass) -> bool {
        self.wgsl_align_and_size(class).is_some()
    }

    fn wgsl_align_and_size(&self, class: StorageClass) -> Option<(u32, u32)> {
        let is_uniform = class == StorageClass::Uniform;
        match self.parts {
            Parts::Scalar(scalar) => Some((scalar.bits / 8, scalar.bits / 8)),
            Parts::Sequence { op, ref element, length, stride } => {
                let ((align, size), length) = (element.wgsl_align_and_size(class)?, length.unwrap_or(1));
                let is_allowed = match op {
                    Op::TypeVector | Op::TypeMatrix => true,
                    _ => class != StorageClass::PushConstant && (!is_uniform || stride.is_multiple_of(ROW_BYTES)),
                };
                let lanes = if op == Op::TypeVector { length.next_power_of_two() } else { 1 };
                (is_allowed && stride == size.next_multiple_of(align))
                    .then_some((align * lanes, stride.checked_mul(length)?))
            }
            Parts::Members(ref members) => {
                let (mut align, mut end, mut follows_struct) = (1, 0u32, false);
                for (offset, member) in members {
                    let (own_align, size) = member.wgsl_align_and_size(class)?;
                    let is_struct = matches!(member.parts, Parts::Members(_));
                    let is_array = matches!(member.parts, Parts::Sequence { op: Op::TypeArray, .. });
                    let needs_row = is_uniform && (is_struct || is_array || follows_struct);
                    if *offset != end.next_multiple_of(own_align) || needs_row && !offset.is_multiple_of(ROW_BYTES) {
                        return None;
                    }
                    (align, end, follows_struct) = (align.max(own_align), offset.checked_add(size)?, is_struct);
                }
                (!members.is_empty()).then(|| (align, end.next_multiple_of(align)))
            }
        }
    }
}

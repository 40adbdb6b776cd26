//! What WebGPU must be told of storage images, and the operands of image instructions that naga drops.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Dim, GlslStd450Op, ImageFormat, ImageOperands, Op, StorageClass},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Refusal,
    editor::{Editor, Id, Kind, Numeric, id_at, ids},
};

/// The places of `OpTypeImage`'s operands.
const DIM: usize = 1;
const ARRAYED: usize = 3;
const SAMPLED: usize = 5;
const FORMAT: usize = 6;

pub fn is_storage(editor: &Editor, ty: Id) -> bool {
    editor.declared_as(ty, Op::TypeImage).is_some_and(|image| image.operands[SAMPLED] == Operand::LiteralBit32(2))
}

/// Gives each storage image a format, and the least access that will do, since few formats can be both read and written.
pub fn declare_storage(editor: &mut Editor) -> Result<(), Refusal> {
    let roots = editor.roots();
    let used_by = |op| -> FxHashSet<Id> {
        let users = editor.instructions().filter(|inst| inst.class.opcode == op);
        users.filter_map(|inst| roots.get(&id_at(inst, 0)).copied()).collect()
    };
    let (read, written) = (used_by(Op::ImageRead), used_by(Op::ImageWrite));
    for (variable, class, ty) in editor.variables(&[StorageClass::UniformConstant]) {
        let old = editor.element_of(ty);
        let Some(mut image) = editor.global(old).filter(|_| is_storage(editor, old)).cloned() else { continue };
        match (read.contains(&variable), written.contains(&variable)) {
            (false, _) if !editor.has(variable, Decoration::NonWritable) => {
                editor.decorate(variable, Decoration::NonReadable, None);
            }
            (true, false) => editor.decorate(variable, Decoration::NonWritable, None),
            _ => {}
        }
        if image.operands[FORMAT] != Operand::ImageFormat(ImageFormat::Unknown) {
            continue;
        }
        image.operands[FORMAT] = Operand::ImageFormat(match editor.numeric(id_at(&image, 0)).map(|texel| texel.kind) {
            Some(Kind::Signed) => ImageFormat::Rgba32i,
            Some(Kind::Unsigned) => ImageFormat::Rgba32ui,
            _ => ImageFormat::Rgba32f,
        });
        let new = editor.declare(Op::TypeImage, None, image.operands);
        let (pointer, whole) = (editor.pointer(class, new), editor.with_element(ty, new));
        editor.retype(variable, class, whole);
        editor.rewrite(|editor, mut inst| {
            if inst.result_id.is_some_and(|id| roots.get(&id) == Some(&variable)) {
                inst.result_type = Some(if inst.result_type == Some(old) { new } else { pointer });
            }
            editor.keep(inst)
        })?;
    }
    Ok(())
}

pub fn fit_operands(editor: &mut Editor) -> Result<(), Refusal> {
    editor.rewrite(|editor, mut inst| {
        let Some(image) = image_of(editor, &inst) else { return editor.keep(inst) };
        let (op, mut optional) = (inst.class.opcode, Optional::take(&mut inst));
        let is_arrayed = image.operands[ARRAYED] == Operand::LiteralBit32(1);
        let dimensions = match image.operands[DIM].unwrap_dim() {
            Dim::Dim1D => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        };
        match op {
            Op::ImageFetch | Op::ImageRead | Op::ImageWrite => {
                let offset = optional.remove(ImageOperands::CONST_OFFSET).or(optional.remove(ImageOperands::OFFSET));
                let mut coordinate = editor.reinterpret(id_at(&inst, 1), Kind::Signed);
                if let Some(offset) = offset {
                    coordinate = add_offset(editor, coordinate, offset);
                }
                inst.operands[1] = Operand::IdRef(coordinate);
                // naga expects the module to have this type, used or not.
                editor.ty(Numeric { kind: Kind::Signed, bits: 32, lanes: dimensions });
            }
            _ if is_sample(op) => {
                fit_sample(editor, &inst, &mut optional)?;
                if is_arrayed {
                    inst.operands[1] = Operand::IdRef(round_layer(editor, id_at(&inst, 1), dimensions));
                }
            }
            _ => {}
        }
        optional.put(&mut inst);
        editor.keep(inst)
    })
}

fn is_sample(op: Op) -> bool {
    use Op::*;
    matches!(op, ImageSampleImplicitLod | ImageSampleExplicitLod | ImageGather) || is_comparison(op)
}

fn is_comparison(op: Op) -> bool {
    matches!(op, Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageDrefGather)
}

/// The type of the image that an instruction works on.
fn image_of(editor: &Editor, inst: &Instruction) -> Option<Instruction> {
    let first = inst.operands.first()?.id_ref_any().filter(|_| inst.class.opname.starts_with("Image"))?;
    let ty = editor.type_of(first)?;
    let ty = editor.declared_as(ty, Op::TypeSampledImage).map_or(ty, |combined| id_at(combined, 0));
    editor.declared_as(ty, Op::TypeImage).cloned()
}

fn fit_sample(editor: &mut Editor, inst: &Instruction, optional: &mut Optional) -> Result<(), Refusal> {
    let known = ImageOperands::BIAS | ImageOperands::LOD | ImageOperands::GRAD | ImageOperands::CONST_OFFSET;
    for (kind, values) in &mut optional.0 {
        let is_base_level = *kind == ImageOperands::LOD && editor.bits_of(values[0]) == Some(0);
        match *kind {
            ImageOperands::CONST_OFFSET => values[0] = signed_constant(editor, values[0]),
            ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS => {
                return editor.refuse("naga samples with only one offset, which must be constant");
            }
            _ if !known.contains(*kind) => return editor.refuse("naga cannot clamp a sample's level of detail"),
            _ if is_comparison(inst.class.opcode) && !is_base_level => {
                return editor.refuse("naga compares depths only at level 0, or at the implicit level with no bias");
            }
            _ => {}
        }
    }
    Ok(())
}

fn signed_constant(editor: &mut Editor, constant: Id) -> Id {
    let numeric = Numeric { kind: Kind::Signed, ..editor.numeric_of(constant).expect("an offset is a number") };
    let lanes = editor.declared_as(constant, Op::ConstantComposite).map(|composite| composite.operands.clone());
    match lanes {
        Some(lanes) => {
            let lanes = lanes.iter().map(|lane| signed_constant(editor, lane.unwrap_id_ref())).collect();
            editor.composite(numeric, lanes)
        }
        None => editor.constant(numeric, editor.bits_of(constant).unwrap_or(0)),
    }
}

/// An offset has no lane for the layer.
fn add_offset(editor: &mut Editor, coordinate: Id, offset: Id) -> Id {
    let mut offset = editor.reinterpret(offset, Kind::Signed);
    let [whole, part] = [coordinate, offset].map(|it| editor.numeric_of(it).expect("coordinates are numbers"));
    if part.lanes < whole.lanes {
        let zeros = vec![editor.constant(Numeric { lanes: 1, ..whole }, 0); (whole.lanes - part.lanes) as usize];
        offset = editor.compute(Op::CompositeConstruct, whole, [offset].into_iter().chain(zeros));
    }
    editor.compute(Op::IAdd, whole, [coordinate, offset])
}

/// Vulkan rounds a layer to the nearest, and naga cuts it.
fn round_layer(editor: &mut Editor, coordinate: Id, lane: u32) -> Id {
    let numeric = editor.numeric_of(coordinate).expect("coordinates are numbers");
    let (whole, float) = (editor.ty(numeric), editor.ty(Numeric { lanes: 1, ..numeric }));
    let layer = editor.extract(float, coordinate, lane);
    let layer = editor.maths(GlslStd450Op::RoundEven, float, layer);
    editor.emit_operands(
        Op::CompositeInsert,
        whole,
        vec![Operand::IdRef(layer), Operand::IdRef(coordinate), lane.into()],
    )
}

/// naga leaves the number of layers out of an image's size, so that lane must never be read.
pub fn drop_layer_counts(editor: &mut Editor) -> Result<(), Refusal> {
    // The vectors that have such a lane, with its index.
    let mut lacking = FxHashMap::default();
    editor.rewrite(|editor, mut inst| {
        let is_arrayed =
            image_of(editor, &inst).is_some_and(|image| image.operands[ARRAYED] == Operand::LiteralBit32(1));
        let mut used = ids(&inst).filter_map(|id| Some((id, *lacking.get(&id)?)));
        let (first, is_only) = (used.next(), used.next().is_none());
        drop(used);
        match (inst.class.opcode, first) {
            (Op::ImageQuerySize | Op::ImageQuerySizeLod, None) if is_arrayed => {
                let ty = inst.result_type.expect("a query has a result");
                let size = editor.emit_operands(inst.class.opcode, ty, std::mem::take(&mut inst.operands));
                let whole = editor.numeric(ty).expect("a size is a vector");
                let (lane, layer) = (Numeric { lanes: 1, ..whole }, whole.lanes - 1);
                let (lane, zero) = (editor.ty(lane), editor.constant(lane, 0));
                let lanes: Vec<Id> = (0..layer).map(|at| editor.extract(lane, size, at)).chain([zero]).collect();
                lacking.extend(inst.result_id.map(|id| (id, layer)));
                let size = editor.emit(Op::CompositeConstruct, ty, lanes);
                return editor.finish(&inst, size);
            }
            (_, None) => {}
            (Op::CompositeExtract, Some((_, lane))) if inst.operands[1] != lane.into() => {}
            (Op::CompositeConstruct, Some((vector, lane)))
                if is_only
                    && vector == id_at(&inst, 0)
                    && inst.result_type.and_then(|ty| editor.numeric(ty)).is_some() =>
            {
                lacking.extend(inst.result_id.map(|id| (id, lane)));
            }
            _ => return editor.refuse("naga cannot tell how many layers an image has"),
        }
        editor.keep(inst)
    })
}

/// An image instruction's optional operands, in the order of their bits.
struct Optional(Vec<(ImageOperands, Vec<Id>)>);

impl Optional {
    fn take(inst: &mut Instruction) -> Self {
        let start = inst.operands.iter().position(|operand| matches!(operand, Operand::ImageOperands(_)));
        let mut rest = inst.operands.drain(start.unwrap_or(inst.operands.len())..);
        let mask = rest.next().map_or(ImageOperands::NONE, |mask| mask.unwrap_image_operands());
        let with_values = |kind| {
            let count = Operand::ImageOperands(kind).additional_operands().len();
            (kind, rest.by_ref().take(count).filter_map(|value| value.id_ref_any()).collect())
        };
        Self(mask.iter().map(with_values).collect())
    }

    fn remove(&mut self, kind: ImageOperands) -> Option<Id> {
        self.0.extract_if(.., |operand| operand.0 == kind).next()?.1.pop()
    }

    fn put(self, inst: &mut Instruction) {
        let mask = self.0.iter().map(|operand| operand.0).reduce(ImageOperands::union);
        inst.operands.extend(mask.map(Operand::ImageOperands));
        inst.operands.extend(self.0.into_iter().flat_map(|operand| operand.1).map(Operand::IdRef));
    }
}

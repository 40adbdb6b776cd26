//! WGSL's inputs and outputs are scalars and vectors, and an integer is flat on both sides.

use rspirv::{
    dr::Operand,
    spirv::{Decoration, ExecutionModel, Op, StorageClass},
};

use crate::{
    Refusal,
    editor::{Editor, Id, Kind, id_at},
};

/// An input or an output, as a tree of the variables that it has become.
enum Split {
    Leaf { ty: Id, variable: Id },
    Composite { ty: Id, parts: Vec<Split> },
}

pub fn fit(editor: &mut Editor) -> Result<(), Refusal> {
    for (variable, class, ty) in editor.variables(&[StorageClass::Input, StorageClass::Output]) {
        if editor.number(variable, None, Decoration::Component).is_some_and(|component| component > 0) {
            return editor.refuse_variable(variable, "naga lacks inputs and outputs that share a location");
        }
        let location = editor.number(variable, None, Decoration::Location);
        if let Some(mut location) = location.filter(|_| editor.numeric(ty).is_none()) {
            let split = Split::new(editor, variable, class, ty, &mut location);
            make_private(editor, variable, class, &split)?;
        }
    }
    for entry_point in editor.module.entry_points.clone() {
        if entry_point.operands[0] != Operand::ExecutionModel(ExecutionModel::Vertex) {
            continue;
        }
        for variable in entry_point.operands[3..].iter().filter_map(Operand::id_ref_any) {
            let is_integer = |ty| editor.numeric(ty).is_some_and(|numeric| numeric.kind != Kind::Float);
            let is_output =
                editor.target_of(variable).is_some_and(|(class, ty)| class == StorageClass::Output && is_integer(ty));
            if is_output && editor.has(variable, Decoration::Location) {
                editor.decorate(variable, Decoration::Flat, None);
            }
        }
    }
    Ok(())
}

/// Turns the variable into a private one, which each entry point copies from or to its parts.
fn make_private(editor: &mut Editor, variable: Id, class: StorageClass, split: &Split) -> Result<(), Refusal> {
    let roots = editor.roots();
    editor.retype(variable, StorageClass::Private, split.ty());
    editor.module.annotations.retain(|note| id_at(note, 0) != variable);
    editor.rewrite(|editor, mut inst| {
        if let Some(pointer) = inst.result_id.filter(|id| roots.get(id) == Some(&variable)) {
            inst.result_type = editor.target_of(pointer).map(|(_, ty)| editor.pointer(StorageClass::Private, ty));
        }
        editor.keep(inst)
    })?;
    for entry_point in 0..editor.module.entry_points.len() {
        let listed = &mut editor.module.entry_points[entry_point].operands;
        let Some(at) = listed.iter().position(|operand| *operand == Operand::IdRef(variable)) else { continue };
        listed.splice(at..=at, split.variables().into_iter().map(Operand::IdRef));
        let function = editor.function_of(entry_point);
        match class {
            StorageClass::Input => editor.prepend(function, |editor| {
                let whole = split.load(editor);
                editor.store(variable, whole);
            }),
            _ => editor.append(function, |editor| {
                let whole = editor.emit(Op::Load, split.ty(), [variable]);
                split.store(editor, whole);
            }),
        }
    }
    Ok(())
}

impl Split {
    fn new(editor: &mut Editor, whole: Id, class: StorageClass, ty: Id, location: &mut u32) -> Self {
        let inst = editor.global(ty).expect("a type is declared");
        let types = match inst.class.opcode {
            Op::TypeMatrix => vec![id_at(inst, 0); inst.operands[1].unwrap_literal_bit32() as usize],
            Op::TypeArray => vec![id_at(inst, 0); editor.bits_of(id_at(inst, 1)).unwrap_or(0) as usize],
            Op::TypeStruct => inst.operands.iter().filter_map(Operand::id_ref_any).collect(),
            _ => {
                let variable = editor.variable(whole, class, ty);
                editor.copy_decorations(whole, variable);
                editor.decorate(variable, Decoration::Location, Some(*location));
                *location += editor.numeric(ty).map_or(1, |numeric| (numeric.bits * numeric.lanes).div_ceil(128));
                return Self::Leaf { ty, variable };
            }
        };
        let parts = types.into_iter().map(|part| Self::new(editor, whole, class, part, location)).collect();
        Self::Composite { ty, parts }
    }

    fn ty(&self) -> Id {
        let (Self::Leaf { ty, .. } | Self::Composite { ty, .. }) = self;
        *ty
    }

    fn variables(&self) -> Vec<Id> {
        match self {
            Self::Leaf { variable, .. } => vec![*variable],
            Self::Composite { parts, .. } => parts.iter().flat_map(Self::variables).collect(),
        }
    }

    fn load(&self, editor: &mut Editor) -> Id {
        match self {
            Self::Leaf { ty, variable } => editor.emit(Op::Load, *ty, [*variable]),
            Self::Composite { ty, parts } => {
                let parts: Vec<Id> = parts.iter().map(|part| part.load(editor)).collect();
                editor.emit(Op::CompositeConstruct, *ty, parts)
            }
        }
    }

    fn store(&self, editor: &mut Editor, value: Id) {
        match self {
            Self::Leaf { variable, .. } => editor.store(*variable, value),
            Self::Composite { parts, .. } => {
                for (part, index) in parts.iter().zip(0..) {
                    let member = editor.extract(part.ty(), value, index);
                    part.store(editor, member);
                }
            }
        }
    }
}

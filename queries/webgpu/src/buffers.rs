//! A buffer whose layout WGSL cannot state becomes plain words, with the offsets worked out in the code.
//!
//! That covers row-major matrices, HLSL's packing, arrays in push constants, and a buffer that is read as several
//! types. The host's bytes stay where they were.

use std::rc::Rc;

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, StorageClass},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Refusal, bindings,
    editor::{Editor, Id, Kind, Numeric, id_at, ids},
    layout::{Layout, Parts, ROW_BYTES},
};

const BUFFERS: [StorageClass; 3] = [StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::PushConstant];
const WORD_BYTES: u32 = 4;
const ROW_WORDS: u32 = ROW_BYTES / WORD_BYTES;
const U64: Numeric = Numeric { bits: 64, ..Numeric::U32 };

/// What a pointer into a buffer of words stands for.
#[derive(Clone)]
struct Address {
    variable: Id,
    class: StorageClass,
    layout: Rc<Layout>,
    /// In words, as is `computed`, which is added to it.
    offset: u32,
    computed: Option<Id>,
    is_computed_in_rows: bool,
}

#[derive(Default)]
struct Rewriter {
    addresses: FxHashMap<Id, Address>,
    /// Each block of push constants that is indexed, with the array that holds a copy of its words.
    copies: Vec<(Id, Id)>,
}

pub fn fit_layouts(editor: &mut Editor) -> Result<(), Refusal> {
    let (shared, mut rewriter) = (bindings::sharing(editor), Rewriter::default());
    let atomic = atomically_used(editor);
    for (variable, class, block) in editor.variables(&BUFFERS) {
        let views = shared.iter().find(|views| views.contains(&variable)).cloned().unwrap_or_else(|| vec![variable]);
        if views[0] != variable {
            continue;
        }
        if editor.element_of(block) != block {
            return editor.refuse_variable(variable, "naga reads an array of buffers as one buffer");
        }
        let layout = |view: &Id| Layout::of(editor, editor.target_of(*view)?.1);
        let Some(layouts) = views.iter().map(layout).collect::<Option<Vec<_>>>() else {
            return editor.refuse_variable(variable, "naga lacks pointers in buffers");
        };
        if class == StorageClass::StorageBuffer {
            // naga reads a buffer's access only from its variable, and has none that is write-only.
            let is_read_only = views.iter().all(|view| bindings::is_read_only(editor, *view));
            editor.undecorate(variable, Decoration::NonReadable);
            editor.undecorate(variable, Decoration::NonWritable);
            is_read_only.then(|| editor.decorate(variable, Decoration::NonWritable, None));
        }
        let is_in_words = layouts.iter().all(|layout| layout.is_in_words());
        if views.len() == 1 && layouts[0].is_wgsl(class) && !(is_in_words && atomic.contains(&variable)) {
            continue;
        }
        if !is_in_words {
            return editor.refuse_variable(variable, "a buffer with members of under 32 bits needs WGSL's own layout");
        }
        rewriter.add(editor, views, class, layouts);
    }
    for (variable, class, ty) in editor.variables(&[StorageClass::Workgroup]) {
        let is_plain = editor.numeric(editor.element_of(ty)).is_some_and(|element| element.lanes == 1);
        let layout = Layout::of(editor, ty).filter(|layout| layout.is_in_words());
        if let Some(layout) = layout.filter(|_| atomic.contains(&variable) && !is_plain) {
            rewriter.add(editor, vec![variable], class, vec![layout]);
        }
    }
    editor.rewrite(|editor, inst| rewriter.rewrite(editor, inst))?;
    rewriter.fill_copies(editor);
    refuse_atomic_lanes(editor)
}

/// naga crashes on an atomic operation on a lane of a vector.
fn refuse_atomic_lanes(editor: &mut Editor) -> Result<(), Refusal> {
    let mut lanes = FxHashSet::default();
    editor.rewrite(|editor, inst| {
        if matches!(inst.class.opcode, Op::AccessChain | Op::InBoundsAccessChain) && ends_in_lane(editor, &inst) {
            lanes.extend(inst.result_id);
        } else if is_atomic(&inst) && lanes.contains(&id_at(&inst, 0)) {
            return editor.refuse("naga lacks this atomic operation on a part of a vector");
        }
        editor.keep(inst)
    })
}

fn ends_in_lane(editor: &Editor, chain: &Instruction) -> bool {
    let step = |ty: Id, at: usize| {
        let outer = editor.global(ty)?;
        let member = if outer.class.opcode == Op::TypeStruct { editor.bits_of(id_at(chain, at))? } else { 0 };
        Some(id_at(outer, member as usize))
    };
    let last = editor.target_of(id_at(chain, 0)).and_then(|(_, ty)| (1..chain.operands.len() - 1).try_fold(ty, step));
    last.is_some_and(|ty| editor.declared_as(ty, Op::TypeVector).is_some())
}

/// The variables whose atomic operations all work on unsigned words. naga makes a whole member atomic, and then cannot
/// load it with its neighbours or index it as a vector.
fn atomically_used(editor: &Editor) -> FxHashSet<Id> {
    let (roots, mut fit, mut unfit) = (editor.roots(), FxHashSet::default(), FxHashSet::default());
    for inst in editor.instructions().filter(|inst| is_atomic(inst)) {
        let list = if works_on_words(editor, inst) { &mut fit } else { &mut unfit };
        list.extend(roots.get(&id_at(inst, 0)));
    }
    fit.retain(|buffer| !unfit.contains(buffer));
    fit
}

fn is_atomic(inst: &Instruction) -> bool {
    inst.class.opname.starts_with("Atomic")
}

fn works_on_words(editor: &Editor, atomic: &Instruction) -> bool {
    let value = atomic.result_type.or_else(|| editor.type_of(id_at(atomic, atomic.operands.len() - 1)));
    value.and_then(|ty| editor.numeric(ty)).is_some_and(|value| value.bits == 32 && value.kind != Kind::Float)
        && !matches!(atomic.class.opcode, Op::AtomicSMin | Op::AtomicSMax)
}

/// A uniform buffer's array must be of rows, and push constants can have no array at all.
fn block_of_words(editor: &mut Editor, class: StorageClass, extent: Option<u32>) -> Id {
    let members = match (class, extent) {
        (StorageClass::PushConstant, Some(bytes)) => vec![editor.ty(Numeric::U32); bytes.div_ceil(WORD_BYTES) as usize],
        _ => {
            let lanes = if class == StorageClass::Uniform { ROW_WORDS } else { 1 };
            let (element, stride) = (editor.ty(Numeric { lanes, ..Numeric::U32 }), lanes * WORD_BYTES);
            let length = extent.map(|bytes| editor.u32(bytes.div_ceil(stride)));
            let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
            let array = editor.declare_own(op, None, [element].into_iter().chain(length).map(Operand::IdRef).collect());
            if class != StorageClass::Workgroup {
                editor.decorate(array, Decoration::ArrayStride, Some(stride));
            }
            vec![array]
        }
    };
    let block = editor.declare_own(Op::TypeStruct, None, members.iter().copied().map(Operand::IdRef).collect());
    if class == StorageClass::Workgroup {
        return block;
    }
    editor.decorate(block, Decoration::Block, None);
    for member in 0..members.len() as u32 {
        let operands =
            vec![Operand::IdRef(block), member.into(), Decoration::Offset.into(), (member * WORD_BYTES).into()];
        editor.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, operands));
    }
    block
}

impl Address {
    fn part(&self, index: u32) -> Self {
        let (bytes, layout) = match &self.layout.parts {
            Parts::Sequence { element, stride, .. } => (stride.wrapping_mul(index), element.clone()),
            Parts::Members(members) => members[index as usize].clone(),
            Parts::Scalar(_) => (WORD_BYTES * index, self.layout.clone()),
        };
        Self { layout, offset: self.offset.wrapping_add(bytes / WORD_BYTES), ..self.clone() }
    }

    fn parts(&self) -> Vec<Self> {
        let count = match &self.layout.parts {
            Parts::Sequence { length, .. } => length.unwrap_or(0),
            Parts::Members(members) => members.len() as u32,
            Parts::Scalar(scalar) => scalar.bits / 32,
        };
        (0..count).map(|index| self.part(index)).collect()
    }

    fn indexed(&self, editor: &mut Editor, index: Id) -> Self {
        let (Parts::Sequence { stride, .. }, None) = (&self.layout.parts, editor.bits_of(index)) else {
            return self.part(editor.bits_of(index).expect("a member's index is constant") as u32);
        };
        let index = editor.narrow(index);
        let words = apply(editor, Op::IMul, index, stride / WORD_BYTES);
        let computed = self.computed.map_or(words, |before| editor.compute(Op::IAdd, Numeric::U32, [before, words]));
        let is_computed_in_rows = self.is_computed_in_rows && stride.is_multiple_of(ROW_BYTES);
        Self { computed: Some(computed), is_computed_in_rows, ..self.part(0) }
    }

    fn word_index(&self, editor: &mut Editor) -> Id {
        match self.computed {
            Some(computed) => apply(editor, Op::IAdd, computed, self.offset),
            None => editor.u32(self.offset),
        }
    }
}

/// An operation of a word and a number.
fn apply(editor: &mut Editor, op: Op, word: Id, number: u32) -> Id {
    if matches!((op, number), (Op::IAdd | Op::ISub, 0) | (Op::IMul | Op::UDiv, 1)) {
        return word;
    }
    let number = editor.u32(number);
    editor.compute(op, Numeric::U32, [word, number])
}

impl Rewriter {
    /// The first of a buffer's views becomes its words, and the others go.
    fn add(&mut self, editor: &mut Editor, views: Vec<Id>, class: StorageClass, layouts: Vec<Rc<Layout>>) {
        let extent = layouts.iter().try_fold(1, |extent: u32, layout| Some(extent.max(layout.extent()?)));
        let (variable, block) = (views[0], block_of_words(editor, class, extent));
        editor.retype(variable, class, block);
        editor.undecorate(variable, Decoration::Aliased);
        views[1..].iter().for_each(|view| editor.remove(*view));
        let address =
            |layout| Address { variable, class, layout, offset: 0, computed: None, is_computed_in_rows: true };
        self.addresses.extend(views.into_iter().zip(layouts.into_iter().map(address)));
    }

    fn rewrite(&mut self, editor: &mut Editor, mut inst: Instruction) -> Result<(), Refusal> {
        let Some(address) = ids(&inst).find_map(|id| self.addresses.get(&id)).cloned() else {
            return editor.keep(inst);
        };
        match inst.class.opcode {
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
                let indices = 1..inst.operands.len();
                let reached = indices.fold(address, |address, at| address.indexed(editor, id_at(&inst, at)));
                self.addresses.extend(inst.result_id.map(|id| (id, reached)));
                Ok(())
            }
            Op::Load => {
                let value = self.load(editor, &address);
                editor.finish(&inst, value)
            }
            Op::Store => {
                self.store(editor, &address, id_at(&inst, 1));
                Ok(())
            }
            Op::ArrayLength => {
                let array = address.part(inst.operands[1].unwrap_literal_bit32());
                let (word, operands) = (editor.ty(Numeric::U32), vec![Operand::IdRef(address.variable), 0u32.into()]);
                let words = editor.emit_operands(Op::ArrayLength, word, operands);
                let words = apply(editor, Op::ISub, words, array.offset);
                let length = apply(editor, Op::UDiv, words, array.part(1).offset - array.offset);
                editor.finish(&inst, length)
            }
            // The signs of its values are mended with all others.
            _ if is_atomic(&inst) && works_on_words(editor, &inst) => {
                inst.operands[0] = Operand::IdRef(self.pointer(editor, &address));
                editor.keep(inst)
            }
            _ => editor.refuse("naga has this operation only for a buffer that has one type, in WGSL's own layout"),
        }
    }

    fn load(&mut self, editor: &mut Editor, address: &Address) -> Id {
        let Parts::Scalar(scalar) = address.layout.parts else {
            let parts: Vec<Id> = address.parts().iter().map(|part| self.load(editor, part)).collect();
            return editor.emit(Op::CompositeConstruct, address.layout.ty, parts);
        };
        let mut word = |index| {
            let pointer = self.pointer(editor, &address.part(index));
            editor.compute(Op::Load, Numeric::U32, [pointer])
        };
        let mut bits = word(0);
        if scalar.bits == 64 {
            let [low, high] = [bits, word(1)].map(|half| editor.compute(Op::UConvert, U64, [half]));
            let width = editor.u32(32);
            let high = editor.compute(Op::ShiftLeftLogical, U64, [high, width]);
            bits = editor.compute(Op::BitwiseOr, U64, [low, high]);
        }
        editor.reinterpret(bits, scalar.kind)
    }

    fn store(&mut self, editor: &mut Editor, address: &Address, value: Id) {
        for (part, index) in address.parts().iter().zip(0..) {
            if !matches!(address.layout.parts, Parts::Scalar(_)) {
                let member = editor.extract(part.layout.ty, value, index);
                self.store(editor, part, member);
                continue;
            }
            let mut bits = editor.reinterpret(value, Kind::Unsigned);
            if index == 1 {
                let width = editor.u32(32);
                bits = editor.compute(Op::ShiftRightLogical, U64, [bits, width]);
            }
            let (word, pointer) = (editor.narrow(bits), self.pointer(editor, part));
            editor.store(pointer, word);
        }
    }

    /// To the word at an address.
    fn pointer(&mut self, editor: &mut Editor, address: &Address) -> Id {
        let (variable, zero) = (address.variable, editor.u32(0));
        let (class, chain) = match (address.class, address.computed) {
            (StorageClass::PushConstant, None) if address.offset < word_count(editor, variable) => {
                (address.class, vec![variable, editor.u32(address.offset)])
            }
            (StorageClass::PushConstant, _) => {
                (StorageClass::Private, vec![self.copy_of(editor, variable), address.word_index(editor)])
            }
            (StorageClass::Uniform, None) => {
                let [row, lane] = [address.offset / ROW_WORDS, address.offset % ROW_WORDS].map(|it| editor.u32(it));
                (address.class, vec![variable, zero, row, lane])
            }
            (StorageClass::Uniform, Some(_)) => {
                let index = address.word_index(editor);
                let row = apply(editor, Op::UDiv, index, ROW_WORDS);
                let lane = match address.is_computed_in_rows {
                    true => editor.u32(address.offset % ROW_WORDS),
                    false => apply(editor, Op::UMod, index, ROW_WORDS),
                };
                (address.class, vec![variable, zero, row, lane])
            }
            _ => (address.class, vec![variable, zero, address.word_index(editor)]),
        };
        let word = editor.ty(Numeric::U32);
        let pointer = editor.pointer(class, word);
        editor.emit(Op::AccessChain, pointer, chain)
    }

    fn copy_of(&mut self, editor: &mut Editor, block: Id) -> Id {
        if let Some(known) = self.copies.iter().find(|known| known.0 == block) {
            return known.1;
        }
        let operands = [editor.ty(Numeric::U32), editor.u32(word_count(editor, block))].map(Operand::IdRef);
        let array = editor.declare(Op::TypeArray, None, operands.into());
        let copy = editor.variable(block, StorageClass::Private, array);
        self.copies.push((block, copy));
        copy
    }

    fn fill_copies(&self, editor: &mut Editor) {
        for (entry_point, used) in editor.uses().into_iter().enumerate() {
            for &(block, copy) in self.copies.iter().filter(|(_, copy)| used.contains(copy)) {
                editor.prepend(editor.function_of(entry_point), |editor| {
                    let [block_type, array] = [block, copy].map(|it| editor.target_of(it).expect("a variable").1);
                    let (whole, word) = (editor.emit(Op::Load, block_type, [block]), editor.ty(Numeric::U32));
                    let words: Vec<Id> =
                        (0..word_count(editor, block)).map(|at| editor.extract(word, whole, at)).collect();
                    let words = editor.emit(Op::CompositeConstruct, array, words);
                    editor.store(copy, words);
                });
            }
        }
    }
}

/// Of push constants that have become words.
fn word_count(editor: &Editor, variable: Id) -> u32 {
    let block = editor.target_of(variable).and_then(|(_, block)| editor.global(block));
    block.map_or(0, |block| block.operands.len() as u32)
}

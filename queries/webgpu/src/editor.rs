//! A module that is being changed.

use std::mem;

use rspirv::{
    binary::Assemble,
    dr::{self, Instruction, Operand},
    spirv::{Capability, Decoration, GlslStd450Op, Op, StorageClass},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Refusal;

pub type Id = u32;

const HEADER_WORDS: usize = 5;
const MATHS: &str = "GLSL.std.450";

pub struct Editor {
    pub module: dr::Module,
    /// The types, constants and global variables.
    globals: FxHashMap<Id, Instruction>,
    /// The types and constants that have no decoration, and so may be shared, by their words without the id.
    shared: FxHashMap<Vec<u32>, Id>,
    types: FxHashMap<Id, Id>,
    /// For each id, the offset in the given module of the instruction that it was made for, or of its first use.
    culprits: FxHashMap<Id, usize>,
    /// What is being rewritten.
    current: Option<usize>,
    /// The block that is being written.
    code: Vec<Instruction>,
    bound: Id,
}

/// A scalar or a vector of numbers or Booleans.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Numeric {
    pub kind: Kind,
    pub bits: u32,
    pub lanes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
}

impl Numeric {
    pub const U32: Self = Self { kind: Kind::Unsigned, bits: 32, lanes: 1 };
    pub const BOOL: Self = Self { kind: Kind::Bool, bits: 1, lanes: 1 };
}

/// The id that an operand holds.
pub fn id_at(inst: &Instruction, index: usize) -> Id {
    inst.operands[index].id_ref_any().expect("the grammar has an id here")
}

pub fn ids(inst: &Instruction) -> impl Iterator<Item = Id> {
    inst.result_type.into_iter().chain(inst.operands.iter().filter_map(Operand::id_ref_any))
}

fn id_operands(ids: impl IntoIterator<Item = Id>) -> Vec<Operand> {
    ids.into_iter().map(Operand::IdRef).collect()
}

fn content(inst: &Instruction) -> Vec<u32> {
    Instruction { result_id: None, ..inst.clone() }.assemble()
}

/// The offset of each instruction.
pub fn offsets(words: &[u32]) -> impl Iterator<Item = usize> {
    let next = |at: &usize| Some(at + (*words.get(*at)? as usize >> 16).max(1));
    std::iter::successors(Some(HEADER_WORDS), next).take_while(|at| *at < words.len())
}

/// Reading.
impl Editor {
    pub fn load(words: &[u32]) -> Result<Self, Refusal> {
        let unreadable = |error| Refusal { message: format!("wgpu cannot load this: {error}"), offset: None };
        let module = dr::load_words(words).map_err(unreadable)?;
        let (mut globals, mut shared, mut types, mut culprits) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        types.extend(module.all_inst_iter().filter_map(|inst| inst.result_id.zip(inst.result_type)));
        for (inst, offset) in module.all_inst_iter().zip(offsets(words)).skip(module.global_inst_iter().count()) {
            culprits.extend(inst.result_id.map(|id| (id, offset)));
            ids(inst).for_each(|used| _ = culprits.entry(used).or_insert(offset));
        }
        let decorated: FxHashSet<Id> = module.annotations.iter().map(|note| id_at(note, 0)).collect();
        for (id, inst) in module.types_global_values.iter().filter_map(|inst| Some((inst.result_id?, inst))) {
            globals.insert(id, inst.clone());
            if inst.class.opcode != Op::Variable && !decorated.contains(&id) {
                shared.entry(content(inst)).or_insert(id);
            }
        }
        Ok(Self { module, globals, shared, types, culprits, current: None, code: Vec::new(), bound: words[3] })
    }

    pub fn global(&self, id: Id) -> Option<&Instruction> {
        self.globals.get(&id)
    }

    /// The declaration of a type, if it is of this kind.
    pub fn declared_as(&self, ty: Id, op: Op) -> Option<&Instruction> {
        self.global(ty).filter(|inst| inst.class.opcode == op)
    }

    pub fn type_of(&self, value: Id) -> Option<Id> {
        self.types.get(&value).copied()
    }

    pub fn numeric(&self, ty: Id) -> Option<Numeric> {
        let inst = self.global(ty)?;
        let number = |index: usize| inst.operands[index].unwrap_literal_bit32();
        Some(match inst.class.opcode {
            Op::TypeBool => Numeric::BOOL,
            Op::TypeInt if number(1) == 1 => Numeric { kind: Kind::Signed, bits: number(0), lanes: 1 },
            Op::TypeInt => Numeric { bits: number(0), ..Numeric::U32 },
            Op::TypeFloat => Numeric { kind: Kind::Float, bits: number(0), lanes: 1 },
            Op::TypeVector => Numeric { lanes: number(1), ..self.numeric(id_at(inst, 0))? },
            _ => return None,
        })
    }

    pub fn numeric_of(&self, value: Id) -> Option<Numeric> {
        self.numeric(self.type_of(value)?)
    }

    /// The bits of a scalar constant.
    pub fn bits_of(&self, constant: Id) -> Option<u64> {
        let inst = self.global(constant)?;
        match (inst.class.opcode, inst.operands.first()) {
            (Op::ConstantNull | Op::Undef, _) => Some(0),
            (Op::Constant, Some(&Operand::LiteralBit32(bits))) => Some(bits.into()),
            (Op::Constant, Some(&Operand::LiteralBit64(bits))) => Some(bits),
            _ => None,
        }
    }

    /// The storage class of a pointer, and the type that it points to.
    pub fn target_of(&self, pointer: Id) -> Option<(StorageClass, Id)> {
        let ty = self.declared_as(self.type_of(pointer)?, Op::TypePointer)?;
        Some((ty.operands[0].unwrap_storage_class(), id_at(ty, 1)))
    }

    /// The type of an array's elements, or else the type itself.
    pub fn element_of(&self, ty: Id) -> Id {
        let array = self.declared_as(ty, Op::TypeArray).or(self.declared_as(ty, Op::TypeRuntimeArray));
        array.map_or(ty, |array| id_at(array, 0))
    }

    /// Each global variable of these classes, with the type that it holds.
    pub fn variables(&self, classes: &[StorageClass]) -> Vec<(Id, StorageClass, Id)> {
        let variables = self.module.types_global_values.iter().filter(|inst| inst.class.opcode == Op::Variable);
        let describe = |id| self.target_of(id).map(|(class, ty)| (id, class, ty));
        variables.filter_map(|inst| describe(inst.result_id?)).filter(|it| classes.contains(&it.1)).collect()
    }

    pub fn name(&self, id: Id) -> &str {
        let is_it = |inst: &&Instruction| inst.class.opcode == Op::Name && id_at(inst, 0) == id;
        self.module.debug_names.iter().find(is_it).map_or("", |inst| inst.operands[1].unwrap_literal_string())
    }

    /// The operands of a decoration of `id`, or of one of its members.
    pub fn decoration(&self, id: Id, member: Option<u32>, kind: Decoration) -> Option<&[Operand]> {
        self.module.annotations.iter().find_map(|note| match (&note.operands[..], member) {
            ([Operand::IdRef(of), Operand::Decoration(found), rest @ ..], None) if (*of, *found) == (id, kind) => {
                Some(rest)
            }
            ([Operand::IdRef(of), Operand::LiteralBit32(at), Operand::Decoration(found), rest @ ..], Some(member))
                if (*of, *at, *found) == (id, member, kind) =>
            {
                Some(rest)
            }
            _ => None,
        })
    }

    pub fn number(&self, id: Id, member: Option<u32>, kind: Decoration) -> Option<u32> {
        self.decoration(id, member, kind)?.first().map(Operand::unwrap_literal_bit32)
    }

    pub fn has(&self, id: Id, kind: Decoration) -> bool {
        self.decoration(id, None, kind).is_some()
    }

    pub fn maths_set(&self) -> Option<Id> {
        self.module.ext_inst_imports.iter().find(|set| set.operands[0].unwrap_literal_string() == MATHS)?.result_id
    }

    /// The instructions of every function.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.module.functions.iter().flat_map(dr::Function::all_inst_iter)
    }

    /// For each entry point, the ids that it or its callees name.
    pub fn uses(&self) -> Vec<FxHashSet<Id>> {
        let functions: FxHashMap<_, _> = self.module.functions.iter().map(|it| (it.def_id(), it)).collect();
        let reach = |entry_point| {
            let (mut used, mut pending) = (FxHashSet::default(), vec![id_at(entry_point, 1)]);
            while let Some(id) = pending.pop() {
                let body = functions.get(&Some(id)).into_iter().flat_map(|function| function.all_inst_iter());
                pending.extend(body.flat_map(ids).filter(|id| used.insert(*id)));
            }
            used
        };
        self.module.entry_points.iter().map(reach).collect()
    }

    /// The global variable that each pointer or loaded handle comes from.
    pub fn roots(&self) -> FxHashMap<Id, Id> {
        let variables = self.globals.iter().filter(|(_, inst)| inst.class.opcode == Op::Variable);
        let mut roots: FxHashMap<Id, Id> = variables.map(|(id, _)| (*id, *id)).collect();
        for inst in self.instructions().filter(|inst| self.is_reference(inst)) {
            roots.extend(inst.result_id.zip(roots.get(&id_at(inst, 0)).copied()));
        }
        roots
    }

    /// Whether an instruction only names a place or a resource, and so may be repeated anywhere.
    pub fn is_reference(&self, inst: &Instruction) -> bool {
        let gives = |op| inst.result_type.is_some_and(|ty| self.declared_as(ty, op).is_some());
        match inst.class.opcode {
            Op::AccessChain | Op::InBoundsAccessChain | Op::SampledImage | Op::Image => true,
            Op::Load => [Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage].into_iter().any(gives),
            Op::CopyObject => {
                [Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage, Op::TypePointer].into_iter().any(gives)
            }
            _ => false,
        }
    }
}

/// Declaring.
impl Editor {
    pub fn new_id(&mut self, ty: Option<Id>) -> Id {
        let id = self.bound;
        self.bound += 1;
        self.types.extend(ty.map(|ty| (id, ty)));
        self.culprits.extend(self.current.map(|culprit| (id, culprit)));
        id
    }

    /// A type or a constant, which is shared with any equal one.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: Vec<Operand>) -> Id {
        let inst = Instruction::new(op, ty, None, operands);
        let key = content(&inst);
        self.shared.get(&key).copied().unwrap_or_else(|| {
            let id = self.declare_own(op, ty, inst.operands);
            *self.shared.entry(key).or_insert(id)
        })
    }

    /// A variable, or a type that is to be decorated.
    pub fn declare_own(&mut self, op: Op, ty: Option<Id>, operands: Vec<Operand>) -> Id {
        let id = self.new_id(ty);
        self.define(Instruction::new(op, ty, Some(id), operands));
        id
    }

    fn define(&mut self, inst: Instruction) {
        self.globals.extend(inst.result_id.map(|id| (id, inst.clone())));
        self.module.types_global_values.push(inst);
    }

    pub fn ty(&mut self, Numeric { kind, bits, lanes }: Numeric) -> Id {
        let (op, numbers) = match kind {
            Kind::Bool => (Op::TypeBool, vec![]),
            Kind::Unsigned | Kind::Signed => (Op::TypeInt, vec![bits, (kind == Kind::Signed).into()]),
            Kind::Float => (Op::TypeFloat, vec![bits]),
        };
        let needed = Instruction::new(Op::Capability, None, None, vec![Capability::Int64.into()]);
        if (op, bits) == (Op::TypeInt, 64) && !self.module.capabilities.contains(&needed) {
            self.module.capabilities.push(needed);
        }
        let lane = self.declare(op, None, numbers.into_iter().map(Operand::LiteralBit32).collect());
        match lanes {
            1 => lane,
            _ => self.declare(Op::TypeVector, None, vec![Operand::IdRef(lane), Operand::LiteralBit32(lanes)]),
        }
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    /// `element`, in an array as long as `ty` if that is one.
    pub fn with_element(&mut self, ty: Id, element: Id) -> Id {
        let Some(mut array) = self.global(ty).filter(|_| self.element_of(ty) != ty).cloned() else { return element };
        array.operands[0] = Operand::IdRef(element);
        self.declare(array.class.opcode, None, array.operands)
    }

    /// A constant with these bits in each lane.
    pub fn constant(&mut self, numeric: Numeric, bits: u64) -> Id {
        let lane = self.ty(Numeric { lanes: 1, ..numeric });
        let literal = if numeric.bits > 32 { Operand::LiteralBit64(bits) } else { Operand::LiteralBit32(bits as u32) };
        let scalar = self.declare(Op::Constant, Some(lane), vec![literal]);
        match numeric.lanes {
            1 => scalar,
            lanes => self.composite(numeric, vec![scalar; lanes as usize]),
        }
    }

    pub fn composite(&mut self, numeric: Numeric, lanes: Vec<Id>) -> Id {
        let ty = self.ty(numeric);
        self.declare(Op::ConstantComposite, Some(ty), id_operands(lanes))
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.constant(Numeric::U32, value.into())
    }

    /// A variable that takes over a part of `original`'s job, and so the blame for it.
    pub fn variable(&mut self, original: Id, class: StorageClass, ty: Id) -> Id {
        self.current = self.culprits.get(&original).copied();
        let pointer = self.pointer(class, ty);
        self.declare_own(Op::Variable, Some(pointer), vec![class.into()])
    }

    /// Gives a variable another class or type. Its uses are the caller's to mend.
    pub fn retype(&mut self, variable: Id, class: StorageClass, ty: Id) {
        let pointer = self.pointer(class, ty);
        self.remove(variable);
        self.types.insert(variable, pointer);
        self.define(Instruction::new(Op::Variable, Some(pointer), Some(variable), vec![class.into()]));
    }

    pub fn remove(&mut self, variable: Id) {
        self.module.types_global_values.retain(|inst| inst.result_id != Some(variable));
    }

    pub fn set_name(&mut self, id: Id, name: String) {
        self.module.debug_names.push(Instruction::new(Op::Name, None, None, vec![Operand::IdRef(id), name.into()]));
    }

    /// Replaces any decoration of this kind.
    pub fn decorate(&mut self, id: Id, kind: Decoration, number: Option<u32>) {
        self.undecorate(id, kind);
        let operands = [Operand::IdRef(id), kind.into()].into_iter().chain(number.map(Operand::LiteralBit32));
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands.collect()));
    }

    pub fn undecorate(&mut self, id: Id, kind: Decoration) {
        self.module.annotations.retain(|note| note.operands[..2] != [Operand::IdRef(id), kind.into()]);
    }

    pub fn copy_decorations(&mut self, from: Id, to: Id) {
        let mut copies: Vec<_> =
            self.module.annotations.iter().filter(|note| id_at(note, 0) == from).cloned().collect();
        copies.iter_mut().for_each(|note| note.operands[0] = Operand::IdRef(to));
        self.module.annotations.append(&mut copies);
    }
}

/// Writing code.
impl Editor {
    /// Replaces each instruction of each function with what `visit` writes for it.
    pub fn rewrite(
        &mut self,
        mut visit: impl FnMut(&mut Self, Instruction) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        self.rewrite_blocks(|editor, block| block.into_iter().try_for_each(|inst| editor.visit(inst, &mut visit)))
    }

    pub fn rewrite_blocks(
        &mut self,
        mut visit: impl FnMut(&mut Self, Vec<Instruction>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let mut functions = mem::take(&mut self.module.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            self.current = block.label_id().and_then(|label| self.culprits.get(&label).copied());
            visit(self, mem::take(&mut block.instructions))?;
            // A merge instruction stays next to its branch, whatever was written for that.
            let is_merge = |inst: &Instruction| matches!(inst.class.opcode, Op::SelectionMerge | Op::LoopMerge);
            if let Some(merge) = self.code.iter().rposition(is_merge) {
                let last = self.code.len() - 1;
                self.code[merge..last].rotate_left(1);
            }
            block.instructions = mem::take(&mut self.code);
        }
        self.module.functions = functions;
        Ok(())
    }

    fn visit<T>(&mut self, inst: Instruction, visit: impl FnOnce(&mut Self, Instruction) -> T) -> T {
        self.current = inst.result_id.and_then(|id| self.culprits.get(&id).copied()).or(self.current);
        visit(self, inst)
    }

    /// Puts what `write` writes at the start of a function, after its variables.
    pub fn prepend(&mut self, function: usize, write: impl FnOnce(&mut Self)) {
        write(self);
        let first = &mut self.module.functions[function].blocks[0].instructions;
        let start = first.iter().take_while(|inst| inst.class.opcode == Op::Variable).count();
        first.splice(start..start, self.code.drain(..));
    }

    /// Puts what `write` writes before each return of a function.
    pub fn append(&mut self, function: usize, mut write: impl FnMut(&mut Self)) {
        for block in 0..self.module.functions[function].blocks.len() {
            let last = self.module.functions[function].blocks[block].instructions.last();
            if last.is_some_and(|last| last.class.opcode == Op::Return) {
                write(self);
                let instructions = &mut self.module.functions[function].blocks[block].instructions;
                instructions.splice(instructions.len() - 1..instructions.len() - 1, self.code.drain(..));
            }
        }
    }

    /// The position of an entry point's function.
    pub fn function_of(&self, entry_point: usize) -> usize {
        let id = id_at(&self.module.entry_points[entry_point], 1);
        self.module.functions.iter().position(|it| it.def_id() == Some(id)).expect("an entry point is defined")
    }

    pub fn keep(&mut self, inst: Instruction) -> Result<(), Refusal> {
        self.types.extend(inst.result_id.zip(inst.result_type));
        self.code.push(inst);
        Ok(())
    }

    pub fn emit(&mut self, op: Op, ty: Id, arguments: impl IntoIterator<Item = Id>) -> Id {
        self.emit_operands(op, ty, id_operands(arguments))
    }

    pub fn emit_operands(&mut self, op: Op, ty: Id, operands: Vec<Operand>) -> Id {
        let id = self.new_id(Some(ty));
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    pub fn compute(&mut self, op: Op, result: Numeric, arguments: impl IntoIterator<Item = Id>) -> Id {
        let ty = self.ty(result);
        self.emit(op, ty, arguments)
    }

    pub fn maths(&mut self, op: GlslStd450Op, ty: Id, argument: Id) -> Id {
        let set = self.maths_set().unwrap_or_else(|| {
            let set = self.new_id(None);
            let import = Instruction::new(Op::ExtInstImport, None, Some(set), vec![MATHS.into()]);
            self.module.ext_inst_imports.push(import);
            set
        });
        let operands = vec![Operand::IdRef(set), Operand::LiteralExtInstInteger(op as u32), Operand::IdRef(argument)];
        self.emit_operands(Op::ExtInst, ty, operands)
    }

    pub fn extract(&mut self, ty: Id, composite: Id, index: u32) -> Id {
        self.emit_operands(Op::CompositeExtract, ty, vec![Operand::IdRef(composite), Operand::LiteralBit32(index)])
    }

    pub fn store(&mut self, pointer: Id, value: Id) {
        self.code.push(Instruction::new(Op::Store, None, None, id_operands([pointer, value])));
    }

    /// The same bits, read as another kind.
    pub fn reinterpret(&mut self, value: Id, kind: Kind) -> Id {
        match self.numeric_of(value).filter(|numeric| numeric.kind != kind) {
            Some(numeric) => self.compute(Op::Bitcast, Numeric { kind, ..numeric }, [value]),
            None => value,
        }
    }

    /// An integer of any width as an unsigned one of 32 bits.
    pub fn narrow(&mut self, value: Id) -> Id {
        let value = self.reinterpret(value, Kind::Unsigned);
        match self.numeric_of(value).filter(|numeric| numeric.bits != 32) {
            Some(numeric) => self.compute(Op::UConvert, Numeric { bits: 32, ..numeric }, [value]),
            None => value,
        }
    }

    /// Makes `value` the result of an instruction that has been replaced.
    pub fn finish(&mut self, replaced: &Instruction, value: Id) -> Result<(), Refusal> {
        match self.code.last_mut().filter(|last| last.result_id == Some(value)) {
            Some(last) => last.result_id = replaced.result_id,
            None => {
                let operands = id_operands([value]);
                self.code.push(Instruction::new(Op::CopyObject, replaced.result_type, replaced.result_id, operands));
            }
        }
        Ok(())
    }
}

/// Ending.
impl Editor {
    /// A refusal of the instruction that is being rewritten.
    pub fn refuse<T>(&self, reason: &str) -> Result<T, Refusal> {
        Err(Refusal { message: format!("wgpu cannot load this: {reason}"), offset: self.current })
    }

    pub fn refuse_variable<T>(&mut self, variable: Id, reason: &str) -> Result<T, Refusal> {
        self.current = self.culprits.get(&variable).copied();
        self.refuse(reason)
    }

    /// Drops the types and constants that nothing uses any more, since naga judges those too.
    pub fn drop_unused(&mut self) {
        let mut live: FxHashSet<Id> = self.instructions().flat_map(|it| ids(it).chain(it.result_id)).collect();
        for inst in self.module.types_global_values.iter().rev() {
            let is_kept = match inst.class.opcode {
                Op::Variable | Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => true,
                Op::TypeVector => self.numeric(id_at(inst, 0)).is_some_and(|lane| lane.bits == 32),
                _ => false,
            };
            if is_kept || inst.result_id.is_none_or(|id| live.contains(&id)) {
                live.extend(ids(inst).chain(inst.result_id));
            }
        }
        let module = &mut self.module;
        module.types_global_values.retain(|inst| inst.result_id.is_none_or(|id| live.contains(&id)));
        for notes in [&mut module.annotations, &mut module.debug_names] {
            notes.retain(|note| live.contains(&id_at(note, 0)));
        }
    }

    pub fn assemble(&mut self) -> Vec<u32> {
        self.module.header.iter_mut().for_each(|header| header.bound = self.bound);
        self.module.assemble()
    }

    /// What the instruction at an offset of the assembled module was made for. For a type, it is its first user.
    pub fn blame(&mut self, offset: Option<usize>) -> Option<usize> {
        let (offset, words) = (offset?, self.assemble());
        let position = offsets(&words).take_while(|start| *start <= offset).count().checked_sub(1)?;
        let all: Vec<&Instruction> = self.module.all_inst_iter().collect();
        let culprit = |inst: &Instruction| self.culprits.get(&inst.result_id?).copied();
        let inst = all.get(position)?;
        if position >= self.module.global_inst_iter().count() {
            return all[..=position].iter().rev().find_map(|inst| culprit(inst));
        }
        let mut users: FxHashSet<Id> = inst.result_id.into_iter().collect();
        all[position..].iter().find_map(|inst| {
            let is_user = ids(inst).chain(inst.result_id).any(|id| users.contains(&id));
            users.extend(inst.result_id.filter(|_| is_user));
            culprit(inst).filter(|_| is_user)
        })
    }
}

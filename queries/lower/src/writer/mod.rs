//! Writes a prepared function as SPIR-V. `kernel` and `shader` add what differs between OpenCL and Vulkan.

mod arithmetic;
mod atomics;
mod composites;
mod control;
mod maths;
mod primitives;

use std::sync::Arc;

use rspirv::spirv::{FunctionControl, Op as Spv};
use smallvec::SmallVec;
use spvd_ir::{
    BlockId, Function, FunctionHeader, Header, Inst, InstId, Intrinsic, Metadata, Name, Note, Op, Refusal, Symbol,
    Type, refuse,
};
use spvd_passes::{Prepared, Signatures};

use self::control::Phis;
use crate::{
    Api, Code, Decoration, Fragment, Global, Key, Needs, Outline, Role, Word,
    code::{Slots, words},
    context::Context,
    debug::Mark,
    decorations::Decorated,
};

pub(crate) use self::arithmetic::{binary_opcode, cast_opcode};

/// An id with its SPIR-V type, which for a pointer says more than its IR type does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Typed {
    pub id: Word,
    pub ty: Key,
}

impl From<Typed> for Word {
    fn from(typed: Typed) -> Self {
        typed.id
    }
}

/// SPIR-V's universal limit.
const MAX_VARIABLES: usize = 524_287;

pub(crate) type Operands = SmallVec<[Word; 8]>;
/// An instruction's result, if it has one.
pub(crate) type Written = Result<Option<Typed>, Refusal>;

pub(crate) struct Writer<'a> {
    pub cx: Context<'a>,
    pub function: &'a Function,
    /// Those that the passes changed.
    signatures: &'a Signatures,
    pub symbol: Symbol,
    pub role: Role,
    pub params: Vec<Typed>,
    results: Vec<Option<Typed>>,
    result_type: Option<Key>,
    maths_set: Option<Key>,
    /// The pointee that the first use of each physical pointer asks for, by instruction and then by parameter.
    pub wanted_pointees: Vec<Option<Type>>,
    phis: Phis,
    /// Local ids start with one for each block.
    locals: u32,
    slots: Slots,
    /// From `OpFunction` to the first block's variables. Keeping them apart puts every variable first.
    head: Code,
    body: Code,
    names: Code,
    annotations: Code,
    if_non_uniform: Code,
    /// The decorations of the instruction being written, so that none is given twice.
    decorated: Vec<(Word, Decoration)>,
    longest_instruction: usize,
    variables: usize,
    line: Option<(Name, u32, u32)>,
    pub marks: Vec<Mark>,
}

impl<'a> Writer<'a> {
    pub fn new(cx: Context<'a>, prepared: &'a Prepared, (symbol, role): (Symbol, Role)) -> Self {
        let function = &*prepared.function;
        Self {
            wanted_pointees: crate::kernel::wanted_pointees(&cx, function),
            signatures: &prepared.signatures,
            cx,
            function,
            symbol,
            role,
            params: Vec::new(),
            results: vec![None; function.insts.len()],
            result_type: None,
            maths_set: None,

            phis: Phis::new(function),
            locals: function.blocks.len() as u32,
            slots: Slots::with_capacity(function.insts.len() * 2 / 3 + 8),
            head: Code::with_capacity(32),
            body: Code::with_capacity(function.insts.len() * 8),
            names: Code::default(),
            annotations: Code::default(),
            if_non_uniform: Code::default(),
            decorated: Vec::new(),
            longest_instruction: 0,
            variables: 0,
            line: None,
            marks: Vec::new(),
        }
    }

    /// Writes the whole function, and gives its type.
    pub fn write(&mut self, header: &Header, signature: &FunctionHeader) -> Result<Key, Refusal> {
        let ty = self.head(header, signature)?;
        self.check_limits()?;
        let (function, indices) = (self.function, crate::kernel::signed_indices(self.function, self.cx.target));
        for block in function.block_ids() {
            let code = if block == BlockId::ENTRY { &mut self.head } else { &mut self.body };
            code.push(&mut self.slots, Spv::Label, [label(block)]);
            self.line = None;
            for &id in &function[block].insts {
                self.write_instruction(block, id, indices.get(id.index()) == Some(&true))
                    .map_err(|refusal| refusal.at(function[id].origin))?;
            }
        }
        self.fill_phis();
        self.statement(Spv::FunctionEnd, []);
        Ok(ty)
    }

    fn head(&mut self, header: &Header, signature: &FunctionHeader) -> Result<Key, Refusal> {
        let itself = self.cx.key(Global::Function(self.symbol, self.role));
        self.slots.slot(itself);
        let (result, mut params) = self.cx.signature(signature)?;
        let mut control = FunctionControl::NONE;
        if self.role == Role::Entry && self.cx.target.is_opencl() {
            self.infer_kernel_params(signature, &mut params)?;
            control = crate::kernel::entry_control(&mut self.cx, self.symbol, header);
        }
        let ty = self.cx.key(Global::FunctionType { result, params: params[..].into() });
        control |= match (header.attribute("noinline"), header.attribute("alwaysinline")) {
            (Some(_), _) => FunctionControl::DONT_INLINE,
            (_, Some(_)) => FunctionControl::INLINE,
            _ => FunctionControl::NONE,
        };
        self.head.push(&mut self.slots, Spv::Function, words![result, itself, control.bits(), ty]);
        self.result_type = Some(result);
        for ty in params {
            let id = self.new_id();
            self.head.push(&mut self.slots, Spv::FunctionParameter, words![ty, id]);
            self.params.push(Typed { id, ty });
        }
        if self.cx.target.is_opencl() {
            self.describe_kernel_params(header, signature)?;
        }
        Ok(ty)
    }

    /// For [`Outline::retyped`], once the function is written with the type `own_type`.
    pub fn retyped_functions(&mut self, own_type: Key) -> Result<Vec<(Key, Key)>, Refusal> {
        let mut retyped = Vec::new();
        for (position, &key) in self.slots.keys.iter().enumerate().filter(|_| !self.signatures.is_empty()) {
            if let Global::Function(symbol, _) = self.cx.global(key)
                && let Some(signature) = self.signatures.get(symbol)
            {
                let (result, params) = self.cx.signature(signature)?;
                let ty = self.cx.key(Global::FunctionType { result, params: params.into() });
                retyped.push((key, if position == 0 { own_type } else { ty }));
            }
        }
        Ok(retyped)
    }

    pub fn finish(mut self, outline: impl FnOnce(Vec<Key>, Needs, u32) -> Outline) -> Fragment {
        self.marks.iter_mut().for_each(|mark| mark.offset += self.head.len());
        Fragment {
            outline: Arc::new(outline(self.slots.keys, self.cx.needs, self.locals & !0xFFF)),
            locals: self.locals,
            names: self.names,
            annotations: self.annotations,
            if_non_uniform: self.if_non_uniform,
            body: Code::concat(&[&self.head, &self.body]),
            marks: self.marks,
        }
    }

    fn write_instruction(&mut self, block: BlockId, id: InstId, is_index: bool) -> Result<(), Refusal> {
        let (inst, first_new_id) = (&self.function[id], self.locals);
        self.decorated.clear();
        let is_debugged = self.cx.target.debug_info.is_some();
        if self.cx.target.debug_lines && !is_debugged && !inst.is_phi() {
            self.mark_line(inst);
        }
        let start = self.body.len();
        let result = self.instruction(block, id, inst)?;
        if is_debugged || self.cx.target.is_for_naga {
            self.mark_for_debugger(inst, start..self.body.len(), result)?;
        }
        self.results[id.index()] = result;
        // An instruction that only passes a value on must not decorate that value.
        if let Some(Typed { id: id @ Word::Local(local), .. }) = result
            && local >= first_new_id
        {
            if let list @ Some(_) = self.attachment(inst, "spirv.Decorations") {
                for decoration in self.cx.decorations(list, Decorated::Result(inst))? {
                    self.decorate_with(id, decoration);
                }
            }
            self.decorate_flags(inst, id, is_index);
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Result<(), Refusal> {
        if self.longest_instruction > Code::MAX_INSTRUCTION {
            refuse!("this needs an instruction of over {} words, SPIR-V's limit", Code::MAX_INSTRUCTION);
        }
        if self.variables > MAX_VARIABLES {
            refuse!("this function has over {MAX_VARIABLES} variables, SPIR-V's limit");
        }
        self.cx.needs.check(self.cx.target)
    }

    fn instruction(&mut self, block: BlockId, id: InstId, inst: &'a Inst) -> Written {
        let target = self.cx.target;
        let result = match inst.op {
            Op::Binary(op) => self.binary(op, inst),
            Op::FNeg => self.direct(Spv::FNegate, inst.ty, &inst.args),
            // Nothing that reaches here is `undef`: see `Context::constant_as`.
            Op::Freeze => self.value(inst.args[0]),
            Op::ICmp(predicate) => self.compare_ints(predicate, inst),
            Op::FCmp(predicate) => self.compare_floats(predicate, inst),
            Op::Cast(op) => self.cast(op, id, inst),
            Op::Select => self.select(inst),
            Op::Phi => self.phi(id),
            Op::Extract(index) => self.extract(inst.args[0], index),
            Op::Insert(index) => self.insert(inst, index),
            Op::Construct => self.construct(inst),
            Op::ExtractElement => self.direct(Spv::VectorExtractDynamic, inst.ty, &inst.args),
            Op::InsertElement => self.direct(Spv::VectorInsertDynamic, inst.ty, &inst.args),
            Op::Shuffle => self.shuffle(inst),
            Op::Load(access) | Op::Store(access) if access.is_atomic() => return self.atomic(inst, access),
            Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) | Op::Fence(access) => return self.atomic(inst, access),
            Op::Alloca(..) | Op::Load(_) | Op::Store(_) | Op::Gep(_) | Op::Chain(_) => {
                let is_access = matches!(inst.op, Op::Load(_) | Op::Store(_));
                let pointer = if is_access { self.type_of(inst.args[0]) } else { inst.ty };
                return if target.is_physical(pointer) {
                    self.physical_memory(id, inst)
                } else {
                    self.logical_memory(inst)
                };
            }
            Op::Call(callee) => return self.call(callee, inst),
            Op::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, inst),
            Op::Builtin(call) => return self.builtin(self.cx.pool[call], inst),
            Op::Resource(..) => return self.load_resource(inst),
            Op::Constrained(_) | Op::UnknownIntrinsic(_) => unreachable!("a pass has expanded or refused it"),
            Op::Converge | Op::DebugValue { .. } => return Ok(None),
            Op::Unsupported(what) => refuse!("{} cannot be expressed in SPIR-V", &self.cx.pool[what]),
            Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable => {
                return self.terminator(block, inst).map(|()| None);
            }
        };
        result.map(Some)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, inst: &'a Inst) -> Written {
        if let Some(result) = self.maths(intrinsic, inst)? {
            return Ok(Some(result));
        }
        match self.cx.target.api {
            // Convergence tokens have done their work.
            _ if inst.ty == Type::Token => Ok(None),
            Api::OpenCl => self.kernel_intrinsic(intrinsic, inst),
            Api::Vulkan => self.shader_intrinsic(intrinsic, inst),
        }
    }

    fn call(&mut self, callee: Symbol, inst: &Inst) -> Written {
        let header = self.cx.env.header(callee);
        if callee == self.symbol && self.cx.target.api == Api::Vulkan {
            refuse!("`@{}` is recursive, and a shader cannot recurse", header.name);
        }
        let Some(signature) = self
            .signatures
            .get(&callee)
            .or(header.function())
            .filter(|function| function.params.len() == inst.args.len())
        else {
            refuse!("SPIR-V cannot pass a variable argument list to `@{}`", header.name);
        };
        let (result, params) = self.cx.signature(signature)?;
        let mut operands = Operands::from_iter(words![self.cx.key(Global::Function(callee, Role::Callee))]);
        for (&arg, ty) in inst.args.iter().zip(params) {
            operands.push(self.value_as(arg, ty)?);
        }
        Ok(Some(self.op(Spv::FunctionCall, result, operands)))
    }

    fn mark_line(&mut self, inst: &Inst) {
        let line = self.cx.env.source_line(inst.origin);
        if std::mem::replace(&mut self.line, line) != line {
            match line {
                Some((file, line, column)) => {
                    self.statement(Spv::Line, words![self.cx.key(Global::String(file)), line, column])
                }
                None => self.statement(Spv::NoLine, []),
            }
        }
    }

    pub fn attachment(&self, inst: &Inst, kind: &str) -> Option<&'a Metadata> {
        let pool = self.cx.pool;
        pool.notes(inst.notes).iter().find_map(|note| match note {
            Note::Metadata(known, node) if pool[*known] == *kind => Some(node),
            _ => None,
        })
    }
}

fn label(block: BlockId) -> Word {
    Word::Local(block.0)
}

//! The rules of OpenCL's and Vulkan's environments that `spirv-val` does not check.

use std::collections::HashMap;

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, Scope, StorageClass};

type Instruction<'a> = (Op, &'a [u32]);

/// The bits of memory semantics that order, and the one for sequential consistency.
const ORDERS: u32 = 0x1e;
const SEQUENTIAL: u32 = 0x10;

struct Module<'a> {
    instructions: Vec<Instruction<'a>>,
    /// By result id.
    definitions: HashMap<u32, Instruction<'a>>,
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// The first rule that a module breaks which `spirv-val` accepts.
pub fn check(words: &[u32], env: &str) -> Result<(), String> {
    let module = Module::new(words);
    if module.all(Op::Capability).any(|operands| operands == [spirv::Capability::Kernel as u32]) {
        module.kernel_parameters()?;
        module.kernel_code(env == "opencl1.2")
    } else {
        module.images()?;
        module.stages()
    }
}

impl<'a> Module<'a> {
    fn new(words: &'a [u32]) -> Self {
        let (mut module, mut rest) = (Self { instructions: Vec::new(), definitions: HashMap::new() }, &words[5..]);
        while let Some(&first) = rest.first() {
            let operands = &rest.split_off(..first as usize >> 16).expect("the module is valid")[1..];
            let Some(op) = Op::from_u32(first & 0xffff) else { continue };
            module.instructions.push((op, operands));
            let result = match *operands {
                [id, ..] if op.is_type() => id,
                [ty, id, ..] if module.definitions.get(&ty).is_some_and(|it| it.0.is_type()) => id,
                _ => continue,
            };
            module.definitions.insert(result, (op, operands));
        }
        module
    }

    fn all(&self, wanted: Op) -> impl Iterator<Item = &'a [u32]> {
        self.instructions.iter().filter(move |it| it.0 == wanted).map(|it| it.1)
    }

    fn constant(&self, id: u32) -> Option<u32> {
        if let (Op::Constant, &[_, _, value]) = self.definitions[&id] { Some(value) } else { None }
    }

    fn has_decoration(&self, id: u32, decoration: Decoration) -> bool {
        self.all(Op::Decorate).any(|operands| operands[..2] == [id, decoration as u32])
    }

    /// The instructions of a function.
    fn body(&self, function: u32) -> impl Iterator<Item = Instruction<'a>> {
        let from_start =
            self.instructions.iter().copied().skip_while(move |it| it.0 != Op::Function || it.1[1] != function);
        from_start.take_while(|it| it.0 != Op::FunctionEnd)
    }

    /// The instructions of a function and of all that it calls.
    fn reached(&self, entry: u32) -> Vec<Instruction<'a>> {
        let (mut functions, mut reached) = (vec![entry], Vec::new());
        for next in 0.. {
            let Some(&function) = functions.get(next) else { break };
            for instruction in self.body(function) {
                if instruction.0 == Op::FunctionCall && !functions.contains(&instruction.1[2]) {
                    functions.push(instruction.1[2]);
                }
                reached.push(instruction);
            }
        }
        reached
    }

    fn kernel_parameters(&self) -> Result<(), String> {
        let is_enqueued = |kernel: u32| {
            let blocks = self.instructions.iter().filter(|it| {
                (Op::EnqueueKernel as u32..=Op::GetKernelPreferredWorkGroupSizeMultiple as u32).contains(&(it.0 as u32))
            });
            blocks.flat_map(|it| it.1).any(|&id| id == kernel)
        };
        let has_parameters = self.all(Op::FunctionParameter).next().is_some();
        for kernel in self
            .all(Op::EntryPoint)
            .map(|operands| operands[1])
            .filter(|&kernel| has_parameters && !is_enqueued(kernel))
        {
            for (_, parameter) in self.body(kernel).filter(|it| it.0 == Op::FunctionParameter) {
                let is_allowed = match self.definitions[&parameter[0]] {
                    (Op::TypeBool | Op::TypeArray, _) => false,
                    (Op::TypeVector, &[_, lane, _]) => self.definitions[&lane].0 != Op::TypeBool,
                    (Op::TypePointer, &[_, class, pointee]) => {
                        let by_value = [
                            parameter[1],
                            Decoration::FuncParamAttr as u32,
                            spirv::FunctionParameterAttribute::ByVal as u32,
                        ];
                        class != StorageClass::Generic as u32
                            && (class != StorageClass::Function as u32
                                || self.definitions[&pointee].0 == Op::TypeStruct
                                || !self.all(Op::Decorate).any(|operands| operands == by_value))
                    }
                    _ => true,
                };
                require!(is_allowed, "OpenCL does not allow the type of the kernel parameter %{}", parameter[1]);
            }
        }
        Ok(())
    }

    fn kernel_code(&self, is_opencl_1: bool) -> Result<(), String> {
        for &(op, operands) in &self.instructions {
            let is_atomic = (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32));
            let (position, needed) = match op {
                Op::MemoryBarrier => (0, (Scope::Workgroup, SEQUENTIAL)),
                Op::ControlBarrier => (1, (Scope::Workgroup, SEQUENTIAL)),
                _ if is_atomic => (if op == Op::AtomicStore { 1 } else { 3 }, (Scope::Device, 0)),
                Op::Variable if operands[2] == StorageClass::Workgroup as u32 => {
                    let pointee = self.definitions[&self.definitions[&operands[0]].1[2]];
                    require!(
                        !matches!(pointee, (Op::TypeStruct, [_])),
                        "the local variable %{} has no room",
                        operands[1]
                    );
                    continue;
                }
                _ => continue,
            };
            let [scope, semantics] = [position, position + 1].map(|at| self.constant(operands[at]));
            require!(!is_atomic || scope != Some(Scope::Invocation as u32), "OpenCL has no {op:?} of one work-item");
            let fits = scope == Some(needed.0 as u32) && semantics.is_none_or(|bits| bits & ORDERS == needed.1);
            require!(fits || !is_opencl_1, "OpenCL 1.2 does not allow this scope or order for {op:?}");
        }
        Ok(())
    }

    /// The variable from which an image was loaded, or a texel's pointer made.
    fn variable_of(&self, mut id: u32) -> u32 {
        while let (Op::Load | Op::AccessChain, &[_, _, base, ..]) = self.definitions[&id] {
            id = base;
        }
        id
    }

    fn images(&self) -> Result<(), String> {
        let reads = self.all(Op::ImageRead).chain(self.all(Op::ImageTexelPointer));
        let read: Vec<u32> = reads.map(|operands| self.variable_of(operands[2])).collect();
        for written in self.all(Op::ImageWrite).map(|operands| self.variable_of(operands[0])) {
            let is_marked = self.has_decoration(written, Decoration::NonReadable);
            require!(
                is_marked != read.contains(&written),
                "the image %{written} must be NonReadable just if it is not read"
            );
        }
        Ok(())
    }

    fn stages(&self) -> Result<(), String> {
        let has_quads =
            self.all(Op::GroupNonUniformQuadSwap).chain(self.all(Op::GroupNonUniformQuadBroadcast)).next().is_some();
        if !has_quads && self.all(Op::AtomicCompareExchange).next().is_none() {
            return Ok(());
        }
        let helper =
            |operands: &&[u32]| operands[1..] == [Decoration::BuiltIn as u32, BuiltIn::HelperInvocation as u32];
        let helpers: Vec<u32> = self.all(Op::Decorate).filter(helper).map(|operands| operands[0]).collect();
        for entry in self.all(Op::EntryPoint) {
            let reached = self.reached(entry[1]);
            let uses = |ops: &[Op]| reached.iter().any(|it| ops.contains(&it.0));
            let mode = |mode: ExecutionMode| self.all(Op::ExecutionMode).find(|it| it[..2] == [entry[1], mode as u32]);
            if let Some(&[_, _, x, y, _]) = mode(ExecutionMode::LocalSize)
                && uses(&[Op::GroupNonUniformQuadSwap, Op::GroupNonUniformQuadBroadcast])
            {
                let is_square = x > 2 && x % 2 == 0 && y % 2 == 0;
                require!(
                    !is_square || mode(ExecutionMode::DerivativeGroupQuadsKHR).is_some(),
                    "the quads are not 2 by 2"
                );
            }
            if entry[0] == ExecutionModel::Fragment as u32 && uses(&[Op::AtomicCompareExchange]) {
                let asks = reached.iter().any(|it| it.0 == Op::Load && helpers.contains(&it.1[2]));
                require!(asks, "a helper invocation may wait for a compare-exchange for ever");
            }
        }
        Ok(())
    }
}

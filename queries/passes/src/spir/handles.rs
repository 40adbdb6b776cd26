//! Images, samplers and the like that old front ends pass as plain pointers or as `i32`.
//!
//! SPIR-V cannot cast to or from a handle, so such values get their real types here. What reveals them is
//! a builtin's mangled name, a kernel's argument metadata, or else the body of a function that they are passed to.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{
    BlockId, CastOp, Failure, Function, FunctionHeader, Header, Inst, InstId, Intrinsic, NeedsLink, Op, Param, Pool,
    Program, Refusal, Symbol, Type, Value,
};

use super::{
    arguments::{Arguments, opencl_handle},
    constants::constant_data,
};
use crate::builtins::{Parameter, Parameters, demangle};

/// The signatures that differ from their functions' headers.
pub type Signatures = FxHashMap<Symbol, FunctionHeader>;

/// How deep a chain of calls is followed.
const MAX_DEPTH: usize = 16;

/// The builtins that return a handle, by [`builtin_name`].
const RESULTS: [(&str, &str); 8] = [
    ("translate_sampler_initializer", "sampler"),
    ("async_work_group_copy", "event"),
    ("async_work_group_strided_copy", "event"),
    ("spirv_GroupAsyncCopy", "event"),
    ("get_default_queue", "queue"),
    ("create_user_event", "clk_event"),
    ("reserve_read_pipe", "reserve_id"),
    ("reserve_write_pipe", "reserve_id"),
];

/// The first parameters of the builtins whose names are not mangled, by how their [`builtin_name`]s start.
/// The first match counts.
const PARAMETERS: [(&str, &[&str]); 12] = [
    ("enqueue_kernel_", &["queue"]),
    ("read_pipe_2", &["pipe_ro"]),
    ("write_pipe_2", &["pipe_wo"]),
    ("read_pipe_4", &["pipe_ro", "reserve_id"]),
    ("write_pipe_4", &["pipe_wo", "reserve_id"]),
    ("reserve_read_pipe", &["pipe_ro"]),
    ("reserve_write_pipe", &["pipe_wo"]),
    ("commit_read_pipe", &["pipe_ro", "reserve_id"]),
    ("commit_write_pipe", &["pipe_wo", "reserve_id"]),
    ("get_pipe_num_packets_wo", &["pipe_wo"]),
    ("get_pipe_max_packets_wo", &["pipe_wo"]),
    ("get_pipe_", &["pipe_ro"]),
];

fn is_plain(ty: Type) -> bool {
    matches!(ty, Type::Ptr(_) | Type::I32)
}

fn mangled_handle(pool: &Pool, parameter: Parameter) -> Option<Type> {
    let Parameter::Named(name) = parameter else { return None };
    match name.strip_prefix("__spirv_") {
        Some(name) => pool.handle_type(&format!("spirv.{}", name.replacen("__", "._", 1))),
        None => match name.strip_prefix("ocl_")? {
            "clkevent" => opencl_handle(pool, "clk_event"),
            "reserveid" => opencl_handle(pool, "reserve_id"),
            name => opencl_handle(pool, name),
        },
    }
}

/// A mangled or reserved name, without its mangling, its underscores and the group that it works for.
fn builtin_name(symbol: &str) -> Option<&str> {
    let demangled = demangle(symbol).map(|(name, _)| name);
    let name = demangled.unwrap_or(symbol).strip_prefix("__").or(demangled)?;
    Some(["work_group_", "sub_group_"].iter().find_map(|group| name.strip_prefix(group)).unwrap_or(name))
}

/// The parameters that an undefined function's name shows to be handles.
fn named_handles(pool: &Pool, symbol: &str) -> Vec<Option<Type>> {
    match demangle(symbol) {
        Some((_, mangled)) => Parameters::new(mangled).map(|parameter| mangled_handle(pool, parameter)).collect(),
        None => {
            let row = builtin_name(symbol).and_then(|name| PARAMETERS.iter().find(|row| name.starts_with(row.0)));
            row.map_or(&[][..], |row| row.1).iter().map(|name| opencl_handle(pool, name)).collect()
        }
    }
}

/// `signature` with handles in place of its plain parameters, if that changes it.
fn with_handles(signature: &FunctionHeader, handles: &[Option<Type>], pool: &Pool) -> Option<FunctionHeader> {
    let is_retyped = |param: &Param, handle: &Option<Type>| handle.is_some() && is_plain(pool.erase(param.ty));
    signature.params.iter().zip(handles).any(|(param, handle)| is_retyped(param, handle)).then(|| {
        let mut signature = signature.clone();
        for (param, handle) in signature.params.iter_mut().zip(handles) {
            if let Some(handle) = handle.filter(|_| is_retyped(param, handle)) {
                *param = Param { name: param.name, ..Param::of(handle) };
            }
        }
        signature
    })
}

/// The signature of a function that has handles where its header has plain values, as far as the header shows.
pub(crate) fn evident_signature(program: &dyn Program, symbol: Symbol, header: &Header) -> Option<FunctionHeader> {
    let pool = program.pool();
    let signature = header.function()?;
    if header.defined && signature.kernel {
        let arguments = Arguments::of(program, symbol, header);
        let handles: Vec<_> =
            signature.params.iter().enumerate().map(|(index, param)| arguments.handle(index, param)).collect();
        return with_handles(signature, &handles, pool);
    }
    let is_telling = !header.defined && (header.name.contains("ocl_") || header.name.starts_with("__"));
    is_telling.then(|| with_handles(signature, &named_handles(pool, &header.name), pool))?
}

/// The handle that a builtin gives, by its name alone.
fn named_result(pool: &Pool, callee: &Header) -> Option<Type> {
    let name = builtin_name(&callee.name).filter(|_| !callee.defined)?;
    opencl_handle(pool, RESULTS.iter().find(|row| row.0 == name)?.1)
}

/// Whether the function's own header or that of a builtin that it calls shows a handle as a plain value.
fn has_untyped_handles(program: &dyn Program, symbol: Symbol, header: &Header, function: &Function) -> bool {
    let mut seen = FxHashSet::default();
    let has_plain_values =
        |call: &Inst| is_plain(call.ty) || call.args.iter().any(|&arg| is_plain(function.type_of(program.pool(), arg)));
    let shows_one = |(_, inst): (InstId, &Inst)| match inst.op {
        Op::Call(callee) if has_plain_values(inst) && seen.insert(callee) => {
            let header = program.header(callee);
            !header.defined && evident_signature(program, callee, header).is_some()
                || is_plain(inst.ty) && named_result(program.pool(), header).is_some()
        }
        _ => false,
    };
    evident_signature(program, symbol, header).is_some() || function.placed().any(shows_one)
}

/// Gives the handles in the function `symbol` their types, and gives the signatures that change, its own too.
pub(crate) fn type_handles(
    program: &dyn Program,
    symbol: Symbol,
    header: &Header,
    function: &mut Cow<Function>,
) -> Result<Signatures, Failure> {
    if !has_untyped_handles(program, symbol, header, function) {
        return Ok(Signatures::default());
    }
    let mut search =
        Search { program, pool: program.pool(), visited: FxHashSet::default(), found: Signatures::default() };
    search.visit(0, symbol, header, function.to_mut())?;
    check_uses(program.pool(), function)?;
    Ok(search.found)
}

/// What was fine for a plain pointer or integer may not be for the handle that it turned out to be.
fn check_uses(pool: &Pool, function: &Function) -> Result<(), Refusal> {
    for (_, inst) in function.placed() {
        let operands = match inst.op {
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Switch => &inst.args[..1],
            Op::Binary(_) | Op::ICmp(_) => &inst.args[..],
            _ => continue,
        };
        if operands.iter().any(|&operand| pool.target(function.type_of(pool, operand)).is_some()) {
            let message = "an image, a sampler or another handle cannot be used as an address or a number";
            return Err(Refusal::new(message).at(inst.origin));
        }
    }
    Ok(())
}

/// Follows calls to the functions whose bodies show what they take.
struct Search<'a> {
    program: &'a dyn Program,
    pool: &'a Pool,
    visited: FxHashSet<Symbol>,
    found: Signatures,
}

impl Search<'_> {
    fn record(&mut self, symbol: Symbol, signature: Option<FunctionHeader>) {
        self.visited.insert(symbol);
        self.found.extend(signature.map(|signature| (symbol, signature)));
    }

    fn callee_signature(&mut self, depth: usize, callee: Symbol) -> Result<Option<&FunctionHeader>, NeedsLink> {
        if !self.visited.contains(&callee) && depth < MAX_DEPTH {
            let header = self.program.header(callee);
            self.record(callee, evident_signature(self.program, callee, header));
            let mut params = header.function().into_iter().flat_map(|function| &function.params);
            if header.defined
                && params.any(|param| is_plain(self.pool.erase(param.ty)))
                && let Some(body) = self.program.body(callee)?
            {
                self.visit(depth + 1, callee, header, &mut body.clone())?;
            }
        }
        Ok(self.found.get(&callee))
    }

    fn visit(&mut self, depth: usize, symbol: Symbol, header: &Header, body: &mut Function) -> Result<(), NeedsLink> {
        let (pool, evident) = (self.pool, evident_signature(self.program, symbol, header));
        let handles = |signature: &FunctionHeader| {
            let params = signature.params.iter().enumerate();
            params.filter(|(_, param)| pool.target(param.ty).is_some()).map(|(at, param)| (at, param.ty)).collect()
        };
        let own: Vec<(usize, Type)> = evident.as_ref().map_or(Vec::new(), handles);
        self.record(symbol, evident);

        let mut typing = Typing::new(self.program, body);
        own.into_iter().for_each(|(index, handle)| typing.assign(Value::Param(index as u32), handle));
        for (id, callee) in typing.calls() {
            let taken: Vec<(usize, Type)> = self.callee_signature(depth, callee)?.map_or(Vec::new(), handles);
            taken.into_iter().for_each(|(position, handle)| typing.assign_argument(id, position, handle));
            let (callee, first) = (self.program.header(callee), typing.function[id].args.first().copied());
            let result = match !callee.defined && builtin_name(&callee.name) == Some("spirv_SampledImage") {
                true => first.and_then(|image| pool.sampled_image(typing.function.type_of(pool, image))),
                false => named_result(pool, callee),
            };
            if let Some(handle) = result.filter(|_| is_plain(typing.function[id].ty)) {
                typing.retype(Value::Inst(id), handle);
                typing.spread();
            }
        }
        let params: Vec<_> = body.params.iter().map(|&ty| pool.target(ty).map(|_| ty)).collect();
        self.record(symbol, header.function().and_then(|signature| with_handles(signature, &params, pool)));
        Ok(())
    }
}

/// Spreads handle types both ways along phis and casts, and through the variables that hold them.
struct Typing<'a> {
    program: &'a dyn Program,
    pool: &'a Pool,
    function: &'a mut Function,
    users: FxHashMap<Value, Vec<InstId>>,
    /// Values that have their new type, while their neighbours may not.
    pending: Vec<(Value, Type)>,
}

impl<'a> Typing<'a> {
    fn new(program: &'a dyn Program, function: &'a mut Function) -> Self {
        let mut users = FxHashMap::<_, Vec<_>>::default();
        for (id, inst) in function.placed() {
            inst.args.iter().filter(|arg| !arg.is_constant()).for_each(|&arg| users.entry(arg).or_default().push(id));
        }
        Self { program, pool: program.pool(), function, users, pending: Vec::new() }
    }

    fn calls(&self) -> Vec<(InstId, Symbol)> {
        let call = |(id, inst): (_, &Inst)| if let Op::Call(callee) = inst.op { Some((id, callee)) } else { None };
        self.function.placed().filter_map(call).collect()
    }

    fn assign(&mut self, value: Value, handle: Type) {
        self.visit(value, handle);
        self.spread();
    }

    fn assign_argument(&mut self, user: InstId, position: usize, handle: Type) {
        self.visit_argument(user, position, handle);
        self.spread();
    }

    fn retype(&mut self, value: Value, handle: Type) {
        match value {
            Value::Param(index) => self.function.params[index as usize] = handle,
            Value::Inst(id) => self.function[id].ty = handle,
            _ => unreachable!("a constant is replaced, not retyped"),
        }
        self.pending.push((value, handle));
    }

    /// Retypes a parameter, or an instruction that merely passes a value on.
    fn visit(&mut self, value: Value, handle: Type) {
        let passes_on = self.function.definition(value).is_none_or(|inst| match inst.op {
            Op::Load(_) => handle_is_in_memory(inst),
            op => carries(op),
        });
        if passes_on && is_plain(self.function.type_of(self.pool, value)) {
            self.retype(value, handle);
        }
    }

    fn visit_argument(&mut self, user: InstId, position: usize, handle: Type) {
        let Some(&arg) = self.function[user].args.get(position) else { return };
        let ty = self.function.type_of(self.pool, arg);
        let is_flags = self
            .function
            .definition(arg)
            .map_or(arg.is_constant(), |inst| matches!(inst.op, Op::Load(_)) && !handle_is_in_memory(inst));
        self.function[user].args[position] = match arg {
            Value::Zero(Type::Ptr(_)) => Value::Zero(handle),
            Value::Undef(_) if is_plain(ty) => Value::Undef(handle),
            _ if ty == Type::I32 && is_flags => self.sampler(arg, handle, user),
            _ if arg.is_constant() => arg,
            _ => return self.visit(arg, handle),
        };
    }

    /// A sampler is a constant, so it may stand first in the function.
    fn sampler(&mut self, flags: Value, handle: Type, user: InstId) -> Value {
        let flags = match self.function.definition(flags) {
            Some(load) => constant_data(self.program, load.args[0]).filter(|data| matches!(data, Value::Int(32, _))),
            None => Some(flags),
        };
        let flags = flags.unwrap_or(Value::Undef(Type::I32));
        let inst = Inst::new(Op::Intrinsic(Intrinsic::ConstantSampler), handle, [flags], self.function[user].origin);
        let id = self.function.add_inst(inst);
        self.function[BlockId::ENTRY].insts.insert(0, id);
        Value::Inst(id)
    }

    fn spread(&mut self) {
        while let Some((value, handle)) = self.pending.pop() {
            if let Value::Inst(id) = value {
                match self.function[id].op {
                    Op::Load(_) => self.visit_variable(self.function[id].args[0], handle),
                    op if carries(op) => {
                        let first = usize::from(op == Op::Select);
                        (first..self.function[id].args.len()).for_each(|at| self.visit_argument(id, at, handle));
                    }
                    _ => {}
                }
            }
            for user in self.users.remove(&value).unwrap_or_default() {
                match self.function[user].op {
                    Op::Store(_) => self.visit_variable(self.function[user].args[0], handle),
                    op if carries(op) => self.visit(Value::Inst(user), handle),
                    _ => {}
                }
            }
        }
    }

    fn visit_variable(&mut self, pointer: Value, handle: Type) {
        let Value::Inst(id) = pointer else { return };
        let Op::Alloca(Type::Ptr(_) | Type::I32, _) = self.function[id].op else { return };
        self.function[id].op = Op::Alloca(handle, 0);
        for user in self.users.remove(&pointer).unwrap_or_default() {
            match self.function[user].op {
                Op::Load(_) => self.visit(Value::Inst(user), handle),
                Op::Store(_) if self.function[user].args[0] == pointer => self.visit_argument(user, 1, handle),
                _ => {}
            }
        }
    }
}

fn carries(op: Op) -> bool {
    matches!(op, Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::Bitcast | CastOp::AddrSpace))
}

/// An `i32` that is loaded from a global is a sampler's flags, not the sampler.
fn handle_is_in_memory(load: &Inst) -> bool {
    load.ty != Type::I32 || !load.args[0].is_constant()
}

//! The functions that a kernel calls and no module defines: those of OpenCL C, `__spirv_*` and `llvm.spv.*`.
//!
//! Each family turns a name and arguments into instructions, whose signatures then check the types.

mod conversions;
mod enqueue;
mod groups;
mod images;
mod instructions;
mod intrinsics;
mod mangling;
mod maths;
mod memory;
mod pipes;
mod relational;
mod signature;
mod spirv;
mod synchronisation;
mod work_items;

use spvd_ir::{Header, Inst, Intrinsic, Refusal, Type, Value, refuse};

use self::signature::{Arg, Args, mismatch};
use crate::writer::{Writer, Written};

pub(super) use self::mangling::{Parameter, Parameters, demangle};

/// How the builtins of vendors' extensions start.
const VENDOR_PREFIXES: [&str; 13] = [
    "intel_sub_group_",
    "intel_convert_",
    "amd_bfe",
    "amd_bfm",
    "amd_bitalign",
    "amd_bytealign",
    "amd_lerp",
    "amd_m",
    "amd_pack",
    "amd_qsad",
    "amd_sad",
    "amd_unpack",
    "arm_dot",
];

/// A call of what may be a builtin.
struct Call<'a> {
    name: &'a str,
    /// The parameter types as the symbol spells them, if it is mangled.
    mangled: &'a str,
    result: Type,
    /// The type that it returns through its first parameter.
    returned: Option<Type>,
    values: &'a [Value],
    args: Args,
}

impl<'a> Call<'a> {
    fn new(name: &'a str, mangled: &'a str, inst: &'a Inst) -> Self {
        let args = inst.args.iter().copied().map(Arg::Given).collect();
        Self { name, mangled, result: inst.ty, returned: None, values: &inst.args, args }
    }

    fn arguments<const N: usize>(&self) -> Result<[Arg; N], Refusal> {
        self.args[..].try_into().map_err(|_| mismatch())
    }

    /// The arguments, with others before them.
    fn after(&self, first: impl IntoIterator<Item = Arg>) -> Args {
        first.into_iter().chain(self.args.iter().copied()).collect()
    }

    fn parameter(&self, position: usize) -> Option<Parameter<'a>> {
        Parameters::new(self.mangled).nth(position)
    }

    /// Whether a parameter is, or points to, signed integers. IR types do not tell.
    fn is_signed(&self, position: usize) -> Result<bool, Refusal> {
        match self.parameter(position) {
            Some(Parameter::Number { signed, .. }) => Ok(signed),
            _ => refuse!("its name does not tell whether its arguments are signed"),
        }
    }

    /// Whether a parameter has a class that OpenCL C lacks, as in a C++ library's `min(Interval, Interval)`.
    fn is_users_overload(&self) -> bool {
        let is_own = |name: &str| ["ocl_", "memory_", "ndrange_t", "clk_"].iter().any(|start| name.starts_with(start));
        let mut parameters = Parameters::new(self.mangled);
        parameters.any(|parameter| matches!(parameter, Parameter::Named(name) if !is_own(name)))
            || parameters.is_at_nested_name()
    }

    fn explain(&self, written: Written) -> Written {
        let explained = |refusal: Refusal| format!("cannot call the builtin `{}`: {}", self.name, refusal.message);
        written.map_err(|refusal| Refusal::new(explained(refusal)))
    }
}

/// Writes a call if its name is one of the family's.
type Family<'a> = fn(&mut Writer<'a>, &Call) -> Option<Written>;

impl<'a> Writer<'a> {
    /// The families of OpenCL C, the most used first.
    const FAMILIES: [Family<'a>; 13] = [
        Self::maths_function,
        Self::work_item_function,
        Self::relational_function,
        Self::conversion_function,
        Self::vector_memory_function,
        Self::barrier_function,
        Self::atomic_function,
        Self::group_function,
        Self::memory_function,
        Self::image_function,
        Self::event_function,
        Self::clock_function,
        Self::vendor_function,
    ];

    /// Writes a call of an undefined function, if that is a builtin.
    pub(super) fn builtin(&mut self, callee: &Header, inst: &Inst) -> Option<Written> {
        let symbol = &*callee.name;
        let demangled = demangle(symbol);
        let (name, mangled) = demangled.unwrap_or((symbol, ""));
        let mut call = Call::new(name, mangled, inst);
        let written = if let Some(name) = name.strip_prefix("__spirv_") {
            call.returned = callee.function().and_then(|function| function.params.first()?.pointee);
            self.spirv_function(name, &call)?
        } else if let Some(name) = name.strip_prefix("__") {
            call.name = name;
            self.runtime_function(&call)?
        } else if demangled.is_some() || symbol == "printf" {
            let written = Self::FAMILIES.iter().find_map(|family| family(self, &call))?;
            if written.is_err() && call.is_users_overload() {
                return None;
            }
            written
        } else {
            return None;
        };
        Some(call.explain(written))
    }

    /// The functions that Clang calls for what OpenCL C cannot declare, without their leading underscores.
    fn runtime_function(&mut self, call: &Call) -> Option<Written> {
        match call.name {
            "translate_sampler_initializer" => Some(self.constant_sampler(call)),
            "to_global" | "to_local" | "to_private" => self.memory_function(call),
            _ => self.pipe_function(call).or_else(|| self.block_function(call)),
        }
    }

    fn vendor_function(&mut self, call: &Call) -> Option<Written> {
        let is_known = VENDOR_PREFIXES.iter().any(|prefix| call.name.starts_with(prefix));
        is_known.then(|| refuse!("it needs a vendor extension"))
    }

    pub fn kernel_intrinsic(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Written {
        if intrinsic == Intrinsic::Memcpy {
            return self.copy_memory(inst);
        }
        let call = Call::new(intrinsic.name(), "", inst);
        match self.spv_intrinsic(intrinsic, &call) {
            Some(written) => call.explain(written),
            None => refuse!("`{intrinsic}` is not supported in kernels"),
        }
    }
}

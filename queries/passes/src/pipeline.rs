//! The passes in their order, and the targets that each is for.

use std::borrow::Cow;

use spvd_ir::{Binding, Failure, Function, FunctionHeader, Header, Layout, Program, Symbol, print};

use crate::{
    Api, ConventionOf, Dialect, FloatControl, HeldBy, PointerModel, Shapes, Signatures, Target, allocas, bfloat,
    builtins, described, device, fast_math, freeze, host, interface, intrinsics, legalize, library_atomics, loop_hints,
    memory, pointers, promote, provenance, spir, structurize, traps, weak,
};

/// What only the whole module can tell a function. Most are told nothing, and so are shared between modules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleFacts {
    /// The functions that it calls which may trap.
    pub trapping: Vec<Symbol>,
    /// Whether it runs in a pixel shader, whose helper invocations do not write memory.
    pub runs_in_helpers: bool,
    /// For a module's initializer or finalizer: the variables to fill and the functions to call, in order.
    pub steps: Vec<Symbol>,
}

impl ModuleFacts {
    pub const NONE: &Self = &Self { trapping: Vec::new(), runs_in_helpers: false, steps: Vec::new() };
}

/// A function to prepare, and its surroundings.
pub struct Input<'a> {
    pub program: &'a dyn Program,
    pub target: &'a Target,
    pub layout: &'a Layout<'a>,
    pub held_by: &'a HeldBy<'a>,
    pub convention_of: &'a ConventionOf<'a>,
    pub facts: &'a ModuleFacts,
    pub symbol: Symbol,
    /// With the attributes that [`Program::header`] hides from other functions.
    pub header: &'a Header,
    /// Whether it is prepared as an entry point, rather than to be called.
    pub is_entry: bool,
}

/// A function on its way through the passes, with what they have learnt of it.
pub struct Prepared<'f> {
    /// Each pass first looks whether it has work, so some functions are never copied.
    pub function: Cow<'f, Function>,
    pub signatures: Signatures,
    /// A kernel's signature as the host sees it, if that is not its own.
    pub entry_signature: Option<FunctionHeader>,
    /// Whether it has a trap of its own.
    pub traps: bool,
    /// The resources that it binds, whether or not it uses them.
    pub declared: Vec<Binding>,
    /// Whether a non-uniform value goes where the function cannot follow it.
    pub non_uniform_escapes: bool,
    /// What a shader must ask of its device, each for floats of so many bits.
    pub float_controls: Vec<(FloatControl, u16)>,
    /// Whether each call of an intrinsic is known to fit its signature.
    has_checked_calls: bool,
}

pub struct Pass {
    pub name: &'static str,
    applies: fn(&Target) -> bool,
    run: fn(&Input, &mut Prepared) -> Result<(), Failure>,
}

/// Whether a function's own variables are reached by logical pointers.
fn is_logical(target: &Target) -> bool {
    target.pointer_model(0) == PointerModel::Logical
}

pub const PASSES: &[Pass] = &[
    Pass { name: "check-allocas", applies: |_| true, run: |_, it| Ok(allocas::check_allocas(&it.function)?) },
    Pass {
        name: "inline-trapping",
        applies: |target| target.api == Api::OpenCl,
        run: |input, it| traps::inline_trapping(input.program, input.layout, &input.facts.trapping, &mut it.function),
    },
    Pass {
        name: "type-handles",
        applies: |target| target.dialect == Dialect::Spir,
        run: |input, it| {
            it.signatures = spir::type_handles(input.program, input.symbol, input.header, &mut it.function)?;
            Ok(())
        },
    },
    Pass { name: "adapt-host", applies: |target| target.dialect == Dialect::Host, run: host::adapt },
    Pass {
        name: "promote",
        applies: |target| is_logical(target) && target.dialect != Dialect::Host,
        run: |input, it| promote::inline_and_promote(input.program, input.layout, &mut it.function),
    },
    Pass {
        name: "bind-described",
        applies: |target| target.api == Api::Vulkan,
        run: |input, it| Ok(described::bind_described(input.program, input.layout, input.is_entry, &mut it.function)?),
    },
    Pass {
        name: "builtins",
        applies: |_| true,
        run: |input, it| Ok(builtins::recognise_builtins(input.program, input.target, &mut it.function)?),
    },
    Pass {
        name: "weak-symbols",
        applies: |_| true,
        run: |input, it| weak::resolve_weak_symbols(input.program, &mut it.function),
    },
    Pass {
        name: "library-atomics",
        applies: |_| true,
        run: |input, it| Ok(library_atomics::replace_calls(input.program, input.target.api, &mut it.function)?),
    },
    Pass {
        name: "variadics",
        applies: |target| target.api == Api::OpenCl,
        run: |input, it| spir::pass_variadics_in_memory(input, &mut it.signatures, &mut it.function),
    },
    Pass {
        name: "kernel-parameters",
        applies: |target| target.api == Api::OpenCl,
        run: |input, it| {
            it.entry_signature = spir::wrap_kernel_parameters(input, &it.signatures, &mut it.function);
            Ok(())
        },
    },
    Pass {
        name: "copy-constants",
        applies: |target| !is_logical(target),
        run: |input, it| {
            spir::copy_private_constants(input.program, input.layout, (input.symbol, input.is_entry), &mut it.function)
        },
    },
    Pass {
        name: "traps",
        applies: |_| true,
        run: |input, it| {
            it.traps = traps::unwind(input, &mut it.function)?;
            Ok(())
        },
    },
    Pass {
        name: "fast-math",
        applies: |_| true,
        run: |input, it| {
            fast_math::complete_flags(input.program, input.target, &mut it.function);
            if input.target.api == Api::Vulkan {
                it.float_controls = fast_math::float_controls(input.layout.pool, &it.function);
            }
            Ok(())
        },
    },
    Pass {
        name: "intrinsics",
        applies: |_| true,
        run: |input, it| {
            it.has_checked_calls = true;
            Ok(intrinsics::expand_intrinsics(input.layout.pool, input.target.api, &mut it.function)?)
        },
    },
    Pass {
        name: "bfloat",
        applies: |_| true,
        run: |input, it| Ok(bfloat::widen(input.layout.pool, input.target.api, &mut it.function)?),
    },
    Pass { name: "freeze", applies: |_| true, run: |input, it| Ok(freeze::contain_poison(input, &mut it.function)?) },
    Pass {
        name: "lay-out-memory",
        applies: |target| target.api == Api::OpenCl,
        run: |input, it| Ok(memory::lay_out_memory(input.layout, &mut it.function)?),
    },
    Pass {
        name: "device-addresses",
        applies: |target| target.api == Api::Vulkan,
        run: |input, it| Ok(device::lower_device_addresses(input.layout, &mut it.function)?),
    },
    Pass {
        name: "logical-pointers",
        applies: is_logical,
        run: |input, it| {
            it.non_uniform_escapes = provenance::non_uniform_escapes(input.layout.pool, &it.function);
            let shapes = Shapes::new(input.layout);
            it.declared = pointers::logical_pointers(
                input.program,
                &shapes,
                input.held_by,
                input.target.dialect,
                &mut it.function,
            )?;
            Ok(())
        },
    },
    Pass {
        name: "return-after-calls",
        applies: |_| true,
        run: |_, it| {
            traps::return_after_calls(&mut it.function);
            Ok(())
        },
    },
    Pass {
        name: "legalize",
        applies: |_| true,
        run: |input, it| Ok(legalize::legalize(input.layout.pool, input.target, &mut it.function)?),
    },
    Pass {
        name: "narrow-integers",
        applies: |target| target.api == Api::Vulkan,
        run: |input, it| {
            let pool = input.layout.pool;
            if input.target.dialect == Dialect::Host || host::has_only_local_narrow_integers(pool, &it.function) {
                host::narrow_integers(pool, &mut it.function)?;
            }
            Ok(())
        },
    },
    Pass {
        name: "loop-hints",
        applies: |target| target.api == Api::OpenCl,
        run: |input, it| {
            loop_hints::mark_hinted_loops(input.layout.pool, &mut it.function);
            Ok(())
        },
    },
    Pass {
        name: "stop-at-discard",
        applies: |target| target.api == Api::Vulkan,
        run: |input, it| {
            Ok(interface::stop_at_discard(input.layout.pool, input.target.can_demote(), &mut it.function)?)
        },
    },
    Pass {
        name: "structurize",
        applies: |target| target.api == Api::Vulkan,
        run: |input, it| Ok(structurize::structurize(input.layout.pool, input.target, &mut it.function)?),
    },
];

impl<'f> Prepared<'f> {
    pub fn new(function: Cow<'f, Function>) -> Self {
        let (signatures, declared, non_uniform_escapes, has_checked_calls) = Default::default();
        Self {
            function,
            float_controls: Vec::new(),
            entry_signature: None,
            traps: false,
            signatures,
            declared,
            non_uniform_escapes,
            has_checked_calls,
        }
    }

    /// A function that the module imports, which has only a signature.
    pub fn import(program: &dyn Program, symbol: Symbol, header: &Header) -> Self {
        let signatures = spir::evident_signature(program, symbol, header).map(|it| (symbol, it)).into_iter().collect();
        Self { signatures, ..Self::new(Cow::Owned(Function::default())) }
    }
}

/// Runs those of `passes` that the target needs. After all of [`PASSES`], the function is fit to be written.
///
/// # Panics
///
/// In a debug build, if a pass leaves the function ill-formed.
pub fn prepare<'f>(input: &Input, body: &'f Function, passes: &[Pass]) -> Result<Prepared<'f>, Failure> {
    let mut prepared = Prepared::new(Cow::Borrowed(body));
    for pass in passes.iter().filter(|pass| (pass.applies)(input.target)) {
        (pass.run)(input, &mut prepared)?;
        // The reader has checked what no pass has changed.
        if cfg!(debug_assertions)
            && let Cow::Owned(function) = &prepared.function
            && let Err(fault) = function.verify(input.layout.pool, prepared.has_checked_calls)
        {
            let text = print(input.program, &[(input.symbol, function)]);
            panic!("the pass `{}` broke `@{}`: {fault}\n{text}", pass.name, input.header.name);
        }
    }
    Ok(prepared)
}

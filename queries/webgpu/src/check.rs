//! Asking naga, as wgpu does.

use std::{cell::Cell, error::Error, fmt::Debug, iter, thread};

use naga::{
    front::spv,
    valid::{Capabilities, TypeError, ValidationError, ValidationFlags, Validator, WidthError},
};
use rspirv::spirv;

use crate::{Refusal, editor::offsets};

/// WGSL's limit. naga has none, and would run out of stack.
const MAX_NESTING: usize = 127;
/// An unoptimised naga needs more than a thread's usual stack for that depth.
const STACK_BYTES: usize = 64 << 20;

pub fn check(words: &[u32]) -> Result<(), Refusal> {
    if let offset @ Some(_) = too_deep(words) {
        let message = format!("wgpu cannot load this: its control flow nests more than {MAX_NESTING} deep");
        return Err(Refusal { message, offset });
    }
    let refusal = |message| Refusal { message, offset: None };
    thread::scope(|scope| {
        let loader = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || load(words));
        let loader = loader.map_err(|error| refusal(format!("cannot start a thread for naga: {error}")))?;
        // naga asserts where it meets some things that it lacks.
        loader.join().map_err(|_| refusal("wgpu cannot load this: naga crashes on it".to_owned()))?
    })
}

/// The offset of the first construct that is nested too deeply.
fn too_deep(words: &[u32]) -> Option<usize> {
    let mut open_merges = Vec::new();
    offsets(words).find(|&at| {
        match (spirv::Op::from_u32(words[at] & 0xffff), words.get(at + 1)) {
            (Some(spirv::Op::SelectionMerge | spirv::Op::LoopMerge), Some(merge)) => open_merges.push(merge),
            (Some(spirv::Op::Label), Some(label)) => open_merges.retain(|merge| *merge != label),
            _ => {}
        }
        open_merges.len() > MAX_NESTING
    })
}

fn load(words: &[u32]) -> Result<(), Refusal> {
    let parse = |strict_capabilities| {
        let options = spv::Options { adjust_coordinate_space: false, strict_capabilities, ..Default::default() };
        let read = Cell::new(0usize);
        let parsed = spv::Frontend::new(words.iter().copied().inspect(|_| read.set(read.get() + 1)), &options).parse();
        parsed.map_err(|error| Refusal {
            message: describe(&error),
            offset: read.get().checked_sub(1).filter(|_| read.get() < words.len()),
        })
    };
    // What needs a capability has a place in the source, which the capability has not.
    let module = parse(true).map_err(|strict| parse(false).err().unwrap_or(strict))?;
    // A device's own features are the engine's to check.
    match Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
        Ok(_) => Ok(()),
        Err(error) => {
            let innermost = error.spans().filter_map(|(span, _)| span.to_range()).last();
            let offset = innermost.map(|bytes| bytes.end.saturating_sub(1) / 4);
            Err(Refusal { message: describe(error.as_inner()), offset })
        }
    }
}

fn describe(error: &(dyn Error + 'static)) -> String {
    let causes = iter::successors(Some(error), |error| (*error).source());
    let reason = match error.downcast_ref() {
        Some(&spv::Error::UnsupportedBuiltIn(number)) => {
            format!("lacks the builtin {}", name(spirv::BuiltIn::from_u32(number), number))
        }
        Some(&spv::Error::UnsupportedImageDim(number)) => {
            format!("lacks {} images", name(spirv::Dim::from_u32(number), number).trim_start_matches("Dim"))
        }
        Some(&spv::Error::UnsupportedExecutionModel(number)) => {
            format!("lacks the stage {}", name(spirv::ExecutionModel::from_u32(number), number))
        }
        Some(&spv::Error::UnsupportedExecutionMode(number)) => {
            format!("lacks the execution mode {}", name(spirv::ExecutionMode::from_u32(number), number))
        }
        Some(&spv::Error::UnsupportedStorageClass(number)) => match spirv::StorageClass::from_u32(number) {
            Some(spirv::StorageClass::Image) => "lacks atomic operations on images".to_owned(),
            class => format!("lacks pointers of the storage class {}", name(class, number)),
        },
        Some(spv::Error::UnsupportedInstruction(_, op)) => format!("lacks the instruction Op{op:?}"),
        Some(spv::Error::UnsupportedCapability(capability)) => format!("lacks the capability {capability:?}"),
        Some(spv::Error::UnsupportedExtension(name)) => format!("lacks the extension {name}"),
        Some(spv::Error::InvalidTypeWidth(bytes)) => format!("lacks numbers of {} bits", 8 * bytes),
        Some(spv::Error::InconsistentComparisonSampling(_)) => {
            "cannot sample one texture, or with one sampler, both with and without a comparison".to_owned()
        }
        _ if let Some(ValidationError::Type {
            source: TypeError::WidthError(WidthError::Invalid(_, bytes)), ..
        }) = error.downcast_ref() =>
        {
            format!("lacks numbers of {} bits", 8 * bytes)
        }
        _ => format!("says: {}", causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")),
    };
    format!("wgpu cannot load this: naga {reason}")
}

fn name(known: Option<impl Debug>, number: u32) -> String {
    known.map_or_else(|| number.to_string(), |known| format!("{known:?}"))
}

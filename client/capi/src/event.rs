//! Events as C structures that own everything they point to.

use std::{any::Any, ffi::c_char, path::Path, ptr};

use spvd_client::{
    Diagnostic, Event, Failure, Update,
    reflection::{Binding, EntryPoint, Stage},
};

use crate::{arguments::SpvdMacro, boundary::c_string};

/// In the order of the bits of `VkShaderStageFlagBits`.
const STAGE_BITS: [Stage; 14] = [
    Stage::Vertex,
    Stage::TessellationControl,
    Stage::TessellationEvaluation,
    Stage::Geometry,
    Stage::Fragment,
    Stage::Compute,
    Stage::Task,
    Stage::Mesh,
    Stage::RayGeneration,
    Stage::AnyHit,
    Stage::ClosestHit,
    Stage::Miss,
    Stage::Intersection,
    Stage::Callable,
];

/// Ignore a kind that you do not know: later versions may add some.
#[repr(C)]
#[derive(Default)]
pub enum SpvdEventKind {
    /// A module was built, and its output is in place.
    Built = 1,
    /// A module, or the manifest, was refused. The last good output stays.
    Failed = 2,
    /// A module's source is gone. Its last output stays.
    Removed = 3,
    /// The first build of everything has been reported.
    #[default]
    Ready = 4,
}

/// Something that happened to a module. Fields that its kind has no use for are zero or NULL.
/// Only the library makes these, and later versions may add fields at the end.
#[repr(C)]
#[derive(Default)]
pub struct SpvdEvent {
    pub kind: SpvdEventKind,
    /// The next event of a list from `spvd_build`.
    pub next: *const SpvdEvent,
    /// The module's name, such as "blur" for blur.hlsl.
    pub name: *const c_char,
    /// The file that holds the module. Empty for IR that was compiled from memory.
    pub output: *const c_char,

    /// BUILT: grows with each build of this module.
    pub generation: u64,
    /// BUILT: whether the words differ from the last good ones. True of the first that a watch gives.
    pub changed: bool,
    /// BUILT: whether it takes more than a new pipeline to use them.
    pub interface_changed: bool,
    /// BUILT: the SPIR-V module.
    pub words: *const u32,
    pub word_count: usize,
    /// BUILT
    pub entry_points: *const SpvdEntryPoint,
    pub entry_point_count: usize,
    /// BUILT: by set, then binding.
    pub bindings: *const SpvdBinding,
    pub binding_count: usize,
    /// BUILT: the bytes of the largest block of push constants.
    pub push_constant_size: u64,
    /// BUILT: the whole interface, as `spvd reflect` prints it.
    pub reflection_json: *const c_char,

    /// FAILED: every diagnostic with its source line, for people.
    pub message: *const c_char,
    /// FAILED: at least one.
    pub diagnostics: *const SpvdDiagnostic,
    pub diagnostic_count: usize,

    /// BUILT: what the front end warned of.
    pub warnings: *const SpvdDiagnostic,
    pub warning_count: usize,
    /// BUILT: `name` without the permutation.
    pub shader: *const c_char,
    /// BUILT: which of the shader's permutations this is, by the macros' names.
    pub permutation: *const SpvdMacro,
    pub macro_count: usize,
    /// BUILT: equal for modules that have the same words. NULL for IR files.
    pub digest: *const c_char,
}

/// A shader or kernel that the host can start.
#[repr(C)]
pub struct SpvdEntryPoint {
    pub name: *const c_char,
    /// A `VkShaderStageFlagBits`, or 0 for an OpenCL kernel.
    pub stage: u32,
    /// All 0 if it states none.
    pub workgroup_size: [u32; 3],
}

/// A descriptor, or an array of them.
#[repr(C)]
pub struct SpvdBinding {
    /// Empty if it has none.
    pub name: *const c_char,
    pub set: u32,
    pub binding: u32,
    /// A `VkDescriptorType`.
    pub descriptor_type: u32,
    /// 0 for an unbounded array.
    pub count: u32,
    /// The bytes that a buffer needs, without an unbounded array at its end.
    pub size: u64,
}

/// Why an input was refused, or a warning about it.
#[repr(C)]
pub struct SpvdDiagnostic {
    pub file: *const c_char,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
    pub message: *const c_char,
}

/// The event comes first, so a pointer to it is a pointer to this.
#[repr(C)]
struct Owned {
    event: SpvdEvent,
    storage: Storage,
}

impl SpvdEvent {
    /// NULL if there are none.
    pub(crate) fn list(events: impl IntoIterator<Item = Event, IntoIter: DoubleEndedIterator>) -> *mut Self {
        events.into_iter().rfold(ptr::null_mut(), |next, event| {
            let mut storage = Storage::default();
            let event = match event {
                Event::Built(update) => storage.built(update),
                Event::Failed(failure) => storage.failed(&failure),
                Event::Removed(removal) => storage.about(SpvdEventKind::Removed, &removal.module, &removal.output),
                Event::Ready => Self::default(),
                _ => return next,
            };
            Box::into_raw(Box::new(Owned { event: Self { next, ..event }, storage })).cast()
        })
    }

    pub(crate) unsafe fn free(mut list: *mut Self) {
        while !list.is_null() {
            // SAFETY: `list` made each link from a box, and the caller gives it up.
            list = unsafe { Box::from_raw(list.cast::<Owned>()) }.event.next.cast_mut();
        }
    }
}

/// Keeps alive the arrays that an event points into. Moving a `Vec` does not move its elements.
#[derive(Default)]
struct Storage(Vec<Box<dyn Any>>);

impl Storage {
    fn array<T: 'static>(&mut self, elements: Vec<T>) -> (*const T, usize) {
        let view = (if elements.is_empty() { ptr::null() } else { elements.as_ptr() }, elements.len());
        self.0.push(Box::new(elements));
        view
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.array(c_string(text).into_bytes_with_nul()).0.cast()
    }

    fn about(&mut self, kind: SpvdEventKind, module: &str, output: &Path) -> SpvdEvent {
        SpvdEvent { kind, name: self.text(module), output: self.text(&output.to_string_lossy()), ..Default::default() }
    }

    fn built(&mut self, update: Update) -> SpvdEvent {
        let reflection = &*update.reflection;
        let entry_points = reflection.entry_points.iter().map(|entry| self.entry_point(entry)).collect();
        let (entry_points, entry_point_count) = self.array(entry_points);
        let bindings = reflection.bindings.iter().map(|binding| self.binding(binding)).collect();
        let (bindings, binding_count) = self.array(bindings);
        let (warnings, warning_count) = self.diagnostics(&update.warnings);
        let pair = |(name, value): (&String, &String)| SpvdMacro { name: self.text(name), value: self.text(value) };
        let permutation = update.permutation.iter().map(pair).collect();
        let (permutation, macro_count) = self.array(permutation);
        let (words, word_count) = self.array(update.words);
        SpvdEvent {
            generation: update.generation,
            changed: update.changed,
            interface_changed: update.interface_changed,
            words,
            word_count,
            entry_points,
            entry_point_count,
            bindings,
            binding_count,
            push_constant_size: reflection.push_constants.iter().map(|block| block.size).max().unwrap_or(0),
            reflection_json: self.text(&serde_json::to_string(reflection).expect("reflection always serializes")),
            warnings,
            warning_count,
            shader: self.text(&update.shader),
            permutation,
            macro_count,
            digest: update.digest.as_ref().map_or(ptr::null(), |digest| self.text(digest)),
            ..self.about(SpvdEventKind::Built, &update.module, &update.output)
        }
    }

    fn entry_point(&mut self, entry: &EntryPoint) -> SpvdEntryPoint {
        let stage = STAGE_BITS.iter().position(|stage| *stage == entry.stage).map_or(0, |bit| 1 << bit);
        SpvdEntryPoint { name: self.text(&entry.name), stage, workgroup_size: entry.workgroup_size.unwrap_or_default() }
    }

    fn binding(&mut self, binding: &Binding) -> SpvdBinding {
        SpvdBinding {
            name: self.text(binding.name.as_deref().unwrap_or_default()),
            set: binding.set,
            binding: binding.binding,
            descriptor_type: binding.kind as u32,
            count: binding.count.unwrap_or(0),
            size: binding.size,
        }
    }

    fn diagnostics(&mut self, diagnostics: &[Diagnostic]) -> (*const SpvdDiagnostic, usize) {
        let diagnostics = diagnostics.iter().map(|diagnostic| SpvdDiagnostic {
            file: self.text(&diagnostic.file),
            line: diagnostic.line,
            column: diagnostic.column,
            message: self.text(&diagnostic.message),
        });
        let diagnostics = diagnostics.collect();
        self.array(diagnostics)
    }

    fn failed(&mut self, failure: &Failure) -> SpvdEvent {
        let (diagnostics, diagnostic_count) = self.diagnostics(&failure.diagnostics);
        SpvdEvent {
            message: self.text(&failure.to_string()),
            diagnostics,
            diagnostic_count,
            ..self.about(SpvdEventKind::Failed, &failure.module, &failure.output)
        }
    }
}

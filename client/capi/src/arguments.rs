//! Reads what C passes in. A NULL or a malformed string is an error that names the argument.

use std::ffi::{CStr, c_char};

use spvd_client::{Error, Options, Project};

/// Keep resources that are declared but unused.
pub const SPVD_PRESERVE_BINDINGS: u32 = 1;
/// Turn `!dbg` into `OpLine`.
pub const SPVD_DEBUG_LINES: u32 = 2;
/// Leave out names.
pub const SPVD_STRIP: u32 = 4;
/// Run `spirv-val` on each module before it is published.
pub const SPVD_VALIDATE: u32 = 8;
/// Look at watched files in turn, for mounts that give no events.
pub const SPVD_POLL_FILES: u32 = 16;

/// What to build or watch, as the arguments of `spvd build`. All zero means the nearest `spvd.toml`.
#[repr(C)]
pub struct SpvdProject {
    /// Files to link into one module, or one directory of modules, or none for the modules of a manifest.
    pub inputs: *const *const c_char,
    pub input_count: usize,
    /// The output file or directory. May be NULL.
    pub output: *const c_char,
    /// The manifest to use instead of the nearest. May be NULL.
    pub manifest: *const c_char,
    /// Such as "vulkan1.3". NULL lets the manifest or the triple decide.
    pub target_env: *const c_char,
    /// `SPVD_STRIP` and the like, joined with `|`.
    pub flags: u32,
}

impl SpvdProject {
    pub(crate) unsafe fn read(raw: *const Self) -> Result<Project, Error> {
        let mut project = Project::default();
        // SAFETY: the caller passes a project whose pointers are NULL or lead to what its fields describe.
        unsafe {
            let raw = reference(raw, "project")?;
            let input = |index| text(*not_null(raw.inputs, "inputs")?.add(index), "inputs").map(Into::into);
            project.inputs = (0..raw.input_count).map(input).collect::<Result<_, _>>()?;
            project.output = optional_text(raw.output, "output")?.map(Into::into);
            project.manifest = optional_text(raw.manifest, "manifest")?.map(Into::into);
            project.options = options(raw.target_env, raw.flags)?;
            project.poll = raw.flags & SPVD_POLL_FILES != 0;
        }
        Ok(project)
    }
}

pub unsafe fn options(target_env: *const c_char, flags: u32) -> Result<Options, Error> {
    let unknown = flags & !(SPVD_PRESERVE_BINDINGS | SPVD_DEBUG_LINES | SPVD_STRIP | SPVD_VALIDATE | SPVD_POLL_FILES);
    if unknown != 0 {
        return Err(Error::Usage(format!("this version of the library has no flags {unknown:#x}")));
    }
    let mut options = Options::default();
    // SAFETY: the caller passes a string or NULL.
    options.target_env = unsafe { optional_text(target_env, "target_env") }?.map(Into::into);
    options.preserve_bindings = flags & SPVD_PRESERVE_BINDINGS != 0;
    options.debug_lines = flags & SPVD_DEBUG_LINES != 0;
    options.strip = flags & SPVD_STRIP != 0;
    options.validate = flags & SPVD_VALIDATE != 0;
    Ok(options)
}

pub fn not_null<T>(pointer: *const T, name: &str) -> Result<*const T, Error> {
    if pointer.is_null() { Err(Error::Usage(format!("`{name}` must not be NULL"))) } else { Ok(pointer) }
}

pub unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Error> {
    // SAFETY: the caller passes a live object or NULL.
    Ok(unsafe { &*not_null(pointer, name)? })
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Error> {
    // SAFETY: the caller passes a string or NULL.
    let text = unsafe { CStr::from_ptr(not_null(pointer, name)?) };
    text.to_str().map_err(|_| Error::Usage(format!("`{name}` is not UTF-8")))
}

pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>, Error> {
    // SAFETY: the contract is the same.
    (!pointer.is_null()).then(|| unsafe { text(pointer, name) }).transpose()
}

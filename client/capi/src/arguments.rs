//! Reads what C passes in. A NULL or a malformed string is an error that names the argument.

use std::ffi::{CStr, c_char};

use spvd_client::{Error, HlslLayout, Language, Options, Project, RegisterClass, ShaderStage, SourceOptions};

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
/// The sources are HLSL, as with `-x hlsl`. A file that ends in `.hlsl` needs none when it is named or matched.
pub const SPVD_HLSL: u32 = 32;
/// Lay out HLSL's buffers as Direct3D does, and not as DXC does for Vulkan.
pub const SPVD_HLSL_PACKED_LAYOUT: u32 = 64;
/// Give HLSL's `half` 16 bits.
pub const SPVD_HLSL_16BIT_TYPES: u32 = 128;
/// Write the source, with its scopes, types and variables, for a debugger.
pub const SPVD_DEBUG_INFO: u32 = 256;
/// Let the driver treat all floating point as fast.
pub const SPVD_FAST_MATH: u32 = 512;
const FLAGS: u32 = 2 * SPVD_FAST_MATH - 1;

/// A macro and its value.
#[repr(C)]
pub struct SpvdMacro {
    pub name: *const c_char,
    /// NULL means "1".
    pub value: *const c_char,
}

/// What a front end is told. Zero it, set `size`, and fill in what you need.
#[repr(C)]
pub struct SpvdSourceOptions {
    /// `sizeof(SpvdSourceOptions)`, so that later versions can add fields.
    pub size: usize,
    /// The `VkShaderStageFlagBits` of the vertex, fragment or compute stage. 0 lets each source decide.
    pub stage: u32,
    /// The entry points. With none, it is "main".
    pub entries: *const *const c_char,
    pub entry_count: usize,
    pub defines: *const SpvdMacro,
    pub define_count: usize,
    /// The directories where headers are looked for.
    pub include: *const *const c_char,
    pub include_count: usize,
    /// What is added to HLSL's b, t, s and u registers to make their bindings. 0 leaves it to the manifest.
    pub register_shift: [u32; 4],
}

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
    pub(crate) unsafe fn read(raw: *const Self, source: *const SpvdSourceOptions) -> Result<Project, Error> {
        let mut project = Project::default();
        // SAFETY: the caller passes a project whose pointers are NULL or lead to what its fields describe.
        unsafe {
            let raw = reference(raw, "project")?;
            project.inputs = texts(raw.inputs, raw.input_count, "inputs")?;
            project.output = optional_text(raw.output, "output")?.map(Into::into);
            project.manifest = optional_text(raw.manifest, "manifest")?.map(Into::into);
            project.options = options(raw.target_env, raw.flags, source)?;
            project.poll = raw.flags & SPVD_POLL_FILES != 0;
        }
        Ok(project)
    }
}

impl SpvdMacro {
    pub(crate) unsafe fn read<'a>(
        raw: *const Self,
        count: usize,
        name: &str,
    ) -> Result<Vec<(&'a str, &'a str)>, Error> {
        // SAFETY: the caller passes `count` macros, each with a string and a string or NULL.
        let one = |index| unsafe {
            let raw = &*not_null(raw, name)?.add(index);
            Ok((text(raw.name, name)?, optional_text(raw.value, name)?.unwrap_or("1")))
        };
        (0..count).map(one).collect()
    }
}

impl SpvdSourceOptions {
    unsafe fn read(&self) -> Result<SourceOptions, Error> {
        if self.size != size_of::<Self>() {
            return Err(Error::Usage("`source->size` is not this library's `sizeof(SpvdSourceOptions)`".to_owned()));
        }
        let mut source = SourceOptions::default();
        source.stage = match self.stage {
            0 => None,
            0x01 => Some(ShaderStage::Vertex),
            0x10 => Some(ShaderStage::Fragment),
            0x20 => Some(ShaderStage::Compute),
            other => return Err(Error::Usage(format!("spvd compiles no shader of the stage {other:#x}"))),
        };
        // SAFETY: the caller passes arrays of the lengths that it states.
        unsafe {
            source.entries = texts(self.entries, self.entry_count, "entries")?;
            source.include = texts(self.include, self.include_count, "include")?;
            let defines = SpvdMacro::read(self.defines, self.define_count, "defines")?;
            source.defines = defines.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        }
        let classes = [RegisterClass::B, RegisterClass::T, RegisterClass::S, RegisterClass::U];
        source.register_shift = classes.into_iter().zip(self.register_shift).filter(|(_, shift)| *shift > 0).collect();
        Ok(source)
    }
}

pub unsafe fn options(
    target_env: *const c_char,
    flags: u32,
    source: *const SpvdSourceOptions,
) -> Result<Options, Error> {
    let unknown = flags & !FLAGS;
    if unknown != 0 {
        return Err(Error::Usage(format!("this version of the library has no flags {unknown:#x}")));
    }
    let mut options = Options::default();
    // SAFETY: the caller passes a string or NULL.
    options.target_env = unsafe { optional_text(target_env, "target_env") }?.map(Into::into);
    options.preserve_bindings = flags & SPVD_PRESERVE_BINDINGS != 0;
    options.debug_lines = flags & SPVD_DEBUG_LINES != 0;
    options.debug_info = flags & SPVD_DEBUG_INFO != 0;
    options.fast_math = flags & SPVD_FAST_MATH != 0;
    options.strip = flags & SPVD_STRIP != 0;
    options.validate = flags & SPVD_VALIDATE != 0;
    // SAFETY: the caller passes filled-in options or NULL.
    options.source = unsafe { source.as_ref().map(|source| source.read()) }.transpose()?.unwrap_or_default();
    options.source.language = (flags & SPVD_HLSL != 0).then_some(Language::Hlsl);
    options.source.hlsl_layout = (flags & SPVD_HLSL_PACKED_LAYOUT != 0).then_some(HlslLayout::Packed);
    options.source.hlsl_16bit_types = flags & SPVD_HLSL_16BIT_TYPES != 0;
    Ok(options)
}

unsafe fn texts<'a, T: From<&'a str>>(array: *const *const c_char, count: usize, name: &str) -> Result<Vec<T>, Error> {
    // SAFETY: the caller passes `count` strings.
    (0..count).map(|index| unsafe { text(*not_null(array, name)?.add(index), name) }.map(T::from)).collect()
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

//! A compiled module.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use crate::{Reflection, TargetEnv};

/// A compiled module. Cloning it is cheap.
#[derive(Clone)]
pub struct Module {
    pub(crate) words: Arc<Vec<u32>>,
    pub(crate) env: TargetEnv,
    pub(crate) is_shader: bool,
    pub(crate) is_empty: bool,
    pub(crate) interface: Arc<Interface>,
    /// The reflection, if it must also tell what the functions need of a device.
    pub(crate) with_code: Arc<OnceLock<Option<Arc<Reflection>>>>,
}

impl Module {
    /// The SPIR-V.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The words as a `.spv` file holds them. No copy is made.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// The module as text that `spirv-as` reads.
    pub fn disassemble(&self) -> String {
        crate::disassemble::disassemble(&self.words)
    }

    /// The environment that the module was built for. For a kernel built with none, it is the module's own version.
    pub fn target_env(&self) -> TargetEnv {
        self.env
    }

    /// Whether it is a Vulkan shader module. If so, spirv-val may need `--scalar-block-layout` for HLSL's buffers.
    pub fn is_shader(&self) -> bool {
        self.is_shader
    }

    /// Whether the module has no entry point and exports nothing.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Computed on first use, and again only after an edit of the module's declarations or entry points.
    pub fn reflection(&self) -> Arc<Reflection> {
        let Interface { words, reflection } = &*self.interface;
        let declared = reflection.get_or_init(|| Arc::new(spvd_reflection::reflect(&words())));
        let with_code = || {
            (self.is_shader && spvd_reflection::code_has_requirements(&self.words)).then(|| {
                let mut whole = Reflection::clone(declared);
                whole.vulkan = spvd_reflection::reflect(&self.words).vulkan;
                Arc::new(whole)
            })
        };
        self.with_code.get_or_init(with_code).as_ref().unwrap_or(declared).clone()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Module")
            .field("words", &self.words.len())
            .field("target_env", &self.env)
            .finish_non_exhaustive()
    }
}

/// The module with its names, and with no function but its entry points.
pub(crate) struct Interface {
    words: Box<dyn Fn() -> Vec<u32> + Send + Sync>,
    reflection: OnceLock<Arc<Reflection>>,
}

impl Interface {
    pub fn new(words: impl Fn() -> Vec<u32> + Send + Sync + 'static) -> Self {
        Self { words: Box::new(words), reflection: OnceLock::new() }
    }
}

impl Default for Interface {
    fn default() -> Self {
        Self::new(Vec::new)
    }
}

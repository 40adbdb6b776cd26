//! A finished module, wherever it came from: the compiler, the cache or another compiler.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use spvd_queries::{Options, Reflection, TargetEnv};

use super::foreign;
use crate::digest::Digest;

pub enum Module {
    Compiled(spvd_queries::Module),
    Stored(Stored),
}

/// A module with no compiler behind it.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    #[serde(with = "as_bytes")]
    words: Vec<u32>,
    target_env: String,
    is_shader: bool,
    is_empty: bool,
    /// It can say more than the words do. It is parsed only if someone asks.
    reflection_json: String,
    #[serde(skip)]
    reflection: OnceLock<Arc<Reflection>>,
}

impl Module {
    /// Takes in what another compiler wrote, or says why that will not do.
    pub fn foreign(bytes: &[u8], options: &Options) -> Result<Self, String> {
        let (mut words, outline) = foreign::read(bytes)
            .map_err(|reason| format!("what its front end wrote is not a SPIR-V module: {reason}"))?;
        let reflection = Arc::new(spvd_reflection::reflect(&words)).into();
        if options.strip {
            words = foreign::strip(&words);
        }
        if options.target_env == Some(TargetEnv::WEBGPU) {
            spvd_webgpu::check(&words)?;
        }
        let target_env = options.target_env.map_or(outline.target_env, |env| env.to_string());
        let foreign::Outline { is_shader, is_empty, .. } = outline;
        Ok(Self::Stored(Stored { words, target_env, is_shader, is_empty, reflection_json: String::new(), reflection }))
    }

    /// The form that the cache keeps.
    pub fn to_stored(&self) -> Option<Stored> {
        Some(Stored {
            words: self.words().to_vec(),
            target_env: self.target_env(),
            is_shader: self.is_shader(),
            is_empty: self.is_empty(),
            reflection_json: serde_json::to_string(&self.reflection()).ok()?,
            reflection: OnceLock::new(),
        })
    }

    pub fn words(&self) -> &[u32] {
        match self {
            Self::Compiled(module) => module.words(),
            Self::Stored(module) => &module.words,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.words())
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.bytes())
    }

    /// By spirv-val's name for it.
    pub fn target_env(&self) -> String {
        match self {
            Self::Compiled(module) => module.target_env().to_string(),
            Self::Stored(module) => module.target_env.clone(),
        }
    }

    pub fn is_shader(&self) -> bool {
        match self {
            Self::Compiled(module) => module.is_shader(),
            Self::Stored(module) => module.is_shader,
        }
    }

    /// Whether it has no entry point and exports nothing.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Compiled(module) => module.is_empty(),
            Self::Stored(module) => module.is_empty,
        }
    }

    pub fn reflection(&self) -> Arc<Reflection> {
        match self {
            Self::Compiled(module) => module.reflection(),
            Self::Stored(module) => {
                let parse = || serde_json::from_str(&module.reflection_json).expect("this build of spvd wrote it");
                module.reflection.get_or_init(parse).clone()
            }
        }
    }
}

mod as_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(words))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u32>, D::Error> {
        serde_bytes::ByteBuf::deserialize(from).map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
    }
}

//! The stages, and the names that they go by.

use std::{fmt, path::Path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
}

/// A stage that a name stands for, whether or not Clang compiles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Named {
    Supported(Stage),
    /// With what it is called in a message.
    Unsupported(&'static str),
}

use Named::{Supported, Unsupported};

/// Words of file names and of `[shader("...")]`. One of two letters may also end a name, as in `BlurCS`.
const WORDS: [(Named, &[&str]); 9] = [
    (Supported(Stage::Vertex), &["vs", "vert", "vertex"]),
    (Supported(Stage::Fragment), &["ps", "fs", "frag", "fragment", "pixel"]),
    (Supported(Stage::Compute), &["cs", "comp", "compute"]),
    (Unsupported("geometry"), &["gs", "geom", "geometry"]),
    (Unsupported("hull"), &["hs", "tesc", "hull"]),
    (Unsupported("domain"), &["ds", "tese", "domain"]),
    (Unsupported("mesh"), &["mesh"]),
    (Unsupported("amplification"), &["task", "amplification"]),
    (
        Unsupported("ray tracing"),
        &[
            "rgen",
            "rchit",
            "rahit",
            "rmiss",
            "rint",
            "rcall",
            "raygeneration",
            "closesthit",
            "anyhit",
            "miss",
            "intersection",
            "callable",
        ],
    ),
];

impl Named {
    pub fn from_word(word: &str) -> Option<Self> {
        WORDS.iter().find(|(_, words)| words.iter().any(|known| known.eq_ignore_ascii_case(word))).map(|row| row.0)
    }

    /// From `a.frag`, `a.frag.hlsl`, `a_ps.hlsl` or `BlurCS.hlsl`.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let name = name.strip_suffix(".hlsl").unwrap_or(name);
        if let Some(named) = name.rsplit_once('.').and_then(|(_, extension)| Self::from_word(extension)) {
            return Some(named);
        }
        // `shadow_mesh` is no mesh shader, so only an extension names one of the other stages.
        let after_separator = name.rsplit_once(['_', '-']).map(|(_, word)| word);
        let capitals =
            name.get(name.len().checked_sub(2)?..).filter(|end| end.bytes().all(|it| it.is_ascii_uppercase()));
        let named = after_separator.and_then(Self::from_word).or_else(|| capitals.and_then(Self::from_word));
        named.filter(|named| matches!(named, Supported(_)))
    }
}

impl Stage {
    /// The stage that a file's name gives, if it gives one that Clang compiles.
    pub fn from_path(path: &Path) -> Option<Self> {
        if let Supported(stage) = Named::from_path(path)? { Some(stage) } else { None }
    }

    /// The value of `__SHADER_TARGET_STAGE`.
    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Fragment => 0,
            Self::Vertex => 1,
            Self::Compute => 5,
        }
    }
}

/// HLSL's word for it.
impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Vertex => "vertex",
            Self::Fragment => "pixel",
            Self::Compute => "compute",
        })
    }
}

//! The interface of a SPIR-V module, as typed values.

use serde::{Deserialize, Serialize};

/// What a host program must know to run a module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reflection {}

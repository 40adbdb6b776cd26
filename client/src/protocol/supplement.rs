//! What messages have gained since the first release. It follows the message in its frame, as JSON, where an earlier
//! release does not look.

use std::{mem, sync::Arc};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Caller, Reply, Request, codec};
use crate::{Diagnostic, Event, Options, Permutation, Project, reflection::Stage};

pub trait Message: Serialize + DeserializeOwned {
    type Supplement: Serialize + DeserializeOwned;

    fn supplement(&self) -> Option<Self::Supplement>;
    fn complete(&mut self, supplement: Self::Supplement);
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RequestSupplement {
    umask: Option<u32>,
    project: Option<Project>,
    options: Option<Options>,
}

impl Message for Request {
    type Supplement = RequestSupplement;

    fn supplement(&self) -> Option<RequestSupplement> {
        let (caller, project, options) = match self {
            Self::Build { caller, project, .. }
            | Self::Watch { caller, project }
            | Self::Subscribe { project: Some((caller, project)), .. } => (caller, Some(project.clone()), None),
            Self::Compile { caller, options, .. } => (caller, None, Some(options.clone())),
            _ => return None,
        };
        Some(RequestSupplement { umask: caller.umask, project, options })
    }

    fn complete(&mut self, whole: RequestSupplement) {
        let caller: &mut Caller = match self {
            Self::Build { caller, project, .. }
            | Self::Watch { caller, project }
            | Self::Subscribe { project: Some((caller, project)), .. } => {
                *project = whole.project.unwrap_or(mem::take(project));
                caller
            }
            Self::Compile { caller, options, .. } => {
                *options = whole.options.unwrap_or(mem::take(options));
                caller
            }
            _ => return,
        };
        caller.umask = whole.umask;
    }
}

impl Request {
    /// Whether it sets an option that a daemon of the first release would overlook.
    pub(crate) fn needs_supplement(&self) -> bool {
        self.supplement().is_some_and(|it| !codec::survives(&it.project) || !codec::survives(&it.options))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UpdateSupplement {
    warnings: Vec<Diagnostic>,
    shader: String,
    permutation: Permutation,
    digest: Option<String>,
}

impl Message for Reply {
    type Supplement = UpdateSupplement;

    fn supplement(&self) -> Option<UpdateSupplement> {
        let Self::Event(Event::Built(update)) = self else { return None };
        Some(UpdateSupplement {
            warnings: update.warnings.clone(),
            shader: update.shader.clone(),
            permutation: update.permutation.clone(),
            digest: update.digest.clone(),
        })
    }

    fn complete(&mut self, UpdateSupplement { warnings, shader, permutation, digest }: UpdateSupplement) {
        if let Self::Event(Event::Built(update)) = self {
            (update.warnings, update.digest) = (warnings, digest);
            (update.shader, update.permutation) = (shader, permutation);
        }
    }
}

impl Reply {
    /// As much of it as a client of the first release can read.
    pub fn for_first_release(mut self) -> Option<Self> {
        let output = match &mut self {
            Self::Warning(_) => return None,
            Self::Event(Event::Built(update)) => {
                for entry in &mut Arc::make_mut(&mut update.reflection).entry_points {
                    if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Kernel) {
                        entry.stage = Stage::Other;
                    }
                }
                &mut update.output
            }
            Self::Event(Event::Failed(failure)) => &mut failure.output,
            Self::Event(Event::Removed(removal)) => &mut removal.output,
            _ => return Some(self),
        };
        *output = output.to_string_lossy().into_owned().into();
        Some(self)
    }
}

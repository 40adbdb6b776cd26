//! What passes between a client and the daemon. It is shared with `spvd` and is not a stable interface.

mod codec;
pub(crate) mod fields;
mod mailbox;
pub mod platform;
mod supplement;

use std::{ffi::OsString, io, path::PathBuf};

pub use codec::{Greeting, Opening, receive, send};
use fields::paths;
pub use mailbox::Mailbox;
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf;

use crate::{Diagnostic, Event, Options, Project, Status};

/// The process that a request comes from. Its paths and its tools are found as that process would find them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    #[serde(with = "paths")]
    pub directory: PathBuf,
    /// `None` when the caller is the process that does the work.
    pub environment: Option<Vec<(OsString, OsString)>>,
    /// The permissions that its new files lack. `None` leaves that to the process that does the work.
    #[serde(skip)]
    pub umask: Option<u32>,
}

impl Caller {
    pub fn local() -> io::Result<Self> {
        Ok(Self { directory: std::env::current_dir()?, environment: None, umask: None })
    }

    pub fn remote() -> io::Result<Self> {
        Ok(Self { environment: Some(std::env::vars_os().collect()), umask: platform::umask(), ..Self::local()? })
    }
}

/// How much a client wants to hear. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Detail {
    /// And builds that have warnings.
    Failures,
    Events,
    /// Updates carry words and reflection.
    Modules,
}

/// The one message that a client sends on a connection.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Build {
        caller: Caller,
        project: Project,
        stdin: Option<ByteBuf>,
        detail: Detail,
    },
    Compile {
        caller: Caller,
        name: String,
        ir: ByteBuf,
        options: Options,
    },
    /// Watches until `Unwatch`.
    Watch {
        caller: Caller,
        project: Project,
    },
    Unwatch {
        #[serde(with = "paths")]
        directory: PathBuf,
        #[serde(with = "paths")]
        path: Option<PathBuf>,
    },
    /// Streams the events of a project, watching it for as long as the connection lasts; or else all events.
    Subscribe {
        project: Option<(Caller, Project)>,
        detail: Detail,
    },
    Explain {
        #[serde(with = "paths")]
        directory: PathBuf,
        #[serde(with = "paths")]
        output: PathBuf,
    },
    Status,
}

/// The daemon answers with any number of these, of which `Done`, `Usage` or `Refused` is the last.
/// After `Done`, a subscription goes on with events.
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Event(Event),
    Progress {
        done: u64,
        total: u64,
    },
    /// For the caller's standard output.
    Output(ByteBuf),
    Status(Status),
    Done,
    Usage(String),
    Refused(Vec<Diagnostic>),
    /// About the project, not about one of its modules.
    Warning(Diagnostic),
}

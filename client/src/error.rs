//! Why a call to the daemon failed.

use std::{fmt, io};

use crate::Diagnostic;

/// Why a call to the daemon failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// No daemon is running, and none was to be started.
    NotRunning,
    /// No daemon could be started, for this reason.
    Start(String),
    /// The running daemon, of this version, cannot serve this client.
    Version(String),
    /// The request makes no sense, for this reason.
    Usage(String),
    /// An input or a manifest was refused.
    Refused(Vec<Diagnostic>),
    /// The connection failed.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotRunning => f.write_str("no daemon is running"),
            Self::Start(reason) => write!(f, "cannot start the daemon: {reason}"),
            Self::Version(theirs) => write!(
                f,
                "the running daemon is of another version ({theirs}; this is {}), which `spvctl stop` will end",
                crate::protocol::Greeting::ours()
            ),
            Self::Usage(reason) => f.write_str(reason),
            Self::Refused(diagnostics) => crate::event::write_all(f, diagnostics),
            Self::Io(error) => write!(f, "cannot talk to the daemon: {error}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

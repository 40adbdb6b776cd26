//! The bytes on the wire: a line of text each way, then length-prefixed bincode.

use std::{
    fmt,
    io::{self, BufRead, Read, Write},
};

use bincode::config::{self, Config};
use serde::{Serialize, de::DeserializeOwned};

use super::supplement::Message;

/// Raise this whenever a message's binary shape changes.
const PROTOCOL: u32 = 1;
/// Raise this whenever a supplement gains a field that must not be overlooked. The first release has none: 0.
const REVISION: u32 = 1;
const MAX_LINE_BYTES: u64 = 128;
const MAX_FRAME_BYTES: usize = 64 << 20;
const PREFIX_BYTES: usize = size_of::<u32>();

/// `spvd PROTOCOL VERSION [REVISION]`: a form that no version may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greeting {
    protocol: u32,
    version: String,
    revision: u32,
}

impl Greeting {
    pub fn ours() -> Self {
        Self { protocol: PROTOCOL, version: env!("CARGO_PKG_VERSION").to_owned(), revision: REVISION }
    }

    /// The answer to a client's greeting, with the revision that both ends know.
    pub fn answer(&self) -> Self {
        Self { revision: self.revision.min(REVISION), ..Self::ours() }
    }

    pub fn is_first_release(&self) -> bool {
        self.revision == 0
    }

    pub fn is_understood(&self) -> bool {
        self.protocol == PROTOCOL
    }
}

impl fmt::Display for Greeting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, protocol {}.{}", self.version, self.protocol, self.revision)
    }
}

/// The first line on a connection.
#[derive(Debug, PartialEq, Eq)]
pub enum Opening {
    Greeting(Greeting),
    /// `spvd stop`, which a daemon of any version obeys.
    Stop,
}

impl Opening {
    pub fn write(&self, mut stream: impl Write) -> io::Result<()> {
        match self {
            Self::Greeting(Greeting { protocol, version, revision }) => {
                let revision = if *revision > 0 { format!(" {revision}") } else { String::new() };
                stream.write_all(format!("spvd {protocol} {version}{revision}\n").as_bytes())
            }
            Self::Stop => stream.write_all(b"spvd stop\n"),
        }
    }

    pub fn read(stream: impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        if stream.take(MAX_LINE_BYTES).read_line(&mut line)? == 0 {
            return Err(closed());
        }
        let words: Vec<&str> = line.strip_suffix('\n').unwrap_or_default().split(' ').collect();
        match words[..] {
            ["spvd", "stop"] => Ok(Self::Stop),
            ["spvd", protocol, version, ref more @ ..] if let Ok(protocol) = protocol.parse() => {
                let revision = more.first().and_then(|word| word.parse().ok()).unwrap_or(0);
                Ok(Self::Greeting(Greeting { protocol, version: version.to_owned(), revision }))
            }
            _ => Err(invalid("the other end does not speak spvd's protocol")),
        }
    }
}

/// Writes nothing, and gives `InvalidInput`, if the message cannot be put in a frame.
pub fn send(mut stream: impl Write, message: &impl Message) -> io::Result<()> {
    let unsendable = |reason: String| io::Error::new(io::ErrorKind::InvalidInput, reason);
    let mut frame = vec![0; PREFIX_BYTES];
    bincode::serde::encode_into_std_write(message, &mut frame, encoding())
        .map_err(|error| unsendable(error.to_string()))?;
    if let Some(supplement) = message.supplement() {
        serde_json::to_writer(&mut frame, &supplement).map_err(|error| unsendable(error.to_string()))?;
    }
    let length = frame.len() - PREFIX_BYTES;
    if length > MAX_FRAME_BYTES {
        return Err(unsendable(too_long(length)));
    }
    frame[..PREFIX_BYTES].copy_from_slice(&(length as u32).to_le_bytes());
    stream.write_all(&frame)
}

pub fn receive<T: Message>(mut stream: impl Read) -> io::Result<T> {
    let mut prefix = [0; PREFIX_BYTES];
    stream
        .read_exact(&mut prefix)
        .map_err(|error| if error.kind() == io::ErrorKind::UnexpectedEof { closed() } else { error })?;
    let length = u32::from_le_bytes(prefix) as usize;
    if length > MAX_FRAME_BYTES {
        return Err(invalid(too_long(length)));
    }
    // Memory follows the bytes that arrive, not the length that is claimed.
    let mut frame = Vec::with_capacity(length.min(1 << 16));
    if stream.take(length as u64).read_to_end(&mut frame)? < length {
        return Err(closed());
    }
    let (mut message, end): (T, _) =
        bincode::serde::decode_from_slice(&frame, encoding()).map_err(|error| invalid(error.to_string()))?;
    if end < length {
        message.complete(serde_json::from_slice(&frame[end..]).map_err(|error| invalid(error.to_string()))?);
    }
    Ok(message)
}

/// Whether the binary form holds all of a value.
pub fn survives<T: Serialize + DeserializeOwned + PartialEq>(value: &T) -> bool {
    let bytes = bincode::serde::encode_to_vec(value, encoding()).unwrap_or_default();
    bincode::serde::decode_from_slice::<T, _>(&bytes, encoding()).is_ok_and(|(copy, _)| copy == *value)
}

fn encoding() -> impl Config {
    config::standard().with_fixed_int_encoding().with_limit::<MAX_FRAME_BYTES>()
}

fn too_long(length: usize) -> String {
    format!("a message of {length} bytes is over the limit of {} MiB", MAX_FRAME_BYTES >> 20)
}

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

fn closed() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the connection was closed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Language, Project,
        protocol::{Caller, Reply, Request},
    };

    #[test]
    fn a_later_version_may_add_words_to_its_greeting() {
        let opening = Opening::read(&b"spvd 7 3.1.4 with more\n"[..]).unwrap();
        assert_eq!(opening, Opening::Greeting(Greeting { protocol: 7, version: "3.1.4".to_owned(), revision: 0 }));
    }

    #[test]
    fn later_options_travel_behind_the_bytes_of_the_first_release() {
        let mut project = Project::directory("a", "b");
        let request = |project: &Project| Request::Watch { caller: Caller::default(), project: project.clone() };
        assert!(!request(&project).needs_supplement());
        project.options.source.language = Some(Language::Hlsl);
        assert!(request(&project).needs_supplement());

        let mut frame = Vec::new();
        send(&mut frame, &request(&project)).unwrap();
        let (variant, caller, one) = ([2, 0, 0, 0], [0; 9], 1u64.to_le_bytes());
        let released = [&variant[..], &caller, &one, &one, b"a", &[1], &one, b"b", &[0; 11], b"{"].concat();
        assert!(frame[PREFIX_BYTES..].starts_with(&released), "{frame:?}");
        assert!(matches!(receive(&frame[..]).unwrap(), Request::Watch { project: copy, .. } if copy == project));
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Opening::read(io::BufReader::new(io::repeat(b's'))).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    }

    #[test]
    fn claimed_lengths_are_not_believed() {
        let frame = receive::<Reply>(&u32::MAX.to_le_bytes()[..]).unwrap_err();
        assert!(frame.to_string().contains("over the limit"));
        let string = [&12u32.to_le_bytes()[..], &5u32.to_le_bytes(), &(1u64 << 40).to_le_bytes()].concat();
        assert_eq!(receive::<Reply>(&string[..]).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
}

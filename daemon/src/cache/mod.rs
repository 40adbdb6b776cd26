//! The cache on disk: a folder of entries that any number of processes, checkouts and machines share with no lock.
//!
//! Each entry is one file, named by its key and opened by a checksum. Whatever goes wrong with one makes it a miss.

mod builds;
pub mod command;
mod trim;

use std::{
    fs::File,
    hash::Hash,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use bincode::config;
use serde::{Serialize, de::DeserializeOwned};
use spvd_client::protocol::Caller;

use crate::{
    digest::Digest,
    environment::{self, Size},
    files,
    platform::{self, Stamp},
};

/// The folder of the entries, which names their format.
const FORMAT: &str = "v1";
const DEFAULT_LIMIT: Size = Size(1 << 30);
/// An entry's time says when it was last used, but is renewed no more often than this.
const RENEWAL: Duration = Duration::from_secs(600);

pub struct Cache {
    pub directory: PathBuf,
    limit: Size,
    umask: Option<u32>,
}

/// All that decides an entry, the build of spvd included.
#[derive(Clone, Copy)]
struct Key(Digest);

impl Cache {
    /// The cache that the caller's environment names. `None` if it is off.
    pub fn of(caller: &Caller) -> Option<Self> {
        let directory = match environment::variable(caller, "SPVD_CACHE") {
            Some(named) if named == "off" => return None,
            Some(named) => files::absolute(&caller.directory, Path::new(&named)),
            None => platform::cache_directory(|name| environment::variable(caller, name))?.join("spvd"),
        };
        // A misspelt limit must not empty a cache that a team shares.
        Some(Self { directory, limit: Self::limit(caller).unwrap_or(Size(u64::MAX)), umask: caller.umask })
    }

    pub fn limit(caller: &Caller) -> Result<Size, String> {
        let text = environment::variable(caller, "SPVD_CACHE_SIZE");
        let limit = text.map_or(Ok(DEFAULT_LIMIT), |text| text.to_string_lossy().parse());
        limit.map_err(|reason| format!("SPVD_CACHE_SIZE: {reason}"))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        self.read(self.key(key)?)
    }

    pub fn put(&self, key: Digest, value: &impl Serialize) {
        if let Some(key) = self.key(key) {
            self.write(key, value);
        }
    }

    /// The digest of a program, which is read only the first time that this cache meets that file.
    pub fn program(&self, path: &Path) -> Option<Digest> {
        let (now, file) = (platform::file_clock(), File::open(path).ok()?);
        let stamp = Stamp::from(&file.metadata().ok()?);
        let key = Key::new(("program", stamp));
        self.read(key).or_else(|| {
            let digest = Digest::of_file(file).ok()?;
            if !stamp.changed_since(now) {
                self.write(key, &digest);
            }
            Some(digest)
        })
    }

    fn key(&self, key: Digest) -> Option<Key> {
        static BUILD: OnceLock<Option<Digest>> = OnceLock::new();
        let build = (*BUILD.get_or_init(|| self.program(&platform::running_program()?)))?;
        Some(Key::new((build, key)))
    }

    fn entries(&self) -> PathBuf {
        self.directory.join(FORMAT)
    }

    fn path(&self, key: Key) -> PathBuf {
        let name = key.0.to_hex();
        self.entries().join(&name[..1]).join(&name[1..])
    }

    fn read<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let path = self.path(key);
        let entry = files::read_regular(&path).ok()?;
        let (checksum, payload) = entry.bytes.split_first_chunk()?;
        if *checksum != key.checksum(payload) {
            return None;
        }
        if entry.stamp.modified.is_some_and(|used| used + RENEWAL < entry.read_at) {
            let _ = platform::touch(&path);
        }
        bincode::serde::decode_from_slice(payload, config::standard()).ok().map(|(value, _)| value)
    }

    fn write(&self, key: Key, value: &impl Serialize) {
        let Ok(payload) = bincode::serde::encode_to_vec(value, config::standard()) else { return };
        let entry = [&key.checksum(&payload)[..], &payload].concat();
        match files::replace_regular(&self.path(key), &entry, self.umask) {
            Ok(()) => self.count(entry.len() as u64),
            Err(error) => tracing::debug!("cannot write to the cache in {}: {error}", self.directory.display()),
        }
    }
}

impl Key {
    fn new(parts: impl Hash) -> Self {
        Self(Digest::of_value(parts))
    }

    /// It depends on the key, so that a sound entry under another's name is a miss too.
    fn checksum(self, payload: &[u8]) -> [u8; blake3::OUT_LEN] {
        blake3::keyed_hash(&self.0.0, payload).into()
    }
}

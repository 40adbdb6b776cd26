//! Names for contents, strong enough to trust in a cache that many machines fill.

use std::{
    fs::File,
    hash::{Hash, Hasher},
    io,
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; blake3::OUT_LEN]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn of_file(file: File) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(file)?.finalize().into()))
    }

    /// It is the same only within one build of spvd, which the cache's keys therefore include.
    pub fn of_value(value: impl Hash) -> Self {
        let mut bytes = Collector(Vec::with_capacity(512));
        value.hash(&mut bytes);
        Self::of(&bytes.0)
    }

    /// Its first 128 bits.
    pub fn to_hex(self) -> String {
        blake3::Hash::from(self.0).to_hex()[..32].to_owned()
    }
}

struct Collector(Vec<u8>);

impl Hasher for Collector {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        crate::files::hash(&self.0)
    }
}

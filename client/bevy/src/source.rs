//! The asset source `spvd://`.

use std::{
    collections::{HashMap, HashSet},
    future,
    io::{self, ErrorKind},
    path::{MAIN_SEPARATOR, Path},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Poll, Waker},
};

use bevy_asset::io::{AssetReader, AssetReaderError, AssetSourceBuilder, PathStream, Reader, VecReader};
use spvd_client::pack::Pack;

/// Bevy chooses its loader by this.
pub const EXTENSION: &str = ".spv";

#[derive(Clone)]
pub enum Modules {
    Live(Live),
    Packed(Arc<Pack>),
    /// Each load fails with this. No logger is there yet to hear of it when the plug-in is added.
    Unavailable(Arc<io::Error>),
}

/// What the daemon has said so far.
#[derive(Clone, Default)]
pub struct Live(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    /// The last good build of each module.
    pub good: HashMap<String, Vec<u8>>,
    /// The modules that have ever failed, and so need no other explanation for being absent.
    pub failed: HashSet<String>,
    /// Whether the first build of everything has been reported.
    pub is_ready: bool,
    /// The loads that wait for a module.
    pub waiting: Vec<Waker>,
}

impl Live {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for as long as it takes, so that a shader that is broken or missing at the start appears once it is mended.
    async fn first_good(&self, name: &str) -> Vec<u8> {
        let mut has_warned = false;
        let look = future::poll_fn(|context| {
            let mut state = self.lock();
            if let Some(bytes) = state.good.get(name) {
                return Poll::Ready(bytes.clone());
            }
            if state.is_ready && !state.failed.contains(name) && !std::mem::replace(&mut has_warned, true) {
                tracing::warn!("spvd builds no module named `{name}`; waiting for one");
            }
            state.waiting.push(context.waker().clone());
            Poll::Pending
        });
        look.await
    }
}

impl Modules {
    pub fn into_source(self) -> AssetSourceBuilder {
        AssetSourceBuilder::new(move || Box::new(self.clone()))
    }
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn not_found(path: &Path) -> AssetReaderError {
    AssetReaderError::NotFound(path.to_owned())
}

impl AssetReader for Modules {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let file = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let name = file.strip_suffix(EXTENSION).ok_or_else(|| not_found(path))?;
        Ok(VecReader::new(match self {
            Self::Live(live) => live.first_good(name).await,
            Self::Packed(pack) => match pack.load(name, &[]) {
                Ok(module) => bytes(&module.words),
                Err(error) if error.kind() == ErrorKind::NotFound => return Err(not_found(path)),
                Err(error) => return Err(error.into()),
            },
            Self::Unavailable(reason) => return Err(AssetReaderError::Io(reason.clone())),
        }))
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Err::<VecReader, _>(not_found(path))
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        Err(not_found(path))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}

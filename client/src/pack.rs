//! A project's modules and their reflection in one file, for a shipped engine to read with no daemon.
//!
//! ```no_run
//! # fn main() -> std::io::Result<()> {
//! let pack = spvd_client::pack::Pack::open("shaders.pack")?;
//! let module = pack.load("lit.frag", &[("FOG", "1"), ("LIGHTS", "4")])?;
//! println!("{} words, {} bindings", module.words.len(), module.reflection.bindings.len());
//! # Ok(()) }
//! ```

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    fs::File,
    io::{self, BufReader, Cursor, ErrorKind, Read, Seek, Write},
    path::Path,
    sync::Arc,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{Permutation, Reflection, Update};

/// Raise this only if a reader of the last version would misread the new one. Every earlier version stays readable.
const VERSION: u32 = 1;
const INDEX: &str = "index.json";

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    modules: Vec<Entry>,
}

/// One module of a pack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The module's name, as events give it.
    pub module: String,
    /// The name without the permutation.
    pub shader: String,
    /// Empty if the shader has no permutations.
    pub permutation: Permutation,
    /// Equal for modules that have the same words.
    pub digest: String,
    spirv: String,
    reflection: String,
}

trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

/// An open pack. It is `Send` and `Sync`, and reads a module only when that is asked for.
pub struct Pack {
    archive: Mutex<ZipArchive<Box<dyn Stream>>>,
    entries: Vec<Entry>,
    /// Each entry is here under its shader and permutation, and under its module's name alone.
    places: HashMap<(String, Permutation), usize>,
}

impl Pack {
    /// Opens a file that `--pack` wrote.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::new(BufReader::new(File::open(path)?))
    }

    /// Opens a pack from anywhere else, such as a `Cursor` over `include_bytes!`.
    pub fn new(stream: impl Read + Seek + Send + 'static) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let mut archive = ZipArchive::new(Box::new(stream) as Box<dyn Stream>).map_err(damaged)?;
        let index = read(&mut archive, INDEX)?;
        let Versioned { version } = serde_json::from_slice(&index).map_err(damaged)?;
        if version > VERSION {
            let reason = format!("the pack is of version {version}, and this client reads up to {VERSION}");
            return Err(io::Error::new(ErrorKind::Unsupported, reason));
        }
        let Index { modules: entries, .. } = serde_json::from_slice(&index).map_err(damaged)?;
        let numbered = || entries.iter().enumerate();
        let by_shader = numbered().map(|(at, entry)| ((entry.shader.clone(), entry.permutation.clone()), at));
        let by_module = numbered().map(|(at, entry)| ((entry.module.clone(), Permutation::new()), at));
        let places = by_shader.chain(by_module).collect();
        Ok(Self { archive: Mutex::new(archive), entries, places })
    }

    /// Every module, in the order of their names.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// A shader's permutation, with its macros in any order; or with none, the module of that name.
    ///
    /// It comes as a watch would give it, so that one piece of an engine can make pipelines from both. The error is
    /// `NotFound` if the pack has no such module.
    pub fn load(&self, name: &str, permutation: &[(&str, &str)]) -> io::Result<Update> {
        let wanted = permutation.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect();
        let Some(entry) = self.places.get(&(name.to_owned(), wanted)).map(|at| &self.entries[*at]) else {
            let macros: String = permutation.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            return Err(io::Error::new(ErrorKind::NotFound, format!("the pack has no module `{name}{macros}`")));
        };
        let mut archive = self.archive.lock();
        let (bytes, reflection) = (read(&mut archive, &entry.spirv)?, read(&mut archive, &entry.reflection)?);
        drop(archive);
        Ok(Update {
            module: entry.module.clone(),
            shader: entry.shader.clone(),
            permutation: entry.permutation.clone(),
            digest: Some(entry.digest.clone()),
            generation: 1,
            changed: true,
            interface_changed: true,
            words: bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(),
            reflection: Arc::new(serde_json::from_slice(&reflection).map_err(damaged)?),
            ..Update::default()
        })
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Pack").field("modules", &self.entries.len()).finish_non_exhaustive()
    }
}

/// The archive checks each file against its checksum.
fn read(archive: &mut ZipArchive<Box<dyn Stream>>, name: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(name).map_err(damaged)?.read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn damaged(reason: impl fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("this is not a pack, or it is damaged: {reason}"))
}

/// Makes a pack whose bytes depend on its modules alone. It is `spvd`'s, and not a stable interface.
#[doc(hidden)]
#[derive(Default)]
pub struct Writer<'a> {
    modules: BTreeMap<&'a str, Packed<'a>>,
}

#[doc(hidden)]
#[derive(PartialEq)]
pub struct Packed<'a> {
    pub shader: &'a str,
    pub permutation: &'a Permutation,
    pub digest: String,
    pub words: &'a [u32],
    pub reflection: Arc<Reflection>,
}

impl<'a> Writer<'a> {
    /// One module may come twice, as when it has several forms.
    pub fn add(&mut self, name: &'a str, module: Packed<'a>) -> io::Result<()> {
        if self.modules.get(name).is_some_and(|other| other.digest != module.digest) {
            return Err(io::Error::other(format!("two different modules have the name `{name}`")));
        }
        self.modules.insert(name, module);
        Ok(())
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let options = stored.last_modified_time(DateTime::DEFAULT).with_alignment(4);
        let (mut archive, mut modules) = (ZipWriter::new(Cursor::new(Vec::new())), Vec::new());
        let mut names: HashMap<Vec<u8>, String> = HashMap::new();
        let mut store = |bytes: Vec<u8>, name: String| -> io::Result<String> {
            if let Some(known) = names.get(&bytes) {
                return Ok(known.clone());
            }
            archive.start_file(&name, options)?;
            archive.write_all(&bytes)?;
            Ok(names.entry(bytes).or_insert(name).clone())
        };
        for (at, (name, Packed { shader, permutation, digest, words, reflection })) in
            self.modules.into_iter().enumerate()
        {
            let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            modules.push(Entry {
                module: name.to_owned(),
                shader: shader.to_owned(),
                permutation: permutation.clone(),
                spirv: store(bytes, format!("spirv/{digest}.spv"))?,
                reflection: store(serde_json::to_vec(&reflection)?, format!("reflection/{at}.json"))?,
                digest,
            });
        }
        store(serde_json::to_vec(&Index { version: VERSION, modules })?, INDEX.to_owned())?;
        Ok(archive.finish()?.into_inner())
    }
}

//! Each caller's Clang. Asking one for its version takes as long as fifty shaders from the cache, so that is cached too.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf, is_separator},
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use spvd_client::protocol::Caller;
use spvd_hlsl::Clang;

use crate::{cache::Cache, digest::Digest, environment, files, platform::Stamp};

/// How many keep their waiting processes.
const MAX_INSTALLATIONS: usize = 3;
/// A smaller program may be a script or a launcher, and is known by its contents.
const MAX_LAUNCHER_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Clangs(Mutex<Vec<Arc<Installation>>>);

pub struct Installation {
    /// `SPVD_CLANG` and `PATH`.
    search: [Option<OsString>; 2],
    environment: Vec<(OsString, OsString)>,
    /// The program, and the places that were searched for it. While they stay the same, so does the answer.
    pub marks: Vec<(PathBuf, Option<Stamp>)>,
    /// The same wherever it is installed.
    pub identity: Digest,
    clang: OnceLock<Result<Clang, String>>,
}

impl Clangs {
    pub fn find(&self, caller: &Caller, cache: Option<&Cache>) -> Result<Arc<Installation>, String> {
        let mut search = super::hlsl::environment(caller);
        if let Some(named) = search[0].as_ref().filter(|named| named.to_string_lossy().contains(is_separator)) {
            search = [Some(files::absolute(&caller.directory, Path::new(named)).into()), None];
        }
        let mut known = self.0.lock();
        if let Some(found) = known.iter().find(|it| it.search == search && it.is_unchanged()) {
            return Ok(found.clone());
        }
        known.retain(|outdated| outdated.search != search);
        let found = Arc::new(Installation::find(search, caller, cache)?);
        known.insert(0, found.clone());
        known.truncate(MAX_INSTALLATIONS);
        Ok(found)
    }

    /// Ends the processes that wait for work.
    pub fn dismiss(&self) {
        self.0.lock().clear();
    }
}

impl Installation {
    fn find(search: [Option<OsString>; 2], caller: &Caller, cache: Option<&Cache>) -> Result<Self, String> {
        let mut environment = environment::lasting(caller);
        environment.extend(search[0].clone().map(|named| ("SPVD_CLANG".into(), named)));
        let environment: Vec<_> = environment.into_iter().collect();
        let mark = |path: PathBuf| (path.clone(), Stamp::of(&path));
        let mut marks: Vec<_> = search[1].iter().flat_map(env::split_paths).map(mark).collect();
        let key = Digest::of_value(("clang", &search, &marks));

        let remembered: Option<(PathBuf, Digest, Digest)> = cache.and_then(|cache| cache.get(key));
        if let Some((path, stamp, identity)) = remembered
            && let found = mark(path)
            && Digest::of_value(found.1) == stamp
        {
            marks.push(found);
            return Ok(Self { search, environment, marks, identity, clang: OnceLock::new() });
        }
        let clang = Clang::find(&environment).map_err(|error| error.to_string())?;
        let (found, identity) = (mark(clang.path().to_owned()), identity(&clang));
        // What a script or another tool stands for can change while the file stays the same.
        let real = clang.path().canonicalize().unwrap_or_default();
        let is_itself = real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"clang"));
        if let Some(cache) = cache.filter(|_| is_itself && !files::begins_with(&real, b"#!")) {
            cache.put(key, &(&found.0, Digest::of_value(found.1), identity));
        }
        marks.push(found);
        Ok(Self { search, environment, marks, identity, clang: Ok(clang).into() })
    }

    fn is_unchanged(&self) -> bool {
        self.marks.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    pub fn start(&self) -> Result<&Clang, String> {
        let find = || match Clang::find(&self.environment) {
            Ok(clang) if identity(&clang) == self.identity => Ok(clang),
            Ok(clang) => {
                Err(format!("{} is not the Clang that it was; run `spvd cache clear`", clang.path().display()))
            }
            Err(error) => Err(error.to_string()),
        };
        self.clang.get_or_init(find).as_ref().map_err(Clone::clone)
    }
}

/// Builds between two releases can have one version, so the program has a part in it.
fn identity(clang: &Clang) -> Digest {
    let length = Stamp::of(clang.path()).map_or(0, |stamp| stamp.length);
    let launcher = (length <= MAX_LAUNCHER_BYTES).then(|| files::read_regular(clang.path()).map(|it| it.bytes).ok());
    Digest::of_value((clang.identity(), length, launcher))
}

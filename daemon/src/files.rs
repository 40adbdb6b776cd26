//! Reading whole files, and replacing them so that no reader ever sees a part.

use std::{
    ffi::OsStr,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, ErrorKind, Read, Write},
    path::{Component, Path, PathBuf},
};

use spvd_queries::MAX_SOURCE_BYTES;

use crate::platform::{self, Stamp};

/// Above this length, asking whether a file is open costs less than reading it in vain.
const WORTH_ASKING_FIRST: u64 = 64 << 10;

/// `path` as seen from `directory`, which has no symbolic links in it.
pub fn absolute(directory: &Path, path: &Path) -> PathBuf {
    let mut result = directory.to_owned();
    let mut rest = path.components().filter(|part| *part != Component::CurDir).peekable();
    // Only a leading `..` is sure not to follow a link.
    while rest.next_if_eq(&Component::ParentDir).is_some() {
        result.pop();
    }
    result.extend(rest);
    result
}

/// `path` as seen from `directory` if it lies there, and else as it is.
pub fn shorten<'a>(directory: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(directory).ok().filter(|short| short.file_name().is_some()).unwrap_or(path)
}

/// Whether editors and tools give such a name to their drafts and backups.
pub fn is_temporary(name: &OsStr) -> bool {
    const ENDINGS: [&str; 8] = ["~", ".swp", ".swx", ".tmp", ".bak", ".orig", ".crswap", "___"];
    const VIM_PROBE: &str = "4913";
    let name = name.to_string_lossy();
    name.starts_with(['.', '#']) || name == VIM_PROBE || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_open(&file, file.metadata()?.len())
}

fn read_open(file: &File, length: u64) -> io::Result<Vec<u8>> {
    if length > MAX_SOURCE_BYTES as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    within_limit(bytes)
}

pub fn within_limit(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    // The client does not link the compiler, and standard input that it cut short must never pass.
    const { assert!(spvd_client::cli::MAX_STDIN_BYTES == MAX_SOURCE_BYTES) };
    if bytes.len() <= MAX_SOURCE_BYTES { Ok(bytes) } else { Err(too_large()) }
}

fn too_large() -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, format!("it is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20))
}

/// The contents of a file that no one is writing, or `None` if someone is.
/// `presume_open` is the answer where the system cannot tell.
pub fn read_finished(path: &Path, presume_open: bool) -> io::Result<Option<Vec<u8>>> {
    // Opening a named pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::open(path)?;
    let before = Stamp::from(&file.metadata()?);
    if before.length > WORTH_ASKING_FIRST && platform::has_writer(&file) == Some(true) {
        return Ok(None);
    }
    let bytes = read_open(&file, before.length)?;
    // In this order, a writer that overlapped the read is either still there or has left its mark.
    let open = platform::has_writer(&file).unwrap_or(presume_open);
    Ok((!open && before == Stamp::from(&file.metadata()?)).then_some(bytes))
}

/// Tells versions of a file apart, even within one tick of its clock. `None` if it cannot be read.
pub fn fingerprint(path: &Path) -> Option<u64> {
    let found = path.metadata().ok().filter(|found| found.is_file())?;
    Some(hash((found.modified().ok(), read(path).ok()?)))
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    // A buffer for the whole file would take longer to map than to compare.
    let mut buffer = vec![0; bytes.len().clamp(1, 64 << 10)];
    let has_bytes = |mut file: File| {
        bytes
            .chunks(buffer.len())
            .all(|part| file.read_exact(&mut buffer[..part.len()]).is_ok() && buffer.starts_with(part))
    };
    path.metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && File::open(path).is_ok_and(has_bytes)
}

/// Replaces a file at one stroke, making its directory if need be. On an error the old file stays.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_file() => match fs::canonicalize(path) {
            Ok(target) if target.is_file() => replace_regular(&target, bytes),
            // A device or a pipe is written to, never replaced.
            _ => fs::write(path, bytes),
        },
        _ => replace_regular(path, bytes),
    }
}

fn replace_regular(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Each output has one name for its draft, so drafts of killed processes do not pile up.
    let draft = path.with_file_name(format!(".spvd-{:016x}.tmp", hash(path.file_name())));
    let mut file = claim(&draft)?;
    file.write_all(bytes).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Makes the draft, and holds its lock. A draft that is there already is waited for, and removed if it was abandoned.
fn claim(draft: &Path) -> io::Result<File> {
    // Where there are no locks, one writer at a time still works.
    let lock_if_current = |file: &File| -> io::Result<bool> {
        let _ = file.lock();
        Ok(Stamp::of(draft).map(|now| now.identity) == Some(Stamp::from(&file.metadata()?).identity))
    };
    let mut made_directory = false;
    loop {
        match File::create_new(draft) {
            Ok(file) if lock_if_current(&file)? => return Ok(file),
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists => match File::open(draft) {
                Ok(other) if lock_if_current(&other)? => fs::remove_file(draft)?,
                Err(error) if error.kind() != ErrorKind::NotFound || draft.is_symlink() => fs::remove_file(draft)?,
                _ => {}
            },
            Err(error) if error.kind() == ErrorKind::NotFound && !made_directory => {
                fs::create_dir_all(draft.parent().unwrap_or(draft))?;
                made_directory = true;
            }
            Err(error) => return Err(error),
        }
    }
}

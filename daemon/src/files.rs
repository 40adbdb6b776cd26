//! Reading whole files, and replacing them so that no reader ever sees a part.

use std::{
    ffi::OsStr,
    fs::{self, File, Metadata, TryLockError},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, ErrorKind, Read, Write},
    path::{Component, Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::SystemTime,
};

use spvd_queries::MAX_SOURCE_BYTES;

use crate::platform::{self, Stamp};

/// Above this length, asking whether a file is open costs less than reading it in vain.
const WORTH_ASKING_FIRST: u64 = 64 << 10;

/// Whether this process serves many, and so must not wait for whoever is at the other end of a pipe.
static IS_SHARED: AtomicBool = AtomicBool::new(false);

/// From now on only regular files are read, and a write to a pipe or a device fails where it would wait.
pub fn never_wait() {
    IS_SHARED.store(true, Ordering::Relaxed);
}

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

pub struct Contents {
    pub bytes: Vec<u8>,
    /// As it was just before the read.
    pub stamp: Stamp,
    /// By the file system's clock.
    pub read_at: SystemTime,
}

/// Reads what a user names, which may be a pipe unless this is the daemon.
pub fn read(path: &Path) -> io::Result<Contents> {
    if IS_SHARED.load(Ordering::Relaxed) {
        return read_regular(path);
    }
    let file = File::open(path)?;
    read_open(&file, &file.metadata()?)
}

pub fn read_regular(path: &Path) -> io::Result<Contents> {
    let (file, found) = open_regular(path)?;
    read_open(&file, &found)
}

pub fn regular(found: Metadata) -> io::Result<Metadata> {
    if found.is_file() { Ok(found) } else { Err(io::Error::other("it is not a regular file")) }
}

fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let file = platform::never_waiting(File::options().read(true)).open(path)?;
    regular(file.metadata()?).map(|found| (file, found))
}

fn read_open(file: &File, found: &Metadata) -> io::Result<Contents> {
    if found.len() > MAX_SOURCE_BYTES as u64 {
        return Err(too_large());
    }
    let (read_at, mut bytes) = (platform::file_clock(), Vec::with_capacity(found.len() as usize + 1));
    file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Contents { bytes: within_limit(bytes)?, stamp: Stamp::from(found), read_at })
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
pub fn read_finished(path: &Path, presume_open: bool) -> io::Result<Option<Contents>> {
    let (file, found) = open_regular(path)?;
    if found.len() > WORTH_ASKING_FIRST && platform::has_writer(&file) == Some(true) {
        return Ok(None);
    }
    let contents = read_open(&file, &found)?;
    // In this order, a writer that overlapped the read is either still there or has left its mark.
    let open = platform::has_writer(&file).unwrap_or(presume_open);
    Ok((!open && contents.stamp == Stamp::from(&file.metadata()?)).then_some(contents))
}

pub fn begins_with(path: &Path, prefix: &[u8]) -> bool {
    let mut start = vec![0; prefix.len()];
    open_regular(path).is_ok_and(|(mut file, _)| file.read_exact(&mut start).is_ok() && start == prefix)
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
/// With a `umask`, what is made gets its permissions from that, and not from this process's.
pub fn replace(path: &Path, bytes: &[u8], umask: Option<u32>) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_file() => match fs::canonicalize(path) {
            Ok(target) if target.is_file() => replace_regular(&target, bytes, umask),
            // A device or a pipe is written to, never replaced.
            _ if IS_SHARED.load(Ordering::Relaxed) => {
                platform::never_waiting(File::options().write(true).create(true)).open(path)?.write_all(bytes)
            }
            _ => fs::write(path, bytes),
        },
        _ => replace_regular(path, bytes, umask),
    }
}

/// Like `replace`, but a link or a pipe at `path` is itself replaced.
pub fn replace_regular(path: &Path, bytes: &[u8], umask: Option<u32>) -> io::Result<()> {
    // Each output has one name for its draft, so drafts of killed processes do not pile up.
    let mut draft = path.with_file_name(format!(".spvd-{:016x}.tmp", hash(path.file_name())));
    let mut file = loop {
        match claim(&draft, umask) {
            // Its holder may be suspended, so the name after it is tried.
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                draft.set_file_name(format!(".spvd-{:016x}.tmp", hash(draft.file_name())));
            }
            claimed => break claimed?,
        }
    };
    platform::apply_umask(&draft, false, umask);
    file.write_all(bytes).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn make_directories(directory: &Path, umask: Option<u32>) -> io::Result<()> {
    let missing: Vec<&Path> = directory.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
    fs::create_dir_all(directory)?;
    for made in missing.into_iter().filter(|made| made.file_name().is_some()) {
        platform::apply_umask(made, true, umask);
    }
    Ok(())
}

/// Makes the draft, and holds its lock. A draft that is there already is removed if it was abandoned.
fn claim(draft: &Path, umask: Option<u32>) -> io::Result<File> {
    // Where there are no locks, one writer at a time still works.
    let lock_if_current = |file: &File| -> io::Result<bool> {
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(Stamp::of(draft).map(|now| now.identity) == Some(Stamp::from(&file.metadata()?).identity))
    };
    let mut made_directory = false;
    loop {
        match File::create_new(draft) {
            Ok(file) if lock_if_current(&file)? => return Ok(file),
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists => match open_regular(draft) {
                Ok((other, _)) if lock_if_current(&other)? => fs::remove_file(draft)?,
                Err(error) if error.kind() != ErrorKind::NotFound || draft.is_symlink() => fs::remove_file(draft)?,
                _ => {}
            },
            Err(error) if error.kind() == ErrorKind::NotFound && !made_directory => {
                make_directories(draft.parent().unwrap_or(draft), umask)?;
                made_directory = true;
            }
            Err(error) => return Err(error),
        }
    }
}

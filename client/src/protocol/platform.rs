//! Where the daemon listens, and who may talk to it: all that differs between Unix and Windows.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

pub use interprocess::local_socket::{Listener, Stream};
use interprocess::local_socket::{ListenerOptions, prelude::*};

/// The address of a daemon. Its lock, log and scratch files lie beside it.
#[derive(Clone, Debug)]
pub struct Socket {
    path: PathBuf,
}

impl Socket {
    /// `chosen`, or else `SPVD_SOCKET`, or else a place in a directory that is the user's alone.
    pub fn locate(chosen: Option<&Path>) -> io::Result<Self> {
        let named = || std::env::var_os("SPVD_SOCKET").filter(|name| !name.is_empty()).map(PathBuf::from);
        let path = match chosen.map(Path::to_owned).or_else(named) {
            Some(path) => std::path::absolute(path)?,
            None => system::private_directory()?.join("socket"),
        };
        Ok(Self { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The socket's path with `.suffix` added.
    pub fn beside(&self, suffix: &str) -> PathBuf {
        self.path.with_added_extension(suffix)
    }

    /// Opens a file beside the socket for appending, making it and its directory private if they are new.
    pub fn open_beside(&self, suffix: &str) -> io::Result<File> {
        let path = self.beside(suffix);
        let opened = path.parent().map_or(Ok(()), create_private_directory).and_then(|()| system::open_private(&path));
        opened.map_err(|error| io::Error::new(error.kind(), format!("cannot open {}: {error}", path.display())))
    }

    /// `None` if nothing listens.
    pub fn connect(&self) -> io::Result<Option<Stream>> {
        use io::ErrorKind::{ConnectionRefused, NotFound};
        match Stream::connect(system::name(&self.path)?) {
            Ok(stream) => system::check_peer(&stream).map(|()| Some(stream)),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Listens, in place of any socket that a dead daemon left. The caller must hold the daemon's lock.
    pub fn listen(&self) -> io::Result<Listener> {
        system::remove_socket(&self.path)?;
        let listener = ListenerOptions::new().name(system::name(&self.path)?).reclaim_name(false).create_sync()?;
        system::make_private(&self.path)?;
        Ok(listener)
    }

    pub fn remove(&self) -> io::Result<()> {
        system::remove_socket(&self.path)
    }
}

/// Waits for a client, and refuses one that is another user's.
pub fn accept(listener: &Listener) -> io::Result<Stream> {
    let stream = listener.accept()?;
    system::check_peer(&stream)?;
    Ok(stream)
}

/// Limits how long one read or write may wait. Named pipes have no such limit, and go on waiting.
pub fn set_patience(stream: &Stream, patience: Option<Duration>) {
    let _ = stream.set_recv_timeout(patience);
    let _ = stream.set_send_timeout(patience);
}

pub use system::{create_private_directory, has_hung_up, path_from_bytes, umask};

#[cfg(unix)]
mod system {
    use std::{
        ffi::OsString,
        fs::{self, DirBuilder, File, Permissions},
        io,
        os::unix::{
            ffi::OsStringExt,
            fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt},
        },
        path::{Path, PathBuf},
    };

    use interprocess::local_socket::{GenericFilePath, Name, Stream, prelude::*};
    use rustix::event::{PollFd, PollFlags, Timespec};

    pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
        OsString::from_vec(bytes).into()
    }

    /// Only Linux tells it without changing it for a moment, which another thread could notice.
    pub fn umask() -> Option<u32> {
        let status = fs::read("/proc/self/status").ok()?;
        let line = status.split(|byte| *byte == b'\n').find_map(|line| line.strip_prefix(b"Umask:"))?;
        u32::from_str_radix(str::from_utf8(line).ok()?.trim(), 8).ok()
    }

    pub fn has_hung_up(Stream::UdSocket(stream): &Stream) -> bool {
        let mut asked = [PollFd::new(stream, PollFlags::empty())];
        rustix::event::poll(&mut asked, Some(&Timespec::default())).is_ok()
            && asked[0].revents().contains(PollFlags::HUP)
    }

    fn user() -> u32 {
        rustix::process::geteuid().as_raw()
    }

    pub fn private_directory() -> io::Result<PathBuf> {
        let directory = match std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from) {
            Some(runtime) if runtime.is_absolute() && runtime.is_dir() => runtime.join("spvd"),
            _ => std::env::temp_dir().join(format!("spvd-{}", user())),
        };
        create_private_directory(&directory)?;
        let found = fs::symlink_metadata(&directory)?;
        if !found.is_dir() || found.uid() != user() || found.mode() & 0o077 != 0 {
            let reason = format!("{} is not a directory of mode 0700 that you own", directory.display());
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
        }
        Ok(directory)
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn open_private(path: &Path) -> io::Result<File> {
        File::options().append(true).create(true).mode(0o600).open(path)
    }

    pub fn make_private(path: &Path) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(0o600))
    }

    pub fn name(path: &Path) -> io::Result<Name<'_>> {
        path.to_fs_name::<GenericFilePath>()
    }

    pub fn check_peer(stream: &Stream) -> io::Result<()> {
        if stream.peer_creds()?.euid().is_some_and(|peer| peer != user()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end belongs to another user"));
        }
        Ok(())
    }

    pub fn remove_socket(path: &Path) -> io::Result<()> {
        match fs::symlink_metadata(path) {
            Ok(found) if found.file_type().is_socket() => fs::remove_file(path),
            Ok(_) => Err(io::Error::new(io::ErrorKind::AlreadyExists, "a file that is not a socket is in the way")),
            Err(_) => Ok(()),
        }
    }
}

/// The path only names a pipe, which by default no other user may write to, and which ends with its process.
#[cfg(windows)]
mod system {
    use std::{
        fs::{self, File},
        io,
        path::{Path, PathBuf},
    };

    use interprocess::local_socket::{GenericNamespaced, Name, Stream, prelude::*};

    pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    pub fn umask() -> Option<u32> {
        None
    }

    pub fn has_hung_up(_: &Stream) -> bool {
        false
    }

    pub fn private_directory() -> io::Result<PathBuf> {
        Ok(std::env::temp_dir().join("spvd"))
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    pub fn open_private(path: &Path) -> io::Result<File> {
        File::options().read(true).append(true).create(true).open(path)
    }

    pub fn make_private(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn name(path: &Path) -> io::Result<Name<'static>> {
        path.to_string_lossy().replace('\\', "/").to_ns_name::<GenericNamespaced>()
    }

    pub fn check_peer(_: &Stream) -> io::Result<()> {
        Ok(())
    }

    pub fn remove_socket(_: &Path) -> io::Result<()> {
        Ok(())
    }
}

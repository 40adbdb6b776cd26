//! Files, processes and signals: all that differs between Unix and Windows.

use std::{
    env,
    ffi::OsString,
    fs::Metadata,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

pub use system::*;

/// How many symbolic links a path may lead through.
pub const MAX_LINKS: usize = 40;

/// What the system says about one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub length: u64,
    pub modified: Option<SystemTime>,
    /// Unlike `modified`, no program can set this back.
    pub changed: Option<SystemTime>,
    pub identity: (u64, u64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }

    /// Whether it may have changed at or after a time that `file_clock` gave.
    pub fn changed_since(&self, time: SystemTime) -> bool {
        const COARSEST_TICK: Duration = Duration::from_secs(2);
        self.changed.is_none_or(|changed| {
            let is_coarse = changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
            changed >= if is_coarse { time - COARSEST_TICK } else { time }
        })
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        Self { length: file.len(), modified: file.modified().ok(), changed: changed(file), identity: identity(file) }
    }
}

/// A time that no later change of a file is stamped before. Files get theirs from a clock that lags by up to a tick.
pub fn file_clock() -> SystemTime {
    #[cfg(target_os = "linux")]
    {
        let now = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
        SystemTime::UNIX_EPOCH + Duration::try_from(now).unwrap_or_default()
    }
    #[cfg(not(target_os = "linux"))]
    {
        SystemTime::now() - Duration::from_millis(20)
    }
}

/// The file of this process's code. On Linux it is that even after another has taken its name.
pub fn running_program() -> Option<PathBuf> {
    Some(PathBuf::from("/proc/self/exe")).filter(|path| path.exists()).or_else(|| env::current_exe().ok())
}

/// Where the user's caches belong, by the user's variables.
pub fn cache_directory(variable: impl Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let absolute = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    absolute(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" })
        .or_else(|| Some(absolute("HOME")?.join(in_home)))
}

#[cfg(unix)]
mod system {
    use std::{
        fs::{self, File, Metadata, OpenOptions, Permissions},
        io,
        os::{
            fd::AsFd,
            unix::{
                fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
                process::CommandExt,
            },
        },
        path::Path,
        process::Command,
        sync::{Arc, LazyLock},
        thread,
        time::{Duration, SystemTime},
    };

    use rustix::{
        event::{PollFd, PollFlags},
        fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW},
        process::{Pid, Resource, Rlimit, Signal},
    };
    use signal_hook::{
        consts::{SIGCHLD, SIGINT, SIGTERM, SIGXFSZ},
        iterator::Signals,
    };

    pub(super) fn changed(file: &Metadata) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32))
    }

    pub(super) fn identity(file: &Metadata) -> (u64, u64) {
        (file.dev(), file.ino())
    }

    /// Whether the file has a name besides the one that it was found by.
    pub fn is_linked(file: &Metadata) -> bool {
        file.nlink() > 1
    }

    /// Has opening, reading and writing fail where they would wait for the other end of a pipe.
    pub fn never_waiting(options: &mut OpenOptions) -> &mut OpenOptions {
        options.custom_flags(libc::O_NONBLOCK)
    }

    /// Whether a short write would go through at once.
    pub fn has_room(stream: impl AsFd) -> bool {
        rustix::event::poll(&mut [PollFd::new(&stream, PollFlags::OUT)], Some(&Timespec::default())) == Ok(1)
    }

    /// Gives what was just made the permissions that a process with this umask would have given it.
    pub fn apply_umask(made: &Path, is_directory: bool, umask: Option<u32>) {
        static OURS: LazyLock<Option<u32>> = LazyLock::new(spvd_client::protocol::platform::umask);
        if let Some(umask) = umask.filter(|theirs| Some(*theirs) != *OURS) {
            let inherited = made.metadata().map_or(0, |found| found.mode() & !0o777);
            let mode = if is_directory { 0o777 } else { 0o666 } & !umask;
            let _ = fs::set_permissions(made, Permissions::from_mode(inherited | mode));
        }
    }

    /// The memory that this process holds, apart from its code, if the system will say.
    pub fn resident_bytes() -> Option<u64> {
        let counts = fs::read_to_string("/proc/self/statm").ok()?;
        let pages = |column| counts.split(' ').nth(column)?.parse::<u64>().ok();
        Some(pages(1)?.saturating_sub(pages(2)?) * rustix::param::page_size() as u64)
    }

    /// Whether any process has the file open for writing, if the system will say.
    ///
    /// Linux grants a read lease only when none has. No event can tell this of a file that was opened before its
    /// directory was watched, or opened again since it was closed. No safe crate offers leases.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    pub fn has_writer(file: &File) -> Option<bool> {
        const F_SETSIG: libc::c_int = 10;
        let control = |command: libc::c_int, argument: libc::c_int| {
            // SAFETY: the descriptor is open, and these commands take an integer and touch no memory.
            let status = unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(file), command, argument) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        };
        // A writer that comes while the lease is held raises a signal: make it one that is ignored.
        control(F_SETSIG, libc::SIGURG).ok()?;
        match control(libc::F_SETLEASE, libc::F_RDLCK) {
            Ok(()) => control(libc::F_SETLEASE, libc::F_UNLCK).ok().map(|()| false),
            // Network file systems give the same answer whenever the server has not delegated the file.
            Err(error) => (error.kind() == io::ErrorKind::WouldBlock && !is_remote(file)).then_some(true),
        }
    }

    #[cfg(target_os = "linux")]
    fn is_remote(file: &File) -> bool {
        const NFS_CIFS_AND_SMB2: [u32; 3] = [0x6969, 0xFF53_4D42, 0xFE53_4D42];
        rustix::fs::fstatfs(file).is_ok_and(|system| NFS_CIFS_AND_SMB2.contains(&(system.f_type as u32)))
    }

    #[cfg(not(target_os = "linux"))]
    pub fn has_writer(_: &File) -> Option<bool> {
        None
    }

    /// Renews a file's time by the file system's own clock, which lags the process's.
    pub fn touch(path: &Path) -> io::Result<()> {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        Ok(rustix::fs::utimensat(
            CWD,
            path,
            &Timestamps { last_access: now, last_modification: now },
            AtFlags::empty(),
        )?)
    }

    /// Makes a write past the file size limit an error, as on a full disk, and not the end of the process.
    /// And lets children be waited for, even if whoever started this process ignores their ends.
    pub fn prepare_signals() {
        let _ = [SIGXFSZ, SIGCHLD].map(|signal| signal_hook::flag::register(signal, Arc::default()));
    }

    /// Calls `notify`, on a thread of its own, at each SIGINT or SIGTERM.
    pub fn on_termination(notify: impl Fn() + Send + 'static) -> io::Result<()> {
        let mut signals = Signals::new([SIGINT, SIGTERM])?;
        thread::Builder::new().name("signals".to_owned()).spawn(move || signals.forever().for_each(|_| notify()))?;
        Ok(())
    }

    /// Has the command's process lead a family that `kill_family` can end.
    pub fn lead_family(command: &mut Command) {
        command.process_group(0);
    }

    pub fn kill_family(leader: u32) {
        if let Some(leader) = Pid::from_raw(leader as i32) {
            let _ = rustix::process::kill_process_group(leader, Signal::KILL);
        }
    }

    /// Keeps from the command all that this process inherited, such as a pipeline's pipes or Make's job slots.
    pub fn detach(_: &mut Command) {
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
    }

    pub fn leave_session() {
        let _ = rustix::process::setsid();
    }

    /// Raises the limit on open files as far as it goes, so that idle clients cannot use them all up.
    pub fn allow_many_files() {
        let limit = rustix::process::getrlimit(Resource::Nofile);
        let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    }

    pub fn close_stderr() -> io::Result<()> {
        Ok(rustix::stdio::dup2_stderr(File::options().write(true).open("/dev/null")?)?)
    }
}

#[cfg(windows)]
mod system {
    use std::{
        fs::{File, Metadata, OpenOptions},
        io,
        os::windows::{fs::MetadataExt, process::CommandExt},
        path::Path,
        process::Command,
        time::SystemTime,
    };

    pub(super) fn changed(file: &Metadata) -> Option<SystemTime> {
        file.modified().ok()
    }

    pub(super) fn identity(file: &Metadata) -> (u64, u64) {
        (0, file.creation_time())
    }

    pub fn is_linked(_: &Metadata) -> bool {
        false
    }

    pub fn never_waiting(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn has_room<T>(_: T) -> bool {
        false
    }

    pub fn apply_umask(_: &Path, _: bool, _: Option<u32>) {}

    pub fn resident_bytes() -> Option<u64> {
        None
    }

    pub fn has_writer(_: &File) -> Option<bool> {
        None
    }

    pub fn touch(path: &Path) -> io::Result<()> {
        File::options().write(true).open(path)?.set_modified(SystemTime::now())
    }

    pub fn prepare_signals() {}

    pub fn on_termination(_: impl Fn() + Send + 'static) -> io::Result<()> {
        Ok(())
    }

    pub fn lead_family(_: &mut Command) {}

    pub fn kill_family(leader: u32) {
        let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
    }

    pub fn detach(command: &mut Command) {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        const CREATE_NO_WINDOW: u32 = 0x800_0000;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    }

    pub fn leave_session() {}

    pub fn allow_many_files() {}

    pub fn close_stderr() -> io::Result<()> {
        Ok(())
    }
}

//! The commands of `spvctl`.

use std::{
    env,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{self, ExitCode, Stdio},
};

use clap::{CommandFactory, Parser};

use super::{BuildArguments, CompletionArguments, Console, WatchArguments, complain, exit_status, read_stdin};
use crate::{
    Client, Config, Error, Project, Status,
    protocol::{ByteBuf, Caller, Detail, Greeting, Reply, Request},
};

/// The thin client of spvd, the incremental LLVM IR to SPIR-V compiler
#[derive(Parser)]
#[command(name = "spvctl", version, defer = true)]
enum Command {
    /// Build as `spvd build` does, but in the daemon, starting it if need be
    Build(BuildArguments),
    /// Have the daemon watch a directory or a manifest, and return
    Watch(WatchArguments),
    /// Have the daemon stop watching
    Unwatch {
        /// The watched directory or manifest [default: the nearest manifest, or else all that lies here]
        path: Option<PathBuf>,
    },
    /// Print the state of each watched module, then every event until interrupted
    Events {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Show what the last rebuild of a module recomputed, and which change caused each
    Explain {
        /// The module's output file, or its name
        output: PathBuf,
    },
    /// Describe the daemon; exits 1 if there is none
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Stop the daemon, and return once it is gone
    Stop,
    /// Print a shell's completion script
    Completions(CompletionArguments),
}

pub fn main() -> ExitCode {
    exit_status(match Command::parse() {
        Command::Build(arguments) => return build(arguments).unwrap_or_else(|error| exit_status(Err(error))),
        Command::Watch(arguments) => watch(arguments),
        Command::Unwatch { path } => unwatch(path),
        Command::Events { json } => events(json),
        Command::Explain { output } => explain(&output),
        Command::Status { json } => status(json),
        Command::Stop => running().stop_daemon(),
        Command::Completions(arguments) => {
            arguments.print(Command::command());
            Ok(())
        }
    })
}

/// The daemon that is already running.
fn running() -> Config {
    Config { start: false, ..Config::default() }
}

fn build(arguments: BuildArguments) -> Result<ExitCode, Error> {
    let json = arguments.json;
    let project = arguments.project();
    let mut console = Console::for_build(&project, json)?;
    if names_our_streams(&project) {
        return Ok(build_without_daemon(None));
    }
    let stdin = read_stdin(&project)?.map(ByteBuf::from);
    let request = Request::Build { caller: Caller::remote()?, project, stdin, detail: console.detail() };
    let outcome = Config::default().connect().and_then(|mut connection| {
        // Another version could give other bytes than the `spvd` beside this program.
        if connection.daemon != Greeting::ours() {
            return Err(Error::Version(connection.daemon.to_string()));
        }
        connection.call(&request, |reply| console.hear(reply))
    });
    match (outcome, &request) {
        (Err(error), Request::Build { stdin, .. }) if !matches!(error, Error::Usage(_) | Error::Refused(_)) => {
            console.clear_progress();
            let _ = writeln!(io::stderr(), "warning: building without the daemon: {error}");
            Ok(build_without_daemon(stdin.as_ref().map(|bytes| bytes.as_slice())))
        }
        (outcome, _) => Ok(console.finish(outcome)),
    }
}

/// Whether a path such as `/dev/stdin` would mean something else in the daemon, or a pipe could hold it up.
fn names_our_streams(project: &Project) -> bool {
    let others = [&project.output, &project.reflect, &project.depfile, &project.pack, &project.manifest];
    project.inputs.iter().chain(others.into_iter().flatten()).any(|path| {
        ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc"].iter().any(|ours| path.starts_with(ours))
            || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    })
}

/// Runs `spvd` with this program's arguments.
fn build_without_daemon(stdin: Option<&[u8]>) -> ExitCode {
    let program = Config::default().program();
    let mut command = process::Command::new(&program);
    command.args(env::args_os().skip(1)).stdin(if stdin.is_some() { Stdio::piped() } else { Stdio::inherit() });
    let ended = command.spawn().and_then(|mut child| {
        if let (Some(mut pipe), Some(bytes)) = (child.stdin.take(), stdin) {
            // If it stops reading, its exit status says why.
            let _ = pipe.write_all(bytes);
        }
        child.wait()
    });
    match ended {
        Ok(status) => status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)),
        Err(error) => {
            complain(format_args!("cannot run {}: {error}", program.display()));
            ExitCode::FAILURE
        }
    }
}

fn watch(arguments: WatchArguments) -> Result<(), Error> {
    let mut console = Console::new(arguments.build.json);
    let request = Request::Watch { caller: Caller::remote()?, project: arguments.project() };
    let outcome = Config::default().connect()?.call(&request, |reply| console.hear(reply));
    console.clear_progress();
    outcome
}

fn unwatch(path: Option<PathBuf>) -> Result<(), Error> {
    match running().connect() {
        Err(Error::NotRunning) => Ok(()),
        connection => connection?.call(&Request::Unwatch { directory: env::current_dir()?, path }, drop),
    }
}

fn events(json: bool) -> Result<(), Error> {
    let mut console = Console::new(json);
    let mut connection = Config::default().connect()?;
    connection.call(&Request::Subscribe { project: None, detail: Detail::Events }, drop)?;
    // The stream ends when the daemon does, or when no one reads it.
    while let Ok(Reply::Event(event)) = connection.receive()
        && console.narrate(&event).is_ok()
    {}
    Ok(())
}

fn explain(output: &Path) -> Result<(), Error> {
    let _ = io::stdout().write_all(Client::connect_with(running())?.explain(output)?.as_bytes());
    Ok(())
}

fn status(json: bool) -> Result<(), Error> {
    let status = Client::connect_with(running())?.status()?;
    let text = if json { serde_json::to_string(&status).map_err(io::Error::from)? } else { describe(&status) };
    let _ = writeln!(io::stdout(), "{text}");
    Ok(())
}

fn describe(status: &Status) -> String {
    let mut lines = vec![
        format!("version      {}", status.version),
        format!("pid          {}", status.pid),
        format!("socket       {}", status.socket.display()),
        format!("log          {}", status.log.display()),
        format!("subscribers  {}", status.subscribers),
    ];
    lines.extend(status.watches.iter().map(|watch| {
        let plural = if watch.modules == 1 { "" } else { "s" };
        format!(
            "watching     {} -> {} ({} module{plural})",
            watch.path.display(),
            watch.output.display(),
            watch.modules
        )
    }));
    lines.join("\n")
}

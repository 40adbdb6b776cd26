//! An incremental LLVM IR to SPIR-V compiler, and its daemon.

mod build;
mod cache;
mod daemon;
mod depfile;
mod diagnostic;
mod digest;
mod disk;
mod environment;
mod files;
mod frontend;
mod init;
mod once;
mod plan;
mod platform;
mod process;
mod shared;
mod translator;
mod watch;

use std::{env, path::PathBuf, process::ExitCode};

use clap::{
    CommandFactory, Parser,
    builder::{PossibleValuesParser, TypedValueParser},
};
use spvd_client::{
    Error,
    cli::{self, BuildArguments, CompileArguments, CompletionArguments, WatchArguments},
};
use spvd_queries::Pass;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An incremental LLVM IR to SPIR-V compiler, and its daemon
#[derive(Parser)]
#[command(name = "spvd", version, defer = true)]
enum Command {
    /// Build files into one module, each file of a directory, or a manifest, with no daemon
    Build {
        /// Print the IR as this pass leaves it, on standard error
        #[arg(long, value_name = "PASS", value_parser = PossibleValuesParser::new(Pass::names()).try_map(|name| name.parse::<Pass>()))]
        print_after: Option<Pass>,
        #[command(flatten)]
        arguments: BuildArguments,
    },
    /// Run the daemon in the foreground: build a directory or a manifest, and rebuild on every change
    Watch(WatchArguments),
    /// Run the daemon with nothing watched yet
    Serve(daemon::ServeArguments),
    /// Print a module's interface as JSON
    Reflect {
        /// Files to link into one module, or `-` for standard input
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        compile: CompileArguments,
    },
    /// Look at a folder of shaders, and write a spvd.toml there that builds them
    Init {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Show or clear the cache of front ends' work
    Cache(cache::command::CacheArguments),
    /// Print a shell's completion script
    Completions(CompletionArguments),
}

fn main() -> ExitCode {
    if let Some(command) = spvd_rust::rustc::wrapped_command() {
        return spvd_rust::rustc::wrap(&command);
    }
    platform::prepare_signals();
    let is_translator = env::args_os().next().is_some_and(|program| translator::is_its_name(&program));
    let status = if is_translator { translator::run(env::args_os()) } else { run(Command::parse()) };
    status.unwrap_or_else(|error| cli::exit_status(Err(error)))
}

fn run(command: Command) -> Result<ExitCode, Error> {
    match command {
        Command::Build { arguments, print_after } => {
            let json = arguments.json;
            once::build(&arguments.project(), json, print_after)
        }
        Command::Watch(arguments) => {
            let json = arguments.build.json;
            daemon::watch(arguments.project(), json).map(|()| ExitCode::SUCCESS)
        }
        Command::Serve(arguments) => daemon::serve(arguments).map(|()| ExitCode::SUCCESS),
        Command::Reflect { inputs, compile } => once::reflect(&compile.project(inputs)),
        Command::Init { folder } => init::run(&folder).map(|()| ExitCode::SUCCESS),
        Command::Cache(arguments) => cache::command::run(arguments).map(|()| ExitCode::SUCCESS),
        Command::Completions(arguments) => {
            arguments.print(Command::command());
            Ok(ExitCode::SUCCESS)
        }
    }
}

//! An incremental LLVM IR to SPIR-V compiler, and its daemon.

mod build;
mod depfile;
mod diagnostic;
mod files;
mod frontend;
mod once;
mod plan;
mod platform;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser};
use spvd_client::cli::{self, BuildArguments, CompileArguments, CompletionArguments};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An incremental LLVM IR to SPIR-V compiler, and its daemon
#[derive(Parser)]
#[command(name = "spvd", version)]
enum Command {
    /// Build files into one module, each file of a directory, or a manifest, with no daemon
    Build(BuildArguments),
    /// Print a module's interface as JSON
    Reflect {
        /// Files to link into one module, or `-` for standard input
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        compile: CompileArguments,
    },
    /// Print a shell's completion script
    Completions(CompletionArguments),
}

fn main() -> ExitCode {
    platform::survive_size_limit();
    let status = match Command::parse() {
        Command::Build(arguments) => {
            let json = arguments.json;
            once::build(&arguments.project(), json)
        }
        Command::Reflect { inputs, compile } => once::reflect(&compile.project(inputs)),
        Command::Completions(arguments) => {
            arguments.print(Command::command());
            Ok(ExitCode::SUCCESS)
        }
    };
    status.unwrap_or_else(|error| cli::exit_status(Err(error)))
}

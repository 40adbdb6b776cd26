//! The arguments that both programs take.

use std::{io::Write, num::NonZeroUsize, path::PathBuf};

use clap::{Args, ValueHint};

use crate::{Emit, Options, Project};

#[derive(Args)]
pub struct CompileArguments {
    /// vulkan1.1 to vulkan1.4, opencl1.2 to opencl3.0, or spv1.0 to spv1.6 [default: from the triple]
    #[arg(long, value_name = "ENV")]
    target_env: Option<String>,
    /// Keep resources that are declared but unused
    #[arg(long)]
    preserve_bindings: bool,
    /// Turn !dbg into OpLine, for debuggers
    #[arg(short = 'g')]
    debug_lines: bool,
    /// Leave out names
    #[arg(long)]
    strip: bool,
    /// Run spirv-val on each module before writing it
    #[arg(long)]
    validate: bool,
    /// Use this manifest, not the nearest spvd.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    manifest: Option<PathBuf>,
    /// Run at most N threads or front ends at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl CompileArguments {
    pub fn project(self, inputs: Vec<PathBuf>) -> Project {
        let Self { target_env, preserve_bindings, debug_lines, strip, validate, manifest, jobs } = self;
        let options = Options { target_env, emit: None, preserve_bindings, debug_lines, strip, validate };
        Project { inputs, manifest, options, jobs, ..Project::default() }
    }
}

#[derive(Args)]
pub struct BuildArguments {
    /// Files to link into one module, `-` for standard input, or a directory [default: the manifest's modules]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The output file or directory, or `-` for standard output [default: beside the first input]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The form of the output [default: spv]
    #[arg(long, value_name = "FORM")]
    emit: Option<Emit>,
    /// Write the interface as JSON too
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    reflect: Option<PathBuf>,
    /// Write Make rules that name every file read
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    depfile: Option<PathBuf>,
    /// Print events on standard output, one JSON object a line
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    compile: CompileArguments,
}

impl BuildArguments {
    pub fn project(self) -> Project {
        let mut project = self.compile.project(self.inputs);
        project.options.emit = self.emit;
        Project { output: self.output, reflect: self.reflect, depfile: self.depfile, ..project }
    }
}

#[derive(Args)]
pub struct WatchArguments {
    #[command(flatten)]
    pub build: BuildArguments,
    /// Look at the files in turn, for mounts that give no events
    #[arg(long)]
    poll: bool,
}

impl WatchArguments {
    pub fn project(self) -> Project {
        Project { poll: self.poll, ..self.build.project() }
    }
}

#[derive(Args)]
pub struct CompletionArguments {
    shell: clap_complete::Shell,
}

impl CompletionArguments {
    pub fn print(self, mut command: clap::Command) {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        let _ = std::io::stdout().write_all(&script);
    }
}

//! The arguments that both programs take.

use std::{io::Write, num::NonZeroUsize, path::PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use crate::{Emit, HlslLayout, Language, Options, Project, RegisterClass, ShaderStage, SourceOptions};

#[derive(Args)]
#[command(next_help_heading = "Source options")]
struct SourceArguments {
    /// The language of the sources [default: by extension]
    #[arg(short = 'x', long, value_name = "LANGUAGE")]
    language: Option<Language>,
    /// The shader's stage [default: from its name or its source]
    #[arg(long)]
    stage: Option<ShaderStage>,
    /// An entry point; repeat it for several [default: main]
    #[arg(long = "entry", value_name = "NAME")]
    entries: Vec<String>,
    /// Define a macro, as 1 if it has no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for headers in this directory
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include: Vec<PathBuf>,
    /// Add N to the bindings of HLSL's b, t, s or u registers, as in t=16
    #[arg(long, value_name = "CLASS=N", value_delimiter = ',', value_parser = register_shift)]
    register_shift: Vec<(RegisterClass, u32)>,
    /// The layout of HLSL's buffers [default: dxc]
    #[arg(long, value_name = "RULES")]
    hlsl_layout: Option<HlslLayout>,
    /// Give HLSL's half 16 bits, as DXC's -enable-16bit-types does
    #[arg(long = "hlsl-16bit-types")]
    hlsl_16bit_types: bool,
}

fn register_shift(text: &str) -> Result<(RegisterClass, u32), &'static str> {
    let parse = |(class, shift): (&str, &str)| Some((RegisterClass::from_str(class, true).ok()?, shift.parse().ok()?));
    text.split_once('=').and_then(parse).ok_or("expected b, t, s or u, then `=` and a number")
}

impl SourceArguments {
    fn options(self) -> SourceOptions {
        let Self { language, stage, entries, defines, include, register_shift, hlsl_layout, hlsl_16bit_types } = self;
        let defines = defines.iter().map(|define| SourceOptions::split_define(define)).collect();
        let register_shift = register_shift.into_iter().collect();
        SourceOptions { language, stage, entries, defines, include, register_shift, hlsl_layout, hlsl_16bit_types }
    }
}

#[derive(Args)]
pub struct CompileArguments {
    /// vulkan1.1 to vulkan1.4, webgpu, opencl1.2 to opencl3.0, or spv1.0 to spv1.6 [default: from the triple]
    #[arg(long, value_name = "ENV")]
    target_env: Option<String>,
    /// Keep resources that are declared but unused
    #[arg(long)]
    preserve_bindings: bool,
    /// Turn !dbg into OpLine, for debuggers
    #[arg(short = 'g')]
    debug_lines: bool,
    /// Write the source, with its scopes, types and variables, for debuggers such as RenderDoc
    #[arg(long)]
    debug_info: bool,
    /// Let the driver treat all floating point as fast
    #[arg(long)]
    fast_math: bool,
    /// Have a panic in Rust print its file and line with `debugPrintf`
    #[arg(long)]
    report_panics: bool,
    /// Allow or forbid extensions of SPIR-V, as in -all,+SPV_KHR_shader_clock [default: +all]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    spirv_ext: Vec<String>,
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
    #[command(flatten)]
    source: SourceArguments,
}

impl CompileArguments {
    pub fn project(self, inputs: Vec<PathBuf>) -> Project {
        let Self { target_env, preserve_bindings, debug_lines, strip, validate, manifest, jobs, source, .. } = self;
        let options = Options {
            target_env,
            emit: None,
            name: None,
            preserve_bindings,
            debug_lines,
            strip,
            validate,
            source: source.options(),
            debug_info: self.debug_info,
            fast_math: self.fast_math,
            report_panics: self.report_panics,
            spirv_ext: self.spirv_ext,
        };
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
    /// Name each module, and so its output and its symbol, by a pattern such as {dir}/{stem}.{stage}
    #[arg(long, value_name = "PATTERN")]
    name: Option<String>,
    /// Write the interface as JSON too
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    reflect: Option<PathBuf>,
    /// Write Make rules that name every file read
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    depfile: Option<PathBuf>,
    /// Write every module and its reflection into one file to ship
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pack: Option<PathBuf>,
    /// Print events on standard output, one JSON object a line
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    compile: CompileArguments,
}

impl BuildArguments {
    pub fn project(self) -> Project {
        let mut project = self.compile.project(self.inputs);
        (project.options.emit, project.options.name) = (self.emit, self.name);
        Project { output: self.output, reflect: self.reflect, depfile: self.depfile, pack: self.pack, ..project }
    }
}

#[derive(Args)]
pub struct WatchArguments {
    /// Look at the files in turn, for mounts that give no events
    #[arg(long)]
    poll: bool,
    #[command(flatten)]
    pub build: BuildArguments,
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

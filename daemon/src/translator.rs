//! The command line of the Khronos translator, which spvd takes when it is run through a link named `llvm-spirv`.

use std::{
    ffi::{OsStr, OsString},
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, FromArgMatches, Parser, ValueEnum};
use spvd_client::Error;
use spvd_queries::{Compiler, DebugFormat, Extensions, MAX_SOURCE_BYTES, Options, Request, SpirvVersion};

use crate::files;

/// Options that tune the translator's own passes, or that only matter in the other direction.
/// Each is listed with whether its value may be the next argument.
const IGNORED: [(&str, bool); 21] = [
    ("allow-ocl20-atomic-fence", false),
    ("color", false),
    ("emit-opaque-pointers", false),
    ("opaque-pointers", false),
    ("preserve-ocl-kernel-arg-type-metadata-through-string", false),
    ("spirv-allow-extra-diexpressions", false),
    ("spirv-builtin-format", true),
    ("spirv-debug", false),
    ("spirv-emit-function-ptr-addr-space", false),
    ("spirv-erase-cl-md", false),
    ("spirv-expand-step", false),
    ("spirv-force-cooperative-matrix", false),
    ("spirv-force-joint-matrix", false),
    ("spirv-gen-kernel-arg-name-md", false),
    ("spirv-lower-const-expr", false),
    ("spirv-mem2reg", false),
    ("spirv-preserve-auxdata", false),
    ("spirv-replace-fmuladd-with-ocl-mad", false),
    ("spirv-target-env", true),
    ("spirv-use-llvm-backend-target", false),
    ("spirv-verify-regularize-passes", false),
];

const REVERSE: &str = "the reverse translation, from SPIR-V to LLVM IR";
const OWN_TEXT: &str = "the translator's own text format; `--spirv-tools-dis` gives SPIR-V assembly";

/// Options for jobs that spvd does not do, with what each asks for.
const REFUSED: [(&str, &str); 8] = [
    ("r", REVERSE),
    ("spec-const", REVERSE),
    ("s", "regularized LLVM IR"),
    ("spec-const-info", "a report on a SPIR-V module; `spvd reflect` describes one"),
    ("spirv-print-report", "a report on a SPIR-V module; `spvd reflect` describes one"),
    ("spirv-text", OWN_TEXT),
    ("to-text", OWN_TEXT),
    ("to-binary", OWN_TEXT),
];

/// Translates LLVM IR or bitcode to SPIR-V: spvd, in place of the Khronos translator. Options take one dash or two
#[derive(Parser)]
#[command(name = "llvm-spirv (spvd)", version, args_override_self = true)]
struct Arguments {
    /// Bitcode or textual IR, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write, or `-` for standard output [default: the input, ending in .spv]
    #[arg(short, long = "o", value_name = "FILE", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// The latest version of SPIR-V that may be written
    #[arg(long, value_name = "1.N")]
    spirv_max_version: Option<SpirvVersion>,
    /// The extensions that may be used, such as `+all,-SPV_INTEL_subgroups` [default: none]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    spirv_ext: Vec<String>,
    /// How debug information is written
    #[arg(long, value_name = "FORMAT", default_value = "ocl-100")]
    spirv_debug_info_version: DebugVersion,
    /// Import the unknown intrinsics that start with one of these, or all of them
    #[arg(long, value_name = "PREFIXES", num_args = 0..=1, require_equals = true, value_delimiter = ',', default_missing_value = "")]
    spirv_allow_unknown_intrinsics: Vec<String>,
    /// Whether the driver may fuse floating-point operations
    #[arg(long, value_name = "MODE", default_value = "on")]
    spirv_fp_contract: Contraction,
    /// The extended instruction set for intrinsics
    #[arg(long, value_name = "SET", value_parser = ["OpenCL.std"])]
    spirv_ext_inst: Option<String>,
    /// Write SPIR-V assembly
    #[arg(long)]
    spirv_tools_dis: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum DebugVersion {
    /// OpenCL.DebugInfo.100
    #[value(name = "ocl-100", alias = "legacy")]
    OpenCl,
    /// NonSemantic.Shader.DebugInfo.100
    #[value(name = "nonsemantic-shader-100", alias = "nonsemantic-shader-200")]
    NonSemantic,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Contraction {
    /// Where the IR allows it
    #[value(alias = "fast")]
    On,
    /// Never
    Off,
}

/// Whether a program's path ends in `llvm-spirv` or `llvm-spirv-N`.
pub fn is_its_name(program: &OsStr) -> bool {
    let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
    name.trim_end_matches(".exe").strip_prefix("llvm-spirv").is_some_and(|rest| {
        rest.is_empty()
            || rest.strip_prefix('-').is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
    })
}

pub fn run(arguments: impl Iterator<Item = OsString>) -> Result<ExitCode, Error> {
    let command = command();
    let matches = command.clone().get_matches_from(with_two_dashes(&command, arguments));
    refuse_other_jobs(&matches)?;
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (input, output) = (&arguments.input, arguments.output());
    if input != "-" && input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output))
    {
        return Err(Error::Usage(format!("the output would overwrite {}", input.display())));
    }

    let name = if input == "-" { "<stdin>".into() } else { input.to_string_lossy() };
    let (mut compiler, mut request) = (Compiler::new(), Request::new([&*name]));
    request.options = arguments.options()?;
    compiler.set_source(&name, read(input).map_err(|error| Error::Usage(format!("cannot read {name}: {error}")))?);
    let result = compiler.build(&request).result;
    // The process is about to end, which frees everything faster.
    std::mem::forget(compiler);
    let written = match result {
        Ok(module) if arguments.spirv_tools_dis => write(&output, module.disassemble().as_bytes()),
        Ok(module) => write(&output, module.bytes()),
        Err(diagnostics) => {
            diagnostics.iter().for_each(|diagnostic| eprintln!("{}", diagnostic.render(io::stderr().is_terminal())));
            return Ok(ExitCode::FAILURE);
        }
    };
    written.map_err(|error| Error::Usage(format!("cannot write {}: {error}", output.display())))?;
    Ok(ExitCode::SUCCESS)
}

fn command() -> Command {
    let hidden = |name: &'static str| Arg::new(name).long(name).hide(true).action(ArgAction::Append);
    let switch = |name| hidden(name).num_args(0..=1).require_equals(true).default_missing_value("true");
    let ignored = IGNORED.map(|(name, has_value)| if has_value { hidden(name) } else { switch(name) });
    Arguments::command().args(ignored).args(REFUSED.map(|(name, _)| switch(name)))
}

/// LLVM's tools have no short options: `-name` is `--name`, unless it is the value of the option before it.
fn with_two_dashes(command: &Command, arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let awaits_value = |argument: &OsString| {
        let name = argument.to_str().and_then(|argument| argument.strip_prefix("--"));
        let takes_next = |option: &Arg| option.get_action().takes_values() && !option.is_require_equals_set();
        name.is_some() && command.get_arguments().any(|option| option.get_long() == name && takes_next(option))
    };
    let mut spelled: Vec<OsString> = Vec::new();
    for argument in arguments {
        let has_one_dash = matches!(argument.as_encoded_bytes(), [b'-', second, ..] if *second != b'-');
        let is_option = has_one_dash && argument != "-h" && spelled.last().is_some_and(|last| !awaits_value(last));
        spelled.push(if is_option { [OsStr::new("-"), &argument].join(OsStr::new("")) } else { argument });
    }
    spelled
}

fn refuse_other_jobs(matches: &ArgMatches) -> Result<(), Error> {
    match REFUSED.iter().find(|(name, _)| matches.contains_id(name)) {
        Some((name, job)) => Err(Error::Usage(format!("spvd only compiles to SPIR-V, and `-{name}` asks for {job}"))),
        None => Ok(()),
    }
}

impl Arguments {
    fn output(&self) -> PathBuf {
        let beside_input = || if self.input == Path::new("-") { "-".into() } else { self.input.with_extension("spv") };
        self.output.clone().unwrap_or_else(beside_input)
    }

    fn options(&self) -> Result<Options, Error> {
        let mut options = Options::default();
        options.extensions = Extensions::none();
        for list in &self.spirv_ext {
            options.extensions.apply(list).map_err(|error| Error::Usage(error.to_string()))?;
        }
        options.max_version = self.spirv_max_version;
        options.imported_intrinsics.clone_from(&self.spirv_allow_unknown_intrinsics);
        options.contraction_off = self.spirv_fp_contract == Contraction::Off;
        // The translator passes on whatever debug information the input has.
        options.debug_info = true;
        options.kernel_debug_format = match self.spirv_debug_info_version {
            DebugVersion::OpenCl => DebugFormat::OpenCl,
            DebugVersion::NonSemantic => DebugFormat::NonSemantic,
        };
        Ok(options)
    }
}

/// A byte over the limit is enough for the compiler to refuse the input.
fn read(input: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if input == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(input)?) };
    let mut bytes = Vec::new();
    source.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn write(output: &Path, bytes: &[u8]) -> io::Result<()> {
    if output == "-" {
        io::stdout().write_all(bytes).and(io::stdout().flush())
    } else {
        files::replace(output, bytes, None)
    }
}

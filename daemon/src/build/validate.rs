//! `--validate`: asking `spirv-val`.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::{Command, Stdio},
};

use spvd_client::protocol::Caller;

use super::Module;
use crate::{environment, process};

pub fn validate(module: &Module, caller: &Caller) -> Result<(), String> {
    let mut command = environment::tool("spirv-val", caller);
    // spirv-val has no rules for OpenCL 3.0, so those of SPIR-V alone apply.
    let env = Some(module.target_env()).filter(|env| env != "opencl3.0");
    // Its `webgpu0` is a withdrawn draft.
    let env = env.map(|env| if env == "webgpu" { "vulkan1.1".to_owned() } else { env });
    command.args(env.iter().flat_map(|env| ["--target-env", env]));
    command.args(module.is_shader().then_some("--scalar-block-layout")).arg("-");
    let mut log =
        connect(&mut command, module).map_err(|error| format!("cannot give `spirv-val` its input: {error}"))?;
    match process::run(&mut command, process::DEFAULT_TIMEOUT, &crossbeam_channel::never()) {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => {
            let mut verdict = Vec::new();
            let _ = log.rewind().and_then(|()| log.read_to_end(&mut verdict));
            Err(format!("spirv-val refuses the module: {}", String::from_utf8_lossy(&verdict).trim()))
        }
        Err(reason) => Err(format!("{}; --validate needs it, from SPIRV-Tools", reason.describe("spirv-val"))),
    }
}

/// Gives the command files, since no one need wait for those as for pipes. Returns the one that it prints to.
fn connect(command: &mut Command, module: &Module) -> io::Result<File> {
    let (mut input, log) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(module.bytes())?;
    input.rewind()?;
    command.stdin(input).stdout(Stdio::null()).stderr(log.try_clone()?);
    Ok(log)
}

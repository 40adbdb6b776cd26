//! `--validate`: asking `spirv-val`.

use std::{io::Write, process::Stdio};

use spvd_client::protocol::Caller;
use spvd_queries::Module;

use crate::frontend;

pub fn validate(module: &Module, caller: &Caller) -> Result<(), String> {
    let mut command = frontend::tool("spirv-val", caller);
    // spirv-val has no rules for OpenCL 3.0, so those of SPIR-V alone apply.
    let env = Some(module.target_env().to_string()).filter(|env| env != "opencl3.0");
    command.args(env.iter().flat_map(|env| ["--target-env", env]));
    command.args(module.is_shader().then_some("--scalar-block-layout")).arg("-");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let verdict = command.spawn().and_then(|mut child| {
        // It reads all before it prints. If it stops reading, its exit status says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(module.bytes()));
        child.wait_with_output()
    });
    match verdict {
        Ok(verdict) if verdict.status.success() => Ok(()),
        Ok(verdict) => {
            Err(format!("spirv-val refuses the module: {}", String::from_utf8_lossy(&verdict.stderr).trim()))
        }
        Err(error) => Err(format!("cannot run `spirv-val`, which --validate needs from SPIRV-Tools: {error}")),
    }
}

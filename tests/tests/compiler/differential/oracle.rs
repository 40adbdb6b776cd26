//! Runs functions of the type `i64 (i64, i64, i64, ptr)` through spvd on a driver, and through `lli` on the CPU.

use std::fmt::Write;

use spvd_queries::{Compiler, Module, Request};
use spvd_tests::{
    opencl::{self, Argument},
    tools, try_validate,
    vulkan::{self, Resources},
};

/// The arguments of one call.
pub type Row = [u64; 3];
/// One call's part of the buffer. It starts with the arguments, and the result is mixed into its first word.
pub type Cell = [u64; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavour {
    Kernel,
    Shader,
}

/// A function to call, with whatever it needs. Its last argument points to its [`Cell`].
/// `addrspace(CONSTANT)` and `addrspace(BUFFER)` stand for each flavour's address spaces.
pub struct Program {
    pub name: String,
    pub ir: String,
}

const KERNEL: &str = r#"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spirv64-unknown-unknown"
declare spir_func i64 @_Z13get_global_idj(i32)
define spir_kernel void @run(ptr addrspace(1) %cells) {
  %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %cell = getelementptr [4 x i64], ptr addrspace(1) %cells, i64 %wide
  CALL
  ret void
}"#;

const SHADER: &str = r#"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G10"
target triple = "spirv-unknown-vulkan1.3-compute"
@name = private constant [6 x i8] c"cells\00"
define void @run() "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" {
  %id = call i32 @llvm.spv.thread.id(i32 0)
  %cells = call target("spirv.VulkanBuffer", [0 x [8 x i32]], 12, 1)
    @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %cell = call ptr addrspace(11) @llvm.spv.resource.getpointer(
    target("spirv.VulkanBuffer", [0 x [8 x i32]], 12, 1) %cells, i32 %id)
  CALL
  ret void
}"#;

/// What each entry point does, once it has its `%id` and `%cell`.
const CALL: &str = "
  %second = getelementptr i64, ptr addrspace(BUFFER) %cell, i32 1
  %third = getelementptr i64, ptr addrspace(BUFFER) %cell, i32 2
  %a = load i64, ptr addrspace(BUFFER) %cell
  %b = load i64, ptr addrspace(BUFFER) %second
  %c = load i64, ptr addrspace(BUFFER) %third
  %result = call i64 @choose(i32 %id, ARGUMENTS)
  %first = load i64, ptr addrspace(BUFFER) %cell
  %mixed = xor i64 %first, %result
  store i64 %mixed, ptr addrspace(BUFFER) %cell";
const ARGUMENTS: &str = "i64 %a, i64 %b, i64 %c, ptr addrspace(BUFFER) %cell";

const HOST: &str = "
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
; Debian's libgcc lacks these two. A `half` is returned as a `bfloat` would be.
define half @__truncsfbf2(float %x) {
  %wide = fpext float %x to double
  %result = call half @__truncdfbf2(double %wide)
  ret half %result
}
define half @__truncdfbf2(double %x) {
  %parts = call { double, i32 } @llvm.frexp(double %x)
  %exponent = extractvalue { double, i32 } %parts, 1
  %normal = call i32 @llvm.smax(i32 %exponent, i32 -125)
  %up = sub i32 8, %normal
  %down = sub i32 0, %up
  %scaled = call double @llvm.ldexp(double %x, i32 %up)
  %whole = call double @llvm.rint(double %scaled)
  %rounded = call double @llvm.ldexp(double %whole, i32 %down)
  %exact = fptrunc double %rounded to float
  %halves = bitcast float %exact to <2 x half>
  %result = extractelement <2 x half> %halves, i32 1
  ret half %result
}
define i32 @main() {
entry:
  %cell = alloca [4 x i64], align 16
  br label %next
next:
  %id = phi i32 [ 0, %entry ], [ %after, %run ]
  %got = call i64 @read(i32 0, ptr %cell, i64 32)
  %more = icmp eq i64 %got, 32
  br i1 %more, label %run, label %done
run:
  CALL
  call i64 @write(i32 1, ptr %cell, i64 32)
  %after = add i32 %id, 1
  br label %next
done:
  ret i32 0
}";

/// Programs that share one module, since starting a tool or a driver costs more than most programs do.
/// Each invocation takes one row of arguments to one program.
pub struct Batch<'a> {
    pub programs: &'a [Program],
    /// A whole number of the shader's workgroups of 8.
    pub rows: &'a [Row],
}

impl Batch<'_> {
    fn module(&self, entry: &str, buffer_space: u32, constant_space: u32) -> String {
        let (mut cases, mut calls) = (String::new(), String::new());
        for (index, Program { name, .. }) in self.programs.iter().enumerate() {
            write!(cases, " i32 {index}, label %case{index}").unwrap();
            writeln!(calls, "case{index}:\n  %r{index} = call i64 @{name}(ARGUMENTS)\n  ret i64 %r{index}").unwrap();
        }
        let programs: String = self.programs.iter().map(|program| program.ir.as_str()).collect();
        let module = format!(
            "{entry}
define internal i64 @choose(i32 %id, ARGUMENTS) noinline {{
  %program = udiv i32 %id, {}
  switch i32 %program, label %none [{cases} ]
{calls}none:
  ret i64 0
}}
{programs}",
            self.rows.len(),
        );
        let (buffer, constant) = (buffer_space.to_string(), constant_space.to_string());
        let blanks = [("CALL", CALL), ("ARGUMENTS", ARGUMENTS), ("BUFFER", &buffer), ("CONSTANT", &constant)];
        blanks.iter().fold(module, |module, (blank, text)| module.replace(blank, text))
    }

    fn cells(&self) -> Vec<Cell> {
        self.rows.iter().map(|&[a, b, c]| [a, b, c, a ^ b]).collect::<Vec<_>>().repeat(self.programs.len())
    }

    /// What LLVM itself computes, for each program and row.
    pub fn expected(&self) -> Vec<Cell> {
        self.run_on_host(&self.module(HOST, 0, 0))
    }

    fn run_on_host(&self, ir: &str) -> Vec<Cell> {
        // The code generator takes no matrices, nor all conversions of vectors.
        let lowered = opt("-passes=lower-matrix-intrinsics<minimal>,scalarizer", ir).unwrap();
        let path = keep(&format!("{}-host{:x}.ll", self.programs[0].name, fastrand::u32(..)), &lowered);
        // With AVX-512, it crashes on some programs and gives other results for some.
        let mut lli = tools::command("lli-22");
        let results = tools::pipe(lli.args(["-O0", "-mattr=-avx512f", &path]), bytemuck::cast_slice(&self.cells()));
        std::fs::remove_file(path).unwrap();
        assert_eq!(results.len(), size_of_val(&self.cells()[..]));
        bytemuck::pod_collect_to_vec(&results)
    }

    /// The first cell that is wrong, among the programs that `opt` itself does not miscompile.
    fn first_wrong(&self, flavour: Flavour, level: &str, found: &[Cell], expected: &[Cell]) -> Option<usize> {
        if found == expected {
            return None;
        }
        let is_target = |line: &&str| line.starts_with("target ");
        let target = if flavour == Flavour::Kernel { KERNEL } else { SHADER }.lines().filter(is_target);
        let ir = self.module(&target.chain([HOST]).collect::<Vec<_>>().join("\n"), 0, 0);
        // The optimised code holds offsets, so it keeps the layout that it was optimised for.
        let optimised = opt(level, &ir).unwrap_or(ir).replace("target triple", "; target triple");
        let (optimised, rows) = (self.run_on_host(&optimised), self.rows.len());
        self.programs.iter().zip((0..).step_by(rows)).find_map(|(program, start)| {
            let mut cells = start..start + rows;
            if optimised[cells.clone()] != expected[cells.clone()] {
                eprintln!("LLVM gives {} other results after opt {level}, so they prove nothing", program.name);
                return None;
            }
            cells.find(|&cell| found[cell] != expected[cell])
        })
    }

    /// The module as spvd gets it, from `opt` at a level such as `-O2`.
    fn optimised(&self, flavour: Flavour, level: &str) -> String {
        let ir = if flavour == Flavour::Kernel { self.module(KERNEL, 1, 2) } else { self.module(SHADER, 11, 10) };
        opt(level, &ir).unwrap_or_else(|message| {
            eprintln!("opt {level} crashes on the batch of {}, which runs at -O0: {message}", self.programs[0].name);
            opt("-O0", &ir).unwrap()
        })
    }

    fn run(&self, flavour: Flavour, module: &Module) -> Vec<Cell> {
        let mut cells = self.cells();
        let count = cells.len();
        match flavour {
            Flavour::Kernel => {
                // The driver's optimiser takes most of the time, and crashes on some of these programs.
                let program = opencl::Program::with_options(
                    module.words(),
                    c"-cl-opt-disable -cl-fp32-correctly-rounded-divide-sqrt",
                );
                program.run("run", &[count], None, &mut [Argument::buffer(&mut cells)]);
            }
            Flavour::Shader => {
                let resources = Resources::new().storage(0, 0, &mut cells);
                vulkan::dispatch(module.words(), "run", [count as u32 / 8, 1, 1], resources);
            }
        }
        cells
    }

    /// One line for each program that spvd refuses, or compiles to something invalid or to other results.
    pub fn faults(&self, flavour: Flavour, level: &str, expected: &[Cell]) -> Vec<String> {
        let each = || self.programs.iter().zip(expected.chunks(self.rows.len()));
        let ir = self.optimised(flavour, level);
        let fault = match compile(&ir).map(|module| self.run(flavour, &module)) {
            Ok(found) => {
                let Some(row) = self.first_wrong(flavour, level, &found, expected) else { return Vec::new() };
                let arguments = self.rows[row % self.rows.len()];
                format!("leaves {:x?} for {arguments:x?}, not {:x?}", found[row], expected[row])
            }
            Err(message) => message,
        };
        if self.programs.len() > 1 {
            let alone = |(program, expected)| {
                Batch { programs: std::slice::from_ref(program), ..*self }.faults(flavour, level, expected)
            };
            let faults: Vec<String> = each().flat_map(alone).collect();
            if !faults.is_empty() {
                return faults;
            }
        }
        let name =
            format!("{}{}-{flavour:?}{level}.ll", self.programs[0].name, "+".repeat(self.programs.len().min(2) - 1));
        vec![format!("{}: {fault}", keep(&name, &ir))]
    }
}

fn opt(passes: &str, ir: &str) -> Result<String, String> {
    let output = tools::output(tools::command("opt-22").args(["-S", passes]), ir.as_bytes());
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(String::from_utf8_lossy(&output.stderr).lines().take(2).collect()),
    }
}

/// Saves the input of a failure, and gives its path.
pub fn keep(name: &str, ir: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, ir).unwrap();
    path
}

/// A valid module, or what stands in its way.
fn compile(ir: &str) -> Result<Module, String> {
    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", ir);
    let module = compiler.build(&Request::new(["test.ll"])).result.map_err(|errors| errors[0].render(false))?;
    try_validate(module.words(), &module.target_env().to_string())?;
    Ok(module)
}

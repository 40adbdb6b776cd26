//! `--debug-info`: what a debugger reads back, and that it changes no result.

use std::collections::HashMap;

use spvd_queries::{Compiler, DebugFormat, Module, Options, Request};
use spvd_tests::{
    assemble, compile, compile_with, disassemble,
    opencl::{self, Argument},
    tools, validate,
    vulkan::{self, Resources},
};

const SHADER: &str = "[[vk::binding(0)]] RWStructuredBuffer<uint> cells;
struct Span { uint first; uint last; };
void widen(inout Span wide, uint by) {
  wide.last += by;
}
[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
  float2 weights = float2(cells[id.x], 2);
  Span span = { 1, cells[id.x] };
  uint history[4] = { 0, 0, 0, 0 };
  for (uint turn = 0; turn < cells[id.x]; turn++) {
    widen(span, turn);
    history[turn % 4] = span.last;
  }
  cells[id.x] = span.first + history[cells[id.x] % 3] + weights.x * weights.y;
}";

const KERNEL: &str = "typedef struct Link { global struct Link *next; int weight; float4 colour; } Link;
constant uint factors[2] = { 3, 5 };
kernel void run(global uint *cells) {
  size_t at = get_global_id(0);
  Link link = { 0, 2, 0 };
  cells[at] = cells[at] * factors[at % 2] + link.weight;
}";

fn clang(name: &str, flags: &[&str], source: &str) -> Vec<u8> {
    let common = ["-w", "-g", "-gdwarf-5", "-gembed-source", "-S", "-o", "-", "-"];
    tools::pipe(tools::command(name).args(flags).args(common), source.as_bytes())
}

fn shader_ir(level: &str, source: &str) -> String {
    let prelude = format!("-I{}", tools::workspace().join("docs/examples/shaders/prelude").display());
    let flags = ["-x", "hlsl", "--target=spirv-unknown-vulkan1.3-compute", "-emit-llvm", &prelude, level];
    String::from_utf8(clang("clang-23", &flags, source)).unwrap()
}

fn kernel_ir(name: &str, level: &str, source: &str) -> String {
    String::from_utf8(clang(name, &["-x", "cl", "--target=spir64", "-emit-llvm", level], source)).unwrap()
}

fn options(format: DebugFormat) -> Options {
    let mut options = Options::default();
    (options.debug_info, options.kernel_debug_format) = (true, format);
    options
}

fn debugged(ir: &str) -> Module {
    compile_with(ir, options(DebugFormat::default()))
}

/// A module's debug instructions, with their strings and constants spelled out.
struct Listing {
    /// In order, each with its id, name and operands.
    instructions: Vec<(String, String, Vec<String>)>,
}

impl Listing {
    fn of(module: &Module) -> Self {
        let (text, mut spelled, mut instructions) = (disassemble(module.words()), HashMap::new(), Vec::new());
        for line in text.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                [id, "=", "OpString", ..] => _ = spelled.insert(id, line.split('"').nth(1).unwrap()),
                [id, "=", "OpConstant", _, number] => _ = spelled.insert(id, number),
                [id, "=", "OpExtInst", _, _, name, ref operands @ ..] => {
                    let operands = operands.iter().map(|operand| spelled.get(operand).unwrap_or(operand).to_string());
                    instructions.push((id.to_owned(), name.to_owned(), operands.collect()));
                }
                _ => {}
            }
        }
        Self { instructions }
    }

    fn all(&self, name: &str) -> impl Iterator<Item = (&str, &[String])> {
        self.instructions.iter().filter(move |it| it.1 == name).map(|it| (&*it.0, &it.2[..]))
    }

    #[track_caller]
    fn named(&self, instruction: &str, name: &str) -> (&str, &[String]) {
        self.all(instruction).find(|it| it.1[0] == name).unwrap_or_else(|| panic!("no {instruction} `{name}`"))
    }

    /// A type as C would spell it.
    fn spell(&self, id: &str) -> String {
        let (_, name, operands) = self.instructions.iter().find(|it| it.0 == id).unwrap();
        match &**name {
            "DebugTypePointer" => format!("{}*", self.spell(&operands[0])),
            "DebugTypeVector" => format!("{}{}", self.spell(&operands[0]), operands[1]),
            "DebugTypeArray" => format!("{}[{}]", self.spell(&operands[0]), operands[1]),
            "DebugTypeMember" => format!("{} {};", self.spell(&operands[1]), operands[0]),
            "DebugTypeComposite" => {
                operands[0].clone()
                    + &operands[9..].iter().map(|it| " ".to_owned() + &self.spell(it)).collect::<String>()
            }
            _ => operands[0].clone(),
        }
    }

    /// A variable's type and line.
    #[track_caller]
    fn variable(&self, instruction: &str, name: &str) -> (String, u32) {
        let (_, operands) = self.named(instruction, name);
        (self.spell(&operands[1]), operands[3].parse().unwrap())
    }

    /// The operand and the indices of each `DebugValue` or `DebugDeclare` of a variable.
    fn described(&self, instruction: &str, name: &str) -> Vec<(&str, &[String])> {
        let (variable, _) = self.named("DebugLocalVariable", name);
        self.all(instruction).filter(|it| it.1[0] == variable).map(|it| (&*it.1[1], &it.1[3..])).collect()
    }
}

#[test]
fn a_shader_names_its_variables_with_their_types_and_lines() {
    let module = debugged(&shader_ir("-O0", SHADER));
    let listing = Listing::of(&module);
    let local = |name| listing.variable("DebugLocalVariable", name);
    assert_eq!(local("weights"), ("float2".into(), 7));
    assert_eq!(local("span").0, "Span unsigned int first; unsigned int last;");
    assert_eq!(local("history"), ("unsigned int[4]".into(), 9));
    assert_eq!(local("turn"), ("unsigned int".into(), 10));
    assert_eq!(listing.described("DebugDeclare", "history").len(), 1);
    assert_eq!(listing.described("DebugValue", "turn")[0].0, "0");
    assert_eq!(listing.described("DebugValue", "turn").len(), 2);
    assert!(disassemble(module.words()).contains(SHADER));
    assert_eq!(module.reflection(), compile(&shader_ir("-O0", SHADER)).reflection());
}

#[test]
fn a_member_gets_its_value_by_its_index() {
    // Without the call, nothing keeps the struct in memory: LLVM takes it apart, or else spvd does.
    let whole = shader_ir("-O0", &SHADER.replace("widen(span, turn);", "span.last = 7;"));
    // LLVM loses the parts of a variable whose record names an address space.
    let plain = whole.replace("DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef", "").replace("optnone", "");
    let flags = ["--target=spirv-unknown-vulkan1.3-compute", "-x", "ir", "-emit-llvm", "-O2"];
    for (level, ir) in [("-O0", whole), ("-O2", String::from_utf8(clang("clang-23", &flags, &plain)).unwrap())] {
        let listing = Listing::of(&debugged(&ir));
        let values = listing.described("DebugValue", "span");
        assert!(values.contains(&("1", &["0".to_owned()])), "{level}: {values:?}");
        assert!(values.contains(&("7", &["1".to_owned()])), "{level}: {values:?}");
    }
}

#[test]
fn an_inlined_call_keeps_its_line_whoever_inlines_it() {
    let by_spvd = SHADER.replace("void widen", "__attribute__((noinline)) void widen");
    for ir in [shader_ir("-O2", SHADER), shader_ir("-O0", &by_spvd)] {
        let listing = Listing::of(&debugged(&ir));
        let (widen, _) = listing.named("DebugFunction", "widen");
        let (_, scope) = listing.all("DebugScope").find(|it| it.1[0] == widen).unwrap();
        let (_, call) = listing.all("DebugInlinedAt").find(|it| it.0 == scope[1]).unwrap();
        assert_eq!(call[0], "11");
        assert!(listing.all("DebugLine").any(|it| it.1[1] == "4"));
    }
}

#[test]
fn a_shader_computes_the_same() {
    for level in ["-O0", "-O2"] {
        let mut cells = [0u32, 1, 4, 5];
        vulkan::dispatch(
            debugged(&shader_ir(level, SHADER)).words(),
            "main",
            [4, 1, 1],
            Resources::new().storage(0, 0, &mut cells),
        );
        assert_eq!(cells, [1, 3, 14, 19], "{level}");
    }
}

#[test]
fn a_kernel_gets_either_format_and_computes_the_same() {
    let formats = [
        (DebugFormat::OpenCl, "\"OpenCL.DebugInfo.100"),
        (DebugFormat::NonSemantic, "\"NonSemantic.Shader.DebugInfo.100"),
    ];
    // Clang 15 writes intrinsics, and Clang 23 records.
    for (name, level) in [("clang-15", "-O0"), ("clang-15", "-O2"), ("clang-23", "-O0"), ("clang-23", "-O2")] {
        let ir = kernel_ir(name, level, KERNEL);
        for (format, set) in formats {
            let (module, mut cells) = (compile_with(&ir, options(format)), [1u32, 2]);
            assert!(disassemble(module.words()).contains(set));
            opencl::run(module.words(), "run", 2, &mut [Argument::buffer(&mut cells)]);
            assert_eq!(cells, [5, 12]);

            let listing = Listing::of(&module);
            assert_eq!(listing.variable("DebugLocalVariable", "cells"), ("unsigned int*".into(), 3));
            assert_eq!(listing.variable("DebugLocalVariable", "at"), ("unsigned long".into(), 4));
            assert_eq!(listing.variable("DebugGlobalVariable", "factors"), ("unsigned int[2]".into(), 2));
            if level == "-O0" {
                let link = "Link Link Link* next; int weight; float4 colour;* next; int weight; float4 colour;";
                assert_eq!(listing.variable("DebugLocalVariable", "link"), (link.into(), 5));
            }
        }
    }
}

#[test]
fn bitcode_gives_the_same_debug_information_as_text() {
    for ir in [shader_ir("-O0", SHADER), shader_ir("-O2", SHADER), kernel_ir("clang-23", "-O2", KERNEL)] {
        let triple = ir.split("target triple = \"").nth(1).and_then(|rest| rest.split('"').next()).unwrap();
        let assemble = ["-cc1", "-triple", triple, "-disable-llvm-passes", "-emit-llvm-bc", "-x", "ir", "-", "-o", "-"];
        let (mut compiler, mut request) = (Compiler::new(), Request::new(["a.bc"]));
        compiler.set_source("a.bc", tools::pipe(tools::command("clang-23").args(assemble), ir.as_bytes()));
        request.options.debug_info = true;
        assert_eq!(disassemble(compiler.build(&request).result.unwrap().words()), disassemble(debugged(&ir).words()));
    }
}

#[test]
fn a_moved_line_lowers_nothing() {
    let moved = |source: &str| format!("\n\n{}", source.replace("  cells[", "\n    cells["));
    for [before, after] in [
        [SHADER, &moved(SHADER)].map(|it| shader_ir("-O0", it)),
        [KERNEL, &moved(KERNEL)].map(|it| kernel_ir("clang-23", "-O2", it)),
    ] {
        let (mut compiler, mut request) = (Compiler::new(), Request::new(["test.ll"]));
        request.options.debug_info = true;
        compiler.set_source("test.ll", before);
        let first = compiler.build(&request).result.unwrap();
        compiler.set_source("test.ll", &*after);
        let warm = compiler.build(&request);
        assert_eq!(warm.executed.lower, 0);
        let warm = warm.result.unwrap();
        assert!(warm.words() != first.words() && warm.words() == debugged(&after).words());
    }
}

#[test]
fn a_long_source_continues_and_a_line_outside_it_stays_valid() {
    let source = format!(
        "{}\n{}\n",
        format!("// {}\n", "é".repeat(100)).repeat(1500),
        SHADER.replace("  Span span", "#line 90000\n  Span span")
    );
    let module = debugged(&shader_ir("-O0", &source));
    let names = Vec::from_iter(Listing::of(&module).instructions.into_iter().map(|it| it.1));
    let continued = Vec::from_iter(names.windows(2).filter(|pair| pair[1] == "DebugSourceContinued"));
    assert!(!continued.is_empty() && continued.iter().all(|pair| pair[0] == "DebugSource"), "{continued:?}");
}

#[test]
fn before_vulkan_1_3_it_takes_an_extension() {
    let mut options = options(DebugFormat::default());
    options.target_env = "vulkan1.1".parse().ok();
    let module = compile_with(&shader_ir("-O2", SHADER), options);
    assert!(disassemble(module.words()).contains("SPV_KHR_non_semantic_info"));
}

#[test]
fn the_assembly_reads_back() {
    let kernel =
        kernel_ir("clang-23", "-O2", &KERNEL.replace("link.weight", "vloada_half2(0, (global half *)cells).x"));
    let shader = shader_ir("-O2", &SHADER.replace("weights.y", "sin(weights.x)"));
    for module in [debugged(&kernel), compile_with(&kernel, options(DebugFormat::NonSemantic)), debugged(&shader)] {
        let words = assemble(&module.disassemble(), &module.target_env().to_string());
        assert_eq!(disassemble(&words).lines().count(), disassemble(module.words()).lines().count());
        assert!(module.disassemble().contains(" DebugLocalVariable "));
    }
}

#[test]
fn malformed_debug_information_is_left_out() {
    let ir = kernel_ir("clang-23", "-O2", KERNEL);
    let nodes = Vec::from_iter(ir.lines().filter(|line| line.starts_with('!') && line.contains("!DI")));
    for (line, other) in nodes.iter().zip(nodes.iter().cycle().skip(7)) {
        let (name, _) = line.split_once(" = ").unwrap();
        let cyclic = format!("!DIDerivedType(tag: DW_TAG_member, baseType: {name}, scope: {name}, inlinedAt: {name})");
        for node in [other.split_once(" = ").unwrap().1, &cyclic] {
            let (mut compiler, mut request) = (Compiler::new(), Request::new(["test.ll"]));
            request.options.debug_info = true;
            compiler.set_source("test.ll", ir.replace(line, &format!("{name} = {node}")));
            validate(compiler.build(&request).result.unwrap().words(), "spv1.0");
        }
    }
}

//! Incremental equals clean: after every step of a random edit history, on one thread and on several.
//!
//! `SPVD_SEEDS=0..50` picks other histories than the first few.

use std::num::NonZeroUsize;

use fastrand::Rng;
use spvd_queries::{Compiler, Diagnostic, Request};

const FILES: [&str; 3] = ["first.ll", "second.ll", "library.ll"];
const STEPS_PER_HISTORY: u64 = 100;

#[derive(Clone)]
struct Function {
    name: u32,
    file: usize,
    linkage: &'static str,
    opcode: &'static str,
    constant: u32,
    group: u32,
    /// A shader must inline a function that takes a pointer.
    takes_pointer: bool,
    /// Smaller names only, so that nothing recurses.
    callees: Vec<u32>,
    /// Comment bytes, enough of which make a build use threads.
    padding: usize,
}

struct Program {
    shader: bool,
    functions: Vec<Function>,
    field: &'static str,
    groups: [&'static str; 2],
    /// Added to every number that a front end would choose.
    numbering: u32,
    counter: u32,
    line_end: &'static str,
    /// Lines that start with this are left out, so that names go missing and come back.
    omitted: Option<&'static str>,
    /// A file, a place in it as a fraction, how many bytes go there, and what comes instead.
    damage: Option<(usize, f64, usize, &'static str)>,
}

impl Program {
    fn new(rng: &mut Rng, shader: bool) -> Self {
        let groups = ["nounwind", "noinline"];
        let mut program = Self {
            shader,
            functions: Vec::new(),
            field: "i32",
            groups,
            numbering: 0,
            counter: 0,
            line_end: "\n",
            omitted: None,
            damage: None,
        };
        (0..6).for_each(|_| program.add(rng));
        program
    }

    fn add(&mut self, rng: &mut Rng) {
        let name = rng.u32(..1000);
        let callees = self
            .functions
            .iter()
            .map(|callee| callee.name)
            .filter(|&callee| callee < name && rng.u8(..3) == 0)
            .take(2)
            .collect();
        let (file, takes_pointer) = (rng.usize(..FILES.len()), rng.bool());
        let function = Function {
            name,
            file,
            linkage: "",
            opcode: "add",
            constant: 1,
            group: 0,
            takes_pointer,
            callees,
            padding: 0,
        };
        self.functions.insert(rng.usize(..=self.functions.len()), function);
    }

    fn edit(&mut self, rng: &mut Rng) {
        self.damage = self.damage.filter(|_| rng.u8(..3) == 0);
        self.omitted = rng.choice(["%Pair", "attributes", "!", "declare", "@counter"]).filter(|_| rng.u8(..6) == 0);
        let (count, chosen) = (self.functions.len(), rng.usize(..self.functions.len()));
        let function = &mut self.functions[chosen];
        match rng.u8(..17) {
            0 => function.opcode = rng.choice(["add", "mul", "xor", "srem"]).unwrap(),
            1 => function.constant = rng.u32(1..),
            2 => function.file = rng.usize(..FILES.len()),
            3 => function.linkage = rng.choice(["", "weak", "linkonce_odr", "internal"]).unwrap(),
            4 => function.takes_pointer ^= true,
            5 => function.group ^= 1,
            6 => function.padding = rng.choice([0, 300, 170_000]).unwrap(),
            7 => function.name = rng.u32(..1000),
            8 => self.functions.swap(chosen, rng.usize(..count)),
            9 if count > 2 => _ = self.functions.remove(chosen),
            9 | 10 => self.add(rng),
            11 => self.field = rng.choice(["i32", "float", "[3 x i32]", "<2 x i32>"]).unwrap(),
            12 => self.groups[rng.usize(..2)] = rng.choice(["nounwind", "noinline", "alwaysinline"]).unwrap(),
            13 => (self.numbering, self.line_end) = (rng.u32(..12), rng.choice(["\n", "\r\n", " \n"]).unwrap()),
            14 => self.counter = rng.u32(..),
            _ => {
                let junk = rng
                    .choice(["", "", "}", "\"", "; é", "define ", "@x = ", "!5 = !{}\n", "%Pair.0 = type {}\n"])
                    .unwrap();
                self.damage =
                    Some((rng.usize(..FILES.len()), rng.f64(), rng.choice([0, 1, 40, 1 << 20]).unwrap(), junk));
            }
        }
    }

    fn find(&self, name: u32) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// Calls that pass `%v0` through the callees, and the name of the last result.
    fn calls<'a>(callees: impl Iterator<Item = &'a Function>) -> (String, String) {
        let (mut text, mut last) = (String::new(), 0);
        for callee in callees {
            let pointer = if callee.takes_pointer { ", ptr %slot" } else { "" };
            text += &format!("  %v{} = call i32 @f{}(i32 %v{last}{pointer})\n", last + 1, callee.name);
            last += 1;
        }
        (text, format!("%v{last}"))
    }

    fn definition(&self, function: &Function) -> String {
        let Function { name, linkage, opcode, constant, .. } = function;
        let (n, space) = (self.numbering, if self.shader { 10 } else { 1 });
        let (calls, last) = Self::calls(function.callees.iter().filter_map(|&callee| self.find(callee)));
        let (param, slot) = if function.takes_pointer {
            (", ptr %slot", String::new())
        } else {
            ("", format!("%slot = alloca %Pair.{n}"))
        };
        format!(
            "define {linkage} i32 @f{name}(i32 %x{param}) #{} {{\n  {slot} ;{}\n  br label %loop\nloop:
  %i = phi i32 [ %x, %0 ], [ {last}, %loop ]\n  %v0 = {opcode} i32 %i, {constant}\n{calls}
  %field = getelementptr %Pair.{n}, ptr %slot, i32 0, i32 1\n  store i32 {last}, ptr %field, !tbaa !{}
  %limit = load i32, ptr addrspace({space}) @counter\n  %more = icmp ult i32 {last}, %limit
  br i1 %more, label %loop, label %done, !llvm.loop !{n}\ndone:\n  ret i32 {last}\n}}\n",
            n + function.group,
            "-".repeat(function.padding),
            n + 1,
        )
    }

    fn text(&self, file: usize) -> String {
        let (n, space) = (self.numbering, if self.shader { 10 } else { 1 });
        let triple = if self.shader { "spirv-unknown-vulkan1.3-compute" } else { "spirv64-unknown-unknown" };
        let mut text = format!("target triple = \"{triple}\"\n%Pair.{n} = type {{ {}, i32 }}\n", self.field);
        text += &match file {
            2 => format!("@counter = addrspace({space}) global i32 {}\n", self.counter),
            _ => format!("@counter = external addrspace({space}) global i32\n"),
        };
        for function in &self.functions {
            text += &match function.file == file {
                true => self.definition(function),
                false => format!(
                    "declare i32 @f{}(i32{})\n",
                    function.name,
                    if function.takes_pointer { ", ptr" } else { "" }
                ),
            };
        }
        if file < 2 {
            let (calls, last) =
                Self::calls(self.functions.iter().filter(|function| function.name as usize % 2 == file).take(4));
            let (convention, stage) = if self.shader {
                ("", r#""hlsl.shader"="compute" "hlsl.numthreads"="1,1,1""#)
            } else {
                ("spir_kernel", "")
            };
            text += &format!(
                "define {convention} void @main{file}() {stage} {{\n  %slot = alloca %Pair.{n}
  %v0 = load i32, ptr addrspace({space}) @counter\n{calls}  store i32 {last}, ptr addrspace({space}) @counter\n  ret void\n}}\n"
            );
        }
        let (next, [first_group, second_group]) = (n + 1, self.groups);
        text += &format!("attributes #{n} = {{ {first_group} }}\nattributes #{next} = {{ {second_group} }}\n");
        text += &format!("!{n} = distinct !{{!{n}, !{next}}}\n!{next} = !{{!\"llvm.loop.unroll.disable\"}}\n");
        let is_kept = |line: &&str| self.omitted.is_none_or(|start| !line.starts_with(start));
        let mut text: String = text.lines().filter(is_kept).flat_map(|line| [line, self.line_end]).collect();
        if let Some((_, place, length, junk)) = self.damage.filter(|damage| damage.0 == file) {
            let start = (text.len() as f64 * place) as usize;
            text.replace_range(start..text.len().min(start + length), junk);
        }
        text
    }
}

fn compiler(threads: usize) -> Compiler {
    let mut compiler = Compiler::new();
    compiler.set_threads(NonZeroUsize::new(threads).unwrap());
    compiler
}

/// Two modules that share their files.
fn build(compiler: &mut Compiler, texts: &[String]) -> [Result<Vec<u32>, Vec<Diagnostic>>; 2] {
    FILES.iter().zip(texts).for_each(|(name, text)| _ = compiler.set_source(name, text.as_str()));
    [1, 2].map(|sources| {
        let mut request = Request::new(FILES[..sources].iter().copied());
        request.libraries = FILES[sources..].iter().map(|&name| name.to_owned()).collect();
        compiler.build(&request).result.map(|module| module.words().to_vec())
    })
}

fn check_histories(shader: bool) {
    let (mut built, mut refused) = (0, 0);
    for seed in crate::differential::seeds(0..3) {
        let mut rng = Rng::with_seed(seed);
        let (mut program, mut warm) = (Program::new(&mut rng, shader), [compiler(1), compiler(4)]);
        for step in 0..STEPS_PER_HISTORY {
            program.edit(&mut rng);
            let texts: Vec<String> = (0..FILES.len()).map(|file| program.text(file)).collect();
            let clean = build(&mut compiler(1), &texts);
            for compiler in &mut warm {
                assert!(
                    build(compiler, &texts) == clean,
                    "seed {seed}, step {step}: a warm build differs from a clean one"
                );
            }
            match &clean[1] {
                Ok(words) if built % 20 == 0 => {
                    spvd_tests::validate(words, if shader { "vulkan1.3" } else { "spv1.0" })
                }
                Ok(_) => {}
                Err(diagnostics) => {
                    assert!(!diagnostics[0].message.contains("internal error"), "seed {seed}: {}", diagnostics[0])
                }
            }
            *(if clean[1].is_ok() { &mut built } else { &mut refused }) += 1;
        }
    }
    assert!(built * 4 > refused && refused > 0, "{built} steps built and {refused} were refused");
}

#[test]
fn kernels_equal_a_clean_build_after_every_edit() {
    check_histories(false);
}

#[test]
fn shaders_equal_a_clean_build_after_every_edit() {
    check_histories(true);
}

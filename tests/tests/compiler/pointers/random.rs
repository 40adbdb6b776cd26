//! Random accesses of any type, offset and alignment, in memory of random types, against a model of plain bytes.

use std::fmt::Write;

use fastrand::Rng;
use spvd_tests::vulkan::{self, Resources};

use super::{CLANG_23, module};

const ELEMENTS: usize = 3;

/// An LLVM type, with which of its bytes hold data.
#[derive(Clone)]
struct Ty {
    text: String,
    align: usize,
    data: Vec<bool>,
    /// The offset and type of each member.
    members: Vec<(usize, Ty)>,
    is_struct: bool,
}

impl Ty {
    fn scalar(text: &str, size: usize) -> Self {
        Self { text: text.into(), align: size, data: vec![true; size], members: Vec::new(), is_struct: false }
    }

    fn sequence(element: &Self, length: usize, [open, close]: [char; 2]) -> Self {
        let members = (0..length).map(|index| (index * element.data.len(), element.clone())).collect();
        let text = format!("{open}{length} x {}{close}", element.text);
        Self { text, align: element.align, data: element.data.repeat(length), members, is_struct: false }
    }

    fn random(rng: &mut Rng, scalars: &[(&str, usize)], depth: u32) -> Self {
        let (name, size) = scalars[rng.usize(..scalars.len())];
        match rng.u32(..if depth == 0 { 2 } else { 6 }) {
            0 => Self::scalar(name, size),
            1 => Self::sequence(&Self::scalar(name, size), [1, 2, 3, 4, 4, 6][rng.usize(..6)], ['<', '>']),
            2 | 3 => Self::sequence(&Self::random(rng, scalars, depth - 1), rng.usize(1..5), ['[', ']']),
            _ => {
                let is_packed = rng.u32(..6) == 0;
                let mut whole = Self { data: Vec::new(), is_struct: true, ..Self::scalar("", 1) };
                for _ in 0..rng.usize(1..4) {
                    let member = Self::random(rng, scalars, depth - 1);
                    let align = if is_packed { 1 } else { member.align };
                    whole.align = whole.align.max(align);
                    whole.data.resize(whole.data.len().next_multiple_of(align), false);
                    whole.members.push((whole.data.len(), member.clone()));
                    whole.data.extend(member.data);
                }
                whole.data.resize(whole.data.len().next_multiple_of(whole.align), false);
                let members = whole.members.iter().map(|(_, member)| &*member.text).collect::<Vec<_>>().join(", ");
                whole.text = if is_packed { format!("<{{ {members} }}>") } else { format!("{{ {members} }}") };
                whole
            }
        }
    }
}

const ALL: &[(&str, usize)] = &[
    ("i8", 1),
    ("i16", 2),
    ("half", 2),
    ("i32", 4),
    ("i32", 4),
    ("float", 4),
    ("float", 4),
    ("i64", 8),
    ("double", 8),
];
/// Only these can be written in part when they are groupshared.
const ATOMIC: &[(&str, usize)] = &[("i32", 4), ("i64", 8)];

/// Memory that the pointer `%r{index}` starts. A byte without a value may have any.
struct Region {
    ty: Ty,
    bytes: Vec<Option<u8>>,
}

/// A pointer, and where it leads.
struct Pointer {
    name: String,
    region: usize,
    offset: usize,
}

struct Program {
    rng: Rng,
    body: String,
    /// What the shader reads at run time from binding 0.
    inputs: Vec<u32>,
    regions: Vec<Region>,
    names: u32,
}

impl Program {
    fn emit(&mut self, instruction: &str) -> String {
        self.names += 1;
        writeln!(self.body, "  %v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    /// An `i32` that the compiler does not know.
    fn hidden(&mut self, value: usize) -> String {
        self.inputs.push(value as u32);
        self.emit(&format!("call i32 @get(i32 {})", self.inputs.len() - 1))
    }

    /// An `i32` as a constant, or as a run-time value times a factor plus a constant.
    fn number(&mut self, value: usize) -> String {
        let factor = [1, 2, 4, 4, 8, 12, 16][self.rng.usize(..7)];
        if self.rng.u32(..3) == 0 {
            return value.to_string();
        }
        let extra = self.rng.usize(..3);
        let (steps, flags) = (self.hidden(value / factor + extra), ["", "nuw", "nsw", "nuw nsw"][self.rng.usize(..4)]);
        let product = self.emit(&format!("mul {flags} i32 {steps}, {factor}"));
        self.emit(&format!("add i32 {product}, {}", (value % factor) as i32 - (extra * factor) as i32))
    }

    /// A pointer with `size` bytes of room, by a byte offset or by indices.
    fn direct(&mut self, size: usize) -> Pointer {
        loop {
            let region = self.rng.usize(..self.regions.len());
            let whole = self.regions[region].ty.clone();
            let Some(last) = whole.data.len().checked_sub(size) else { continue };
            if self.rng.u32(..3) == 0 {
                return self.stray(region, last);
            }
            if self.rng.bool() {
                let offset = self.rng.usize(..=last) & !((1 << self.rng.u32(..4)) - 1);
                let bytes = self.number(offset);
                let name = self.emit(&format!("getelementptr i8, ptr %r{region}, i32 {bytes}"));
                return Pointer { name, region, offset };
            }
            let (mut ty, mut offset, mut name) = (&whole, 0, format!("%r{region}"));
            while !ty.members.is_empty() && self.rng.u32(..6) != 0 {
                let index = self.rng.usize(..ty.members.len());
                let shown = if ty.is_struct || self.rng.u32(..3) == 0 { index.to_string() } else { self.hidden(index) };
                let (start, member) = &ty.members[index];
                let form = self.rng.u32(..3);
                name = self.emit(&match form {
                    0 if !ty.is_struct => {
                        format!("getelementptr [{} x i8], ptr {name}, i32 {shown}", member.data.len())
                    }
                    _ => format!("getelementptr inbounds {}, ptr {name}, i32 0, i32 {shown}", ty.text),
                });
                (ty, offset) = (member, offset + start);
            }
            if offset <= last {
                return Pointer { name, region, offset };
            }
        }
    }

    /// A pointer by an index that may lead from any offset to any other, whatever array it seems to belong to.
    fn stray(&mut self, region: usize, last: usize) -> Pointer {
        let stride = [2, 4, 4, 8, 16][self.rng.usize(..5)];
        let [start, offset] = [(); 2].map(|()| self.rng.usize(..=last) / stride * stride);
        let base = self.emit(&format!("getelementptr i8, ptr %r{region}, i32 {start}"));
        let index = self.hidden((offset as isize - start as isize).div_euclid(stride as isize) as usize);
        let names_array = self.rng.bool();
        let name = self.emit(&match names_array {
            false => format!("getelementptr [{stride} x i8], ptr {base}, i32 {index}"),
            true => format!("getelementptr inbounds [2 x [{stride} x i8]], ptr {base}, i32 0, i32 {index}"),
        });
        Pointer { name, region, offset }
    }

    /// As [`Self::direct`], or one of two such by a select or a phi.
    fn pointer(&mut self, size: usize) -> Pointer {
        let first = self.direct(size);
        if self.rng.u32(..4) != 0 {
            return first;
        }
        let (second, takes_first) = (self.direct(size), self.rng.bool());
        let choice = self.hidden(takes_first.into());
        let condition = self.emit(&format!("icmp ne i32 {choice}, 0"));
        let name = if self.rng.bool() {
            self.emit(&format!("select i1 {condition}, ptr {}, ptr {}", first.name, second.name))
        } else {
            let n = self.names;
            let arms = format!("yes{n}:\n  br label %join{n}\nno{n}:\n  br label %join{n}\njoin{n}:");
            writeln!(self.body, "  br i1 {condition}, label %yes{n}, label %no{n}\n{arms}").unwrap();
            self.emit(&format!("phi ptr [ {}, %yes{n} ], [ {}, %no{n} ]", first.name, second.name))
        };
        Pointer { name, ..if takes_first { first } else { second } }
    }

    fn align(&mut self, pointer: &Pointer) -> usize {
        (1 << (pointer.offset | 8).trailing_zeros()).min(1 << self.rng.u32(..5))
    }

    fn read(&self, from: &Pointer, size: usize) -> Vec<Option<u8>> {
        self.regions[from.region].bytes[from.offset..][..size].to_vec()
    }

    fn write(&mut self, to: &Pointer, bytes: &[Option<u8>]) {
        let Region { ty, bytes: memory } = &mut self.regions[to.region];
        for (&byte, at) in bytes.iter().zip(to.offset..) {
            memory[at] = byte.filter(|_| ty.data[at]);
        }
    }

    fn statement(&mut self) {
        let depth = self.rng.u32(..4) / 3;
        let (ty, is_bulk) = (Ty::random(&mut self.rng, ALL, depth), self.rng.u32(..3) == 0);
        let size = if is_bulk { self.rng.usize(..40) << self.rng.u32(..3) } else { ty.data.len() };
        if size > 128 {
            return;
        }
        let (from, to) = (self.pointer(size), self.pointer(size));
        let (from_align, to_align, mut bytes) = (self.align(&from), self.align(&to), self.read(&from, size));
        if is_bulk {
            let (length, source) = (self.number(size), format!("ptr align {from_align} {}", from.name));
            let (function, source) = match self.rng.u32(..3) {
                0 => {
                    let byte = self.rng.u8(..2) * 0x35;
                    bytes.fill(Some(byte));
                    ("memset.p0", format!("i8 {byte}"))
                }
                1 if from.region != to.region => ("memcpy.p0.p0", source),
                _ => ("memmove.p0.p0", source),
            };
            let arguments = format!("ptr align {to_align} {}, {source}, i32 {length}, i1 false", to.name);
            writeln!(self.body, "  call void @llvm.{function}.i32({arguments})").unwrap();
        } else {
            let value = self.emit(&format!("load {}, ptr {}, align {from_align}", ty.text, from.name));
            writeln!(self.body, "  store {} {value}, ptr {}, align {to_align}", ty.text, to.name).unwrap();
            bytes.iter_mut().zip(&ty.data).for_each(|(byte, &is_data)| *byte = byte.filter(|_| is_data));
        }
        self.write(&to, &bytes);
    }
}

/// Returns whether `compile` gave a module to check.
fn check(seed: u64, compile: impl Fn(&str) -> Option<Vec<u32>>) -> bool {
    let mut rng = Rng::with_seed(seed);
    let element = Ty::random(&mut rng, ALL, 2);
    let types = [
        Ty::sequence(&Ty::scalar("i8", 1), 128, ['[', ']']),
        Ty::sequence(&element, ELEMENTS, ['[', ']']),
        Ty::random(&mut rng, ALL, 3),
        Ty::random(&mut rng, ALL, 2),
        Ty::random(&mut rng, ATOMIC, 2),
    ];
    // No float made of these bytes is a NaN, whose bits a driver might change.
    let mut initial = |ty: &Ty| (0..ty.data.len().next_multiple_of(8)).map(|_| rng.u8(4..0x70)).collect::<Vec<u8>>();
    let mut memory = types.each_ref().map(&mut initial);
    let [_, _, local, private, shared] = types.each_ref().map(|ty| &ty.text);
    let mut body = format!(
        "  %r2 = alloca {local}, align 8
  %r3 = addrspacecast ptr addrspace(10) @private to ptr
  %r4 = addrspacecast ptr addrspace(3) @shared to ptr\n"
    );
    let mut after = String::new();
    for (index, ty) in types.iter().enumerate() {
        // A variable is copied in from a buffer, and out again in the end.
        let (name, kind) = (if index < 2 { 'r' } else { 'b' }, if index == 1 { "typed" } else { "bytes" });
        let (handle, binding) = (kind.to_uppercase(), index + 1);
        body += &format!(
            "  %h{index} = call {handle} @bind.{kind}(i32 0, i32 {binding}, i32 1, i32 0, ptr null)
  %p{index} = call REF @at.{kind}({handle} %h{index}, i32 0)
  %{name}{index} = addrspacecast REF %p{index} to ptr\n"
        );
        for (text, to, from) in [(&mut body, 'r', 'b'), (&mut after, 'b', 'r')].into_iter().filter(|_| index >= 2) {
            let arguments = format!("ptr %{to}{index}, ptr %{from}{index}, i32 {}, i1 false", ty.data.len());
            writeln!(text, "  call void @llvm.memcpy.p0.p0.i32({arguments})").unwrap();
        }
    }
    let region = |(ty, bytes): (&Ty, &Vec<u8>)| Region {
        ty: ty.clone(),
        bytes: bytes.iter().zip(&ty.data).map(|(&byte, &is_data)| is_data.then_some(byte)).collect(),
    };
    let regions = types.iter().zip(&memory).map(region).collect();
    let mut program = Program { rng, body, inputs: vec![0], regions, names: 0 };
    (0..4).for_each(|_| program.statement());

    let text = format!(
        "@private = internal addrspace(10) global {private} poison, align 8
@shared = external addrspace(3) global {shared}, align 8
define void @main() #0 {{\n{}{after}  ret void\n}}",
        program.body
    );
    let handle = format!(r#"target("spirv.VulkanBuffer", [0 x {}], 12, 1)"#, element.text);
    let ir = module(CLANG_23, &[("typed", &handle)], &text);
    // The harness shows this only if the test fails.
    println!("seed {seed}");
    let Some(words) = compile(&ir) else { return false };
    let resources = Resources::new().storage(0, 0, &mut program.inputs);
    let resources = memory.iter_mut().zip(1..).fold(resources, |all, (bytes, binding)| all.storage(0, binding, bytes));
    vulkan::dispatch(&words, "main", [1; 3], resources);
    for (index, (region, actual)) in program.regions.iter().zip(&memory).enumerate() {
        let wrong = region.bytes.iter().zip(actual).position(|(expected, &byte)| expected.is_some_and(|it| it != byte));
        assert_eq!(wrong, None, "a wrong byte in region {index} for seed {seed}, inputs {:?}:\n{ir}", program.inputs);
    }
    true
}

#[test]
fn random_accesses_move_the_bytes_that_llvm_would() {
    crate::differential::seeds(0..60)
        .for_each(|seed| _ = check(seed, |ir| Some(spvd_tests::compile(ir).words().to_vec())));
}

#[test]
fn random_accesses_move_the_same_bytes_through_naga() {
    let compile = |ir: &str| spvd_tests::webgpu::compile(ir).inspect_err(|refusal| println!("{refusal}")).ok();
    assert!(crate::differential::seeds(0..30).filter(|seed| check(*seed, compile)).count() > 0);
}

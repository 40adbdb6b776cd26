//! Random use of memory: variables and tables by their own types, and scratch memory by any type at any offset.

use std::fmt::{self, Display};

use super::{
    generator::{Generator, emit},
    types::{I32, I64, Ints, Type},
};

const SCRATCH_BYTES: u32 = 32;
/// Types of that size that have no padding under any of the data layouts.
const SCRATCH_TYPES: [&str; 10] = [
    "[8 x i32]",
    "[4 x i64]",
    "[32 x i8]",
    "[2 x <4 x float>]",
    "{ double, [3 x { float, [2 x i16] }] }",
    "[2 x [2 x [2 x i32]]]",
    "[2 x <4 x i32>]",
    "[4 x { i32, i16, i8, i8 }]",
    "{ i64, [2 x i32], <2 x i64> }",
    "<{ i8, i32, [3 x i8], i128, [4 x i16] }>",
];

#[derive(Clone, PartialEq)]
pub struct Pointer {
    pub ty: &'static str,
    pub name: String,
}

impl Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

impl Generator {
    pub fn memory(&mut self) {
        let (read, write) = (Self::read, Self::write);
        self.pick(&[Self::variable, Self::table, read, read, write, write, Self::block, Self::walk])(self);
    }

    fn alloca(&mut self, ty: &str) -> String {
        let name = self.fresh("%m");
        self.allocas += &format!("  {name} = alloca {ty}\n");
        name
    }

    /// The address and type of some part of the object at `base`. Arrays are indexed at run time.
    fn part(&mut self, pointer: &str, base: &str, whole: &Type) -> (String, Type) {
        let (mut ty, mut indices) = (whole.clone(), "i32 0".to_owned());
        while !ty.members().is_empty() && self.rng.u32(..5) > 0 {
            let members = ty.members();
            let known = self.rng.usize(..members.len());
            let dynamic = matches!(ty, Type::Array(..)) && self.rng.bool();
            indices += &format!(", i32 {}", if dynamic { self.below(members.len() as u32) } else { known.to_string() });
            ty = members[known].clone();
        }
        (emit!(self, "getelementptr inbounds {whole}, {pointer} {base}, {indices}"), ty)
    }

    fn variable(&mut self) {
        let ty = Type::aggregate(&mut self.rng, &self.palette, 2);
        let variable = self.alloca(&ty.to_string());
        let initial = if self.rng.bool() { self.value(&ty) } else { ty.constant(&mut self.rng) };
        self.line(format_args!("store {ty} {initial}, ptr {variable}"));
        let (address, part) = self.part("ptr", &variable, &ty);
        let value = self.value(&part);
        self.line(format_args!("store {part} {value}, ptr {address}, align 1"));
        let (address, part) = self.part("ptr", &variable, &ty);
        let loaded = emit!(self, "load {part}, ptr {address}, align 1");
        self.define(part, loaded);
    }

    fn table(&mut self) {
        let ty = Type::Array(Box::new(self.some_type()), 3);
        let (name, content) = (self.fresh(&format!("@{}.table", self.name)), ty.constant(&mut self.rng));
        self.globals += &format!("{name} = internal addrspace(CONSTANT) constant {ty} {content}\n");
        let (address, part) = self.part("ptr addrspace(CONSTANT)", &name, &ty);
        let loaded = emit!(self, "load {part}, ptr addrspace(CONSTANT) {address}, align 1");
        self.define(part, loaded);
    }

    /// A pointer to scratch memory, perhaps new, perhaps chosen at run time.
    pub fn scratch(&mut self) -> Pointer {
        if self.rng.usize(..=self.scratches.len().pow(2)) == 0 {
            let (ty, byte) = (self.pick(&SCRATCH_TYPES), self.operand(Ints::scalar(8)));
            let scratch = Pointer { ty: "ptr", name: self.alloca(&format!("{ty}, align 16")) };
            self.line(format_args!("call void @llvm.memset({scratch}, i8 {byte}, i32 {SCRATCH_BYTES}, i1 false)"));
            let (value, offset) = (self.ints(I64), self.rng.u32(..4));
            let address = emit!(self, "getelementptr inbounds i64, {scratch}, i32 {offset}");
            self.line(format_args!("store i64 {value}, ptr {address}, align 8"));
            self.scratches.push(scratch);
        }
        let [first, second] = [(); 2].map(|()| self.pick(&self.scratches.clone()));
        if first == second || first.ty != second.ty {
            return self.perhaps_through_memory(first);
        }
        let condition = self.condition();
        Pointer { name: emit!(self, "select i1 {condition}, {first}, {second}"), ..first }
    }

    /// Unoptimised code keeps every pointer in a variable.
    fn perhaps_through_memory(&mut self, pointer: Pointer) -> Pointer {
        if self.rng.u32(..4) > 0 {
            return pointer;
        }
        let slot = self.alloca(pointer.ty);
        self.line(format_args!("store {pointer}, ptr {slot}"));
        Pointer { name: emit!(self, "load {}, ptr {slot}", pointer.ty), ..pointer }
    }

    pub fn read_whole(&mut self, scratch: &Pointer) {
        let ty = Ints { bits: 64, length: Some(SCRATCH_BYTES / 8) };
        let loaded = emit!(self, "load {ty}, {scratch}, align 16");
        self.define(ty, loaded);
    }

    /// An address with room for `bytes`, and its alignment.
    fn place(&mut self, bytes: u32) -> (Pointer, u32) {
        let (scratch, align) = (self.scratch(), self.pick(&[1, 2, 4, 4, 8, 16]));
        let choices = (SCRATCH_BYTES - bytes) / align + 1;
        let index = if self.rng.bool() { self.below(choices) } else { self.rng.u32(..choices).to_string() };
        let name = if self.rng.u32(..4) == 0 && align <= 8 {
            let array = format!("[{} x i{}]", SCRATCH_BYTES / align, align * 8);
            emit!(self, "getelementptr inbounds {array}, {scratch}, i32 0, i32 {index}")
        } else if self.rng.bool() {
            emit!(self, "getelementptr inbounds [{align} x i8], {scratch}, i32 {index}")
        } else {
            let offset = emit!(self, "mul i32 {index}, {align}");
            let offset_type = Ints::scalar(self.pick(&[7, 32, 64]));
            let offset = self.resize(&offset, I32, offset_type, "zext");
            emit!(self, "getelementptr inbounds i8, {scratch}, {offset_type} {offset}")
        };
        (Pointer { name, ..scratch }, align)
    }

    /// A type that fills its bytes, since LLVM does not say what the other bits would hold.
    fn whole_bytes(&mut self) -> Ints {
        let ty = self.some_ints();
        if ty.total_bits().is_multiple_of(8) { ty } else { Ints::scalar(ty.bits.next_multiple_of(8)) }
    }

    fn read(&mut self) {
        let ty = self.whole_bytes();
        let (address, align) = self.place(ty.total_bits() / 8);
        let loaded = emit!(self, "load {ty}, {address}, align {align}");
        self.define(ty, loaded);
    }

    fn write(&mut self) {
        let ty = self.whole_bytes();
        let ((address, align), value) = (self.place(ty.total_bits() / 8), self.operand(ty));
        self.line(format_args!("store {ty} {value}, {address}, align {align}"));
    }

    /// A fill, a copy or a move, which may overlap, of a constant or run-time length that may be zero.
    fn block(&mut self) {
        let most = self.rng.u32(..=20);
        let (target, align) = self.place(most);
        let length = if self.rng.bool() { self.below(most + 1) } else { most.to_string() };
        let (name, source) = if self.rng.u32(..3) == 0 {
            ("memset", format!("i8 {}", self.operand(Ints::scalar(8))))
        } else {
            let (Pointer { ty, name }, align) = self.place(most);
            (if ty == target.ty { "memmove" } else { "memcpy" }, format!("{ty} align {align} {name}"))
        };
        let target = format!("{} align {align} {}", target.ty, target.name);
        self.line(format_args!("call void @llvm.{name}({target}, {source}, i32 {length}, i1 false)"));
    }

    /// Moves a pointer up or down through scratch memory until it meets another, leaving a running sum behind.
    fn walk(&mut self) {
        let (scratch, ty, step) = (self.scratch(), Ints::scalar(self.pick(&[8, 16, 32, 64])), self.pick(&[1, -1]));
        let (half, pointer) = (SCRATCH_BYTES * 4 / ty.bits, scratch.ty);
        let (low, high) = (self.below(half), (2 * half - 1).to_string());
        let [low, high] = [low, high].map(|index| emit!(self, "getelementptr inbounds {ty}, {scratch}, i32 {index}"));
        let (first, end) = if step == 1 { (low, high) } else { (high, low) };
        let ([body, after, next, total], before) = ([(); 4].map(|()| self.fresh("w")), self.block.clone());
        self.line(format_args!("br label %{body}"));
        self.start(&body);
        let here = emit!(self, "phi {pointer} [ {first}, %{before} ], [ %{next}, %{body} ]");
        let sum = emit!(self, "phi {ty} [ 1, %{before} ], [ %{total}, %{body} ]");
        let element = emit!(self, "load {ty}, {pointer} {here}");
        self.line(format_args!("%{total} = add {ty} {sum}, {element}"));
        self.line(format_args!("store {ty} %{total}, {pointer} {here}"));
        self.line(format_args!("%{next} = getelementptr inbounds {ty}, {pointer} {here}, i32 {step}"));
        let done = emit!(self, "icmp eq {pointer} %{next}, {end}");
        self.line(format_args!("br i1 {done}, label %{after}, label %{body}"));
        self.start(&after);
    }
}

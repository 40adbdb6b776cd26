//! Writes random programs that have no undefined behaviour and never compute poison.
//!
//! Every value is used, or else goes into a checksum that the program returns. No result depends on the data layout.

use std::fmt::{Display, Write};

use fastrand::Rng;

use super::{
    memory::Pointer,
    oracle::Program,
    types::{BOOL, I64, Ints, Type, list, pick},
};

/// Appends an instruction, and gives the name of its result.
macro_rules! emit {
    ($generator:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $generator.instruction(&text)
    }};
}
pub(super) use emit;

pub struct Value {
    ty: Type,
    name: String,
    used: bool,
}

/// Writes one function.
pub struct Generator {
    pub rng: Rng,
    /// The few types that this program mostly uses, so that its values meet.
    pub palette: Vec<Ints>,
    /// The values that dominate the next instruction.
    pub scope: Vec<Value>,
    /// Pointers to initialised, padding-free memory.
    pub scratches: Vec<Pointer>,
    /// How many more levels of branches, loops and calls may nest.
    pub depth: u32,
    /// The attributes of a scratch that is a parameter.
    pub passing: &'static str,
    pub result: Type,
    pub block: String,
    pub name: String,
    /// The function's allocas, its other instructions, and the functions and variables that it needs.
    pub allocas: String,
    body: String,
    pub globals: String,
    next: u32,
}

pub fn program(seed: u64) -> Program {
    let (mut rng, name) = (Rng::with_seed(seed), format!("seed{seed}"));
    let palette = (0..rng.u32(1..4)).map(|_| Ints::random(&mut rng)).collect();
    let mut generator = Generator::new(rng, name.clone(), palette, 2);
    generator.scratches.push(Pointer { ty: "ptr addrspace(BUFFER)", name: "%cell".to_owned() });
    Program { name, ir: generator.function(&[I64.into(), I64.into(), I64.into()], &I64.into(), "noinline", 5) }
}

impl Generator {
    pub fn new(rng: Rng, name: String, palette: Vec<Ints>, depth: u32) -> Self {
        let ([allocas, body, globals], block) = (Default::default(), "entry".to_owned());
        Self {
            rng,
            palette,
            scope: Vec::new(),
            scratches: Vec::new(),
            depth,
            passing: "",
            result: I64.into(),
            block,
            name,
            allocas,
            body,
            globals,
            next: 0,
        }
    }

    /// The function's text. Its scratches so far become further parameters.
    pub fn function(&mut self, params: &[Type], result: &Type, attributes: &str, statements: u32) -> String {
        let mut declared = Vec::new();
        for (ty, index) in params.iter().zip(0..) {
            declared.push(format!("{ty} %p{index}"));
            self.define(ty.clone(), format!("%p{index}"));
        }
        declared.extend(self.scratches.iter().map(|Pointer { ty, name }| format!("{ty} {} {name}", self.passing)));
        self.result = result.clone();
        let value = self.region(0, statements, result);
        self.line(format_args!("ret {result} {value}"));
        let Self { globals, name, allocas, body, .. } = self;
        format!(
            "{globals}define internal {result} @{name}({}) {attributes} {{\nentry:\n{allocas}{body}}}\n",
            list(declared)
        )
    }

    /// Writes statements, then drops the values from `start` on, and gives one that depends on them all.
    pub fn region(&mut self, start: usize, statements: u32, result: &Type) -> String {
        let scratches = self.scratches.len();
        (0..statements).for_each(|_| self.statement());
        while self.scratches.len() > scratches {
            let scratch = self.scratches.pop().unwrap();
            self.read_whole(&scratch);
        }
        let mut sum = self.ints(I64);
        for index in start..self.scope.len() {
            let Value { ty, name, used } = &self.scope[index];
            if !used {
                sum = self.checksum(sum, &ty.clone(), &name.clone());
            }
        }
        self.scope.truncate(start);
        self.spread(&sum, result)
    }

    fn statement(&mut self) {
        match self.rng.u32(..26) {
            0..4 if self.depth > 0 => self.control(),
            4..8 => self.memory(),
            8 => self.aggregate(),
            9 if self.depth < 2 => self.early_return(),
            20.. => self.floats(),
            _ => self.operation(),
        }
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.next += 1;
        format!("{prefix}{}", self.next)
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.body, "  {text}").unwrap();
    }

    pub fn instruction(&mut self, text: &str) -> String {
        let name = self.fresh("%v");
        self.line(format_args!("{name} = {text}"));
        name
    }

    pub fn start(&mut self, block: &str) {
        writeln!(self.body, "{block}:").unwrap();
        block.clone_into(&mut self.block);
    }

    /// Fills in a placeholder that stands for a value which was not yet known.
    pub fn patch(&mut self, placeholder: &str, text: &str) {
        self.body = self.body.replace(placeholder, text);
    }

    pub fn define(&mut self, ty: impl Into<Type>, name: String) {
        self.scope.push(Value { ty: ty.into(), name, used: false });
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.rng, choices)
    }

    pub fn some_ints(&mut self) -> Ints {
        if self.rng.u32(..8) == 0 { Ints::random(&mut self.rng) } else { pick(&mut self.rng, &self.palette) }
    }

    pub fn some_type(&mut self) -> Type {
        if self.rng.u32(..4) == 0 { Type::aggregate(&mut self.rng, &self.palette, 2) } else { self.some_ints().into() }
    }

    /// A value that is known only at run time: one in scope, or a new one made from them.
    pub fn value(&mut self, ty: &Type) -> String {
        let matching: Vec<usize> = (0..self.scope.len()).filter(|&index| self.scope[index].ty == *ty).collect();
        if self.rng.usize(..=2 * matching.len()) > 0 {
            let index = self.pick(&matching);
            // A use may well hide a wrong result, so most values reach the checksum anyway.
            self.scope[index].used |= self.rng.u32(..3) == 0;
            return self.scope[index].name.clone();
        }
        let Value { ty: from, name, .. } = &self.scope[self.rng.usize(..self.scope.len())];
        let seed = self.part_of(&from.clone(), &name.clone());
        let name = self.spread(&seed, ty);
        self.scope.push(Value { ty: ty.clone(), name: name.clone(), used: true });
        name
    }

    pub fn ints(&mut self, ty: Ints) -> String {
        self.value(&ty.into())
    }

    /// A value or a constant.
    pub fn operand(&mut self, ty: Ints) -> String {
        if self.rng.u32(..4) == 0 { ty.constant(&mut self.rng) } else { self.ints(ty) }
    }

    pub fn condition(&mut self) -> String {
        self.ints(BOOL)
    }

    /// An `i32` below `bound`.
    pub fn below(&mut self, bound: u32) -> String {
        let value = self.ints(Ints::scalar(32));
        emit!(self, "urem i32 {value}, {bound}")
    }

    pub fn resize(&mut self, value: &str, from: Ints, to: Ints, extension: &str) -> String {
        match from.bits.cmp(&to.bits) {
            std::cmp::Ordering::Less => emit!(self, "{extension} {from} {value} to {to}"),
            std::cmp::Ordering::Equal => value.to_owned(),
            std::cmp::Ordering::Greater => emit!(self, "trunc {from} {value} to {to}"),
        }
    }

    /// Some 64 bits of a value.
    fn part_of(&mut self, ty: &Type, value: &str) -> String {
        let &Type::Ints(ints) = ty else {
            let index = self.rng.usize(..ty.members().len());
            let member = emit!(self, "extractvalue {ty} {value}, {index}");
            return self.part_of(&ty.members()[index], &member);
        };
        let whole = Ints::scalar(ints.total_bits());
        let bits = self.bitcast(value, ints, whole);
        self.resize(&bits, whole, I64, "sext")
    }

    fn bitcast(&mut self, value: &str, from: Ints, to: Ints) -> String {
        if from == to { value.to_owned() } else { emit!(self, "bitcast {from} {value} to {to}") }
    }

    /// Mixes every bit of a value into an `i64`.
    pub fn checksum(&mut self, mut sum: String, ty: &Type, value: &str) -> String {
        let &Type::Ints(ints) = ty else {
            for (member, index) in ty.members().iter().zip(0..) {
                let part = emit!(self, "extractvalue {ty} {value}, {index}");
                sum = self.checksum(sum, member, &part);
            }
            return sum;
        };
        let whole = Ints::scalar(ints.total_bits());
        let bits = self.bitcast(value, ints, whole);
        for start in (0..whole.bits).step_by(64) {
            let shifted = if start == 0 { bits.clone() } else { emit!(self, "lshr {whole} {bits}, {start}") };
            let word = self.resize(&shifted, whole, I64, "zext");
            let scaled = emit!(self, "mul i64 {sum}, 3");
            sum = emit!(self, "add i64 {scaled}, {word}");
        }
        sum
    }

    /// A value of any type from an `i64`. In an aggregate, all but one member are constant.
    fn spread(&mut self, seed: &str, ty: &Type) -> String {
        let &Type::Ints(ints) = ty else {
            let (members, constant) = (ty.members(), ty.constant(&mut self.rng));
            let index = self.rng.usize(..members.len());
            let part = self.spread(seed, &members[index]);
            return emit!(self, "insertvalue {ty} {constant}, {} {part}, {index}", members[index]);
        };
        let whole = Ints::scalar(ints.total_bits());
        let bits = if whole.bits < 64 {
            // The top of a product depends on all the bits below.
            let mixed = emit!(self, "mul i64 {seed}, -7046029254386353131");
            let top = emit!(self, "lshr i64 {mixed}, {}", 64 - whole.bits);
            self.resize(&top, I64, whole, "zext")
        } else {
            let low = self.resize(seed, I64, whole, "sext");
            (64..whole.bits).step_by(64).fold(low.clone(), |bits, shift| {
                let raised = emit!(self, "shl {whole} {low}, {shift}");
                emit!(self, "xor {whole} {bits}, {raised}")
            })
        };
        self.bitcast(&bits, whole, ints)
    }

    fn aggregate(&mut self) {
        let ty = Type::aggregate(&mut self.rng, &self.palette, 2);
        let (members, whole) = (ty.members(), self.value(&ty));
        let index = self.rng.usize(..members.len());
        let (member, constant) = (self.value(&members[index]), ty.constant(&mut self.rng));
        let changed = emit!(self, "insertvalue {ty} {constant}, {} {member}, {index}", members[index]);
        let condition = self.condition();
        let chosen = emit!(self, "select i1 {condition}, {ty} {whole}, {ty} {changed}");
        self.define(ty, chosen);
    }
}

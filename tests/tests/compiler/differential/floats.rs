//! Random chains of the floating-point operations whose results LLVM defines exactly.
//!
//! Two things are left open, and no program depends on them: the bits of a NaN, and whether a device flushes subnormals.

use std::fmt::{self, Display};

use super::{
    generator::{Generator, emit},
    types::Ints,
};

#[derive(Clone, Copy, PartialEq)]
struct Floats {
    name: &'static str,
    fraction_bits: u32,
    /// The integers of the same shape and width.
    ints: Ints,
}

const KINDS: [(&str, u32, u32); 5] =
    [("half", 16, 10), ("float", 32, 23), ("float", 32, 23), ("double", 64, 52), ("bfloat", 16, 7)];
const PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"];
const FLAGS: [&str; 7] = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

impl Display for Floats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.ints.shaped(self.name))
    }
}

impl Floats {
    fn random(g: &mut Generator, length: Option<u32>) -> Self {
        let (name, bits, fraction_bits) = g.pick(&KINDS);
        Self { name, fraction_bits, ints: Ints { bits, length } }
    }

    fn sign(self) -> u64 {
        1 << (self.ints.bits - 1)
    }

    fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    fn one(self) -> u64 {
        self.sign() / 2 - self.least_normal()
    }

    fn nan(self) -> u64 {
        self.infinity() + self.least_normal() / 2
    }

    /// These bits, as integers.
    fn bits(self, bits: u64) -> String {
        let room = 64 - self.ints.bits;
        self.ints.splat((bits << room) as i64 >> room)
    }

    fn special(self, g: &mut Generator) -> u64 {
        let (one, unit) = (self.one(), self.least_normal());
        // The last is where numbers stop having fractions.
        let magnitudes = [
            0,
            0,
            self.infinity(),
            self.nan(),
            one,
            one - unit,
            one + unit / 2,
            one + u64::from(self.fraction_bits) * unit,
        ];
        g.pick(&magnitudes) | g.pick(&[0, self.sign()])
    }
}

/// One chain of operations.
#[derive(Clone, Copy)]
struct Chain {
    ty: Floats,
    /// Whether its numbers have any exponent. Then each result is flushed, which keeps operations from being merged.
    is_wild: bool,
}

impl Generator {
    pub fn floats(&mut self) {
        let length = self.pick(&[None, None, None, Some(2), Some(3), Some(4), Some(5)]);
        let mut chain = Chain { ty: Floats::random(self, length), is_wild: self.rng.u32(..3) == 0 };
        if self.rng.u32(..8) == 0 {
            return whole_numbers(self, length);
        }
        let mut value = chain.operand(self);
        for _ in 0..self.rng.u32(1..4) {
            value = chain.step(self, &value);
            if chain.is_wild {
                value = chain.flushed(self, &value);
            }
        }
        let (ty, result) = chain.finish(self, &value);
        self.define(ty, result);
    }
}

impl Chain {
    fn operand(self, g: &mut Generator) -> String {
        let (ty, ints) = (self.ty, self.ty.ints);
        let special = ty.bits(ty.special(g));
        if g.rng.u32(..4) == 0 {
            return emit!(g, "bitcast {ints} {special} to {ty}");
        }
        let mut bits = g.ints(ints);
        if !self.is_wild {
            // From 1/8 up to 32, perhaps with few bits, so that some results are ties.
            let kept = ty.sign() | (8 * ty.least_normal() - (1 << g.pick(&[0, 0, ty.fraction_bits - 3])));
            let small = emit!(g, "and {ints} {bits}, {}", ty.bits(kept));
            bits = emit!(g, "add {ints} {small}, {}", ty.bits(ty.one() - 3 * ty.least_normal()));
        }
        if g.rng.bool() {
            let is_special = g.ints(ints.with_bits(1));
            bits = emit!(g, "select {} {is_special}, {ints} {special}, {ints} {bits}", ints.with_bits(1));
        }
        let value = emit!(g, "bitcast {ints} {bits} to {ty}");
        if self.is_wild { self.flushed(g, &value) } else { value }
    }

    /// The bits, with one pattern for every NaN.
    fn settled_bits(self, g: &mut Generator, value: &str) -> String {
        let (ty, ints, truths) = (self.ty, self.ty.ints, self.ty.ints.with_bits(1));
        let bits = emit!(g, "bitcast {ty} {value} to {ints}");
        let magnitude = emit!(g, "and {ints} {bits}, {}", ty.bits(ty.sign() - 1));
        let is_nan = emit!(g, "icmp ugt {ints} {magnitude}, {}", ty.bits(ty.infinity()));
        emit!(g, "select {truths} {is_nan}, {ints} {}, {ints} {bits}", ty.bits(ty.nan()))
    }

    /// Zero for a subnormal, and for the smallest normal number, to which one may have been rounded.
    fn flushed(self, g: &mut Generator, value: &str) -> String {
        let (ty, ints, bits) = (self.ty, self.ty.ints, self.settled_bits(g, value));
        let magnitude = emit!(g, "and {ints} {bits}, {}", ty.bits(ty.sign() - 1));
        let is_tiny = emit!(g, "icmp ule {ints} {magnitude}, {}", ty.bits(ty.least_normal()));
        let zero = emit!(g, "xor {ints} {bits}, {magnitude}");
        let bits = emit!(g, "select {} {is_tiny}, {ints} {zero}, {ints} {bits}", ints.with_bits(1));
        emit!(g, "bitcast {ints} {bits} to {ty}")
    }

    fn step(&mut self, g: &mut Generator, value: &str) -> String {
        let ty = self.ty;
        match g.rng.u32(..14) {
            0..5 => {
                let (op, other) = (g.pick(&["fadd", "fsub", "fmul", "fadd", "fmul", "fdiv", "frem"]), self.operand(g));
                // No product has the flag, so nothing can be fused.
                let flags = if matches!(op, "fadd" | "fsub") { g.pick(&["", "contract"]) } else { "" };
                let [left, right] = g.pick(&[[value, &other], [value, &other], [&other, value], [value, value]]);
                emit!(g, "{op} {flags} {ty} {left}, {right}")
            }
            5 => emit!(g, "fneg {ty} {value}"),
            6 | 7 => {
                let name = g.pick(&["fabs", "sqrt", "sqrt", "floor", "ceil", "trunc", "round", "roundeven", "rint"]);
                emit!(g, "call {ty} @llvm.{name}({ty} {value})")
            }
            8 => {
                let name = g.pick(&["minimum", "maximum", "minimumnum", "maximumnum", "minnum", "maxnum", "copysign"]);
                let other = self.operand(g);
                let result = emit!(g, "call {ty} @llvm.{name}({ty} {value}, {ty} {other})");
                // These may give either zero.
                if matches!(name, "minnum" | "maxnum") {
                    emit!(g, "fadd {ty} {result}, zeroinitializer")
                } else {
                    result
                }
            }
            // `lli` rounds the narrow ones twice.
            9 if ty.ints.bits > 16 => {
                let (factor, addend) = (self.operand(g), self.operand(g));
                emit!(g, "call {ty} @llvm.fma({ty} {value}, {ty} {factor}, {ty} {addend})")
            }
            10 => {
                let (bits, words) = (if self.is_wild { 9 } else { 3 }, ty.ints.with_bits(32));
                let exponent = g.ints(ty.ints.with_bits(bits));
                let exponent = g.resize(&exponent, ty.ints.with_bits(bits), words, "sext");
                emit!(g, "call {ty} @llvm.ldexp({ty} {value}, {words} {exponent})")
            }
            11 => {
                let (other, predicate, truths) = (self.operand(g), g.pick(&PREDICATES), ty.ints.with_bits(1));
                let holds = emit!(g, "fcmp {predicate} {ty} {value}, {other}");
                emit!(g, "select {truths} {holds}, {ty} {value}, {ty} {other}")
            }
            _ => {
                self.ty = Floats::random(g, ty.ints.length);
                match self.ty.ints.bits.cmp(&ty.ints.bits) {
                    std::cmp::Ordering::Less => emit!(g, "fptrunc {ty} {value} to {}", self.ty),
                    std::cmp::Ordering::Greater => emit!(g, "fpext {ty} {value} to {}", self.ty),
                    std::cmp::Ordering::Equal => {
                        self.ty = ty;
                        self.through_integers(g, value)
                    }
                }
            }
        }
    }

    fn through_integers(self, g: &mut Generator, value: &str) -> String {
        // `lli` rounds a wider integer twice on its way to a `bfloat`.
        let widths: &[u32] = if self.ty.name == "bfloat" { &[8, 16] } else { &[8, 16, 32, 64] };
        let (ty, ints, sign) = (self.ty, self.ty.ints.with_bits(g.pick(widths)), g.pick(&["s", "u"]));
        let whole = emit!(g, "call {ints} @llvm.fpto{sign}i.sat({ty} {value})");
        let other = if g.rng.bool() { g.ints(ints) } else { ints.splat(0) };
        let whole = emit!(g, "xor {ints} {whole}, {other}");
        emit!(g, "{sign}itofp {ints} {whole} to {ty}")
    }

    fn finish(self, g: &mut Generator, value: &str) -> (Ints, String) {
        let (ty, truths) = (self.ty, self.ty.ints.with_bits(1));
        match g.rng.u32(..8) {
            0 => (truths, emit!(g, "fcmp {} {ty} {value}, {}", g.pick(&PREDICATES), self.operand(g))),
            1 => {
                let classes = g.rng.u32(..256) << 2 | g.pick(&[0, 3]);
                (truths, emit!(g, "call {truths} @llvm.is.fpclass({ty} {value}, i32 {classes})"))
            }
            _ => (ty.ints, self.settled_bits(g, value)),
        }
    }
}

/// Operations with any flags, on numbers so small and whole that no order or fusing changes the result.
fn whole_numbers(g: &mut Generator, length: Option<u32>) {
    let (small, words) = (Ints { bits: 5, length }, Ints { bits: 32, length });
    let ty = small.shaped(g.pick(&["float", "double"]));
    let number = |g: &mut Generator| emit!(g, "sitofp {small} {} to {ty}", g.ints(small));
    let mut value = number(g);
    for _ in 0..3 {
        let flags: Vec<&str> = FLAGS.into_iter().filter(|_| g.rng.bool()).collect();
        let (flags, other) = (flags.join(" "), number(g));
        value = match g.pick(&["fadd", "fsub", "fmul", "minnum", "maximum", "fma", "fmuladd"]) {
            op @ ("fadd" | "fsub" | "fmul") => emit!(g, "{op} {flags} {ty} {value}, {other}"),
            name @ ("fma" | "fmuladd") => {
                emit!(g, "call {flags} {ty} @llvm.{name}({ty} {value}, {ty} {other}, {ty} {})", number(g))
            }
            name => emit!(g, "call {flags} {ty} @llvm.{name}({ty} {value}, {ty} {other})"),
        };
    }
    let result = emit!(g, "fptosi {ty} {value} to {words}");
    g.define(words, result);
}

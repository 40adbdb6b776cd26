//! Random arithmetic, conversions, vector operations and intrinsics.

use super::{
    generator::{Generator, emit},
    types::{Ints, list},
};

/// Builds one value from operands of a type, and gives its type and name.
type Operation = fn(&mut Generator, Ints) -> (Ints, String);

const OPERATIONS: [Operation; 16] = [
    arithmetic,
    arithmetic,
    arithmetic,
    shift,
    divide,
    compare,
    select,
    resize,
    reshape,
    count,
    combine,
    overflow,
    funnel,
    vector,
    vector,
    through_floats,
];

impl Generator {
    pub fn operation(&mut self) {
        let ty = self.some_ints();
        let (ty, name) = self.pick(&OPERATIONS)(self, ty);
        self.define(ty, name);
    }
}

fn operands(g: &mut Generator, ty: Ints) -> (String, String) {
    let (known, any) = (g.ints(ty), g.operand(ty));
    if g.rng.u32(..4) == 0 { (any, known) } else { (known, any) }
}

fn arithmetic(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let ((left, right), op) = (operands(g, ty), g.pick(&["add", "sub", "mul", "and", "or", "xor"]));
    (ty, emit!(g, "{op} {ty} {left}, {right}"))
}

/// A value below the width.
fn amount(g: &mut Generator, ty: Ints) -> String {
    if ty.bits == 1 || g.rng.bool() {
        return ty.splat(g.rng.u32(..ty.bits));
    }
    let (any, small) = (g.ints(ty), ty.with_bits(ty.bits.min(32)));
    let any = g.resize(&any, ty, small, "zext");
    let amount = emit!(g, "urem {small} {any}, {}", small.splat(ty.bits));
    g.resize(&amount, small, ty, "zext")
}

fn shift(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let (value, amount) = (g.ints(ty), amount(g, ty));
    match g.pick(&["shl", "lshr", "ashr", "shl", "lshr", "ashr", "ushl.sat", "sshl.sat"]) {
        name if name.ends_with("sat") => (ty, emit!(g, "call {ty} @llvm.{name}({ty} {value}, {ty} {amount})")),
        op => (ty, emit!(g, "{op} {ty} {value}, {amount}")),
    }
}

fn divide(g: &mut Generator, ty: Ints) -> (Ints, String) {
    if ty.bits <= 2 {
        return arithmetic(g, ty);
    }
    let ((left, right), op) = (operands(g, ty), g.pick(&["udiv", "urem", "sdiv", "srem"]));
    // A shorter divisor gives a longer quotient. Neither 0 nor -1 has the bits 10 at its end.
    let shortened = emit!(g, "ashr {ty} {right}, {}", ty.splat(g.rng.u32(..ty.bits)));
    let even = emit!(g, "and {ty} {shortened}, {}", ty.splat(-2));
    let divisor = emit!(g, "or {ty} {even}, {}", ty.splat(2));
    (ty, emit!(g, "{op} {ty} {left}, {divisor}"))
}

fn compare(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let (left, right) = operands(g, ty);
    let result = ty.with_bits(g.pick(&[2, 8, 32]));
    match g.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "scmp", "ucmp"]) {
        name if name.ends_with("cmp") => (result, emit!(g, "call {result} @llvm.{name}({ty} {left}, {ty} {right})")),
        predicate => (ty.with_bits(1), emit!(g, "icmp {predicate} {ty} {left}, {right}")),
    }
}

fn select(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let ((left, right), mask) = (operands(g, ty), g.pick(&[ty, ty.lane()]).with_bits(1));
    let condition = g.ints(mask);
    let chosen = emit!(g, "select {mask} {condition}, {ty} {left}, {ty} {right}");
    (ty, if g.rng.bool() { chosen } else { emit!(g, "freeze {ty} {chosen}") })
}

fn resize(g: &mut Generator, from: Ints) -> (Ints, String) {
    let to = from.with_bits(Ints::random(&mut g.rng).bits.min(512 / from.lanes()));
    let (value, extension) = (g.ints(from), g.pick(&["zext", "sext"]));
    (to, g.resize(&value, from, to, extension))
}

fn reshape(g: &mut Generator, from: Ints) -> (Ints, String) {
    let (to, value) = (from.reshaped(&mut g.rng), g.ints(from));
    let reshaped = emit!(g, "bitcast {from} {value} to {to}");
    (to, emit!(g, "add {to} {reshaped}, {}", to.constant(&mut g.rng)))
}

fn count(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let (value, amount, direction) = (g.ints(ty), amount(g, ty), g.pick(&["shl", "lshr"]));
    let value = emit!(g, "{direction} {ty} {value}, {amount}");
    let reverse = if ty.bits.is_multiple_of(16) { "bswap" } else { "bitreverse" };
    let name = g.pick(&["ctpop", "ctlz", "cttz", "abs", "bitreverse", reverse]);
    let flag = if matches!(name, "ctlz" | "cttz" | "abs") { ", i1 false" } else { "" };
    (ty, emit!(g, "call {ty} @llvm.{name}({ty} {value}{flag})"))
}

fn combine(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let (left, right) = operands(g, ty);
    let (sign, name) = (g.pick(&["s", "u"]), g.pick(&["min", "max", "add.sat", "sub.sat"]));
    (ty, emit!(g, "call {ty} @llvm.{sign}{name}({ty} {left}, {ty} {right})"))
}

fn overflow(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let ((mut left, mut right), flag) = (operands(g, ty), ty.with_bits(1));
    let (sign, name) = (g.pick(&["s", "u"]), g.pick(&["add", "sub", "mul", "mul"]));
    if name == "mul" {
        // Factors that have the width between them overflow about half the time.
        let (split, shift) = (g.rng.u32(..ty.bits), if sign == "s" { "ashr" } else { "lshr" });
        left = emit!(g, "{shift} {ty} {left}, {}", ty.splat(split));
        right = emit!(g, "{shift} {ty} {right}, {}", ty.splat((ty.bits - 1 - split).saturating_sub(g.rng.u32(..3))));
    }
    let pair = emit!(g, "call {{ {ty}, {flag} }} @llvm.{sign}{name}.with.overflow({ty} {left}, {ty} {right})");
    let overflowed = emit!(g, "extractvalue {{ {ty}, {flag} }} {pair}, 1");
    g.define(flag, overflowed);
    (ty, emit!(g, "extractvalue {{ {ty}, {flag} }} {pair}, 0"))
}

fn funnel(g: &mut Generator, ty: Ints) -> (Ints, String) {
    // `lli` cannot reduce the amount of a wider one.
    if ty.bits > 128 {
        return shift(g, ty);
    }
    let ((high, low), amount, name) = (operands(g, ty), g.operand(ty), g.pick(&["fshl", "fshr"]));
    (ty, emit!(g, "call {ty} @llvm.{name}({ty} {high}, {ty} {low}, {ty} {amount})"))
}

fn vector(g: &mut Generator, ty: Ints) -> (Ints, String) {
    let Some(length) = ty.length else { return arithmetic(g, ty) };
    let ((first, second), lane) = (operands(g, ty), ty.lane());
    let index_type = Ints::scalar(g.pick(&[5, 8, 32, 32, 64, 128]));
    let index = |g: &mut Generator| {
        let index = if g.rng.bool() { g.below(length) } else { g.rng.u32(..length).to_string() };
        g.resize(&index, Ints::scalar(32), index_type, "zext")
    };
    match g.rng.u32(..6) {
        0 => (lane, emit!(g, "extractelement {ty} {first}, {index_type} {}", index(g))),
        1 => (ty, emit!(g, "insertelement {ty} {first}, {lane} {}, {index_type} {}", g.operand(lane), index(g))),
        2 => (ty, emit!(g, "call {ty} @llvm.vector.reverse({ty} {first})")),
        3 => {
            let name = g.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
            (lane, emit!(g, "call {lane} @llvm.vector.reduce.{name}({ty} {first})"))
        }
        _ => {
            let result = Ints { length: Some(g.rng.u32(1..=length + 2)), ..ty };
            let mask = list((0..result.lanes()).map(|_| format!("i32 {}", g.rng.u32(..2 * length))));
            (result, emit!(g, "shufflevector {ty} {first}, {ty} {second}, {} <{mask}>", result.with_bits(32)))
        }
    }
}

/// Converts to floats and back, with one exactly rounded operation between.
fn through_floats(g: &mut Generator, ty: Ints) -> (Ints, String) {
    // `lli` wraps the exponent of a `float` that should be infinite.
    let (lane, bits) = if ty.bits > 128 { ("double", 64) } else { g.pick(&[("float", 32), ("double", 64)]) };
    let (float, (left, right)) = (ty.shaped(lane), operands(g, ty));
    let [left, right] =
        [left, right].map(|value| emit!(g, "{} {ty} {value} to {float}", g.pick(&["uitofp", "sitofp"])));
    let scale = ty.length.map_or("0.25".to_owned(), |_| format!("splat ({lane} 0.25)"));
    let result = match g.pick(&["bits", "nothing", "fadd", "fsub", "fcmp", "minimum", "maximum", "copysign", "floor"]) {
        "bits" => return (ty.with_bits(bits), emit!(g, "bitcast {float} {left} to {}", ty.with_bits(bits))),
        "nothing" => left,
        "fcmp" => {
            let predicate = g.pick(&["oeq", "one", "olt", "ule", "ugt", "oge"]);
            return (ty.with_bits(1), emit!(g, "fcmp {predicate} {float} {left}, {right}"));
        }
        "floor" => {
            let scaled = emit!(g, "fmul {float} {left}, {scale}");
            emit!(
                g,
                "call {float} @llvm.{}({float} {scaled})",
                g.pick(&["floor", "ceil", "trunc", "round", "roundeven"])
            )
        }
        op @ ("fadd" | "fsub") => emit!(g, "{op} {float} {left}, {right}"),
        name => emit!(g, "call {float} @llvm.{name}({float} {left}, {float} {right})"),
    };
    // `lli` saturates to no more than 128 bits.
    let ty = ty.with_bits(ty.bits.min(128));
    (ty, emit!(g, "call {ty} @llvm.{}.sat({float} {result})", g.pick(&["fptosi", "fptoui"])))
}

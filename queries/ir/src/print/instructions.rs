//! Instructions as text.

use std::fmt::Write;

use super::{Printer, internal, values::list};
use crate::{Access, Flags, Inst, Note, Op, Scope, Type, Value};

const FLAGS: [(Flags, &str); 12] = [
    (Flags::FAST, "fast"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::INBOUNDS, "inbounds"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"),
    (Flags::ARCP, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::AFN, "afn"),
];

/// Each word with a space before it.
fn flags(mut flags: Flags) -> String {
    let mut words = String::new();
    for (flag, word) in FLAGS {
        if flags.contains(flag) {
            flags -= flag;
            _ = write!(words, " {word}");
        }
    }
    words
}

fn volatile(access: Access) -> &'static str {
    if access.volatile { " volatile" } else { "" }
}

fn atomic(access: Access) -> &'static str {
    if access.is_atomic() { " atomic" } else { "" }
}

fn ordering(access: Access) -> String {
    match access.scope {
        _ if !access.is_atomic() => String::new(),
        Scope::System => format!(" {}", access.ordering.keyword()),
        scope => format!(" syncscope(\"{}\") {}", scope.keyword(), access.ordering.keyword()),
    }
}

pub(super) fn alignment(align: u32) -> String {
    if align == 0 { String::new() } else { format!(", align {align}") }
}

impl Printer<'_> {
    /// Without its result's name. `token` is that of the [`Op::Converge`] before it.
    pub(super) fn instruction(&mut self, inst: &Inst, token: Option<Value>) -> String {
        let mut text = self.operation(inst);
        if let Some(token) = token {
            _ = write!(text, " [ \"convergencectrl\"({}) ]", self.typed(token));
        }
        for note in self.pool.notes(inst.notes) {
            if let Note::Metadata(kind, node) = note {
                _ = write!(text, ", !{} {}", &self.pool[*kind], self.metadata(node));
            }
        }
        if inst.flags.contains(Flags::NONTEMPORAL) {
            text.push_str(", !nontemporal !{i32 1}");
        }
        if let Op::Builtin(call) = inst.op {
            _ = write!(text, " ; {:?}", self.pool[call].builtin);
        }
        text
    }

    fn operation(&mut self, inst: &Inst) -> String {
        if let Some((name, args)) = internal::as_call(self.pool, inst) {
            return self.call(&format!("@llvm.{name}"), inst, &args);
        }
        let (pool, args, flags) = (self.pool, &inst.args[..], flags(inst.flags));
        let (ty, all) = (pool.spell(inst.ty), self.typed_list(args));
        let mut pair = || format!("{}, {}", self.typed(args[0]), self.value(args[1]));
        match inst.op {
            Op::Binary(op) => format!("{}{flags} {}", op.keyword(), pair()),
            Op::ICmp(predicate) => format!("icmp {} {}", predicate.keyword(), pair()),
            Op::FCmp(predicate) => format!("fcmp{flags} {} {}", predicate.keyword(), pair()),
            Op::FNeg => format!("fneg{flags} {all}"),
            Op::Freeze => format!("freeze {all}"),
            Op::Cast(op) => format!("{}{flags} {all} to {ty}", op.keyword()),
            Op::Select => format!("select{flags} {all}"),
            Op::Phi => {
                let edges = inst.pairs().map(|(value, from)| format!("[ {}, %b{} ]", self.value(value), from.0));
                format!("phi{flags} {ty} {}", list(edges))
            }
            Op::Extract(index) if self.type_of(args[0]).is_vector() => format!("extractelement {all}, i32 {index}"),
            Op::Extract(index) => format!("extractvalue {all}, {index}"),
            Op::Insert(index) if inst.ty.is_vector() => format!("insertelement {all}, i32 {index}"),
            Op::Insert(index) => format!("insertvalue {all}, {index}"),
            Op::ExtractElement => format!("extractelement {all}"),
            Op::InsertElement => format!("insertelement {all}"),
            Op::Shuffle => format!("shufflevector {all}"),
            Op::Alloca(held, align) => {
                let count = if args[0] == Value::i32(1) { String::new() } else { format!(", {all}") };
                let space =
                    if let Type::Ptr(space @ 1..) = inst.ty { format!(", addrspace({space})") } else { String::new() };
                format!("alloca {}{count}{}{space}", pool.spell(held), alignment(align))
            }
            Op::Load(how) => {
                format!("load{}{} {ty}, {all}{}{}", atomic(how), volatile(how), ordering(how), alignment(how.align))
            }
            Op::Store(how) => {
                let operands = self.typed_list(&[args[1], args[0]]);
                format!("store{}{} {operands}{}{}", atomic(how), volatile(how), ordering(how), alignment(how.align))
            }
            Op::Gep(source) => format!("getelementptr{flags} {}, {all}", pool.spell(source)),
            Op::AtomicRmw(op, how) => {
                format!("atomicrmw{} {} {all}{}{}", volatile(how), op.keyword(), ordering(how), alignment(how.align))
            }
            Op::CmpXchg(how, failure) => {
                format!("cmpxchg{} {all}{} {}{}", volatile(how), ordering(how), failure.keyword(), alignment(how.align))
            }
            Op::Fence(how) => format!("fence{}", ordering(how)),
            Op::Call(callee) => self.call_of(callee, inst),
            Op::Builtin(call) => self.call_of(pool[call].callee, inst),
            Op::Intrinsic(intrinsic) => self.call(&format!("@{intrinsic}"), inst, args),
            Op::Constrained(op) => self.call(&format!("@{op}"), inst, args),
            Op::UnknownIntrinsic(name) => self.call(&format!("@llvm.{}", &pool[name]), inst, args),
            Op::Jump | Op::Branch => format!("br {all}"),
            Op::Switch => {
                let cases: String = args[2..].chunks(2).map(|case| format!(" {}", self.typed_list(case))).collect();
                format!("switch {} [{cases} ]", self.typed_list(&args[..2]))
            }
            Op::Return if args.is_empty() => "ret void".into(),
            Op::Return => format!("ret {all}"),
            Op::Unreachable => "unreachable".into(),
            Op::Converge
            | Op::DebugValue { .. }
            | Op::Construct
            | Op::Chain(_)
            | Op::Resource(..)
            | Op::Unsupported(_) => {
                unreachable!("it is printed as a call, or as part of one")
            }
        }
    }

    fn call_of(&mut self, callee: crate::Symbol, inst: &Inst) -> String {
        let params = inst.args.iter().map(|&arg| self.type_of(arg)).collect();
        let name = self.mention(callee, Some((inst.ty, params)));
        self.call(&name, inst, &inst.args)
    }

    fn call(&mut self, callee: &str, inst: &Inst, args: &[Value]) -> String {
        let pool = self.pool;
        let argument = |(&arg, position): (&Value, u32)| {
            let align = pool.notes(inst.notes).iter().find_map(|note| match *note {
                Note::ArgAlign { arg, align } if arg == position => Some(format!(" align {align}")),
                _ => None,
            });
            format!("{}{} {}", pool.spell(self.type_of(arg)), align.unwrap_or_default(), self.value(arg))
        };
        format!(
            "call{} {} {callee}({})",
            flags(inst.flags),
            pool.spell(inst.ty),
            list(args.iter().zip(0..).map(argument))
        )
    }

    pub(super) fn expression(&mut self, op: Op, ty: Type, operands: &[Value]) -> String {
        let all = self.typed_list(operands);
        match op {
            Op::Cast(op) => format!("{} ({all} to {})", op.keyword(), self.pool.spell(ty)),
            Op::Gep(source) => format!("getelementptr ({}, {all})", self.pool.spell(source)),
            Op::Binary(op) => format!("{} ({all})", op.keyword()),
            // A body holds no expression, and no initializer that SPIR-V can express holds another.
            _ => "poison".into(),
        }
    }
}

//! The IR as text, in LLVM's syntax, which the reader takes back.
//!
//! Values are numbered in order, so equal functions print alike. Merge blocks and recognised builtins show as comments.

mod instructions;
mod internal;
mod types;
mod values;

use std::fmt::Write;

use rustc_hash::FxHashSet;

pub use self::internal::restore_internal_operations;
use self::{
    instructions::alignment,
    values::{global_name, list, quoted},
};
use crate::{Compound, ConstantKind, Function, HeaderKind, Merge, Op, Pool, Program, Space, Symbol, Type, Value};

/// A result and parameters.
type Prototype = (Type, Vec<Type>);

struct Printer<'a> {
    program: &'a dyn Program,
    pool: &'a Pool,
    function: &'a Function,
    /// By instruction.
    numbers: Vec<Option<u32>>,
    /// The globals to declare, in order of first mention. Passes change signatures, so a call tells its callee's.
    mentioned: Vec<(Symbol, Option<Prototype>)>,
    known: FxHashSet<Symbol>,
    literals: Vec<Value>,
}

/// The functions, each under the name of its symbol, and then a declaration of all else that they mention.
pub fn print(program: &dyn Program, functions: &[(Symbol, &Function)]) -> String {
    let (mut text, none) = (String::new(), Function::default());
    let mut printer = Printer {
        program,
        pool: program.pool(),
        function: &none,
        numbers: Vec::new(),
        mentioned: Vec::new(),
        known: functions.iter().map(|&(symbol, _)| symbol).collect(),
        literals: Vec::new(),
    };
    functions.iter().for_each(|&(symbol, function)| printer.define(&mut text, symbol, function));
    // A literal's data may mention more.
    let mut next = 0;
    while let Some(&literal) = printer.literals.get(next) {
        printer.define_literal(&mut text, literal);
        next += 1;
    }
    for (symbol, prototype) in std::mem::take(&mut printer.mentioned) {
        printer.declare(&mut text, symbol, prototype);
    }
    text
}

fn address_space(space: Space) -> String {
    if space == 0 { String::new() } else { format!(" addrspace({space})") }
}

impl<'a> Printer<'a> {
    fn type_of(&self, value: Value) -> Type {
        self.function.type_of(self.pool, value)
    }

    fn mention(&mut self, symbol: Symbol, prototype: Option<Prototype>) -> String {
        if self.known.insert(symbol) {
            self.mentioned.push((symbol, prototype));
        }
        global_name(&self.program.header(symbol).name)
    }

    fn define(&mut self, text: &mut String, symbol: Symbol, function: &'a Function) {
        (self.function, self.numbers) = (function, vec![None; function.insts.len()]);
        for ((id, _), number) in function.placed().filter(|(_, inst)| inst.ty != Type::Void).zip(0..) {
            self.numbers[id.index()] = Some(number);
        }
        let params =
            list(function.params.iter().zip(0..).map(|(&ty, index)| format!("{} %p{index}", self.pool.spell(ty))));
        _ = writeln!(text, "define {} {}({params}) {{", self.pool.spell(function.result), self.mention(symbol, None));
        for block in function.block_ids() {
            _ = match function[block].merge {
                None => writeln!(text, "b{}:", block.0),
                Some(Merge::Selection(merge)) => writeln!(text, "b{}: ; selection, merge b{}", block.0, merge.0),
                Some(Merge::Loop { merge, continuing }) => {
                    writeln!(text, "b{}: ; loop, merge b{}, continue b{}", block.0, merge.0, continuing.0)
                }
            };
            let mut token = None;
            for &id in &function[block].insts {
                let inst = &function[id];
                if inst.op == Op::Converge {
                    token = Some(inst.args[0]);
                    continue;
                }
                let name = self.numbers[id.index()].map(|number| format!("%v{number} = ")).unwrap_or_default();
                let is_call = matches!(inst.op, Op::Call(_) | Op::Builtin(_) | Op::Intrinsic(_));
                _ = writeln!(text, "  {name}{}", self.instruction(inst, token.take().filter(|_| is_call)));
            }
        }
        text.push_str("}\n\n");
    }

    fn define_literal(&mut self, text: &mut String, literal: Value) {
        if let (Type::Ptr(space), Some(&ConstantKind::Literal { data, align })) =
            (self.pool.constant_type(literal), self.pool.constant_kind(literal))
        {
            let (name, space, data) = (self.value(literal), address_space(space), self.typed(data));
            _ = writeln!(text, "{name} = private unnamed_addr{space} constant {data}{}", alignment(align));
        }
    }

    fn declare(&self, text: &mut String, symbol: Symbol, called_as: Option<Prototype>) {
        let (pool, header) = (self.pool, self.program.header(symbol));
        let name = global_name(&header.name);
        _ = match &header.kind {
            HeaderKind::Variable(variable) => {
                // Nothing needs the name of an opaque type.
                let is_opaque = matches!(pool.compound(variable.ty), Some(Compound::Opaque(_)));
                let ty = pool.spell(if is_opaque { pool.array(Type::I8, 0) } else { variable.ty });
                let kind = if variable.constant { "constant" } else { "global" };
                let section = header.description().map(|it| format!(", section {}", quoted(it.to_section().bytes())));
                let (space, section) = (address_space(header.space), section.unwrap_or_default());
                writeln!(text, "{name} = external{space} {kind} {ty}{section}")
            }
            HeaderKind::Function(function) => {
                let declared = (function.result.ty, function.params.iter().map(|param| param.ty).collect());
                let (result, params) = called_as.filter(|_| !function.variadic).unwrap_or(declared);
                let params = params.into_iter().map(|ty| pool.spell(ty)).chain(function.variadic.then(|| "...".into()));
                writeln!(text, "declare {} {name}({})", pool.spell(result), list(params))
            }
            HeaderKind::Alias => unreachable!("the reader replaces each use of an alias"),
        };
    }
}

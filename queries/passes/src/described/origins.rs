//! Which variables of handles each code can have come from.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{BinaryOp, CastOp, Function, Inst, InstId, Intrinsic, Layout, Op, Program, Refusal, Type, Value};

use super::coded_arguments;
use crate::{
    address::{keeps_address, walk_indices},
    provenance::gcd,
};

#[derive(Default)]
pub(super) struct Origin {
    /// In the order of their tags.
    pub variables: Vec<Value>,
    /// Whether the code is loaded straight from one variable, with no choice on the way.
    pub is_direct: bool,
}

pub(super) struct Origins {
    /// The pointers into variables of handles.
    addresses: FxHashSet<Value>,
    arguments: FxHashMap<(InstId, usize), Origin>,
}

/// Where a pointer leads: `offset` bytes and any multiple of `step` into `object`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub object: Value,
    offset: i64,
    step: i64,
}

pub(super) fn place(layout: &Layout, function: &Function, pointer: Value) -> Position {
    let mut position = Position { object: pointer, offset: 0, step: 0 };
    while let Some(inst) =
        function.definition(position.object).filter(|it| keeps_address(it) || matches!(it.op, Op::Gep(_)))
    {
        if let Op::Gep(ty) = inst.op {
            let bytes =
                walk_indices(layout, ty, &inst.args[1..], |term| position.step = gcd(position.step, term.stride));
            position.offset = position.offset.wrapping_add(bytes);
        }
        position.object = inst.args[0];
    }
    position
}

/// What is put in memory: at a position, so many bytes.
enum Write {
    Store(Position, u64, Value),
    Copy { to: Position, from: Position },
}

/// A step of the search backward.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    /// The word at this offset in a wider integer, as which an optimiser copies a struct of two handles.
    Word(Value, i64),
    /// Any of so many bytes.
    Memory(Position, u64),
}

struct Search<'a> {
    layout: &'a Layout<'a>,
    function: &'a Function,
    tags: &'a FxHashMap<Value, u32>,
    writes: FxHashMap<Value, Vec<Write>>,
}

impl Origins {
    pub fn find(
        program: &dyn Program,
        layout: &Layout,
        function: &Function,
        tags: &FxHashMap<Value, u32>,
        is_entry: bool,
    ) -> Result<Self, Refusal> {
        let search = Search { layout, function, tags, writes: writes(layout, function) };
        let mut arguments = FxHashMap::default();
        for (id, inst) in function.placed() {
            for position in coded_arguments(program, function, inst) {
                arguments.insert((id, position), search.origin(Node::Value(inst.args[position])));
            }
            // Another function has other tags, and could not tell what it finds there.
            if !is_entry && search.writes_handle_to_global(inst) {
                let message =
                    "only an entry point, with what is inlined into it, can keep a resource in a global variable";
                return Err(Refusal::new(message).at(inst.origin));
            }
        }
        Ok(Self { addresses: addresses(function, tags), arguments })
    }

    pub fn is_address(&self, value: Value) -> bool {
        self.addresses.contains(&value)
    }

    pub fn of_argument(&self, call: InstId, position: usize) -> &Origin {
        &self.arguments[&(call, position)]
    }
}

fn addresses(function: &Function, tags: &FxHashMap<Value, u32>) -> FxHashSet<Value> {
    let (mut addresses, mut known): (FxHashSet<Value>, _) = (tags.keys().copied().collect(), 0);
    let is_derived =
        |inst: &Inst| inst.ty.is_ptr() && (keeps_address(inst) || matches!(inst.op, Op::Gep(_) | Op::Phi | Op::Select));
    let derived: Vec<_> = function.placed().filter(|(_, inst)| is_derived(inst)).collect();
    while std::mem::replace(&mut known, addresses.len()) != addresses.len() {
        for (id, inst) in &derived {
            if inst.args.iter().any(|arg| addresses.contains(arg)) {
                addresses.insert(Value::Inst(*id));
            }
        }
    }
    addresses
}

/// The places that `pointer` can lead to, through any choices.
fn places(layout: &Layout, function: &Function, pointer: Value) -> Vec<Position> {
    let (mut pending, mut seen, mut found) = (vec![place(layout, function, pointer)], FxHashSet::default(), Vec::new());
    while let Some(position) = pending.pop() {
        match function.definition(position.object).filter(|inst| matches!(inst.op, Op::Phi | Op::Select)) {
            None => found.push(position),
            Some(choice) if seen.insert(position.object) => {
                let pointers = choice.args.iter().filter(|&&arg| function.type_of(layout.pool, arg).is_ptr());
                pending.extend(pointers.map(|&arg| Position { step: 1, ..place(layout, function, arg) }));
            }
            Some(_) => {}
        }
    }
    found
}

fn writes(layout: &Layout, function: &Function) -> FxHashMap<Value, Vec<Write>> {
    let mut writes = FxHashMap::<Value, Vec<Write>>::default();
    for (_, inst) in function.placed() {
        match (inst.op, &inst.args[..]) {
            (Op::Store(_), &[to, value]) if !value.is_constant() => {
                let size = layout.store_size(function.type_of(layout.pool, value));
                places(layout, function, to)
                    .into_iter()
                    .for_each(|to| writes.entry(to.object).or_default().push(Write::Store(to, size, value)));
            }
            (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove), &[to, from, ..]) => {
                for to in places(layout, function, to) {
                    let copies = places(layout, function, from).into_iter().map(|from| Write::Copy { to, from });
                    writes.entry(to.object).or_default().extend(copies);
                }
            }
            _ => {}
        }
    }
    writes
}

impl Search<'_> {
    fn origin(&self, start: Node) -> Origin {
        let (mut pending, mut seen, mut variables) = (vec![start], FxHashSet::default(), Vec::new());
        while let Some(node) = pending.pop() {
            match node {
                _ if !seen.insert(node) => {}
                Node::Value(value) => {
                    pending.extend(self.function.definition(value).into_iter().flat_map(|inst| self.sources(inst)))
                }
                Node::Word(value, offset) => pending
                    .extend(self.function.definition(value).into_iter().flat_map(|it| self.word_sources(it, offset))),
                Node::Memory(position, _) if self.tags.contains_key(&position.object) => {
                    variables.push(position.object)
                }
                Node::Memory(read, size) => {
                    pending.extend(
                        self.writes
                            .get(&read.object)
                            .into_iter()
                            .flatten()
                            .filter_map(|write| write.source(read, size)),
                    );
                }
            }
        }
        variables.sort_by_key(|variable| self.tags[variable]);
        variables.dedup();
        let is_straight = |inst: &Inst| {
            matches!(inst.op, Op::Load(_))
                && self.tags.contains_key(&place(self.layout, self.function, inst.args[0]).object)
        };
        Origin {
            variables,
            is_direct: matches!(start, Node::Value(value) if self.function.definition(value).is_some_and(is_straight)),
        }
    }

    /// Where the bits of an instruction's result come from.
    fn sources(&self, inst: &Inst) -> Vec<Node> {
        match inst.op {
            Op::Load(_) => {
                let size = self.layout.store_size(inst.ty);
                places(self.layout, self.function, inst.args[0])
                    .into_iter()
                    .map(|place| Node::Memory(place, size))
                    .collect()
            }
            Op::Cast(CastOp::Trunc) if inst.ty == Type::I32 => vec![Node::Word(inst.args[0], 0)],
            Op::Select => inst.args[1..].iter().copied().map(Node::Value).collect(),
            Op::ExtractElement => vec![Node::Value(inst.args[0])],
            op if op.is_pure() && !inst.ty.is_bool() => inst.args.iter().copied().map(Node::Value).collect(),
            _ => Vec::new(),
        }
    }

    /// As [`Self::sources`], for one word of the result.
    fn word_sources(&self, inst: &Inst, offset: i64) -> Vec<Node> {
        let word = |value: Value, offset: i64| {
            let size = self.layout.store_size(self.function.type_of(self.layout.pool, value)) as i64;
            (0..size).contains(&offset).then_some(Node::Word(value, offset))
        };
        match (inst.op, &inst.args[..]) {
            _ if !matches!(inst.ty, Type::Int(33..)) => self.sources(inst),
            (Op::Load(_), &[from]) => {
                let moved =
                    |place: Position| Node::Memory(Position { offset: place.offset.wrapping_add(offset), ..place }, 4);
                places(self.layout, self.function, from).into_iter().map(moved).collect()
            }
            (Op::Binary(op @ (BinaryOp::LShr | BinaryOp::Shl)), &[value, Value::Int(_, bits @ (32 | 64 | 96))]) => {
                word(value, offset + bits as i64 / if op == BinaryOp::Shl { -8 } else { 8 }).into_iter().collect()
            }
            (Op::Cast(CastOp::ZExt) | Op::Binary(BinaryOp::Or | BinaryOp::And) | Op::Freeze | Op::Phi, args) => {
                args.iter().filter_map(|&arg| word(arg, offset)).collect()
            }
            (Op::Select, [_, sides @ ..]) => sides.iter().filter_map(|&side| word(side, offset)).collect(),
            _ => self.sources(inst),
        }
    }

    fn writes_handle_to_global(&self, inst: &Inst) -> bool {
        let places = |pointer| places(self.layout, self.function, pointer).into_iter();
        let written = match (inst.op, &inst.args[..]) {
            (Op::Store(_), &[_, value]) => vec![Node::Value(value)],
            (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove), &[_, from, ..]) => {
                places(from).map(|from| Node::Memory(Position { step: 1, ..from }, 1)).collect()
            }
            _ => return false,
        };
        places(inst.args[0]).any(|to| matches!(to.object, Value::Global(..)))
            && written.into_iter().any(|node| !self.origin(node).variables.is_empty())
    }
}

impl Write {
    /// Where the bytes come from that a read of `size` bytes finds, if it can find any of this write's.
    fn source(&self, read: Position, size: u64) -> Option<Node> {
        match *self {
            Self::Store(to, written, value) => {
                let (distance, step) = (read.offset.wrapping_sub(to.offset), gcd(read.step, to.step));
                let (after, before) = if step == 0 {
                    (distance, distance)
                } else {
                    (distance.rem_euclid(step), distance.rem_euclid(step) - step)
                };
                let overlaps = |distance: i64| distance < written as i64 && distance > -(size as i64);
                let is_one_word = step == 0 && size == 4 && distance >= 0 && distance % 4 == 0;
                let source = if is_one_word { Node::Word(value, distance) } else { Node::Value(value) };
                (overlaps(after) || overlaps(before)).then_some(source)
            }
            // Copies may go round in a circle, so they lose the offset unless both ends are at the same one.
            Self::Copy { to, from } => {
                let step = if to.offset == from.offset { gcd(read.step, gcd(to.step, from.step)) } else { 1 };
                Some(Node::Memory(Position { object: from.object, step, ..read }, size))
            }
        }
    }
}

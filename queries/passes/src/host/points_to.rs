//! What each value can hold the address of, whether it is a pointer or has become bits. This changes no function.
//!
//! It is Andersen's analysis within one function: it tells the fields of a variable apart, but not the order of stores.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvd_ir::{
    BinaryOp, CastOp, ConstantKind, Function, Inst, InstId, Intrinsic, Layout, Op, Pool, Program, Type, Value,
    interface::Variable,
};

use crate::{address::walk_indices, provenance::gcd, spaces};

/// The addresses `offset` bytes, and any multiple of `step`, into `root`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    /// An `alloca`, a buffer's base, a global, a literal or null.
    pub root: Value,
    offset: i64,
    step: i64,
    pub relation: Relation,
}

/// What a value is to its target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Address,
    /// A handle that is loaded from there.
    Handle,
    /// A number that was computed from the address, such as a length. Further arithmetic may give the address back.
    Distance,
}

/// A variable with more cells than this gets no more that are exact from copies, which may otherwise go on shifting them.
const MAX_EXACT_CELLS: usize = 64;

pub(super) type Targets = SmallVec<[Target; 1]>;

impl Target {
    fn at(root: Value) -> Self {
        Self { root, offset: 0, step: 0, relation: Relation::Address }
    }

    pub fn moved(&self, bytes: i64, step: i64) -> Self {
        let (offset, step) = ((self.offset.wrapping_add(bytes) as i32).into(), gcd(self.step, step));
        Self { offset: if step == 0 { offset } else { offset.rem_euclid(step) }, step, ..*self }
    }

    pub fn is_distance(&self) -> bool {
        self.relation == Relation::Distance
    }

    pub fn exact_offset(&self) -> Option<i64> {
        (self.step == 0).then_some(self.offset)
    }

    pub fn is_aligned(&self, bytes: i64) -> bool {
        gcd(self.offset, self.step) % bytes == 0
    }

    /// Whether `size` bytes here can share one with `other_size` bytes there.
    pub fn overlaps(&self, size: u64, other: &Self, other_size: u64) -> bool {
        let (distance, step) = (self.offset - other.offset, gcd(self.step, other.step));
        let reaches = |distance: i64| distance < other_size as i64 && -distance < size as i64;
        self.root == other.root
            && if step == 0 {
                reaches(distance)
            } else {
                [0, step].iter().any(|back| reaches(distance.rem_euclid(step) - back))
            }
    }
}

/// Gives whether `known` grew.
fn join(known: &mut Targets, more: &[Target]) -> bool {
    let mut grew = false;
    for target in more {
        match known.iter_mut().find(|it| (it.root, it.relation) == (target.root, target.relation)) {
            Some(same) => {
                let wider = same.moved(0, gcd(target.step, target.offset - same.offset));
                grew |= std::mem::replace(same, wider) != wider;
            }
            None => {
                known.push(*target);
                grew = true;
            }
        }
    }
    grew
}

/// Memory in which addresses may have been stored.
#[derive(Clone)]
struct Cell {
    at: Target,
    size: u64,
    holds: Targets,
}

pub(super) struct PointsTo<'a> {
    pool: &'a Pool,
    /// By instruction.
    values: Vec<Targets>,
    /// By root.
    memory: FxHashMap<Value, Vec<Cell>>,
}

impl<'a> PointsTo<'a> {
    pub fn new(program: &dyn Program, layout: &Layout<'a>, function: &Function) -> Self {
        let values = vec![Targets::new(); function.insts.len()];
        let mut found = Self { pool: layout.pool, values, memory: FxHashMap::default() };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, inst) in function.placed() {
                changed |= match (inst.op, &inst.args[..]) {
                    (Op::Store(_), &[to, value]) => {
                        found.store(to, layout.store_size(function.type_of(layout.pool, value)), value)
                    }
                    (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove), &[to, from, length, ..]) => {
                        found.copy(program, to, from, length.as_unsigned().unwrap_or(u64::MAX).min(i32::MAX as u64))
                    }
                    _ => {
                        let targets = found.result(program, layout, function, id);
                        join(&mut found.values[id.index()], &targets)
                    }
                };
            }
        }
        found
    }

    pub fn of(&self, value: Value) -> Targets {
        match value {
            Value::Inst(id) => self.values.get(id.index()).cloned().unwrap_or_default(),
            Value::Global(..) => [Target::at(value)].into(),
            Value::Zero(ty @ Type::Ptr(_)) | Value::Undef(ty @ Type::Ptr(_)) => [Target::at(Value::Zero(ty))].into(),
            _ if let Some(ConstantKind::Literal { .. }) = self.pool.constant_kind(value) => [Target::at(value)].into(),
            _ => Targets::new(),
        }
    }

    pub fn holds_address(&self, at: &Target, size: u64) -> bool {
        self.cells(at, size).any(|cell| !cell.holds.iter().all(Target::is_distance))
    }

    fn cells<'s>(&'s self, at: &'s Target, size: u64) -> impl Iterator<Item = &'s Cell> {
        self.memory.get(&at.root).into_iter().flatten().filter(move |cell| at.overlaps(size, &cell.at, cell.size))
    }

    fn all_of(&self, values: &[Value]) -> Targets {
        let mut all = Targets::new();
        values.iter().for_each(|&value| _ = join(&mut all, &self.of(value)));
        all
    }

    fn result(&self, program: &dyn Program, layout: &Layout, function: &Function, id: InstId) -> Targets {
        use BinaryOp::*;
        let inst = &function[id];
        let moved = |targets: Targets, bytes, step| targets.iter().map(|target| target.moved(bytes, step)).collect();
        match (inst.op, &inst.args[..]) {
            _ if inst.ty.is_bool() => Targets::new(),
            (Op::Alloca(..) | Op::Intrinsic(Intrinsic::GetBasePointer), _) => [Target::at(Value::Inst(id))].into(),
            (Op::Gep(ty), [base, indices @ ..]) => {
                let mut step = 0;
                let bytes = walk_indices(layout, ty, indices, |index| step = gcd(step, index.stride));
                moved(self.of(*base), bytes, step)
            }
            (Op::Load(_), &[from]) => {
                let mut loaded = Targets::new();
                for source in &self.of(from) {
                    join(&mut loaded, handle_at(program, source).as_slice());
                    self.cells(source, layout.store_size(inst.ty)).for_each(|cell| _ = join(&mut loaded, &cell.holds));
                }
                loaded
            }
            (Op::Binary(Sub), &[_, right]) if self.of(right).iter().any(|it| it.relation == Relation::Address) => {
                self.distances(&inst.args)
            }
            (Op::Binary(And | URem), &[_, Value::Int(_, ..0x1_0000)]) => self.distances(&inst.args),
            (Op::Binary(Shl | LShr), &[value, Value::Int(_, bits)]) if bits.is_multiple_of(32) => self.of(value),
            (Op::Binary(Or), &[low, high]) if self.joins_words(function, low, high) => self.all_of(&inst.args),
            (Op::Binary(op), args) if !op.is_float() => moved(self.all_of(args), 0, 1),
            (Op::Intrinsic(Intrinsic::PtrMask), args) => moved(self.all_of(args), 0, 1),
            (Op::Cast(CastOp::FpToSi | CastOp::FpToUi | CastOp::SiToFp | CastOp::UiToFp), _) => Targets::new(),
            // These only take a value's bits apart and put them together.
            (
                Op::Cast(_)
                | Op::Freeze
                | Op::Phi
                | Op::Select
                | Op::Extract(_)
                | Op::Insert(_)
                | Op::Construct
                | Op::ExtractElement
                | Op::InsertElement
                | Op::Shuffle
                | Op::Intrinsic(Intrinsic::Identity),
                args,
            ) => self.all_of(args),
            (Op::Intrinsic(_), args) if args.iter().all(|&arg| function.type_of(self.pool, arg).is_int()) => {
                moved(self.all_of(args).into_iter().filter(|it| it.relation != Relation::Handle).collect(), 0, 1)
            }
            _ => Targets::new(),
        }
    }

    fn distances(&self, values: &[Value]) -> Targets {
        let addresses = self.all_of(values).into_iter().filter(|target| target.relation != Relation::Handle);
        addresses.map(|target| Target { relation: Relation::Distance, ..target.moved(0, 1) }).collect()
    }

    /// Whether `low | high` has all of its lowest word, which holds an address's offset, from `low`.
    fn joins_words(&self, function: &Function, low: Value, high: Value) -> bool {
        let is_shifted =
            |inst: &Inst| inst.op == Op::Binary(BinaryOp::Shl) && matches!(inst.args[1], Value::Int(_, 32..));
        let in_low = self.of(low);
        function.definition(high).is_some_and(is_shifted)
            && self.of(high).iter().all(|target| in_low.iter().any(|it| it.root == target.root))
    }

    fn add(&mut self, Cell { at, size, holds }: Cell) -> bool {
        let cells = self.memory.entry(at.root).or_default();
        match cells.iter_mut().find(|cell| (cell.at, cell.size) == (at, size)) {
            Some(cell) => join(&mut cell.holds, &holds),
            None => {
                cells.push(Cell { at, size, holds });
                true
            }
        }
    }

    fn store(&mut self, to: Value, size: u64, value: Value) -> bool {
        let holds = self.of(value);
        let mut grew = false;
        for at in self.of(to).into_iter().filter(|_| !holds.is_empty()) {
            grew |= self.add(Cell { at, size, holds: holds.clone() });
        }
        grew
    }

    fn copy(&mut self, program: &dyn Program, to: Value, from: Value, length: u64) -> bool {
        let mut grew = false;
        for source in self.of(from) {
            let handles =
                handle_at(program, &source).map(|handle| Cell { at: source, size: length, holds: [handle].into() });
            for cell in self.cells(&source, length).cloned().chain(handles).collect::<Vec<_>>() {
                for target in self.of(to) {
                    let step = gcd(cell.at.step, source.step);
                    // Copies within one variable would otherwise shift a cell along by one turn at a time.
                    let step = if target.root == source.root { gcd(step, target.offset - source.offset) } else { step };
                    let is_crowded = self.memory.get(&target.root).is_some_and(|cells| cells.len() > MAX_EXACT_CELLS);
                    let step = if is_crowded { gcd(step, 4) } else { step };
                    grew |= self.add(Cell { at: target.moved(cell.at.offset - source.offset, step), ..cell.clone() });
                }
            }
        }
        grew
    }
}

/// What a load from `source` gives, if that is in a resource's variable.
fn handle_at(program: &dyn Program, source: &Target) -> Option<Target> {
    let Value::Global(symbol, spaces::BUFFER) = source.root else { return None };
    let is_resource = matches!(program.header(symbol).description()?, Variable::Resource(_));
    is_resource.then_some(Target { relation: Relation::Handle, ..Target::at(source.root) })
}

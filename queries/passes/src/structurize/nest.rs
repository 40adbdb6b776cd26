//! Moves the instructions of the planned blocks into a new graph of nested constructs.
//!
//! There is always one open block, and the [`Routes`] that its lanes still have to take. A route ends when it is
//! the nearest one and its target is in scope: the target's instructions are then appended, under a test of the
//! selector if other routes are pending. Or it ends early, in a `break`, `continue` or `return`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvd_ir::{
    Block, BlockId, Builder, Cfg, Function, Inst, InstId, IntPredicate, Merge, Note, Notes, Op, Pool, Refusal, Type,
    Value,
};

use super::{
    Budget, MAX_NESTING, is_convergence_marker,
    plan::{LoopPositions, NOWHERE, Plan, Position},
    routes::{Edge, Route, Routes},
    scope::{Exit, LoopScope, Scope},
    too_deep,
};
use crate::Target;

/// The routes that go on from the open block, or nothing if no block is open.
type Flow = Result<Option<Routes>, Refusal>;

/// A construct that is being filled.
struct Construct {
    /// The scope that it stands in.
    outer: Scope,
    merge: BlockId,
    kind: Kind,
}

enum Kind {
    /// With the arms that are still to be filled, the last first.
    Selection(Vec<Arm>),
    Loop {
        header: BlockId,
        inner: LoopScope,
        hints: Option<Notes>,
    },
}

struct Arm {
    label: BlockId,
    route: Route,
    scope: Scope,
}

struct Nester<'a> {
    /// Its block is the open one.
    builder: Builder<'a>,
    cfg: &'a Cfg,
    plan: &'a Plan,
    budget: &'a mut Budget,
    scope: Scope,
    /// Those around the open block, the innermost last.
    constructs: Vec<Construct>,
    /// The old blocks.
    source: Vec<Block>,
    /// What each old phi has become.
    replacements: Vec<Option<Value>>,
    /// For each new block that is not yet open, the edges to it.
    incoming: Vec<Vec<Edge>>,
    /// The new blocks, as they were opened.
    order: Vec<BlockId>,
    latest_merge: Option<BlockId>,
    used_selectors: bool,
}

/// Rebuilds the function. Says whether it took selectors, without which all values still dominate their uses.
pub fn nest(
    pool: &Pool,
    target: &Target,
    function: &mut Function,
    cfg: &Cfg,
    plan: &Plan,
    budget: &mut Budget,
) -> Result<bool, Refusal> {
    let origin = function[function.terminator(BlockId::ENTRY)].origin;
    let room = 2 * function.blocks.len();
    let source = std::mem::replace(&mut function.blocks, Vec::with_capacity(room));
    for block in &source {
        for phi in &block.insts {
            let Inst { op: Op::Phi, args, .. } = &mut function[*phi] else { break };
            // An edge's position among the predecessors then finds its value.
            args.as_chunks_mut().0.sort_unstable_by_key(|[_, from]| from.as_block());
        }
    }
    let mut nester = Nester {
        replacements: vec![None; function.insts.len()],
        builder: Builder { pool, function, block: BlockId::ENTRY, origin },
        cfg,
        plan,
        budget,
        scope: Scope {
            end: NOWHERE,
            follow: NOWHERE,
            depth: 0,
            selections: 0,
            in_loop: None,
            in_switch: None,
            cases_leave_loops: !target.is_for_naga,
        },
        constructs: Vec::new(),
        source,
        incoming: Vec::with_capacity(room),
        order: Vec::with_capacity(room),
        latest_merge: None,
        used_selectors: false,
    };
    nester.run().map_err(|refusal| refusal.at(nester.builder.origin))?;
    renumber(nester.builder.function, &nester.order, &nester.replacements);
    Ok(nester.used_selectors)
}

impl Nester<'_> {
    fn run(&mut self) -> Result<(), Refusal> {
        let entry = self.label();
        self.open(entry);
        let mut flow = Some(Route { target: 0, values: SmallVec::new() }.into());
        loop {
            flow = match flow {
                _ if self.scope.depth > MAX_NESTING => return Err(too_deep()),
                Some(routes) => self.advance(routes)?,
                None if self.constructs.is_empty() => return Ok(()),
                None => self.close(None)?,
            };
        }
    }

    /// Deals with the nearest target.
    fn advance(&mut self, mut routes: Routes) -> Flow {
        let scope = &{ self.scope };
        if !routes.is_single() {
            self.split_off_loop_exits(&mut routes, scope);
        }
        let target = routes.nearest();
        Ok(match scope.exit(self.plan, &routes) {
            Some(exit) => {
                self.leave(exit, routes);
                None
            }
            None if target >= scope.end => self.close(Some(routes))?,
            None if !routes.is_single() => {
                self.guard(routes, scope);
                None
            }
            None => match self.plan[target].heads {
                Some(positions) if scope.in_loop.is_none_or(|inner| inner.header != target) => {
                    Some(self.start_loop(routes.take_nearest(), positions, scope))
                }
                _ => self.place_block(routes.take_nearest(), scope),
            },
        })
    }

    /// Ends the innermost scope, which `tail` runs off the end of, and goes on to the next arm or the merge block.
    fn close(&mut self, tail: Option<Routes>) -> Flow {
        let Construct { outer, merge, kind } = self.constructs.pop().expect("no route leads past the function's end");
        match kind {
            Kind::Selection(mut arms) => {
                if let Some(tail) = tail {
                    self.jump(merge, tail);
                }
                if let Some(Arm { label, route, scope }) = arms.pop() {
                    self.constructs.push(Construct { outer, merge, kind: Kind::Selection(arms) });
                    self.open(label);
                    self.scope = scope;
                    return Ok(Some(route.into()));
                }
            }
            Kind::Loop { header, inner, hints } => {
                let route = self.open_continuing(tail, inner.continuing)?;
                self.builder.function[header].merge = Some(Merge::Loop { merge, continuing: self.builder.block });
                self.end_loop(route, inner.positions, header, merge);
                let terminator = self.builder.function.terminator(header);
                self.builder.function[terminator].notes = hints;
            }
        }
        self.scope = outer;
        self.open_merge(merge)
    }

    fn leave(&mut self, exit: Exit, mut routes: Routes) {
        match exit {
            Exit::Jump(label) => self.jump(label, routes),
            Exit::Return => {
                let terminator = self.append(routes.take_nearest());
                let mut copy = self.builder.function[terminator].clone();
                copy.args.iter_mut().for_each(|arg| *arg = self.current(*arg));
                self.builder.push(copy);
            }
        }
    }

    /// Lets the lanes that came out of an inner loop break or continue this one, so that the rest need no guard.
    fn split_off_loop_exits(&mut self, routes: &mut Routes, scope: &Scope) {
        let Some(LoopScope { positions, merge, continuing, .. }) = scope.breakable_loop() else { return };
        let continues = (scope.follow != positions.latch).then_some((positions.latch, continuing));
        for (first, label) in [(positions.repeat + 1, merge)].into_iter().chain(continues) {
            if routes.nearest() < first && first <= routes.farthest() {
                let leaves = self.builder.icmp(IntPredicate::Uge, routes.selector(), Value::i32(first));
                self.leave_if(leaves, true, label, routes.take_from(first));
            }
        }
    }

    /// Ends the open block with a conditional `break` or `continue`, which needs no merge, and opens the next.
    fn leave_if(&mut self, condition: Value, taken: bool, label: BlockId, routes: Routes) {
        let next = self.label();
        self.add_edge(label, routes);
        let (if_true, if_false) = if taken { (label, next) } else { (next, label) };
        self.builder.branch(condition, if_true, if_false);
        self.open(next);
    }

    /// Places the nearest target, and what it dominates, for just the lanes that want it.
    fn guard(&mut self, mut routes: Routes, scope: &Scope) {
        let target = routes.nearest();
        let slot = self.plan[target];
        let end = if scope.is_flat() { slot.heads.map_or(target, |positions| positions.repeat) + 1 } else { slot.end };
        let merge = self.start_selection();
        let inside = self.label();
        let wanted = self.builder.icmp(IntPredicate::Eq, routes.selector(), Value::i32(target));
        self.builder.branch(wanted, inside, merge);
        let route = routes.take_nearest();
        self.add_edge(merge, routes);
        let arm = Arm { label: inside, route, scope: scope.selection(end) };
        self.constructs.push(Construct { outer: *scope, merge, kind: Kind::Selection(vec![arm]) });
    }

    /// Places one block, with the arms of its terminator.
    fn place_block(&mut self, route: Route, scope: &Scope) -> Option<Routes> {
        let (position, from) = (route.target, self.plan[route.target].block);
        let id = self.append(route);
        let terminator = &self.builder.function[id];
        let first = terminator.targets().next();
        match (terminator.op, first) {
            (Op::Jump | Op::Branch | Op::Switch, Some(first)) if terminator.targets().all(|to| to == first) => {
                Some(self.route(from, first).into())
            }
            (_, Some(_)) => self.place_fork(position, id, scope),
            (_, None) => {
                self.push_old(id);
                None
            }
        }
    }

    fn place_fork(&mut self, position: Position, terminator: InstId, scope: &Scope) -> Option<Routes> {
        let (plan, from) = (self.plan, self.plan[position].block);
        let fork = &self.builder.function[terminator];
        let is_arm = |target: Position| plan[target].is_arm && !scope.is_flat();
        let targets = || fork.targets().map(|to| plan.target(from, to));
        let arms_end = targets().filter(|&target| is_arm(target)).map(|arm| plan[arm].end).max();
        let mut inner = scope.selection(arms_end.unwrap_or(position + 1));

        if let (Op::Branch, &[condition, Value::Block(if_true), Value::Block(if_false)]) = (fork.op, &fork.args[..]) {
            // A hint needs a merge instruction to stand on.
            if !self.has_note(terminator, "hlsl.controlflow.hint") {
                for (taken, to, other) in [(true, if_true, if_false), (false, if_false, if_true)] {
                    if let Some(Exit::Jump(label)) = inner.exit_to(plan, plan.target(from, to)) {
                        self.leave_if(condition, taken, label, self.route(from, to).into());
                        return Some(self.route(from, other).into());
                    }
                }
            }
            // If no lane comes back from one side, the other need not nest: `if (..) { ..; return; } rest`.
            let last = targets().filter(|&target| is_arm(target)).max();
            if let (Some(last), Some(other)) = (last, targets().find(|&target| Some(target) != last)) {
                let escape = if is_arm(other) { plan[other].escape } else { other };
                if escape == NOWHERE || inner.exit_to(plan, escape).is_some() {
                    (inner.end, inner.follow) = (last, last);
                }
            }
        }

        let merge = self.start_selection();
        if self.builder.function[terminator].op == Op::Switch {
            inner.in_switch = Some((merge, inner.follow));
        }
        let arms = self.end_with_fork(from, terminator, &inner, merge);
        self.constructs.push(Construct { outer: *scope, merge, kind: Kind::Selection(arms) });
        None
    }

    /// Ends the open block with the terminator, and gives an arm for each side that needs one, the last first.
    fn end_with_fork(&mut self, from: BlockId, fork: InstId, inner: &Scope, merge: BlockId) -> Vec<Arm> {
        let (mut labels, mut arms) = (FxHashMap::default(), Vec::new());
        let mut args = std::mem::take(&mut self.builder.function[fork].args);
        for arg in &mut args {
            let Value::Block(to) = arg else { continue };
            *to = *labels.entry(*to).or_insert_with(|| {
                let route = self.route(from, *to);
                let passes = route.target >= inner.end && inner.exit_to(self.plan, route.target).is_none();
                // Phis tell edges apart by their block, so only one side can go straight to the merge.
                if passes && self.incoming[merge.index()].is_empty() {
                    self.add_edge(merge, route.into());
                    return merge;
                }
                let (label, end) =
                    (self.label(), if route.target < inner.end { self.plan[route.target].end } else { 0 });
                arms.push(Arm { label, route, scope: Scope { end, ..*inner } });
                label
            });
        }
        self.builder.function[fork].args = args;
        self.push_old(fork);
        arms.reverse();
        arms
    }

    /// Opens the header, with a phi in place of each of the route's values.
    fn start_loop(&mut self, mut route: Route, positions: LoopPositions, scope: &Scope) -> Routes {
        let (old_header, before) = (self.plan[route.target].block, self.builder.block);
        let [header, merge, continuing] = [(); 3].map(|()| self.label());
        self.builder.jump(header);
        self.open(header);
        self.builder.function[header].merge = Some(Merge::Loop { merge, continuing });
        for (value, &old) in route.values.iter_mut().zip(&self.source[old_header.index()].insts) {
            let args = [*value, Value::Block(before)].into_iter().collect();
            *value = self.builder.push(Inst { args, ..self.builder.function[old] });
        }

        let mut latches = self.cfg.predecessors(old_header).iter().filter(|&&from| from >= old_header);
        let hints = latches.find_map(|latch| {
            let terminator = *self.source[latch.index()].insts.last()?;
            self.builder.function[terminator].notes.filter(|_| self.has_note(terminator, "llvm.loop"))
        });
        let whole = scope.nested(positions.repeat + 1);
        let inner = LoopScope { header: route.target, positions, follow: whole.follow, merge, continuing };
        self.constructs.push(Construct { outer: *scope, merge, kind: Kind::Loop { header, inner, hints } });
        self.scope =
            Scope { end: positions.latch, follow: positions.latch, in_loop: Some(inner), in_switch: None, ..whole };
        route.into()
    }

    /// Makes the open block one that can be the continue target, and gives the route to the latch.
    fn open_continuing(&mut self, tail: Option<Routes>, continuing: BlockId) -> Result<Route, Refusal> {
        if let Some(mut tail) = tail {
            if self.incoming[continuing.index()].is_empty() && self.latest_merge != Some(self.builder.block) {
                return Ok(tail.take_nearest());
            }
            self.jump(continuing, tail);
        }
        Ok(self.open_merge(continuing)?.expect("a loop can repeat").take_nearest())
    }

    /// Places the latch, if there is one, and the back edge.
    fn end_loop(&mut self, mut route: Route, positions: LoopPositions, header: BlockId, merge: BlockId) {
        let mut test = None;
        if positions.latch != positions.repeat {
            let (latch, old_header) = (self.plan[positions.latch].block, self.plan[positions.repeat].block);
            let terminator = self.append(route);
            let exit = self.builder.function[terminator].targets().find(|&to| to != old_header);
            if let Some(exit) = exit {
                self.add_edge(merge, self.route(latch, exit).into());
                for target in &mut self.builder.function[terminator].args[1..] {
                    *target = Value::Block(if *target == Value::Block(exit) { merge } else { header });
                }
                test = Some(terminator);
            }
            route = self.route(latch, old_header);
        }
        for (index, value) in route.values.into_iter().enumerate() {
            let phi = self.builder.function[header].insts[index];
            self.builder.add_incoming(Value::Inst(phi), value, self.builder.block);
        }
        match test {
            Some(terminator) => self.push_old(terminator),
            None => self.builder.jump(header),
        }
    }

    /// Appends the target's instructions to the open block, all but the terminator, which it gives.
    fn append(&mut self, route: Route) -> InstId {
        let old = &self.source[self.plan[route.target].block.index()].insts;
        let (&terminator, insts) = old.split_last().expect("every block ends in a terminator");
        let (phis, rest) = insts.split_at(route.values.len());
        for (phi, &value) in phis.iter().zip(&route.values) {
            self.replacements[phi.index()] = Some(value);
        }
        let Function { insts, blocks, .. } = &mut *self.builder.function;
        let open = &mut blocks[self.builder.block.index()].insts;
        open.reserve(rest.len() + 1);
        open.extend(rest.iter().filter(|inst| !is_convergence_marker(&insts[inst.index()])));
        self.builder.origin = insts[terminator.index()].origin;
        terminator
    }

    fn push_old(&mut self, inst: InstId) {
        self.builder.function[self.builder.block].insts.push(inst);
    }

    /// What stands for an old value in the new graph. Instructions get theirs in the end, from [`renumber`].
    fn current(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.replacements[inst.index()]).unwrap_or(value)
    }

    /// The route for an edge of the old graph.
    fn route(&self, from: BlockId, to: BlockId) -> Route {
        let edge = self.cfg.predecessors(to).partition_point(|&other| other < from);
        let insts = self.source[to.index()].insts.iter().map(|&inst| &self.builder.function[inst]);
        let values = insts.take_while(|inst| inst.is_phi()).map(|phi| self.current(phi.args[2 * edge]));
        Route { target: self.plan.target(from, to), values: values.collect() }
    }

    fn has_note(&self, inst: InstId, kind: &str) -> bool {
        let pool = self.builder.pool;
        let notes = pool.notes(self.builder.function[inst].notes);
        notes.iter().any(|note| matches!(note, Note::Metadata(known, _) if pool[*known] == *kind))
    }

    fn label(&mut self) -> BlockId {
        self.incoming.push(Vec::new());
        self.builder.function.add_block()
    }

    fn open(&mut self, label: BlockId) {
        self.builder.block = label;
        self.order.push(label);
    }

    fn add_edge(&mut self, label: BlockId, routes: Routes) {
        self.incoming[label.index()].push((self.builder.block, routes));
    }

    fn jump(&mut self, label: BlockId, routes: Routes) {
        self.add_edge(label, routes);
        self.builder.jump(label);
    }

    /// Makes the open block a selection's header, after moving on if it heads a loop, and gives the merge block.
    fn start_selection(&mut self) -> BlockId {
        if self.builder.function[self.builder.block].merge.is_some() {
            let next = self.label();
            self.builder.jump(next);
            self.open(next);
        }
        let merge = self.label();
        self.builder.function[self.builder.block].merge = Some(Merge::Selection(merge));
        merge
    }

    fn open_merge(&mut self, merge: BlockId) -> Flow {
        self.open(merge);
        self.latest_merge = Some(merge);
        let edges = std::mem::take(&mut self.incoming[merge.index()]);
        let routes = Routes::unite(&mut self.builder, (self.plan, &self.source), edges, self.budget)?;
        match &routes {
            Some(routes) => self.used_selectors |= !routes.is_single(),
            None => _ = self.builder.emit(Op::Unreachable, Type::Void, []),
        }
        Ok(routes)
    }
}

/// Keeps just the blocks of `order`, in that order, and replaces the old phis.
fn renumber(function: &mut Function, order: &[BlockId], replacements: &[Option<Value>]) {
    let mut numbers = vec![BlockId::ENTRY; function.blocks.len()];
    for (block, number) in order.iter().zip(0..) {
        numbers[block.index()] = BlockId(number);
    }
    let number = |block: BlockId| numbers[block.index()];
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function[block])).collect();
    function.map_args(|arg| match arg {
        Value::Block(block) => Value::Block(number(block)),
        Value::Inst(inst) if let Some(&Some(replacement)) = replacements.get(inst.index()) => replacement,
        _ => arg,
    });
    for merge in function.blocks.iter_mut().filter_map(|block| block.merge.as_mut()) {
        *merge = match *merge {
            Merge::Selection(merge) => Merge::Selection(number(merge)),
            Merge::Loop { merge, continuing } => Merge::Loop { merge: number(merge), continuing: number(continuing) },
        };
    }
}

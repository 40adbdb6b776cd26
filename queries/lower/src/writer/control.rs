//! Terminators, merges and phis.

use rspirv::spirv::{LoopControl, Op as Spv, SelectionControl};
use spvd_ir::{BlockId, Function, Inst, InstId, Merge, Metadata, Op, Refusal, Value, refuse};

use super::{Operands, Typed, Writer, label};
use crate::{Key, Version, Word, code::words};

/// SPIR-V's universal limit.
const MAX_CASES: usize = 16383;

/// A phi's operand may need a cast, which must stand in the predecessor. So each block computes the
/// operands of its successors' phis before it ends, and they are filled in once all are known.
pub(super) struct Phis {
    /// Sorted by predecessor.
    edges: Vec<Edge>,
    /// By instruction: its SPIR-V type, once a predecessor has chosen it, and where its operands start.
    states: Vec<(Option<Key>, usize)>,
}

struct Edge {
    from: BlockId,
    phi: InstId,
    position: usize,
    value: Value,
    id: Option<Word>,
}

impl Phis {
    pub fn new(function: &Function) -> Self {
        let mut edges = Vec::new();
        for phi in function.block_ids().flat_map(|block| function.phis(block)) {
            let pairs = function[phi].pairs().enumerate();
            edges.extend(pairs.map(|(position, (value, from))| Edge { from, phi, position, value, id: None }));
        }
        edges.sort_by_key(|edge| edge.from);
        let states = vec![(None, 0); if edges.is_empty() { 0 } else { function.insts.len() }];
        Self { edges, states }
    }
}

impl Writer<'_> {
    pub(super) fn phi(&mut self, id: InstId) -> Result<Typed, Refusal> {
        let inst = &self.function[id];
        if inst.args.is_empty() {
            return self.value(Value::Undef(inst.ty));
        }
        let ty = self.phi_type(id, Value::Undef(inst.ty))?;
        let result = self.op(Spv::Phi, ty, inst.pairs().flat_map(|(_, from)| [Word::Literal(0), label(from)]));
        self.phis.states[id.index()].1 = self.body.len() - inst.args.len();
        Ok(result)
    }

    /// The first value to arrive decides, unless a use asks for something else.
    fn phi_type(&mut self, phi: InstId, arriving: Value) -> Result<Key, Refusal> {
        if let Some(ty) = self.phis.states[phi.index()].0 {
            return Ok(ty);
        }
        let ty = match self.wanted_type(phi)? {
            Some(wanted) => wanted,
            None => self.joined_type(self.function[phi].ty, arriving)?,
        };
        let ty = self.in_class_of(ty, arriving)?;
        self.phis.states[phi.index()].0 = Some(ty);
        Ok(ty)
    }

    fn feed_phis(&mut self, block: BlockId) -> Result<(), Refusal> {
        let mut next = self.phis.edges.partition_point(|edge| edge.from < block);
        while let Some(&Edge { phi, value, .. }) = self.phis.edges.get(next).filter(|edge| edge.from == block) {
            let id = self.phi_type(phi, value).and_then(|ty| self.value_as(value, ty));
            self.phis.edges[next].id = Some(id.map_err(|refusal| refusal.at(self.function[phi].origin))?);
            next += 1;
        }
        Ok(())
    }

    pub(super) fn fill_phis(&mut self) {
        for edge in &self.phis.edges {
            let position = self.phis.states[edge.phi.index()].1 + 2 * edge.position;
            self.body.fill(&mut self.slots, position, edge.id.expect("every block has fed its successors"));
        }
    }

    pub(super) fn terminator(&mut self, block: BlockId, inst: &Inst) -> Result<(), Refusal> {
        self.feed_phis(block)?;
        let mut operands = Operands::new();
        let op = match (inst.op, &inst.args[..]) {
            (Op::Jump, _) => Spv::Branch,
            (Op::Branch, &[condition, ..]) => {
                operands.push(self.value(condition)?.id);
                Spv::BranchConditional
            }
            (Op::Switch, _) => {
                operands = self.switch_operands(inst)?;
                Spv::Switch
            }
            (Op::Return, &[result]) => {
                operands.push(self.value_as(result, self.result_type.expect("the head is written first"))?);
                Spv::ReturnValue
            }
            (Op::Return, _) => Spv::Return,
            _ => {
                let op;
                (op, operands) = self.dead_end(block)?;
                op
            }
        };
        if op != Spv::Switch {
            operands.extend(inst.targets().map(label));
        }
        match self.function[block].merge {
            Some(Merge::Selection(merge)) => {
                self.statement(Spv::SelectionMerge, words![label(merge), self.selection_control(inst).bits()]);
            }
            Some(Merge::Loop { merge, continuing }) => {
                let control = self.loop_control(inst);
                self.statement(Spv::LoopMerge, [label(merge), label(continuing)].into_iter().chain(control));
            }
            None => {}
        }
        self.statement(op, operands);
        Ok(())
    }

    fn switch_operands(&mut self, inst: &Inst) -> Result<Operands, Refusal> {
        let cases = inst.args.len() / 2 - 1;
        if cases > MAX_CASES {
            refuse!("a switch has {cases} cases, and SPIR-V's limit is {MAX_CASES}");
        }
        let mut operands = Operands::from_iter([self.value(inst.args[0])?.id]);
        operands.extend(inst.targets().take(1).map(label));
        for (case, target) in inst.pairs() {
            let Value::Int(width @ ..=64, bits) = case else { refuse!("a case is too wide for SPIR-V") };
            operands.push(Word::Literal(bits as u32));
            operands.extend((width > 32).then_some(Word::Literal((bits >> 32) as u32)));
            operands.push(label(target));
        }
        Ok(operands)
    }

    fn selection_control(&self, inst: &Inst) -> SelectionControl {
        match self.attachment(inst, "hlsl.controlflow.hint").and_then(|hint| hint.operands().get(1)?.as_u32()) {
            Some(1) => SelectionControl::DONT_FLATTEN,
            Some(2) => SelectionControl::FLATTEN,
            _ => SelectionControl::NONE,
        }
    }

    /// The loop control mask and its operands.
    fn loop_control(&self, inst: &Inst) -> Operands {
        let hint = |node: &Metadata| {
            let (name, count) =
                (node.operands().first()?.as_text()?, node.operands().get(1).and_then(Metadata::as_u32));
            let mask = match (self.cx.pool[name].strip_prefix("llvm.loop.unroll.")?, count) {
                ("disable", _) | ("count", Some(1)) => LoopControl::DONT_UNROLL,
                ("count", Some(count)) if self.cx.target.has(Version(4)) => {
                    return Some(Operands::from_iter(words![LoopControl::PARTIAL_COUNT.bits(), count]));
                }
                ("enable" | "full" | "count", _) => LoopControl::UNROLL,
                _ => return None,
            };
            Some(Operands::from_iter(words![mask.bits()]))
        };
        let hints = self.attachment(inst, "llvm.loop").map_or(&[][..], Metadata::operands);
        hints.iter().find_map(hint).unwrap_or_else(|| Operands::from_iter(words![LoopControl::NONE.bits()]))
    }
}

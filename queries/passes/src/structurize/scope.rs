//! What a point in the new graph may still place, and where it may jump.

use spvd_ir::BlockId;

use super::{
    MAX_NESTING,
    plan::{LoopPositions, Plan, Position},
    routes::Routes,
};

/// Inside this many selections, blocks stand in a row and each tests the selector, so that only loops nest further.
const MAX_NESTED_SELECTIONS: u32 = 256;

#[derive(Clone, Copy)]
pub struct Scope {
    /// Targets before this position are placed here. The rest are left to an outer scope.
    pub end: Position,
    /// The next position after the scope. A route to it needs no selector, and so need not end early.
    pub follow: Position,
    pub depth: u32,
    pub selections: u32,
    pub in_loop: Option<LoopScope>,
    /// The merge block and the follow of a switch inside the innermost loop.
    pub in_switch: Option<(BlockId, Position)>,
    /// SPIR-V lets a case leave the loop around its switch, but naga takes that for the switch's own `break`.
    pub cases_leave_loops: bool,
}

#[derive(Clone, Copy)]
pub struct LoopScope {
    pub header: Position,
    pub positions: LoopPositions,
    pub follow: Position,
    pub merge: BlockId,
    pub continuing: BlockId,
}

/// How a route ends early.
#[derive(Clone, Copy)]
pub enum Exit {
    Jump(BlockId),
    Return,
}

impl Scope {
    /// The scope of a construct in this one, whose positions end at `end`.
    pub fn nested(&self, end: Position) -> Self {
        Self { end, follow: if end < self.end { end } else { self.follow }, depth: self.depth + 1, ..*self }
    }

    pub fn selection(&self, end: Position) -> Self {
        Self { selections: self.selections + 1, ..self.nested(end) }
    }

    /// Whether blocks must stand in a row, which takes two more levels: a block's guard and its own branch.
    pub fn is_flat(&self) -> bool {
        self.selections >= MAX_NESTED_SELECTIONS || self.depth + 2 >= MAX_NESTING
    }

    pub fn breakable_loop(&self) -> Option<LoopScope> {
        self.in_loop.filter(|_| self.in_switch.is_none() || self.cases_leave_loops)
    }

    /// How all of the routes can end at once, if they should.
    pub fn exit(&self, plan: &Plan, routes: &Routes) -> Option<Exit> {
        match self.breakable_loop() {
            _ if routes.is_single() => self.exit_to(plan, routes.nearest()),
            Some(inner) if routes.nearest() > inner.positions.repeat => Some(Exit::Jump(inner.merge)),
            _ => None,
        }
    }

    pub fn exit_to(&self, plan: &Plan, target: Position) -> Option<Exit> {
        let returns = plan[target].is_shared_return;
        match (self.in_loop, self.in_switch) {
            _ if target == self.follow => None,
            (inner, _) if returns && inner.is_none_or(|inner| inner.follow != target) => Some(Exit::Return),
            (Some(inner), _) if target > inner.positions.repeat && self.breakable_loop().is_some() => {
                Some(Exit::Jump(inner.merge))
            }
            (_, Some((merge, follow))) if target == follow => Some(Exit::Jump(merge)),
            (Some(inner), _) if target == inner.positions.latch => Some(Exit::Jump(inner.continuing)),
            _ => None,
        }
    }
}

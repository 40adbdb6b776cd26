//! Edges on their way to a block that is not yet placed.

use smallvec::{SmallVec, smallvec};
use spvd_ir::{Block, BlockId, Builder, Inst, Op, Refusal, Type, Value};

use super::{
    Budget,
    plan::{Plan, Position},
};

pub struct Route {
    pub target: Position,
    /// What each phi of the target will be.
    pub values: SmallVec<[Value; 2]>,
}

/// Everywhere that the lanes at some point of the new graph want to go. There is at least one route.
pub struct Routes {
    /// By falling target, so that the nearest is cheap to take.
    routes: SmallVec<[Route; 1]>,
    /// Each lane's target. It means nothing while there is only one.
    selector: Value,
}

/// An edge of the new graph, by its source.
pub type Edge = (BlockId, Routes);

impl From<Route> for Routes {
    fn from(route: Route) -> Self {
        Self { routes: smallvec![route], selector: Value::Undef(Type::I32) }
    }
}

impl Routes {
    pub fn is_single(&self) -> bool {
        self.routes.len() == 1
    }

    pub fn nearest(&self) -> Position {
        self.routes[self.routes.len() - 1].target
    }

    pub fn farthest(&self) -> Position {
        self.routes[0].target
    }

    pub fn selector(&self) -> Value {
        if self.is_single() { Value::i32(self.nearest()) } else { self.selector }
    }

    pub fn take_nearest(&mut self) -> Route {
        self.routes.pop().expect("there is a route")
    }

    /// Splits off the routes to `position` and beyond, which must be neither none nor all.
    pub fn take_from(&mut self, position: Position) -> Self {
        let count = self.routes.partition_point(|route| route.target >= position);
        Self { routes: self.routes.drain(..count).collect(), selector: self.selector }
    }

    /// Unites the edges into the builder's block, with a phi for each value on which they differ.
    ///
    /// The work follows the routes of all edges but the largest, so a route that passes many merges stays cheap.
    pub fn unite(
        builder: &mut Builder,
        (plan, source): (&Plan, &[Block]),
        mut edges: Vec<Edge>,
        budget: &mut Budget,
    ) -> Result<Option<Self>, Refusal> {
        if edges.len() < 2 {
            return Ok(edges.pop().map(|(_, routes)| routes));
        }
        let selectors: SmallVec<[_; 4]> = edges.iter().map(|(from, routes)| (routes.selector(), *from)).collect();
        let largest = (0..edges.len()).max_by_key(|&edge| edges[edge].1.routes.len()).expect("there are edges");
        let mut routes = std::mem::take(&mut edges[largest].1.routes);
        let mut others: SmallVec<[(usize, &Route); 4]> = SmallVec::new();
        for (edge, (_, carried)) in edges.iter().enumerate() {
            others.extend(carried.routes.iter().map(|route| (edge, route)));
        }
        others.sort_by_key(|(_, route)| std::cmp::Reverse(route.target));

        for group in others.chunk_by(|a, b| a.1.target == b.1.target) {
            let Route { target, values } = group[0].1;
            let (position, known) = match routes.binary_search_by(|route| target.cmp(&route.target)) {
                Ok(position) => (position, true),
                Err(position) => {
                    routes.insert(position, Route { target: *target, values: values.clone() });
                    (position, false)
                }
            };
            let phis = &source[plan[*target].block.index()].insts;
            for (index, united) in routes[position].values.iter_mut().enumerate() {
                if group.iter().all(|(_, route)| route.values[index] == *united) {
                    continue;
                }
                budget.spend(edges.len())?;
                let Inst { ty, flags, notes, origin, .. } = builder.function[phis[index]];
                let mut phi = Inst { op: Op::Phi, ty, args: smallvec![], flags, notes, origin };
                phi.args.extend(edges.iter().flat_map(|(from, _)| [Value::Undef(ty), Value::Block(*from)]));
                let given = group.iter().map(|&(edge, route)| (edge, route.values[index]));
                for (edge, value) in given.chain(known.then_some((largest, *united))) {
                    phi.args[2 * edge] = value;
                }
                *united = builder.push(phi);
            }
        }
        let selector = if routes.len() > 1 { builder.phi(Type::I32, selectors) } else { Value::Undef(Type::I32) };
        Ok(Some(Self { routes, selector }))
    }
}

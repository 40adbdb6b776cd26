//! Random graphs, irreducible ones included, against a direct evaluation.

use std::fmt::Write;

use fastrand::Rng;

use super::{LANES, mix, mix_ir, run};
use crate::differential::seeds;

/// After this many blocks a lane takes only first successors, which all lead forward.
const FUEL: u32 = 40;

struct Node {
    /// Empty for a return. The hash picks one.
    successors: Vec<usize>,
    /// A dominator whose latest hash is stirred in, so that values cross blocks without phis.
    reads: Option<usize>,
    /// It holds nothing but phis and its return.
    bare: bool,
}

struct Graph(Vec<Node>);

impl Graph {
    fn random(rng: &mut Rng) -> Self {
        let count = rng.usize(2..24);
        let (back_edges, reach) = (rng.f32() * 0.5, rng.usize(2..12));
        let nodes = (0..count).map(|block| {
            let degree = if block + 1 == count { 0 } else { [0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5][rng.usize(..12)] };
            let successor = |edge| match edge > 0 && block > 0 && rng.f32() < back_edges {
                true => rng.usize(block.saturating_sub(reach).max(1)..=block),
                false => rng.usize(block + 1..count.min(block + 1 + reach)),
            };
            let successors: Vec<_> = (0..degree).map(successor).collect();
            Node { bare: degree == 0 && rng.bool(), successors, reads: None }
        });
        let mut graph = Self(nodes.collect());
        for block in 1..count {
            let dominators: Vec<_> =
                (0..count).filter(|&other| other != block && !graph.reaches(block, other)).collect();
            if graph.reaches(block, count) {
                graph.0[block].reads = rng.choice(dominators);
            }
        }
        graph
    }

    fn reaches(&self, target: usize, avoided: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.0.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block], true) {
                pending.extend(&self.0[block].successors);
            }
        }
        seen[target]
    }

    fn evaluate(&self, lane: u32) -> u32 {
        let (mut block, mut hash, mut steps) = (0, lane, 0);
        let mut latest = vec![0; self.0.len()];
        loop {
            let node = &self.0[block];
            if !node.bare {
                hash = mix(mix(hash, block as u32), node.reads.map_or(0, |other| latest[other]));
            }
            (latest[block], steps) = (hash, steps + 1);
            let choice = if steps < FUEL { hash as usize % node.successors.len().max(1) } else { 0 };
            match node.successors.get(choice) {
                Some(&next) => block = next,
                None => return hash,
            }
        }
    }

    fn ir(&self) -> String {
        let mut ir = String::new();
        for (block, node) in self.0.iter().enumerate().filter(|(block, _)| self.reaches(*block, usize::MAX)) {
            writeln!(ir, "b{block}:").unwrap();
            let (hash, steps) = match block {
                0 => ("%lane".to_owned(), "0".to_owned()),
                _ => (self.phi(&mut ir, block, "hash"), self.phi(&mut ir, block, "steps")),
            };
            if node.bare {
                writeln!(ir, "  ret i32 {hash}").unwrap();
                continue;
            }
            let read = node.reads.map_or("0".to_owned(), |other| format!("%hash{other}"));
            ir += &mix_ir(&format!("%own{block}"), &hash, &block.to_string());
            ir += &mix_ir(&format!("%hash{block}"), &format!("%own{block}"), &read);
            writeln!(ir, "  %steps{block} = add i32 {steps}, 1").unwrap();
            ir += &terminator(block, &node.successors);
        }
        ir
    }

    fn phi(&self, ir: &mut String, block: usize, name: &str) -> String {
        let sources = (0..self.0.len()).filter(|&from| self.reaches(from, usize::MAX));
        let edges =
            sources.flat_map(|from| self.0[from].successors.iter().filter(|&&to| to == block).map(move |_| from));
        let pairs: Vec<_> = edges.map(|from| format!("[ %{name}{from}, %b{from} ]")).collect();
        writeln!(ir, "  %{name}.in{block} = phi i32 {}", pairs.join(", ")).unwrap();
        format!("%{name}.in{block}")
    }
}

fn terminator(block: usize, successors: &[usize]) -> String {
    let choice = format!(
        "  %pick{block} = urem i32 %hash{block}, {}
  %fresh{block} = icmp ult i32 %steps{block}, {FUEL}
  %choice{block} = select i1 %fresh{block}, i32 %pick{block}, i32 0\n",
        successors.len()
    );
    match *successors {
        [] => format!("  ret i32 %hash{block}\n"),
        [only] => format!("  br label %b{only}\n"),
        [mut a, mut b] => {
            let test = if block.is_multiple_of(2) { "eq" } else { "ne" };
            if test == "ne" {
                (a, b) = (b, a);
            }
            format!(
                "{choice}  %go{block} = icmp {test} i32 %choice{block}, 0\n  br i1 %go{block}, label %b{a}, label %b{b}\n"
            )
        }
        [default, ref rest @ ..] => {
            let cases: Vec<_> = rest.iter().zip(1..).map(|(to, case)| format!("i32 {case}, label %b{to}")).collect();
            format!("{choice}  switch i32 %choice{block}, label %b{default} [ {} ]\n", cases.join(" "))
        }
    }
}

#[test]
fn random_graphs_compute_what_they_say() {
    check(seeds(0..40), run);
}

#[test]
fn random_graphs_compute_the_same_through_naga() {
    check(seeds(0..15), |bodies| {
        let ir = super::shader(bodies).replace("enable-maximal-reconvergence", "unused");
        super::run_words(&spvd_tests::webgpu::compile(&ir).unwrap(), bodies.len())
    });
}

fn check(seeds: impl Iterator<Item = u64>, run: impl Fn(&[String]) -> Vec<[u32; LANES as usize]>) {
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let graphs: Vec<_> = (0..8).map(|_| Graph::random(&mut rng)).collect();
        let bodies: Vec<_> = graphs.iter().map(Graph::ir).collect();
        for ((graph, body), row) in graphs.iter().zip(&bodies).zip(run(&bodies)) {
            let expected: Vec<_> = (0..LANES).map(|lane| graph.evaluate(lane)).collect();
            assert_eq!(row[..], expected, "seed {seed}:\n{body}");
        }
    }
}

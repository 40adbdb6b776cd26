//! Random structured programs whose wave operations must see just the lanes that the source has together.

use std::fmt::Write;

use fastrand::Rng;

use super::{LANES, mix, mix_ir, run};
use crate::differential::seeds;

/// The most iterations that a loop makes.
const TRIPS: u32 = 3;

enum Statement {
    /// Stirs the set of active lanes into the hash.
    Observe,
    If(Vec<Statement>, Vec<Statement>),
    /// Each case falls through to the next, unless it leaves.
    Switch([Vec<Statement>; 3]),
    Loop(Vec<Statement>),
    /// Leaves the loop or switch at this depth.
    Break(usize),
    Continue(usize),
    Return,
}

/// `around` says of each enclosing loop or switch whether it is a loop.
fn random_block(rng: &mut Rng, around: &[bool], room: u32) -> Vec<Statement> {
    let mut block = Vec::new();
    for _ in 0..rng.usize(1..3) {
        let inner = |rng: &mut Rng, is_loop: &[bool]| random_block(rng, &[around, is_loop].concat(), room - 1);
        match rng.u32(..7) {
            _ if room == 0 => {}
            0..=2 => block.push(Statement::If(inner(rng, &[]), if rng.bool() { inner(rng, &[]) } else { Vec::new() })),
            3 => block.push(Statement::Switch([(); 3].map(|()| inner(rng, &[false])))),
            4 | 5 => block.push(Statement::Loop(inner(rng, &[true]))),
            _ => {}
        }
        block.push(Statement::Observe);
    }
    let depth = rng.usize(..=around.len());
    match (rng.u32(..6), around.get(depth)) {
        (0, None) => block.push(Statement::Return),
        (0, Some(true)) => block.push(Statement::Continue(depth)),
        (0..=2, Some(_)) => block.push(Statement::Break(depth)),
        _ => {}
    }
    block
}

/// Runs all lanes in lockstep. A set of lanes is a mask.
struct Machine {
    wave: u32,
    hashes: [u32; LANES as usize],
    /// The lanes that wait at the end of each enclosing loop or switch, and at its next iteration.
    waiting: Vec<(u32, u32)>,
}

impl Machine {
    /// Gives the lanes that reach the end of the block.
    fn run(&mut self, block: &[Statement], lanes: u32) -> u32 {
        block.iter().fold(lanes, |lanes, statement| self.step(statement, lanes))
    }

    fn step(&mut self, statement: &Statement, mut lanes: u32) -> u32 {
        match statement {
            Statement::Observe => {
                for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
                    let wave = (u32::MAX >> (32 - self.wave)) << (lane / self.wave * self.wave);
                    self.hashes[lane as usize] = mix(self.hashes[lane as usize], lanes & wave);
                }
                lanes
            }
            Statement::If(then, otherwise) => {
                let taken = self.having(lanes, 2, 0);
                self.run(then, taken) | self.run(otherwise, lanes & !taken)
            }
            Statement::Switch(cases) => {
                let entering = [0, 1, 2, 3].map(|case| self.having(lanes, 4, case));
                self.waiting.push((entering[3], 0));
                let fallen = cases.iter().zip(entering).fold(0, |fallen, (case, own)| self.run(case, fallen | own));
                fallen | self.waiting.pop().unwrap().0
            }
            Statement::Loop(body) => {
                self.waiting.push((0, 0));
                for _ in 0..TRIPS {
                    lanes = self.run(body, lanes) | std::mem::take(&mut self.waiting.last_mut().unwrap().1);
                }
                lanes | self.waiting.pop().unwrap().0
            }
            Statement::Break(depth) => {
                self.waiting[*depth].0 |= lanes;
                0
            }
            Statement::Continue(depth) => {
                self.waiting[*depth].1 |= lanes;
                0
            }
            Statement::Return => 0,
        }
    }

    fn having(&self, lanes: u32, modulus: u32, remainder: u32) -> u32 {
        lanes & (0..LANES).map(|lane| u32::from(self.hashes[lane as usize] % modulus == remainder) << lane).sum::<u32>()
    }
}

/// Writes IR as Clang does before any pass: variables in memory, one return, and a token for each loop.
#[derive(Default)]
struct Writer {
    variables: String,
    ir: String,
    count: usize,
    /// The number of each enclosing loop or switch.
    around: Vec<usize>,
}

impl Writer {
    fn function(block: &[Statement]) -> String {
        let mut writer = Self::default();
        writer.block(block, 0, "return");
        format!(
            "  %token0 = call token @llvm.experimental.convergence.entry()
  %hash = alloca i32\n{}  store i32 %lane, ptr %hash
  %bit = shl i32 1, %lane\n{}return:
  %result = load i32, ptr %hash
  ret i32 %result\n",
            writer.variables, writer.ir
        )
    }

    /// Writes the statements, and then a jump to `next` unless they end in a jump.
    fn block(&mut self, block: &[Statement], token: usize, next: &str) {
        let mut next = next.to_owned();
        for statement in block {
            match statement {
                Statement::Break(depth) => next = format!("end{}", self.around[*depth]),
                Statement::Continue(depth) => next = format!("latch{}", self.around[*depth]),
                Statement::Return => next = "return".to_owned(),
                _ => self.statement(statement, token),
            }
        }
        writeln!(self.ir, "  br label %{next}").unwrap();
    }

    fn statement(&mut self, statement: &Statement, token: usize) {
        self.count += 1;
        let (n, end) = (self.count, format!("end{}", self.count));
        let bundle = format!(r#"[ "convergencectrl"(token %token{token}) ]"#);
        writeln!(self.ir, "  %old{n} = load i32, ptr %hash").unwrap();
        match statement {
            Statement::If(then, otherwise) => {
                writeln!(
                    self.ir,
                    "  %odd{n} = trunc i32 %old{n} to i1\n  br i1 %odd{n}, label %else{n}, label %then{n}"
                )
                .unwrap();
                for (label, arm) in [("then", then), ("else", otherwise)] {
                    writeln!(self.ir, "{label}{n}:").unwrap();
                    self.block(arm, token, &end);
                }
            }
            Statement::Switch(cases) => {
                let labels = [0, 1, 2].map(|case| format!("i32 {case}, label %case{n}.{case}")).join(" ");
                writeln!(self.ir, "  %low{n} = and i32 %old{n}, 3\n  switch i32 %low{n}, label %{end} [ {labels} ]")
                    .unwrap();
                self.around.push(n);
                for (case, body) in cases.iter().enumerate() {
                    writeln!(self.ir, "case{n}.{case}:").unwrap();
                    self.block(body, token, &if case < 2 { format!("case{n}.{}", case + 1) } else { end.clone() });
                }
                self.around.pop();
            }
            Statement::Loop(body) => {
                writeln!(self.variables, "  %trips{n} = alloca i32").unwrap();
                writeln!(self.ir, "  store i32 0, ptr %trips{n}\n  br label %head{n}\nhead{n}:").unwrap();
                writeln!(self.ir, "  %token{n} = call token @llvm.experimental.convergence.loop() {bundle}").unwrap();
                self.around.push(n);
                self.block(body, n, &format!("latch{n}"));
                self.around.pop();
                writeln!(
                    self.ir,
                    "latch{n}:
  %done{n} = load i32, ptr %trips{n}
  %next{n} = add i32 %done{n}, 1
  store i32 %next{n}, ptr %trips{n}
  %more{n} = icmp ult i32 %next{n}, {TRIPS}
  br i1 %more{n}, label %head{n}, label %{end}"
                )
                .unwrap();
            }
            _ => {
                writeln!(self.ir, "  %active{n} = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %bit) {bundle}").unwrap();
                self.ir += &mix_ir(&format!("%new{n}"), &format!("%old{n}"), &format!("%active{n}"));
                writeln!(self.ir, "  store i32 %new{n}, ptr %hash").unwrap();
                return;
            }
        }
        writeln!(self.ir, "{end}:").unwrap();
    }
}

#[test]
fn lanes_reconverge_where_the_source_says() {
    let wave = run(&["  %size = call i32 @llvm.spv.subgroup.size()\n  ret i32 %size\n".to_owned()])[0][0];
    for seed in seeds(0..60) {
        let program = random_block(&mut Rng::with_seed(seed), &[], 3);
        let mut machine = Machine { wave, hashes: std::array::from_fn(|lane| lane as u32), waiting: Vec::new() };
        machine.run(&program, u32::MAX);
        let body = Writer::function(&program);
        assert_eq!(run(std::slice::from_ref(&body))[0], machine.hashes, "seed {seed}:\n{body}");
    }
}

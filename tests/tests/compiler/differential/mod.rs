//! Differential execution: random programs must compute on the drivers what they compute under LLVM's `lli`.
//!
//! `SPVD_SEEDS=0..5000` picks other programs than the first few.

mod control;
mod floats;
mod generator;
mod memory;
mod operations;
pub mod oracle;
mod stress;
mod types;

use oracle::{Batch, Flavour, Row};
pub use spvd_tests::seeds;

const BATCH: usize = 20;
const LEVELS: [&str; 3] = ["-O0", "-O2", "-O3"];

/// Arguments at the edges of every width, and random ones.
pub fn rows() -> Vec<Row> {
    const TOP: u64 = 1 << 63;
    let edges =
        [[0; 3], [u64::MAX; 3], [1, 2, 3], [TOP, u64::MAX, TOP - 1], [1 << 31, 0x7fff_ffff, 0x8080], [0, 1, TOP]];
    let mut rng = fastrand::Rng::with_seed(0);
    let random = std::iter::repeat_with(|| [rng.u64(..), rng.u64(..), rng.u64(..)]);
    edges.into_iter().chain(random).take(16).collect()
}

/// A program's seed alone decides its text and its level of optimisation.
fn compare(flavour: Flavour, seeds: impl Iterator<Item = u64> + Clone) {
    let (rows, mut faults) = (rows(), Vec::new());
    for (level, turn) in LEVELS.into_iter().zip(0..) {
        let seeds: Vec<u64> = seeds.clone().filter(|seed| seed % 3 == turn).collect();
        for seeds in seeds.chunks(BATCH) {
            let programs: Vec<_> = seeds.iter().map(|&seed| generator::program(seed)).collect();
            let batch = Batch { programs: &programs, rows: &rows };
            // Shown at once, since a driver that crashes takes the test with it.
            let found = batch.faults(flavour, level, &batch.expected());
            faults.extend(found.into_iter().inspect(|fault| eprintln!("{fault}")));
        }
    }
    assert!(faults.is_empty(), "{} programs failed", faults.len());
}

#[test]
fn random_kernels_compute_what_llvm_does() {
    compare(Flavour::Kernel, seeds(0..120));
}

#[test]
fn random_shaders_compute_what_llvm_does() {
    compare(Flavour::Shader, seeds(0..120));
}

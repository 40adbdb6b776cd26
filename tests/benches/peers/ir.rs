//! From IR to its module, beside the Khronos translator for kernels and llc for shaders.

use std::{
    fs,
    time::{Duration, Instant},
};

use spvd_tests::{median, tools};

use crate::{
    support::Sandbox,
    timing::{beside, timed},
};

const COLD_BUILDS: usize = 7;
const EDITS: u32 = 21;

/// The IR with another number in place of its last `float` constant that LLVM printed in hexadecimal.
fn edited(ir: &str, edit: u32) -> Option<String> {
    const DIGITS: &str = "0x3FF0000000000000";
    let is_float = |&(at, _): &(usize, _)| ir.get(at..at + DIGITS.len()).is_some_and(|hex| hex.ends_with("0000000"));
    let (at, _) = ir.rmatch_indices("0x3F").find(is_float)?;
    Some(format!("{}0x{:X}{}", &ir[..at], f64::from(1000 + edit).to_bits(), &ir[at + DIGITS.len()..]))
}

/// The peer's command line. The translator is given ready bitcode.
fn peer(here: &Sandbox, ir: &str) -> String {
    if ir.lines().any(|line| line.starts_with("target triple") && line.contains("vulkan")) {
        return "llc-22 -O0 --spirv-ext=all -filetype=obj src/module.ll -o peer.spv".to_owned();
    }
    here.run("llvm-as-19 src/module.ll -o module.bc").succeeds();
    format!("{} module.bc -o peer.spv", tools::installed("translator/bin/llvm-spirv-19").display())
}

/// The time of a command when its output is not there yet.
fn afresh(here: &Sandbox, line: &str, output: &str) -> Option<Duration> {
    let _ = fs::remove_file(here.path(output));
    timed(&mut here.command(line))
}

fn peak_kilobytes(here: &Sandbox, line: &str) -> f64 {
    let command = here.command(line);
    let mut time = here.command("time -f %M -o peak");
    tools::run(time.arg(command.get_program()).args(command.get_args()));
    here.text("peak").trim().parse().unwrap()
}

fn median_edit(here: &Sandbox, ir: &str) -> Option<Duration> {
    let watch = here.watch();
    let save = |edit| {
        here.write("draft", edited(ir, edit)?);
        let start = Instant::now();
        here.rename("draft", "src/module.ll");
        (watch.expect("built", "module")["changed"] == true).then(|| start.elapsed())
    };
    (0..EDITS).map(save).collect::<Option<Vec<_>>>().map(median)
}

pub fn print_heading() {
    println!(
        "{:16} {:>7} {:>9} {:>9} {:7} {:>7} {:>5} {:>9}",
        "", "lines", "peer ms", "cold ms", "", "memory", "size", "edit ms"
    );
}

pub fn compare(title: &str, ir: &str) {
    let here = Sandbox::with(&[("src/module.ll", ir)]);
    let (ours, theirs) = ("spvd build src/module.ll -o ours.spv", peer(&here, ir));
    let in_turn = |_| afresh(&here, ours, "ours.spv").zip(afresh(&here, &theirs, "peer.spv"));
    let Some((cold, peer)) = (0..COLD_BUILDS).map(in_turn).collect::<Option<(Vec<_>, Vec<_>)>>() else {
        return println!("{title:16} is refused by spvd or by its peer");
    };
    let (cold, peer) = (median(cold), median(peer));
    let memory = peak_kilobytes(&here, ours) / peak_kilobytes(&here, &theirs);
    let size = here.read("ours.spv").len() as f64 / here.read("peer.spv").len() as f64;
    let edit = median_edit(&here, ir).map(|edit| beside(edit, peer)).unwrap_or_default();
    let (lines, peer_ms) = (ir.lines().count(), peer.as_secs_f64() * 1e3);
    println!("{title:16} {lines:7} {peer_ms:9.1} {} {memory:7.2} {size:5.2} {edit}", beside(cold, peer));
}

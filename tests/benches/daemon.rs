//! The daemon's own figures: `cargo bench -p spvd-tests --bench daemon [-- memory|project|client]`.

mod choice;
#[allow(dead_code)]
#[path = "../tests/daemon/support.rs"]
mod support;

use std::{
    fs,
    process::{Command, ExitCode},
    thread,
    time::{Duration, Instant},
};

use spvd_tests::median;
use support::{Process, Running, Sandbox};

fn main() -> ExitCode {
    choice::run(&[("memory", memory), ("project", project), ("client", client)])
}

/// A kernel that calls ten functions. Each `edit` gives the last of them a new name, type, constant and value.
fn shader(seed: u32, edit: u32) -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    for n in 0..10 {
        let (id, previous) = (if n == 9 { 10 + edit } else { n }, n);
        functions += &format!(
            "define internal spir_func i32 @f{id}(i32 %x) {{\n  %slot = alloca [{length} x i32]\n  \
             %a{id} = mul i32 %x, {factor}\n  store i32 %a{id}, ptr %slot\n  %b = load i32, ptr %slot\n  \
             %c = xor i32 %b, {seed}\n  ret i32 %c\n}}\n",
            length = id + 1,
            factor = 2 * id + 3,
        );
        calls += &format!("  %v{} = call spir_func i32 @f{id}(i32 %v{previous})\n", n + 1);
    }
    format!(
        "target triple = \"spirv64-unknown-unknown\"\n{functions}\
         define spir_kernel void @main(ptr addrspace(1) %out, i32 %v0) {{\n{calls}  \
         store i32 %v10, ptr addrspace(1) %out\n  ret void\n}}\n"
    )
}

/// The time from a save to its `built` event.
fn edit(here: &Sandbox, watch: &Running, edit: u32) -> Duration {
    here.write("drafts/draft", shader(0, edit));
    let start = Instant::now();
    here.rename("drafts/draft", "src/0.ll");
    watch.expect("built", "0");
    start.elapsed()
}

fn time(command: &mut Command) -> Duration {
    let start = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?} failed");
    start.elapsed()
}

/// The sum of the numbers in the lines of a `/proc` status file that have `key`.
fn field(status: &str, key: &str) -> u64 {
    let lines = status.lines().filter(|line| line.contains(key));
    lines.map(|line| line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()).sum()
}

fn resident_mb(process: Process) -> f64 {
    field(&fs::read_to_string(format!("/proc/{}/status", process.0)).unwrap(), "VmRSS") as f64 / 1024.0
}

fn wakings(process: Process) -> u64 {
    let threads = fs::read_dir(format!("/proc/{}/task", process.0)).unwrap();
    let statuses = threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("status")).ok());
    statuses.map(|status| field(&status, "ctxt_switches")).sum()
}

fn memory() -> bool {
    let here = Sandbox::with(&[("src/0.ll", &shader(0, 0))]);
    let watch = here.watch();
    let resident: Vec<f64> = (0..10)
        .map(|thousand| {
            for n in 1..=1000 {
                edit(&here, &watch, thousand * 1000 + n);
            }
            resident_mb(watch.process())
        })
        .collect();
    let growth = resident[9] / resident[0] - 1.0;
    println!("memory: MB resident after each 1,000 distinct edits: {resident:.1?}; growth {:.0}%", growth * 100.0);

    thread::sleep(Duration::from_secs(1));
    let before = wakings(watch.process());
    thread::sleep(Duration::from_secs(3));
    let woken = wakings(watch.process()) - before;
    println!("memory: woken {woken} times in 3 s at rest");
    growth < 0.25 && woken == 0
}

fn project() -> bool {
    let [one, many] = [1, 2000].map(|shaders| {
        let here = Sandbox::with(&[("spvd.toml", "out-dir = \"out\"\n[[module]]\nsources = [\"src/*.ll\"]\n")]);
        (0..shaders).for_each(|n| here.write(&format!("src/{n}.ll"), shader(n, 0)));
        let watch = here.start("spvd watch --json").once_ready();
        let edit = median((1..=1001).map(|n| edit(&here, &watch, n)));
        let resident = resident_mb(watch.process());
        // The cold builds come last, since deleting thousands of outputs slows the file system for a while.
        drop(watch);
        let [serial, parallel] = ["spvd build -j 1", "spvd build"].map(|line| {
            median((0..3).map(|_| {
                let _ = fs::remove_dir_all(here.path("out"));
                time(&mut here.command(line))
            }))
        });
        println!(
            "project of {shaders}: cold {parallel:.1?} ({serial:.1?} on one core), one edit {edit:.1?}, {resident:.0} MB"
        );
        edit
    });
    many.as_secs_f64() < 1.5 * one.as_secs_f64()
}

fn client() -> bool {
    let here = Sandbox::with(&[("a.ll", &shader(0, 0))]);
    let lines = ["spvctl build a.ll", "spvd build a.ll -o b.spv", "llc-22 -O0 -filetype=obj a.ll -o c.spv"];
    let [warm, cold, llc] = lines.map(|line| median((0..51).map(|_| time(&mut here.command(line)))));
    println!("client: warm spvctl build {warm:.2?}, spvd build {cold:.2?}, llc {llc:.2?}");
    warm * 10 < llc
}

//! The daemon waits for no one, takes turns, and stays small.

use std::fs::{self, File};

use crate::support::{Outcome, PP_SCRIPT, Running, Sandbox, eventually, including, kernel};

#[test]
fn no_pipe_holds_up_the_daemon() {
    let manifest = "out-dir = \"out\"\n[[module]]\nsources = [\"a.ll\"]\n";
    let here = Sandbox::with(&[("a.ll", &kernel(1)), ("out/keep", ""), ("spvd.toml", manifest)]);
    here.write("link.toml", format!("{manifest}link = [\"pipe\"]\n"));
    here.make_pipe("pipe");
    here.make_pipe("out/a.spv");
    here.run("spvctl build --manifest link.toml").exits(1, "not a regular file");
    here.run("spvctl build").exits(1, "cannot write out/a.spv");
    here.run("spvctl watch --manifest pipe").exits(1, "not a regular file");
    here.run("spvctl build a.ll").succeeds();
}

#[test]
fn a_watch_whose_output_is_not_read_goes_on() {
    const MODULES: u32 = 400;
    let here = Sandbox::with(&[("other.ll", &kernel(1))]);
    (0..MODULES).for_each(|n| here.write(&format!("src/{n}.ll"), kernel(n)));
    here.make_pipe("pipe");
    let _unread = File::options().read(true).write(true).open(here.path("pipe")).unwrap();
    let _watch = Running::new(&mut here.shell("exec $spvd watch src -o out --json > pipe"));
    eventually(|| here.path("out").exists() && here.tree("out").len() == MODULES as usize);
    here.run("spvctl build other.ll").succeeds();
    // Nothing was lost meanwhile.
    assert_eq!(here.start("cat pipe").until_ready().len(), MODULES as usize);
}

/// Each run but that of `other.pp` waits while the file `hold` is there.
fn held_project(shaders: u32) -> Sandbox {
    let here = Sandbox::preprocessed("", "", &[("engine/n.h", "#define N 1\n")]);
    let wait = "; while [ -e hold -a \"$3\" != other.pp ]; do sleep 0.01; done; exec";
    here.write("pp.sh", PP_SCRIPT.replace("; exec", wait));
    (0..shaders).for_each(|n| here.write(&format!("src/{n}.pp"), including("n.h", "N")));
    here
}

#[test]
fn a_client_does_not_wait_for_anothers_front_ends() {
    let here = held_project(8);
    here.write("hold", "");
    here.write("other.pp", kernel(2));
    here.run("spvctl watch").succeeds();
    here.run("spvctl build other.pp").succeeds();
    assert!(!here.path("out").exists());
}

#[test]
fn a_header_rebuilds_first_what_was_last_saved_or_asked_for() {
    let here = held_project(6);
    let watch = here.start("spvd watch -j 1 --json").once_ready();
    here.save("src/2.pp", including("n.h", "N") + "\n");
    watch.expect("built", "2");
    here.run("spvctl build src/4.pp -o -").succeeds();
    watch.expect("built", "4");
    here.take_runs();
    here.save("engine/n.h", "#define N 2\n");
    watch.expect("built", "4");
    watch.expect("built", "2");
    watch.expect_all(&["built 0", "built 1", "built 3", "built 5"]);
}

#[test]
fn a_changed_header_is_read_a_few_times_however_many_use_it() {
    const HEADER_BYTES: usize = 1 << 20;
    let here = Sandbox::with(&[("big.h", &"1".repeat(HEADER_BYTES)), ("deps", "x: big.h\n")]);
    // A child's reads count as its parent's, so this one reads no header.
    let rule = "[frontend.src]\ncommand = [\"sh\", \"-c\", \"cat $0; cp deps $1\", \"{input}\", \"{depfile}\"]\n";
    here.write("spvd.toml", format!("out-dir = \"out\"\n[[module]]\nsources = [\"*.src\"]\n{rule}"));
    (0..40).for_each(|n| here.write(&format!("{n}.src"), kernel(n)));
    let watch = here.start("spvd watch --json").once_ready();
    let read = || {
        let counts = fs::read_to_string(format!("/proc/{}/io", watch.process().0)).unwrap();
        counts.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()
    };
    let before = read();
    here.save("big.h", "2".repeat(HEADER_BYTES));
    (0..40).for_each(|_| drop(watch.next()));
    assert!(read() - before < 12 * HEADER_BYTES, "{} bytes", read() - before);
}

#[test]
fn unwatched_work_is_dropped_at_the_memory_limit() {
    let here = Sandbox::with(&[("src/watched.ll", &kernel(1))]);
    Outcome::of(here.command("spvctl watch src -o out").env("SPVD_MEMORY", "24M"), "").succeeds();
    let lowered =
        |name: &str| here.run(&format!("spvctl build {name} -o o.spv --json")).json()["executed"]["lower"].clone();
    let large = |n: u32| -> String {
        let function =
            |at| format!("define spir_func i32 @f{n}_{at}(i32 %x) {{\n%y = xor i32 %x, {at}\nret i32 %y\n}}\n");
        kernel(n) + &(0..1000).map(function).collect::<String>()
    };
    (0..16).for_each(|n| here.write(&format!("{n}.ll"), large(n)));
    assert_eq!([lowered("0.ll"), lowered("0.ll")], [1001, 0]);
    (1..16).for_each(|n| assert_eq!(lowered(&format!("{n}.ll")), 1001));
    assert_eq!(lowered("0.ll"), 1001);
    let events = here.start("spvctl events --json").once_ready();
    here.save("src/watched.ll", kernel(2));
    events.expect("built", "watched");
    here.assert_built_from("out/watched.spv", &kernel(2));
}

//! `[frontend.EXT]` rules, with the real Clang, and with scripts that can be held up.

use rustix::process::Signal;

use crate::support::{Outcome, Process, Sandbox, kernel, message};

const CLANG: &str = r#"["clang-22", "-target", "spir64", "-O1", "-S", "-emit-llvm", "-Iinclude", "-MMD", "-MF", "{depfile}", "{input}", "-o", "{output}"]"#;
const SOURCE: &str = "#include \"a value.h\"\nkernel void run(global int *out) { *out = VALUE; }\n";

/// Copies a source. For one that says `hang`, it starts a child, tells the pipe `started` of it, and waits.
const SCRIPT: &str = "if grep -q hang \"$1\"; then sleep 600 & echo $! > started; wait; fi; cat \"$1\"";

fn manifest(extension: &str, command: &str) -> String {
    format!("out-dir = \"out\"\n[[module]]\nsources = [\"src/*\"]\n[frontend.{extension}]\ncommand = {command}\n")
}

fn clang_project() -> Sandbox {
    let header = ("include/a value.h", "#define VALUE 1\n");
    Sandbox::with(&[("spvd.toml", &manifest("cl", CLANG)), ("src/a.cl", SOURCE), header])
}

fn script_project(script: &str, more: &str) -> Sandbox {
    let manifest = manifest("src", r#"["sh", "script", "{input}"]"#) + more;
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("script", script), ("src/a.src", &kernel(1))]);
    here.make_pipe("started");
    here
}

fn hung_child(here: &Sandbox) -> Process {
    Process(here.text("started").trim().parse().unwrap())
}

#[test]
fn a_header_edit_rebuilds_breaks_and_mends_its_users() {
    let here = clang_project();
    let watch = here.start("spvd watch --json").once_ready();
    here.save("include/a value.h", "#define VALUE 2\n");
    assert_eq!(watch.expect("built", "a")["changed"], true);
    let good = here.read("out/a.spv");

    here.write("include/a value.h", "\nint broken(;\n#define VALUE 2\n");
    let found = &watch.expect("failed", "a")["diagnostics"][0];
    assert!(found["file"] == "include/a value.h" && found["line"] == 2, "{found}");
    assert!(here.read("out/a.spv") == good);

    here.save("include/a value.h", "#include \"new.h\"\n");
    assert!(message(&watch.expect("failed", "a")).contains("'new.h' file not found"));
    here.write("include/new.h", "#define VALUE 3\n");
    assert_eq!(watch.expect("built", "a")["changed"], true);
    here.write("include/new.h", "#define VALUE 3 // the same\n");
    assert_eq!(watch.expect("built", "a")["changed"], false);
}

#[test]
fn explicit_builds_run_front_ends_and_list_their_headers() {
    for program in ["spvd", "spvctl"] {
        let here = clang_project();
        here.run(&format!("{program} build src/a.cl -o a.spv --depfile a.d")).succeeds();
        assert_eq!(here.text("a.d"), "a.spv: src/a.cl spvd.toml include/a\\ value.h\ninclude/a\\ value.h:\n");
        here.write("include/a value.h", "#define VALUE 2\n");
        here.run(&format!("{program} build")).succeeds();
        assert!(here.read("out/a.spv") != here.read("a.spv"));
        here.write("src/a.cl", "kernel void run() { oops; }\n");
        here.run(&format!("{program} build")).exits(1, " src/a.cl:1:21").exits(1, "{ oops; }");
    }
}

#[test]
fn a_watch_does_not_repeat_a_run_whose_files_are_the_same() {
    let manifest = manifest("src", r#"["sh", "script", "{input}", "{depfile}"]"#);
    let script = "echo run >> runs; echo \"ir: $1\" > \"$2\"; cat \"$1\"";
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("script", script), ("src/a.src", &kernel(1))]);
    here.run("spvctl watch").succeeds();
    let events = here.start("spvctl events --json").once_ready();
    here.run("spvctl watch").succeeds();
    here.save("spvd.toml", manifest + "# a comment\n");
    assert_eq!(events.until_ready(), [""; 0]);
    assert_eq!(here.text("runs"), "run\n");
}

#[test]
fn a_build_does_not_repeat_a_run_whose_files_are_the_same() {
    let manifest = manifest("src", r#"["sh", "script", "{input}", "{depfile}"]"#);
    let script = "echo run >> runs; echo \"ir: $1\" > \"$2\"; cat \"$1\"";
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("script", script), ("src/a.src", &kernel(1))]);
    for value in [1, 1, 1, 2] {
        if value == 2 {
            here.write("src/a.src", kernel(2));
        }
        here.run("spvctl build").succeeds();
        here.assert_built_from("out/a.spv", &kernel(value));
    }
    assert_eq!(here.text("runs"), "run\nrun\n");
}

#[test]
fn a_build_in_the_daemon_sees_what_no_depfile_lists() {
    let command = CLANG.replace("\"clang-22\"", "\"sh\", \"wrapper\"");
    let here = Sandbox::with(&[("spvd.toml", &manifest("cl", &command)), ("src/a.cl", SOURCE)]);
    here.write("wrapper", "exec clang-22 \"$@\"");
    here.write("x/a value.h", "#define VALUE 1\n");
    here.write("y/a value.h", "#define VALUE 2\n");
    let build = |line: &str, path| Outcome::of(here.command(line).env("CPATH", path), "").succeeds();
    let mut seen = Vec::new();
    let mut check = |path| {
        let [warm, clean] = ["spvctl", "spvd"].map(|it| build(&format!("{it} build src/a.cl -o -"), path).stdout);
        assert!(warm == clean && !seen.contains(&warm), "step {}", seen.len());
        seen.push(warm);
    };
    check("x");
    check("y");
    here.write("src/a value.h", "#define VALUE 3\n");
    check("y");
    here.write("wrapper", "exec clang-22 -Drun=other \"$@\"");
    check("y");
    let again = build("spvctl build src/a.cl -o a.spv --json", "y").json();
    assert!(again["executed"]["parse"] == 0 && again["executed"]["lower"] == 0, "{again}");
}

#[test]
fn a_new_watch_trusts_no_earlier_run() {
    let here = script_project("cat header", "");
    for value in [None, Some(1), Some(2)] {
        value.into_iter().for_each(|value| here.write("header", kernel(value)));
        assert_eq!(here.run("spvctl watch").code, Some(0));
        let state = here.start("spvctl events --json").until_ready();
        assert_eq!(state, [if value.is_some() { "built a" } else { "failed a" }]);
        value.into_iter().for_each(|value| here.assert_built_from("out/a.spv", &kernel(value)));
        here.run("spvctl unwatch").succeeds();
    }
}

#[test]
fn watching_again_takes_the_new_environment_and_retries_what_failed() {
    let here = script_project("cat \"$HEADER\"", "");
    let watch = |header| assert_eq!(Outcome::of(here.command("spvctl watch").env("HEADER", header), "").code, Some(0));
    watch("one");
    let events = here.start("spvctl events --json");
    assert_eq!(events.until_ready(), ["failed a"]);
    here.write("one", kernel(1));
    watch("one");
    events.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(1));
    here.write("two", kernel(2));
    watch("two");
    assert_eq!(events.until_ready(), ["built a"]);
    here.assert_built_from("out/a.spv", &kernel(2));
}

#[test]
fn each_header_on_the_way_to_an_error_is_watched() {
    let here = clang_project();
    here.write("include/a value.h", "#include \"inner.h\"\n");
    here.write("include/inner.h", "#include \"absent.h\"\n");
    let watch = here.start("spvd watch --json");
    assert_eq!(watch.until_ready(), ["failed a"]);
    here.save("include/a value.h", "#define VALUE 1\n");
    // A header that was written just before a run is not trusted, so the failure may come twice.
    while watch.next()["event"] != "built" {}
}

#[test]
fn a_hung_front_end_holds_up_nothing_and_a_newer_save_kills_it() {
    let here = script_project(SCRIPT, "");
    let watch = here.start("spvd watch --json").once_ready();
    here.save("src/a.src", "hang");
    let child = hung_child(&here);
    here.save("src/b.ll", kernel(2));
    watch.expect("built", "b");
    here.save("src/a.src", kernel(3));
    watch.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(3));
    child.wait_until_gone();
}

#[test]
fn a_front_end_is_killed_when_its_time_is_up() {
    let here = script_project(SCRIPT, "timeout = 2\n");
    here.write("src/a.src", "hang");
    let watch = here.start("spvd watch --json");
    let child = hung_child(&here);
    assert!(message(&watch.expect("failed", "a")).contains("timed out after 2s"));
    child.wait_until_gone();
}

#[test]
fn front_ends_end_with_the_process_that_ran_them() {
    for line in ["spvd watch", "spvd build"] {
        let here = script_project(SCRIPT, "");
        here.write("src/a.src", "hang");
        let mut running = here.start(line);
        let child = hung_child(&here);
        running.process().signal(Signal::INT);
        running.wait();
        child.wait_until_gone();
    }
}

#[test]
fn front_ends_run_side_by_side() {
    // Neither gets past the pipe until the other has opened it.
    let here = script_project("case $1 in *a.src) echo > started;; *) cat started > /dev/null;; esac; cat $1", "");
    here.write("src/b.src", kernel(2));
    here.run("spvd build -j 2").succeeds();
    here.assert_built_from("out/b.spv", &kernel(2));
}

#[test]
fn a_files_name_stays_one_argument() {
    let manifest = manifest("src", r#"["cp", "{input}", "{output}"]"#).replace("src/*", "*.src");
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("-r $(x) {output};.src", &kernel(1))]);
    here.run("spvd build").succeeds();
    here.assert_built_from("out/-r $(x) {output};.spv", &kernel(1));
}

#[test]
fn a_front_end_that_fails_in_its_own_way_is_quoted() {
    let here = script_project("echo out of cheese >&2; exit 3", "");
    here.run("spvd build").exits(1, "exit status: 3\nout of cheese").exits(1, " src/a.src:1:1");
    here.write("script", "echo define nonsense");
    here.run("spvd build").exits(1, " src/a.src<IR>:1:");
    here.write("spvd.toml", manifest("src", r#"["true", "{input}", "{output}"]"#));
    here.run("spvd build").exits(1, "wrote nothing");
    here.write("spvd.toml", manifest("src", r#"["no-such-compiler", "{input}"]"#));
    here.run("spvd build").exits(1, "cannot run `no-such-compiler`");
}

#[test]
fn bitcode_needs_no_tool_but_heeds_a_rule() {
    let here = Sandbox::with(&[("src/a.cl", "kernel void run(global int *out) { *out = 1; }\n")]);
    here.run("clang-22 -target spir64 -O1 -c -emit-llvm src/a.cl -o src/a.bc").succeeds();
    here.write("rule.toml", "[frontend.bc]\ncommand = [\"no-such-tool\", \"{input}\"]\n");
    for program in ["spvd", "spvctl"] {
        let build = |more| Outcome::of(here.command(&format!("{program} build src -o out {more}")).env("PATH", ""), "");
        build("--emit asm").succeeds();
        assert!(here.text("out/a.spvasm").contains("OpStore"));
        build("--manifest rule.toml").exits(1, "cannot run `no-such-tool`");
    }
}

#[test]
fn another_shell_or_folder_repeats_no_run() {
    let manifest = manifest("src", r#"["sh", "script", "{input}", "{depfile}"]"#);
    let script = "echo run >> runs; echo \"ir: $1\" > \"$2\"; cat \"$1\"";
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("script", script), ("src/a.src", &kernel(1))]);
    let _watch = here.start("spvd watch --json").once_ready();
    for (line, level) in [("spvctl watch", "7"), ("spvctl build", "8")] {
        Outcome::of(here.command(line).current_dir(here.path("src")).env("SHLVL", level), "").succeeds();
    }
    assert_eq!(here.text("runs"), "run\n");
}

#[test]
fn programs_are_waited_for_even_if_the_caller_ignores_their_ends() {
    let here = script_project("cat header", "");
    here.write("header", kernel(1));
    for program in ["spvd", "spvctl"] {
        Outcome::of(&mut here.shell(&format!("exec env --ignore-signal=CHLD ${program} build")), "").succeeds();
        here.assert_built_from("out/a.spv", &kernel(1));
        here.remove("out/a.spv");
    }
}

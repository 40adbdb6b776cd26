//! No output is stale, whatever moves and whoever leaves, and the news is true.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{
        ffi::OsStrExt,
        fs::{PermissionsExt, symlink},
    },
};

use spvd_client::{Event, Project};

use crate::support::{Outcome, PATIENCE, PP_SCRIPT, Process, Sandbox, eventually, including, kernel, library, user_of};

fn project(header: &str) -> Sandbox {
    Sandbox::preprocessed(
        "",
        "",
        &[("src/a.pp", &including(header, "N")), (&format!("engine/{header}"), "#define N 1\n")],
    )
}

#[test]
fn a_new_header_that_hides_another_is_noticed() {
    for header in ["n.h", "common/n.h"] {
        let (watched, asked) = (project(header), project(header));
        let watch = watched.start("spvd watch --json").once_ready();
        asked.run("spvctl build").succeeds();
        for (directory, value) in [("game", 2), ("src", 3)] {
            for here in [&watched, &asked] {
                here.write(&format!("{directory}/{header}"), format!("#define N {value}\n"));
            }
            while watched.read("out/a.spv") != watched.clean_build(&kernel(value)) {
                watch.expect("built", "a");
            }
            asked.run("spvctl build").succeeds();
            asked.assert_built_from("out/a.spv", &kernel(value));
        }
    }
}

#[test]
fn a_header_that_was_only_tested_for_and_a_script_are_watched() {
    let here = project("n.h");
    here.write("engine/n.h", "#if __has_include(<local.h>)\n#define N 2\n#else\n#define N 1\n#endif\n");
    let watch = here.start("spvd watch --json").once_ready();
    here.write("game/local.h", "// Here.\n");
    watch.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(2));
    here.save("pp.sh", PP_SCRIPT.replace("-E", "-E -Dmain=other"));
    assert_eq!(watch.expect("built", "a")["interface_changed"], true);
}

#[test]
fn what_moves_while_a_front_end_runs_is_read_again() {
    let moves = [
        "echo '#define N 2' > engine/n.h",
        "mv engine old; mv next engine",
        "ln -sfn next engine",
        "mkdir game; cp next/n.h game",
        "sed -i 's/i32 N/i32 2/' src/a.pp",
    ];
    for (program, change) in ["spvd", "spvctl"].into_iter().flat_map(|program| moves.map(|change| (program, change))) {
        let here = project("n.h");
        here.write("next/n.h", "#define N 2\n");
        if change.starts_with("ln") {
            here.rename("engine", "first");
            symlink("first", here.path("engine")).unwrap();
        }
        let script = PP_SCRIPT.replace("exec ", "");
        here.write("pp.sh", format!("{script}if mkdir once 2>/dev/null; then {change}; fi\n"));
        here.run(&format!("{program} build")).succeeds();
        assert!(here.read("out/a.spv") == here.clean_build(&kernel(2)), "{program}: {change}");
    }
}

#[test]
fn a_rule_that_writes_a_file_that_it_names_comes_to_rest() {
    let here = project("n.h");
    here.write("spvd.toml", here.text("spvd.toml").replace("\"-Igame\"", "\"-DLOG=runs\""));
    here.write("runs", "");
    let watch = here.start("spvd watch --json").once_ready();
    here.save("engine/n.h", "#define N 2\n");
    watch.expect("built", "a");
    here.remove("src/a.pp");
    watch.expect("removed", "a");
    assert_eq!(here.take_runs().len(), 4);
}

#[test]
fn an_interrupted_clients_build_is_dropped() {
    let rule =
        "[frontend.src]\ncommand = [\"sh\", \"-c\", \"cat $0; echo $$ > started; exec sleep 600\", \"{input}\"]\n";
    let here = Sandbox::with(&[("spvd.toml", rule), ("a.src", &kernel(1))]);
    here.make_pipe("started");
    let client = here.start("spvctl build a.src");
    let frontend = Process(here.text("started").trim().parse().unwrap());
    drop(client);
    frontend.wait_until_gone();
    here.run("spvctl stop").succeeds();
    assert!(!here.path("a.spv").exists());
}

#[test]
fn a_save_through_another_hard_link_is_built() {
    let here = Sandbox::with(&[("real.ll", &kernel(1)), ("src/keep", "")]);
    for name in ["src/a.ll", "src/b.ll"] {
        fs::hard_link(here.path("real.ll"), here.path(name)).unwrap();
    }
    let watch = here.watch();
    here.write("real.ll", kernel(2));
    watch.expect_all(&["built a", "built b"]);
    here.assert_built_from("out/b.spv", &kernel(2));
}

#[test]
fn outputs_and_the_scratch_folder_are_made_again() {
    let here = project("n.h");
    let watch = || here.run("spvctl watch --reflect out/all.json").succeeds();
    watch();
    let _events = here.start("spvctl events --json").once_ready();
    let before = here.tree("out");
    here.remove("out/a.spv");
    watch();
    assert!(here.tree("out") == before);
    fs::remove_dir_all(here.path("out")).unwrap();
    eventually(|| here.path("out/all.json").exists());
    assert!(here.tree("out") == before);

    fs::remove_dir_all(here.path("run/socket.scratch")).unwrap();
    here.write("src/b.pp", including("n.h", "2"));
    here.run("spvctl build").succeeds();
}

#[test]
fn a_deleted_output_or_summary_comes_back_unasked() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/deep/down/b.ll", &kernel(2))]);
    let _watch = here.start("spvd watch src -o out --pack out/ship/all.pack --json").once_ready();
    let before = here.tree("out");
    for doomed in ["out/a.spv", "out/deep", "out/deep/down/b.spv", "out/ship/all.pack"] {
        here.run(&format!("rm -r {doomed}")).succeeds();
        eventually(|| before.keys().all(|name| here.path("out").join(name).exists()));
        assert!(here.tree("out") == before, "{doomed}");
    }
}

#[test]
fn a_new_file_has_its_clients_umask() {
    let here = Sandbox::with(&[("a.ll", &kernel(1))]);
    for (umask, file, directory) in [("077", 0o600, 0o700), ("002", 0o664, 0o775), ("027", 0o640, 0o750)] {
        Outcome::of(&mut here.shell(&format!("umask {umask}; $spvctl build a.ll -o {umask}/a.spv")), "").succeeds();
        let mode = |name: &str| here.path(name).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!([mode(&format!("{umask}/a.spv")), mode(umask)], [file, directory]);
    }
}

#[test]
fn one_clients_options_do_not_change_anothers_modules() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let mut stripped = Project::directory(here.path("src"), here.path("out"));
    stripped.options.strip = true;
    let (watch, engine) = (here.watch(), here.client());
    engine.watch(&stripped).unwrap();
    here.run("spvctl watch src -o out -g").exits(2, "with other options");
    here.save("src/a.ll", kernel(2));
    watch.expect("built", "a");
    let expected = spvd_tests::to_words(&here.run("spvd build src/a.ll --strip -o -").stdout);
    while !matches!(engine.wait(PATIENCE).unwrap(), Event::Built(update) if update.words == expected) {}
    here.assert_built_from("out/a.spv", &kernel(2));

    // With the first watch gone, the outputs are the engine's.
    here.run("spvctl unwatch src").succeeds();
    eventually(|| spvd_tests::to_words(&here.read("out/a.spv")) == expected);
}

#[test]
fn a_source_that_goes_with_what_it_needs_is_removed_and_has_not_failed() {
    let here = Sandbox::preprocessed("link = [\"lib.ll\"]", "", &[("lib.ll", &library(&[("f", "add")]))]);
    here.write("src/a.pp", including("own.h", "N"));
    here.write("src/b.pp", user_of("f", 1));
    here.write("src/own.h", "#define N 1\n");
    let watch = here.start("spvd watch --json").once_ready();
    for name in ["src/own.h", "src/a.pp", "src/b.pp"] {
        here.remove(name);
    }
    here.save("lib.ll", library(&[("g", "add")]));
    watch.expect_all(&["removed a", "removed b"]);
}

#[test]
fn a_pattern_that_matches_nothing_is_a_warning() {
    let manifest = "out-dir = \"out\"\n[[module]]\nsources = [\"src/*.ll\", \"scr/*.ll\"]\n";
    let here = Sandbox::with(&[("spvd.toml", manifest), ("src/a.ll", &kernel(1)), ("hlsl/a.frag", "")]);
    for line in ["spvd build", "spvctl build", "spvctl watch"] {
        here.run(line).exits(0, "warning: `scr/*.ll` matches no file\n --> spvd.toml:3:24");
    }
    here.run("spvd build hlsl -o out").exits(0, "add `-x hlsl`");
}

#[test]
fn names_need_not_be_utf_8() {
    let here = Sandbox::preprocessed("", "", &[("src/keep", "")]);
    let path = |name: &[u8]| here.path("").join(OsStr::from_bytes(name));
    let source = [b"#include \"caf\xe9.h\"\n", kernel(7777).replace("7777", "N").as_bytes()].concat();
    fs::write(path(b"src/th\xe9.pp"), source).unwrap();
    let (client, mut project) = (here.client(), Project::files([path(b"src/th\xe9.pp")], path(b"\xff.spv")));
    project.manifest = Some(here.path("spvd.toml"));
    for value in [1, 2] {
        fs::write(path(b"src/caf\xe9.h"), format!("#define N {value}\n")).unwrap();
        let events = client.build(&project).unwrap();
        let [Event::Built(update)] = &events[..] else { panic!("{events:?}") };
        assert_eq!((&*update.module, &update.output), ("th%E9", &path(b"\xff.spv")));
        assert!(fs::read(&update.output).unwrap() == here.clean_build(&kernel(value)));
    }
}

#[test]
fn two_modules_never_share_a_symbol() {
    let here = Sandbox::with(&[("src/雲.ll", &kernel(1)), ("src/霧.ll", &kernel(2)), ("src/a-b.ll", &kernel(3))]);
    here.run("spvd build src -o out --emit c").succeeds();
    Outcome::of(&mut here.shell("cat out/*.h | cc -fsyntax-only -w -x c -"), "").succeeds();
    let watch = here.start("spvd watch src -o out --emit c --json").once_ready();
    here.write("src/a/b.ll", kernel(4));
    watch.expect("failed", "a/b");
    here.run("spvd build src -o out --emit c").exits(1, "two modules have the symbol `a_b_spv`");
    here.run("spvd build src -o out").succeeds();
}

fn ruled(command: &str, keys: &str) -> Sandbox {
    let manifest =
        format!("out-dir = \"out\"\n[[module]]\nsources = [\"a.foo\"]\n[frontend.foo]\ncommand = {command}\n{keys}");
    Sandbox::with(&[("spvd.toml", &manifest), ("a.foo", &kernel(7777))])
}

#[test]
fn a_depfile_that_is_terse_or_missing_hides_no_header() {
    for script in ["echo out:h.ll > $0; cat h.ll", "cat h.ll"] {
        let here = ruled(r#"["sh", "-c", ". ./$SCRIPT", "{depfile}", "{input}"]"#, "");
        here.write("hidden.sh", script);
        for value in [1, 2] {
            here.write("h.ll", kernel(value));
            Outcome::of(here.command("spvctl build").env("SCRIPT", "hidden.sh"), "").succeeds();
            here.assert_built_from("out/a.spv", &kernel(value));
        }
    }
}

#[test]
fn a_script_is_followed_wherever_the_command_names_it_and_while_it_is_missing() {
    let here = ruled(r#"["sh", "-c", "stage=$0; sh 'gen.sh' ${stage}", "{input}"]"#, "cache = true");
    let watch = here.start("spvd watch --json");
    assert_eq!(watch.until_ready(), ["failed a"]);
    here.save("gen.sh", "sed s/7777/1/ $1");
    watch.expect("built", "a");
    drop(watch);
    here.write("gen.sh", "sed s/7777/2/ $1");
    here.run("spvd build").succeeds();
    here.assert_built_from("out/a.spv", &kernel(2));
}

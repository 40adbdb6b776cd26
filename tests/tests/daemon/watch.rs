//! The watcher: every way of saving is seen, and no half of a save is.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
};

use rustix::process::Signal;

use crate::support::{BROKEN, Running, Sandbox, kernel, message};

fn project() -> Sandbox {
    Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/marker.ll", &kernel(1))])
}

/// Runs a check with the system's events, and again with `--poll`.
fn with_both(check: impl Fn(&Sandbox, &Running)) {
    for option in ["", "--poll"] {
        let here = project();
        check(&here, &here.start(&format!("spvd watch src -o out --json {option}")).once_ready());
    }
}

#[track_caller]
fn expect_build(here: &Sandbox, watch: &Running, module: &str, value: u32) {
    assert_eq!(watch.expect("built", module)["changed"], true);
    here.assert_built_from(&format!("out/{module}.spv"), &kernel(value));
}

/// Shows that nothing is announced: a removal is the slowest of all events, so any other would come first.
#[track_caller]
fn expect_silence(here: &Sandbox, watch: &Running) {
    here.remove("src/marker.ll");
    watch.expect("removed", "marker");
    here.save("src/marker.ll", kernel(1));
    watch.expect("built", "marker");
}

#[test]
fn everything_is_reported_before_ready() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/x/b.ll", &kernel(2)), ("src/c.ll", BROKEN)]);
    assert_eq!(here.start("spvd watch src -o out --json").until_ready(), ["built a", "built x/b", "failed c"]);
    here.run("spvd watch absent -o out").exits(1, "cannot read absent");
}

#[test]
fn saves_in_place_by_rename_and_after_a_backup_give_one_event_each() {
    with_both(|here, watch| {
        here.write("src/a.ll", kernel(2));
        expect_build(here, watch, "a", 2);
        here.save("src/a.ll", kernel(3));
        expect_build(here, watch, "a", 3);
        here.rename("src/a.ll", "src/a.ll~");
        here.write("src/a.ll", kernel(4));
        expect_build(here, watch, "a", 4);
        expect_silence(here, watch);
    });
}

#[test]
fn a_save_with_the_same_size_and_time_is_seen() {
    with_both(|here, watch| {
        let mut file = File::options().write(true).open(here.path("src/a.ll")).unwrap();
        let before = file.metadata().unwrap().modified().unwrap();
        file.write_all(kernel(2).as_bytes()).unwrap();
        file.set_modified(before).unwrap();
        drop(file);
        expect_build(here, watch, "a", 2);
    });
}

#[test]
fn folders_come_move_and_go() {
    with_both(|here, watch| {
        here.write("src/x/y/b.ll", kernel(2));
        expect_build(here, watch, "x/y/b", 2);
        here.rename("src/x", "src/z");
        watch.expect_all(&["built z/y/b", "removed x/y/b"]);
        here.save("src/z/y/b.ll", kernel(3));
        expect_build(here, watch, "z/y/b", 3);
        here.rename("src/z", "outside");
        watch.expect("removed", "z/y/b");
        here.write("outside/y/b.ll", kernel(4));
        expect_silence(here, watch);
        here.assert_built_from("out/z/y/b.spv", &kernel(3));
    });
}

#[test]
fn links_are_followed_wherever_they_come_to_lead() {
    with_both(|here, watch| {
        here.write("one/b.ll", kernel(2));
        here.write("two/b.ll", kernel(3));
        symlink("../one", here.path("src/folder")).unwrap();
        expect_build(here, watch, "folder/b", 2);
        here.save("one/b.ll", kernel(4));
        expect_build(here, watch, "folder/b", 4);
        symlink("../two", here.path("new")).unwrap();
        here.rename("new", "src/folder");
        expect_build(here, watch, "folder/b", 3);

        symlink("../one/b.ll", here.path("src/file.ll")).unwrap();
        expect_build(here, watch, "file", 4);
        here.save("one/b.ll", kernel(5));
        expect_build(here, watch, "file", 5);

        symlink("..", here.path("src/loop")).unwrap();
        expect_silence(here, watch);
    });
}

#[test]
fn the_watched_folder_may_be_deleted_and_made_again() {
    with_both(|here, watch| {
        // While it is open, as a shell's working directory is, a folder does not report its own deletion.
        let _held = File::open(here.path("src")).unwrap();
        fs::remove_dir_all(here.path("src")).unwrap();
        watch.expect_all(&["removed a", "removed marker"]);
        here.write("src/a.ll", kernel(2));
        expect_build(here, watch, "a", 2);

        here.write("next/a.ll", kernel(3));
        here.rename("src", "last");
        here.rename("next", "src");
        expect_build(here, watch, "a", 3);
        here.write("src/a.ll", kernel(4));
        expect_build(here, watch, "a", 4);
    });
}

#[test]
fn a_folder_far_above_may_be_replaced() {
    for option in ["", "--poll"] {
        let here = Sandbox::with(&[("game/x/y/src/a.ll", &kernel(1))]);
        let watch = here.start(&format!("spvd watch game/x/y/src -o out --json {option}")).once_ready();
        for value in [2, 4] {
            here.write("copy/x/y/src/a.ll", kernel(value));
            here.rename("game", &format!("old{value}"));
            here.rename("copy", "game");
            expect_build(&here, &watch, "a", value);
            here.save("game/x/y/src/a.ll", kernel(value + 1));
            expect_build(&here, &watch, "a", value + 1);
        }
    }
}

#[test]
fn a_save_that_an_overflow_drops_is_found() {
    let here = project();
    let watch = here.watch();
    let capacity: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    let mut noise = ["src/x.txt", "src/y.txt"].map(|name| File::create(here.path(name)).unwrap());
    watch.process().signal(Signal::STOP);
    // Alternating keeps the system from merging the events.
    (0..2 * capacity).for_each(|at| noise[at % 2].write_all(b".").unwrap());
    here.write("src/a.ll", kernel(2));
    here.write("src/new/b.ll", kernel(3));
    watch.process().signal(Signal::CONT);
    watch.expect_all(&["built a", "built new/b"]);
    here.write("src/new/b.ll", kernel(4));
    expect_build(&here, &watch, "new/b", 4);
}

#[test]
fn a_file_that_is_open_for_writing_is_not_built() {
    with_both(|here, watch| {
        let (half, rest) = (kernel(2), "define spir_kernel void @second() {\n  ret void\n}\n");
        let mut file = File::create(here.path("src/a.ll")).unwrap();
        file.write_all(half.as_bytes()).unwrap();
        expect_silence(here, watch);
        // Another writer's close does not mean that this one is done.
        drop(File::options().append(true).open(here.path("src/a.ll")).unwrap());
        expect_silence(here, watch);
        file.write_all(rest.as_bytes()).unwrap();
        drop(file);
        assert_eq!(watch.expect("built", "a")["interface_changed"], true);
        here.assert_built_from("out/a.spv", &(half + rest));
    });
}

#[test]
fn a_file_that_was_opened_before_the_watch_began_is_not_built() {
    let here = project();
    let mut file = File::create(here.path("src/b.ll")).unwrap();
    file.write_all(kernel(2).as_bytes()).unwrap();
    let watch = here.start("spvd watch src -o out --json");
    assert_eq!(watch.until_ready(), ["built a", "built marker"]);
    drop(file);
    expect_build(&here, &watch, "b", 2);
}

#[test]
fn a_broken_or_empty_save_keeps_the_last_good_module() {
    let here = project();
    let watch = here.watch();
    here.save("src/a.ll", BROKEN);
    assert_eq!(watch.expect("failed", "a")["diagnostics"][0]["file"], "src/a.ll");
    for nothing in ["", "target triple = \"spir64-unknown-unknown\"\n"] {
        here.save("src/a.ll", nothing);
        assert!(message(&watch.expect("failed", "a")).contains("defines nothing"));
    }
    drop(watch);
    let watch = here.start("spvd watch src -o out --json");
    assert_eq!(watch.until_ready(), ["built marker", "failed a"]);
    here.assert_built_from("out/a.spv", &kernel(1));
    here.save("src/a.ll", kernel(1));
    assert_eq!(watch.expect("built", "a")["changed"], false);
}

#[test]
fn an_output_is_rewritten_only_if_it_differs_or_is_gone() {
    let here = project();
    let (watch, stamp) = (here.watch(), here.stamp("out/a.spv"));
    here.save("src/a.ll", "; a comment\n".to_owned() + &kernel(1));
    let event = watch.expect("built", "a");
    assert!(event["changed"] == false && event["generation"] == 2 && event["executed"]["lower"] == 0, "{event}");
    assert_eq!(here.stamp("out/a.spv"), stamp);
    here.save("src/a.ll", kernel(2));
    let event = watch.expect("built", "a");
    assert!(
        event["changed"] == true && event["interface_changed"] == false && event["output"] == "out/a.spv",
        "{event}"
    );
    fs::remove_dir_all(here.path("out")).unwrap();
    here.save("src/a.ll", kernel(2));
    watch.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(2));
}

#[test]
fn outputs_and_editors_files_are_ignored() {
    let here = project();
    let watch = here.start("spvd watch src -o src --json").once_ready();
    for name in [".a.ll.swp", ".#a.ll", "#a.ll#", "a.ll~", "4913", "a.ll.tmp", ".git/b.ll"] {
        here.write(&format!("src/{name}"), BROKEN);
    }
    here.make_pipe("src/pipe.ll");
    here.save("src/a.ll", kernel(2));
    watch.expect("built", "a");
    expect_silence(&here, &watch);
}

#[test]
fn the_newest_of_many_saves_wins() {
    let here = project();
    let watch = here.watch();
    let text = |value| {
        (0..300).fold(kernel(value), |text, n| {
            text + &format!("define spir_kernel void @k{value}_{n}() {{\n  ret void\n}}\n")
        })
    };
    (2..=40).for_each(|value| {
        if value % 2 == 0 { here.save("src/a.ll", text(value)) } else { here.write("src/a.ll", text(value)) }
    });
    here.remove("src/marker.ll");
    while watch.next()["event"] != "removed" {}
    let newest = here.clean_build(&text(40));
    while here.read("out/a.spv") != newest {
        watch.expect("built", "a");
    }
    here.save("src/marker.ll", kernel(1));
    while watch.next()["module"] != "marker" {}
    assert!(here.read("out/a.spv") == newest);
}

#[test]
fn people_get_a_line_for_each_rebuild() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let watch = here.start("spvd watch src -o out");
    assert!(watch.line().starts_with("built a in ") && watch.line().starts_with("ready"));
    here.save("src/a.ll", kernel(2));
    let line = watch.line();
    assert!(line.starts_with("built a in ") && line.contains("lowered 1 function"), "{line}");
}

#[test]
fn options_and_summaries_apply_to_a_watch() {
    let here = project();
    let _watch = here.start("spvd watch src -o out --json --emit asm --strip --depfile all.d").once_ready();
    assert!(here.text("out/a.spvasm").contains("OpStore") && !here.text("out/a.spvasm").contains("OpName"));
    assert_eq!(here.text("all.d"), "out/a.spvasm: src/a.ll\nout/marker.spvasm: src/marker.ll\n");
}

#[test]
fn a_folder_is_watched_once_it_can_be_read() {
    let here = Sandbox::with(&[("src/x/a.ll", &kernel(1))]);
    let set_mode = |mode| fs::set_permissions(here.path("src/x"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0);
    // Root reads anything, unless it gives that up.
    let plain = if rustix::process::geteuid().is_root() { "setpriv --bounding-set=-all" } else { "" };
    let watch = Running::new(&mut here.shell(&format!("exec {plain} $spvd watch src -o out --json"))).once_ready();
    set_mode(0o755);
    watch.expect("built", "x/a");
    here.save("src/x/a.ll", kernel(2));
    watch.expect("built", "x/a");
    here.assert_built_from("out/x/a.spv", &kernel(2));
}

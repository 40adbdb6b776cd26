//! Whatever befalls the daemon or the disk, an output is whole.

use std::{fs, thread};

use crate::support::{Outcome, Running, Sandbox, kernel, message};

/// Its module is larger than 512 bytes, the least limit that `ulimit -f` can set.
fn large(value: u32) -> String {
    (0..15).fold(kernel(value), |text, n| text + &format!("define spir_kernel void @k{n}() {{\n  ret void\n}}\n"))
}

#[test]
fn killing_the_daemon_tears_no_output_and_piles_up_no_drafts() {
    const MODULES: usize = 12;
    let here = Sandbox::with(&[]);
    let versions = [0, 1].map(|value| here.clean_build(&large(value)));
    for round in 0..2 * MODULES {
        (0..MODULES).for_each(|n| here.write(&format!("src/{n}.ll"), large(round as u32 % 2)));
        // The kill lands wherever the daemon has got to by the time that some events have been read.
        let watch = here.start("spvd watch src -o out --json");
        (0..=round / 2).for_each(|_| drop(watch.next()));
        drop(watch);
        let (outputs, drafts): (Vec<_>, Vec<_>) = here.list("out").into_iter().partition(|name| name.ends_with(".spv"));
        assert!(outputs.iter().all(|name| versions.contains(&here.read(&format!("out/{name}")))));
        assert!(drafts.len() <= MODULES, "{drafts:?}");
    }
    (0..MODULES).for_each(|n| here.write(&format!("src/{n}.ll"), large(2)));
    let _watch = here.watch();
    assert_eq!(here.list("out").len(), MODULES);
}

#[test]
fn builds_that_race_for_one_output_leave_it_whole() {
    let here = Sandbox::with(&[("0.ll", &large(0)), ("1.ll", &kernel(1))]);
    let versions = [large(0), kernel(1)].map(|text| here.clean_build(&text));
    thread::scope(|scope| {
        for racer in 0..4 {
            let (here, versions) = (&here, &versions);
            scope.spawn(move || {
                for _ in 0..10 {
                    here.run(&format!("spvd build {}.ll -o out/a.spv", racer % 2)).succeeds();
                    assert!(versions.contains(&here.read("out/a.spv")));
                }
            });
        }
    });
    assert_eq!(here.list("out"), ["a.spv"]);
}

#[test]
fn a_write_that_runs_out_of_room_keeps_the_old_file() {
    let here = Sandbox::with(&[("src/a.ll", &large(1)), ("out/a.spv", "old")]);
    let build = Outcome::of(&mut here.shell("ulimit -f 1; exec \"$spvd\" build src -o out"), "");
    build.exits(1, "cannot write out/a.spv: File too large");
    let watch = Running::new(&mut here.shell("ulimit -f 1; exec \"$spvd\" watch src -o out --json"));
    assert!(message(&watch.expect("failed", "a")).starts_with("cannot write out/a.spv"));
    assert_eq!((here.list("out"), here.text("out/a.spv")), (vec!["a.spv".to_owned()], "old".to_owned()));
    here.run("spvd build src/a.ll -o /dev/full").exits(1, "No space left on device");
}

#[test]
fn a_folder_that_cannot_be_written_is_tried_again_at_the_next_save() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("out", "a file, where a folder should be")]);
    let watch = here.start("spvd watch src -o out --json");
    assert!(message(&watch.expect("failed", "a")).starts_with("cannot write out/a.spv"));
    watch.until_ready();
    fs::remove_file(here.path("out")).unwrap();
    here.save("src/a.ll", kernel(1));
    watch.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(1));
}

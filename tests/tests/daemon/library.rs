//! `spvd-client`, as an engine uses it.

use std::sync::Arc;

use rustix::process::Signal;
use spvd_client::{Client, Error, Event, Options, Project, Update};
use spvd_tests::to_words;

use crate::support::{BROKEN, PATIENCE, Sandbox, kernel};

#[track_caller]
fn next(client: &Client) -> Event {
    client.wait(PATIENCE).expect("another event")
}

#[track_caller]
fn update(client: &Client) -> Update {
    match next(client) {
        Event::Built(update) => update,
        other => panic!("expected an update, not {other:?}"),
    }
}

fn watching(here: &Sandbox) -> (Client, Project) {
    let (client, project) = (here.client(), Project::directory(here.path("src"), here.path("out")));
    client.watch(&project).unwrap();
    (client, project)
}

#[test]
fn an_update_carries_words_and_reflection_together() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let (client, _) = watching(&here);
    let first = update(&client);
    assert_eq!((next(&client), client.poll()), (Event::Ready, None));
    assert_eq!(first.words, to_words(&here.read("out/a.spv")));

    here.save("src/a.ll", kernel(1).replace("@main", "@renamed"));
    let second = update(&client);
    assert!(second.generation > first.generation && second.changed && second.interface_changed);
    assert_eq!([&first, &second].map(|update| &*update.reflection.entry_points[0].name), ["main", "renamed"]);
}

#[test]
fn a_new_subscriber_first_gets_the_last_good_module_and_its_failure() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("other/b.ll", &kernel(1))]);
    here.run("spvd build src -o out").succeeds();
    let watch = here.watch();
    here.save("src/a.ll", BROKEN);
    watch.expect("failed", "a");
    here.run("spvctl watch other -o out").succeeds();

    let (client, _) = watching(&here);
    let good = update(&client);
    assert!(good.changed && good.words == to_words(&here.clean_build(&kernel(1))));
    assert!(matches!(next(&client), Event::Failed(failure) if failure.diagnostics[0].line == 2));
    assert_eq!(next(&client), Event::Ready);
}

#[test]
fn a_watch_is_restored_after_the_daemon_dies() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let (client, _) = watching(&here);
    let before = update(&client);
    assert_eq!(next(&client), Event::Ready);
    let daemon = here.daemon();
    daemon.signal(Signal::KILL);
    assert!(update(&client).generation > before.generation);
    assert_eq!(next(&client), Event::Ready);
    here.save("src/a.ll", kernel(2));
    assert_eq!(update(&client).words, to_words(&here.clean_build(&kernel(2))));
    assert_ne!(here.daemon(), daemon);
}

#[test]
fn a_watch_ends_with_its_client() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    here.run("spvd serve --detach --idle-timeout 2").succeeds();
    let (client, project) = watching(&here);
    let daemon = here.daemon();
    assert!(client.unwatch(&project) && !client.unwatch(&project));
    client.watch(&project).unwrap();
    assert_eq!(client.status().unwrap().watches.len(), 1);
    drop(client);
    daemon.wait_until_gone();
}

#[test]
fn ir_from_memory_is_compiled_incrementally() {
    let here = Sandbox::with(&[]);
    let (client, options) = (here.client(), Options::default());
    let text = |value| kernel(value) + "define spir_kernel void @other() {\n  ret void\n}\n";
    let [first, second] = [1, 2].map(|value| client.compile("live", text(value), &options).unwrap());
    assert_eq!((first.executed.lower, second.executed.lower, &*second.module), (2, 1, "live"));
    assert_eq!(second.words, to_words(&here.clean_build(&text(2))));
    assert!(!second.interface_changed && second.reflection != Arc::default());
    let Err(Error::Refused(diagnostics)) = client.compile("live", BROKEN, &options) else { panic!("it was accepted") };
    assert_eq!((&*diagnostics[0].file, diagnostics[0].line), ("live", 2));
}

#[test]
fn a_build_gives_an_event_for_each_module() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/b.ll", BROKEN)]);
    let events = here.client().build(&Project::directory(here.path("src"), here.path("out"))).unwrap();
    let words = to_words(&here.read("out/a.spv"));
    assert_eq!(events.len(), 2);
    assert!(events.iter().any(|event| matches!(event, Event::Built(update) if update.words == words)));
    assert!(events.iter().any(|event| matches!(event, Event::Failed(failure) if failure.module == "b")));
}

#[test]
fn errors_say_what_is_wrong() {
    let here = Sandbox::with(&[]);
    let mut config = here.config();
    config.daemon = Some(here.path("absent"));
    assert!(matches!(Client::connect_with(config.clone()), Err(Error::Start(reason)) if reason.contains("absent")));
    config.start = false;
    assert!(matches!(Client::connect_with(config), Err(Error::NotRunning)));
    assert!(matches!(here.client().watch(&Project::manifest(here.path("spvd.toml"))), Err(Error::Refused(_))));
}

#[test]
fn a_module_that_went_while_there_was_no_daemon_is_removed() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/b.ll", &kernel(2))]);
    let (client, _) = watching(&here);
    while next(&client) != Event::Ready {}
    let daemon = here.daemon();
    daemon.signal(Signal::STOP);
    here.remove("src/b.ll");
    daemon.signal(Signal::KILL);
    assert_eq!(update(&client).module, "a");
    assert!(matches!(next(&client), Event::Removed(removal) if removal.module == "b"));
    assert_eq!(next(&client), Event::Ready);
}

#[test]
fn a_module_that_returns_to_an_earlier_output_has_changed() {
    let manifest = |rest: &str| format!("{rest}\nsources = [\"a.ll\"]\n");
    let [plain, stripped] = ["out-dir = \"x\"\n[[module]]", "out-dir = \"y\"\n[[module]]\nstrip = true"].map(manifest);
    let here = Sandbox::with(&[("a.ll", &kernel(1)), ("spvd.toml", &plain)]);
    let client = here.client();
    client.watch(&Project::manifest(here.path("spvd.toml"))).unwrap();
    let mut last = update(&client);
    for manifest in [stripped, plain] {
        assert_eq!(next(&client), Event::Ready);
        here.save("spvd.toml", manifest);
        let new = update(&client);
        assert!(new.words != last.words && new.changed && new.generation > last.generation);
        last = new;
    }
}

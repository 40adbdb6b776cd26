//! `spvctl`, and the daemon's life from its start on demand to its end.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::{fs::PermissionsExt, net::UnixListener},
    thread,
    time::{Duration, SystemTime},
};

use rustix::process::Signal;
use serde_json::json;

use crate::support::{BROKEN, Outcome, Process, Sandbox, kernel};

fn project() -> Sandbox {
    Sandbox::with(&[("src/a.ll", &kernel(1))])
}

#[test]
fn status_and_stop_start_no_daemon() {
    let here = project();
    here.run("spvctl status").exits(1, "no daemon");
    here.run("spvctl stop").succeeds();
    assert!(!here.socket().exists());
}

#[test]
fn a_build_starts_a_daemon_that_stop_ends() {
    let here = project();
    here.run("spvctl build src/a.ll").succeeds();
    let (daemon, log) = (here.daemon(), here.status()["log"].as_str().unwrap().to_owned());
    assert!(here.run("spvctl status").succeeds().text().contains(&log));
    here.run("spvctl stop").succeeds();
    assert!(daemon.open_files().is_empty() && !here.socket().exists());
    let log = fs::read_to_string(log).unwrap();
    let entries: Vec<&str> = log.lines().filter_map(|line| line.split_whitespace().nth(2)).collect();
    assert_eq!(entries, ["started", "stopped"]);
}

#[test]
fn the_daemon_holds_none_of_its_starters_pipes() {
    let here = project();
    let piped = Outcome::of(&mut here.shell("\"$spvctl\" build src/a.ll -o - 2>&1 7>&1 | cat"), "").succeeds();
    assert_eq!(piped.stdout, here.clean_build(&kernel(1)));
    assert!(here.daemon().open_files().iter().all(|file| !file.to_string_lossy().starts_with("pipe:")));
}

#[test]
fn many_clients_at_once_give_one_daemon() {
    let here = Sandbox::with(&[]);
    thread::scope(|scope| {
        for n in 0..32 {
            let here = &here;
            // All of these texts have one name, and must not be taken for each other.
            scope.spawn(move || {
                let built = Outcome::of(&mut here.command("spvctl build -"), &kernel(n)).succeeds();
                assert_eq!(built.stdout, here.clean_build(&kernel(n)));
            });
        }
    });
    assert_eq!(Process::holders_of(&here.path("run/socket.lock")), [here.daemon()]);
    assert_eq!(here.text("run/socket.log").matches("started").count(), 1);
}

#[test]
fn a_stale_socket_heals() {
    let here = project();
    here.run("spvctl build src/a.ll").succeeds();
    let killed = here.daemon();
    killed.signal(Signal::KILL);
    killed.wait_until_gone();
    assert!(here.socket().exists());
    here.run("spvctl status").exits(1, "no daemon");
    here.run("spvctl build src/a.ll").succeeds();
    assert_ne!(here.daemon(), killed);
}

#[test]
fn a_daemon_of_another_version_is_refused_but_can_be_stopped() {
    let here = project();
    fs::create_dir(here.path("run")).unwrap();
    let listener = UnixListener::bind(here.socket()).unwrap();
    let future = thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            if BufReader::new(&stream).lines().next().unwrap().unwrap() == "spvd stop" {
                return;
            }
            stream.write_all(b"spvd 999 9.0.0 and more\n").unwrap();
        }
    });
    here.run("spvctl status").exits(1, "another version (9.0.0, protocol 999");
    here.run("spvctl build src/a.ll").exits(0, "without the daemon");
    here.assert_built_from("src/a.spv", &kernel(1));
    here.run("spvctl stop").succeeds();
    future.join().unwrap();
}

#[test]
fn a_build_needs_no_daemon() {
    let here = Sandbox::with(&[("run/socket", "precious"), ("bad.ll", BROKEN)]);
    let built = Outcome::of(&mut here.command("spvctl build -"), &kernel(1)).exits(0, "not a socket");
    assert_eq!(built.stdout, here.clean_build(&kernel(1)));
    here.run("spvctl build bad.ll").exits(1, "bad.ll:2:");
    assert_eq!(here.text("run/socket"), "precious");
}

#[test]
fn the_default_socket_is_private() {
    let here = project();
    let run =
        |line| Outcome::of(here.command(line).env_remove("SPVD_SOCKET").env("XDG_RUNTIME_DIR", here.path("")), "");
    let mode = |name| here.path(name).metadata().unwrap().permissions().mode() & 0o777;
    run("spvctl build src/a.ll").succeeds();
    let modes = ["spvd", "spvd/socket", "spvd/socket.log"].map(mode);
    run("spvctl stop").succeeds();
    assert_eq!(modes, [0o700, 0o600, 0o600]);
    fs::set_permissions(here.path("spvd"), fs::Permissions::from_mode(0o777)).unwrap();
    run("spvctl status").exits(1, "mode 0700");
}

#[test]
fn paths_are_the_clients() {
    let here = Sandbox::with(&[("one/a.ll", &kernel(1)), ("two/a.ll", &kernel(2))]);
    for (directory, value) in [("one", 1), ("two", 2)] {
        Outcome::of(here.command("spvctl build a.ll").current_dir(here.path(directory)), "").succeeds();
        here.assert_built_from(&format!("{directory}/a.spv"), &kernel(value));
    }
}

#[test]
fn an_explicit_build_reads_the_file_and_tells_subscribers() {
    let here = project();
    let watch = here.watch();
    // No event tells of a write through a link in a directory that is not watched.
    fs::create_dir(here.path("elsewhere")).unwrap();
    fs::hard_link(here.path("src/a.ll"), here.path("elsewhere/a.ll")).unwrap();
    here.write("elsewhere/a.ll", kernel(2));
    here.run("spvctl build src/a.ll -o out/a.spv").succeeds();
    here.assert_built_from("out/a.spv", &kernel(2));
    assert_eq!(watch.expect("built", "a")["generation"], 2);
}

#[test]
fn a_warm_build_recomputes_nothing_but_keeps_make_content() {
    let here = project();
    let build = || here.run("spvctl build src/a.ll --json").succeeds().json();
    build();
    let stamp = here.stamp("src/a.spv");
    assert_eq!(build()["executed"], json!({"parse": 0, "lower": 0, "global": 0, "layout": 0}));
    assert_eq!(here.stamp("src/a.spv"), stamp);

    let modified = |name| here.path(name).metadata().unwrap().modified().unwrap();
    let output = fs::File::options().append(true).open(here.path("src/a.spv")).unwrap();
    output.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    assert_eq!(build()["changed"], false);
    assert!(modified("src/a.spv") >= modified("src/a.ll"));

    here.write("src/a.spv", "overwritten");
    build();
    here.assert_built_from("src/a.spv", &kernel(1));
}

#[test]
fn watch_events_and_unwatch() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("more/b.ll", &kernel(1))]);
    here.run("spvctl watch src -o out").succeeds();
    here.run("spvctl watch ./src -o out").succeeds();
    here.run("spvctl watch more -o out").succeeds();
    assert_eq!(here.status()["watches"].as_array().unwrap().len(), 2);
    let mut events = here.start("spvctl events --json");
    assert_eq!(events.until_ready(), ["built a", "built b"]);
    here.save("src/a.ll", kernel(2));
    assert_eq!(events.expect("built", "a")["output"], json!(here.path("out/a.spv")));

    here.run("spvctl unwatch src").succeeds();
    here.run("spvctl unwatch src").exits(1, "not being watched");
    here.save("src/a.ll", kernel(3));
    here.remove("more/b.ll");
    events.expect("removed", "b");
    here.run("spvctl unwatch").succeeds();
    assert_eq!(here.status()["watches"], json!([]));
    here.run("spvctl stop").succeeds();
    assert!(events.wait().success());
}

#[test]
fn signals_end_the_daemon_cleanly() {
    for signal in [Signal::INT, Signal::TERM] {
        let here = project();
        let mut watch = here.watch();
        assert_eq!(here.daemon(), watch.process());
        watch.process().signal(signal);
        assert!(watch.wait().success() && !here.socket().exists());
    }
}

#[test]
fn an_idle_daemon_exits_but_not_while_it_watches() {
    let (busy, idle) = (project(), project());
    Outcome::of(busy.command("spvctl watch src -o out").env("SPVD_IDLE_TIMEOUT", "1"), "").succeeds();
    assert!(idle.start("spvd serve --idle-timeout 1.5").wait().success() && !idle.socket().exists());
    let daemon = busy.daemon();
    busy.run("spvctl unwatch src").succeeds();
    daemon.wait_until_gone();
}

#[test]
fn a_second_daemon_leaves_the_socket_to_the_first() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("more/b.ll", &kernel(1))]);
    let first = here.watch();
    here.run("spvd serve").exits(1, "another daemon");
    let mut second = here.start("spvd watch more -o out --json").once_ready();
    here.save("more/b.ll", kernel(2));
    second.expect("built", "b");
    second.process().signal(Signal::TERM);
    second.wait();
    assert_eq!(here.daemon(), first.process());
}

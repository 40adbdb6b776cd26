//! Clients that are silent, slow or garbled hold up no one.

use std::{
    io::{BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
};

use spvd_client::{
    Event,
    protocol::{self, Detail, Greeting, Opening, Reply, Request},
};

use crate::support::{PATIENCE, Sandbox, kernel};

fn connect(here: &Sandbox) -> UnixStream {
    let stream = UnixStream::connect(here.socket()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn greeted(here: &Sandbox) -> UnixStream {
    let stream = connect(here);
    Opening::Greeting(Greeting::ours()).write(&stream).unwrap();
    assert_eq!(Opening::read(BufReader::new(&stream)).unwrap(), Opening::Greeting(Greeting::ours()));
    stream
}

#[track_caller]
fn assert_dropped(mut stream: UnixStream) {
    let read = stream.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(read, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{read:?}");
}

#[test]
fn silent_and_unfinished_clients_hold_up_no_one() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let mut watch = here.watch();
    let _silent: Vec<_> = (0..100).map(|_| connect(&here)).collect();
    let mut unfinished = greeted(&here);
    unfinished.write_all(&[0, 0, 0, 1, 42]).unwrap();
    here.save("src/a.ll", kernel(2));
    watch.expect("built", "a");
    here.run("spvctl build src/a.ll").succeeds();
    here.run("spvctl stop").succeeds();
    assert!(watch.wait().success());
}

#[test]
fn garbled_clients_are_dropped() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let watch = here.watch();
    for opening in [&b"GET / HTTP/1.1\r\n"[..], &[0xff; 4096], b"spvd one\n"] {
        let mut stream = connect(&here);
        stream.write_all(opening).unwrap();
        assert_dropped(stream);
    }
    let endless_path = [&[12, 0, 0, 0, 0, 0, 0, 0][..], &[0xff; 8]].concat();
    for frame in [&[0xff; 4][..], &[4, 0, 0, 0, 0xff, 0xff, 0xff, 0xff], &[0; 4], &endless_path] {
        let mut stream = greeted(&here);
        stream.write_all(frame).unwrap();
        assert_dropped(stream);
    }
    assert_eq!(here.daemon(), watch.process());
}

#[test]
fn a_client_of_another_version_is_told_ours() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let _watch = here.watch();
    let mut stream = connect(&here);
    stream.write_all(b"spvd 999 9.0.0\n").unwrap();
    let lines: Vec<String> = BufReader::new(stream).lines().map(Result::unwrap).collect();
    assert_eq!(lines, [format!("spvd 1 {}", env!("CARGO_PKG_VERSION"))]);
}

#[test]
fn a_subscriber_that_stops_reading_gets_only_the_newest() {
    const SAVES: u32 = 20;
    // Each update is larger than a socket's buffer.
    let name = "k".repeat(4000);
    let ballast: String =
        (0..100).map(|n| format!("define spir_kernel void @{name}{n}() {{\n  ret void\n}}\n")).collect();
    let here = Sandbox::with(&[("src/a.ll", &(kernel(0) + &ballast))]);
    let watch = here.watch();
    let stream = greeted(&here);
    protocol::send(&stream, &Request::Subscribe { project: None, detail: Detail::Modules }).unwrap();
    assert!(matches!(protocol::receive(&stream).unwrap(), Reply::Done));
    for value in 1..=SAVES {
        here.save("src/a.ll", kernel(value) + &ballast);
        watch.expect("built", "a");
    }
    let replies = std::iter::repeat_with(|| protocol::receive(&stream).unwrap());
    let is_newest = |reply| matches!(reply, Reply::Event(Event::Built(update)) if update.generation > SAVES.into());
    let older = replies.map(is_newest).take_while(|is_newest| !is_newest).count();
    assert!(older < 10, "{older} older events were kept");
}

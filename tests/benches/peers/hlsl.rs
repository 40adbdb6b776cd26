//! From HLSL to its module, beside glslc.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use spvd_tests::median;

use crate::{
    support::Sandbox,
    timing::{beside, timed},
};

/// The names from which both compilers learn a shader's stage.
const STAGES: [&str; 3] = ["vert", "frag", "comp"];
const SAVES: usize = 41;
/// Between a save and the next thing that is timed, as between a person's saves.
const PAUSE: Duration = Duration::from_millis(300);

/// The text of each shader under a folder.
pub fn shaders_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut shaders = Vec::new();
    for path in paths {
        if path.is_dir() {
            shaders.extend(shaders_in(&path));
        } else if path.extension().is_some_and(|stage| STAGES.iter().any(|known| stage == *known)) {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            shaders.push((path, text));
        }
    }
    shaders
}

fn glslc(here: &Sandbox, name: &str) -> Command {
    here.command(&format!("glslc -x hlsl --target-env=vulkan1.3 src/{name} -o -"))
}

/// Puts in `src` the shaders that both compilers take, and returns their names.
fn common_project(here: &Sandbox, shaders: &[(PathBuf, String)]) -> Vec<String> {
    let mut names = Vec::new();
    for (number, (path, text)) in shaders.iter().enumerate() {
        let name = format!("{number}.{}", path.extension().unwrap().display());
        here.write(&format!("src/{name}"), text);
        let mut spvd = here.command(&format!("spvd build src/{name} -x hlsl -o -"));
        spvd.env("SPVD_CACHE", "off");
        match timed(&mut glslc(here, &name)).and_then(|_| timed(&mut spvd)) {
            Some(_) => names.push(name),
            None => here.remove(&format!("src/{name}")),
        }
    }
    names
}

fn glslc_on_every_core(here: &Sandbox, names: &[String]) -> Duration {
    let (start, queue) = (Instant::now(), Mutex::new(names.iter()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| std::iter::from_fn(next).for_each(|name| _ = timed(&mut glslc(here, name)).unwrap()));
        }
    });
    start.elapsed()
}

/// The text with more digits after the point of its last decimal number.
fn edited(text: &str) -> Option<String> {
    let is_decimal = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b'.', b'0'..=b'9']);
    let (before, after) = text.split_at(text.as_bytes().windows(3).rposition(is_decimal)? + 3);
    Some(format!("{before}19{after}"))
}

/// The times of spvd and of glslc for each save that changes a module.
fn saves(here: &Sandbox, names: &[String]) -> Vec<(Duration, Duration)> {
    let watch = here.start("spvd watch src -x hlsl -o out --json").once_ready();
    let save = |name: &String| {
        let source = format!("src/{name}");
        here.write("draft", edited(&here.text(&source))?);
        thread::sleep(PAUSE);
        let start = Instant::now();
        here.rename("draft", &source);
        let (event, ours) = (watch.next(), start.elapsed());
        thread::sleep(PAUSE);
        (event["changed"] == true).then_some(ours).zip(timed(&mut glslc(here, name)))
    };
    names.iter().step_by(names.len().div_ceil(SAVES)).filter_map(save).collect()
}

pub fn compare(title: &str, shaders: &[(PathBuf, String)]) {
    let here = Sandbox::with(&[]);
    let names = common_project(&here, shaders);
    assert!(!names.is_empty(), "{title} has no shader that both compilers take");
    let peer = glslc_on_every_core(&here, &names);
    let [cold, cached] = ["cold", "cached"]
        .map(|folder| timed(&mut here.command(&format!("spvd build src -x hlsl -o {folder}"))).unwrap());
    let (our_saves, peers_saves): (Vec<_>, Vec<_>) = saves(&here, &names).into_iter().unzip();
    assert!(!our_saves.is_empty(), "{title} has no decimal number whose change changes a module");

    println!("{title}: {} of {} shaders, {} saves", names.len(), shaders.len(), our_saves.len());
    println!("{:12} {:>9} {:>9}", "", "glslc ms", "spvd ms");
    let rows = [("save", median(our_saves), median(peers_saves)), ("project", cold, peer), ("cached", cached, peer)];
    for (row, ours, peer) in rows {
        println!("{row:12} {:9.1} {}", peer.as_secs_f64() * 1e3, beside(ours, peer));
    }
}

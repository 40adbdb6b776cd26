//! Whatever a team does to a project and its daemon, the outputs end as those of a clean build with no cache.
//!
//! `SPVD_SEEDS=0..50` picks other histories than the first few.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use rustix::process::Signal;

use crate::{
    cache::entries,
    support::{BROKEN, Outcome, PATIENCE, PP_SCRIPT, PREPROCESSOR, Sandbox, library, user_of},
};

const ROUNDS: usize = 6;
const STEPS_PER_ROUND: usize = 6;
/// Few, so that a history often returns to texts that the cache has seen.
const VALUES: u32 = 4;

/// A file that a step may change, whether the project builds without it, and its text for a value.
type Variable = (&'static str, bool, fn(u32) -> String);

const FILES: [Variable; 13] = [
    ("spvd.toml", false, manifest),
    ("pp.sh", false, |value| PP_SCRIPT.replace("-E", &format!("-E -DSCRIPT={value}"))),
    ("lib.ll", false, |value| library(&[("f", ["add", "sub", "mul", "xor"][value as usize])])),
    ("src/a.pp", false, kernel),
    ("src/b.pp", true, kernel),
    ("src/c.ll", true, |value| user_of("f", value)),
    ("src/d.comp", true, shader),
    ("src/post/e.comp", false, |value| shader(value + VALUES)),
    ("engine/n.h", false, |value| format!("#include <common/m.h>\n#define N {value}\n")),
    ("engine/common/m.h", false, |value| format!("#define M {value}\n")),
    // Each of these hides one above.
    ("game/n.h", true, |value| format!("#include <common/m.h>\n#define N 1{value}\n")),
    ("src/n.h", true, |value| format!("#define M 0\n#define N 2{value}\n")),
    ("game/common/m.h", true, |value| format!("#define M 1{value}\n")),
];

fn manifest(value: u32) -> String {
    let (axis, is_cached) = (if value == 0 { "[0]" } else { "[0, 1]" }, value != 1);
    format!(
        "out-dir = \"out\"\npack = \"out/all.pack\"\n\
         [[module]]\nsources = [\"src/*.{{pp,ll}}\"]\nlink = [\"lib.ll\"]\n\
         [[module]]\nsources = [\"src/**/*.comp\"]\nlanguage = \"hlsl\"\ninclude = [\"game\", \"engine\"]\n\
         permutations = {{ P = {axis} }}\nstrip = {}\n{PREPROCESSOR}cache = {is_cached}\n",
        value == 2
    )
}

fn kernel(value: u32) -> String {
    let uses = "%n = add i32 %x, N\n%m = mul i32 %n, M\n%s = xor i32 %m, SCRIPT\nstore i32 %s";
    "#include \"n.h\"\n".to_owned() + &user_of("f", value).replace("store i32 %x", uses)
}

fn shader(value: u32) -> String {
    format!(
        "#include \"n.h\"\nRWStructuredBuffer<int4> o : register(u0);\n\
         [numthreads(1, 1, 1)] void main() {{ o[0] = int4(N, M, P, {value}); }}\n"
    )
}

/// The text of each file that is there.
type Tree = BTreeMap<&'static str, String>;

struct History {
    here: Sandbox,
    rng: Rng,
    tree: Tree,
    branches: Vec<Tree>,
    is_watched: bool,
    log: Vec<String>,
}

impl History {
    fn new(seed: u64) -> Self {
        let (here, rng) = (Sandbox::with(&[]), Rng::with_seed(seed));
        let log = vec![format!("seed {seed}")];
        let mut history = Self { here, rng, tree: Tree::new(), branches: Vec::new(), is_watched: false, log };
        let first = FILES.iter().filter(|(_, is_optional, _)| !is_optional).map(|(name, _, text)| (*name, text(0)));
        history.check_out(first.collect());
        history
    }

    fn step(&mut self) {
        let (name, is_optional, text) = FILES[self.rng.usize(..FILES.len())];
        let text = text(self.rng.u32(..VALUES));
        match self.rng.u32(..16) {
            0..4 => self.save(name, text),
            4 if is_optional => self.delete(name),
            4 | 5 => {
                self.save(name, BROKEN.to_owned());
                self.pause();
                self.save(name, text);
            }
            6 | 7 => {
                let branch = self.rng.choice(&self.branches).cloned().unwrap_or_else(|| self.tree.clone());
                self.check_out(branch);
            }
            8 | 9 => {
                let line = ["spvctl build", "spvctl build -g", "spvd build"][self.rng.usize(..3)];
                // A watch does not undo what another build writes over its outputs.
                let line = if self.is_watched { "spvctl build" } else { line };
                self.log.push(format!("interrupt {line}"));
                let _client = self.here.start(line);
                self.pause();
                self.save(name, text);
                self.pause();
            }
            10 => self.kill_daemon(),
            11 | 12 => self.damage_cache(),
            13 => {
                self.log.push("clean".to_owned());
                let _ = fs::remove_dir_all(self.here.path("out"));
            }
            _ => {
                self.log.push("watch".to_owned());
                self.is_watched |= self.here.run("spvctl watch").code == Some(0);
            }
        }
        self.pause();
    }

    /// From no time at all to longer than a front end takes.
    fn pause(&mut self) {
        let longest = 1 << self.rng.u32(..18);
        thread::sleep(Duration::from_micros(self.rng.u64(..longest)));
    }

    fn save(&mut self, name: &'static str, text: String) {
        let (way, path) = (self.rng.u32(..4), self.here.path(name));
        self.log.push(format!("save {name}, way {way}: {text:?}"));
        match (way, path.metadata()) {
            (0, Ok(_)) => self.here.save(name, &text),
            (1, Ok(before)) => {
                self.here.write(name, &text);
                File::open(path).unwrap().set_modified(before.modified().unwrap()).unwrap();
            }
            // As git does.
            (2, Ok(_)) => {
                self.here.remove(name);
                self.here.write(name, &text);
            }
            _ => self.here.write(name, &text),
        }
        self.tree.insert(name, text);
    }

    fn delete(&mut self, name: &str) {
        if self.tree.remove(name).is_some() {
            self.log.push(format!("delete {name}"));
            self.here.remove(name);
            for emptied in self.here.path(name).ancestors().skip(1).take(2) {
                let _ = fs::remove_dir(emptied);
            }
        }
    }

    fn check_out(&mut self, branch: Tree) {
        self.log.push("check out".to_owned());
        for (name, ..) in FILES {
            match branch.get(name) {
                None => self.delete(name),
                Some(text) if self.tree.get(name) != Some(text) => self.save(name, text.clone()),
                Some(_) => {}
            }
        }
    }

    fn kill_daemon(&mut self) {
        if self.here.run("spvctl status").code == Some(0) {
            self.log.push("kill the daemon".to_owned());
            let daemon = self.here.daemon();
            daemon.signal(Signal::KILL);
            daemon.wait_until_gone();
            self.is_watched = false;
        }
    }

    fn damage_cache(&mut self) {
        self.log.push("damage the cache".to_owned());
        let all = entries(self.here.path("run/cache"));
        for path in &all {
            let Some(mut bytes) = fs::read(path).ok().filter(|bytes| !bytes.is_empty()) else { continue };
            let at = self.rng.usize(..bytes.len());
            match self.rng.u32(..10) {
                0 => bytes[at] ^= 1 << self.rng.u32(..8),
                1 => bytes.truncate(at),
                2 => bytes = fs::read(self.rng.choice(&all).unwrap()).unwrap_or_default(),
                3 => {
                    let _ = fs::remove_file(path);
                    continue;
                }
                _ => continue,
            }
            let _ = fs::write(path, bytes);
        }
    }

    /// A watch must get there by itself. With none, one build must.
    fn check(&mut self) {
        let clean = Sandbox::with(&self.tree.iter().map(|(name, text)| (*name, &**text)).collect::<Vec<_>>());
        Outcome::of(clean.command("spvd build").env("SPVD_CACHE", "off"), "").succeeds();
        let mut deadline = Instant::now() + PATIENCE;
        if !self.is_watched {
            let line = ["spvctl build", "spvctl build", "spvd build"][self.rng.usize(..3)];
            self.log.push(line.to_owned());
            let built = self.here.run(line);
            assert!(built.code == Some(0), "{}\nafter:\n{}", built.stderr, self.log.join("\n"));
            deadline = Instant::now();
        }
        let expected = clean.tree("out");
        let is_stale = |name: &&String| fs::read(self.here.path("out").join(name)).ok().as_ref() != expected.get(*name);
        while let Some(stale) = expected.keys().find(is_stale) {
            assert!(Instant::now() < deadline, "{stale} is stale after:\n{}", self.log.join("\n"));
            thread::sleep(Duration::from_millis(20));
        }
        self.log.push("all is as in a clean build".to_owned());
        self.branches.push(self.tree.clone());
    }
}

#[test]
fn any_history_ends_as_a_clean_build() {
    for seed in spvd_tests::seeds(0..3) {
        let mut history = History::new(seed);
        for _ in 0..ROUNDS {
            (0..STEPS_PER_ROUND).for_each(|_| history.step());
            history.check();
        }
    }
}

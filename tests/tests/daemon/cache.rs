//! The cache on disk saves runs, and never changes a byte.

use std::{fs, path::PathBuf, thread};

use crate::support::{Outcome, PP_SCRIPT, PREPROCESSOR, Sandbox, including, kernel};

fn checkout(rule: &str) -> Sandbox {
    let files = [("src/a.pp", &*including("n.h", "N")), ("src/b.pp", &kernel(9)), ("engine/n.h", "#define N 1\n")];
    Sandbox::preprocessed("", rule, &files)
}

/// Builds with another sandbox's cache, and returns the sources whose front ends ran.
fn build(here: &Sandbox, owner: &Sandbox) -> Vec<String> {
    Outcome::of(here.command("spvd build --reflect out/all.json").env("SPVD_CACHE", owner.path("run/cache")), "")
        .succeeds();
    let mut runs = here.take_runs();
    runs.sort();
    runs.dedup();
    runs
}

pub fn entries(cache: PathBuf) -> Vec<PathBuf> {
    let shards = fs::read_dir(cache.join("v1")).into_iter().flatten().flatten();
    let files = shards.flat_map(|shard| fs::read_dir(shard.path()).into_iter().flatten().flatten());
    let mut paths: Vec<_> = files.map(|file| file.path()).collect();
    paths.sort();
    paths
}

#[test]
fn another_checkout_and_an_earlier_branch_run_nothing() {
    let (first, second) = (checkout("cache = true"), checkout("cache = true"));
    assert_eq!(build(&first, &first).len(), 2);
    assert_eq!(build(&second, &first), [""; 0]);
    assert!(first.tree("out") == second.tree("out"));
    for (value, runs) in [(2, &["src/a.pp"][..]), (1, &[]), (2, &[])] {
        second.write("engine/n.h", format!("#define N {value}\n"));
        assert_eq!(build(&second, &first), runs);
        second.assert_built_from("out/a.spv", &kernel(value));
    }
    let event = second.run("spvd build src/b.pp --json").succeeds().json();
    let again = second.run("spvd build src/b.pp --json").succeeds().json();
    assert_eq!([&event, &again].map(|event| event["executed"]["lower"].clone()), [1, 0]);
}

#[test]
fn a_hiding_header_a_script_or_a_macro_is_a_miss() {
    let first = checkout("cache = true");
    build(&first, &first);
    let changes = [
        ("game/n.h", "#define N 2\n".to_owned()),
        ("pp.sh", PP_SCRIPT.replace("-E", "-E -Dmain=other")),
        ("spvd.toml", first.text("spvd.toml").replace("[frontend", "defines = { main = \"other\" }\n[frontend")),
    ];
    for (name, text) in changes {
        let other = checkout("cache = true");
        other.write(name, text);
        assert!(build(&other, &first).contains(&"src/a.pp".to_owned()), "{name}");
        assert!(other.read("out/a.spv") != first.read("out/a.spv"), "{name}");
    }
}

#[test]
fn a_product_that_names_its_checkout_is_not_shared() {
    let (first, second) = (checkout("cache = true"), checkout("cache = true"));
    for here in [&first, &second] {
        here.write("pp.sh", PP_SCRIPT.replace("-E", "-E -Dmain=\\\"$(pwd -P)\\\""));
        assert_eq!(build(here, &first).len(), 2);
    }
    assert!(first.read("out/a.spv") != second.read("out/a.spv"));
}

#[test]
fn a_rule_must_opt_in_and_the_cache_can_be_off() {
    let plain = checkout("");
    assert_eq!([build(&plain, &plain).len(), build(&plain, &plain).len()], [2, 2]);
    let here = checkout("cache = true");
    Outcome::of(here.command("spvd build").env("SPVD_CACHE", "off"), "").succeeds();
    assert!(!plain.path("run/cache").exists() && !here.path("run").exists() && !here.path("off").exists());
}

#[test]
fn a_damaged_or_unwritable_cache_costs_only_time() {
    let here = checkout("cache = true");
    build(&here, &here);
    let (expected, all) = (here.tree("out"), entries(here.path("run/cache")));
    type Damage<'a> = &'a dyn Fn(&PathBuf, Vec<u8>);
    let damages: [Damage; 4] = [
        &|path, bytes| fs::write(path, &bytes[..bytes.len() / 2]).unwrap(),
        &|path, bytes| fs::write(path, [&bytes[..bytes.len() - 1], &[!bytes[bytes.len() - 1]]].concat()).unwrap(),
        &|path, _| drop(fs::copy(all.iter().find(|other| *other != path).unwrap(), path)),
        &|path, _| {
            drop(
                here.command(&format!("rm {}", path.display())).status().and(here.command("mkfifo").arg(path).status()),
            )
        },
    ];
    for (path, damage) in all.iter().flat_map(|path| damages.map(|damage| (path, damage))) {
        let sound = fs::read(path).unwrap();
        damage(path, sound.clone());
        fs::remove_dir_all(here.path("out")).unwrap();
        build(&here, &here);
        assert!(here.tree("out") == expected);
        fs::remove_file(path).unwrap();
        fs::write(path, sound).unwrap();
    }
    Outcome::of(here.command("spvd build").env("SPVD_CACHE", "pp.sh/cache"), "").succeeds();
}

#[test]
fn processes_share_it_at_once() {
    let owner = checkout("cache = true");
    build(&owner, &checkout(""));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let here = checkout("cache = true");
                build(&here, &owner);
                assert!(here.tree("out") == owner.tree("out"));
            });
        }
    });
}

#[test]
fn it_keeps_to_its_limit_and_can_be_shown_and_cleared() {
    let here = checkout("cache = true");
    let run = |line: &str| Outcome::of(here.command(line).env("SPVD_CACHE_SIZE", "64K"), "").succeeds();
    for value in 0..12 {
        here.write("engine/n.h", format!("#define N {value}\n"));
        run("spvd build");
        let shown = run("spvd cache --json").json();
        assert!(shown["bytes"].as_u64().unwrap() <= 64 << 10 && shown["entries"] != 0, "{shown}");
    }
    assert!(run("spvd cache").text().contains("of 64.0 KiB"));
    here.write("run/cache/mine", "kept");
    assert!(run("spvd cache clear").text().contains("entries    0"));
    assert_eq!((entries(here.path("run/cache")).len(), &*here.text("run/cache/mine")), (0, "kept"));
}

#[test]
fn a_header_beside_the_project_is_each_checkout_s_own() {
    let here = Sandbox::with(&[]);
    for (checkout, module, header) in [("a", "", "../../common/n.h"), ("b", "include = [\"../common\"]", "n.h")] {
        let manifest =
            format!("out-dir = \"out\"\n[[module]]\nsources = [\"src/*.pp\"]\n{module}\n{PREPROCESSOR}cache = true");
        let build = |copy: &str| {
            let project = format!("{checkout}{copy}/project");
            here.write(&format!("{project}/spvd.toml"), &manifest);
            here.write(&format!("{project}/pp.sh"), PP_SCRIPT);
            here.write(&format!("{project}/src/a.pp"), including(header, "N"));
            Outcome::of(here.command("spvd build --depfile all.d").current_dir(here.path(&project)), "")
        };
        here.write(&format!("{checkout}1/common/n.h"), "#define N 1\n");
        build("1").succeeds();
        build("2").exits(1, "n.h");
        here.write(&format!("{checkout}3/common/n.h"), "#define N 1\n");
        build("3").succeeds();
        assert!(!here.path(&format!("{checkout}3/project/runs")).exists());
        assert!(!here.text(&format!("{checkout}3/project/all.d")).contains(&format!("{checkout}1/")));
    }
}

#[test]
fn a_misspelt_limit_removes_nothing() {
    let here = checkout("cache = true");
    build(&here, &here);
    let all = entries(here.path("run/cache"));
    // The ledger has a byte for each block, so this is over the default limit.
    fs::File::create(here.path("run/cache/v1/ledger")).unwrap().set_len(1 << 20).unwrap();
    Outcome::of(here.command("spvd build").env("SPVD_CACHE_SIZE", "20Gigs"), "").succeeds();
    assert_eq!(entries(here.path("run/cache")), all);
    assert_eq!(here.read("run/cache/v1/ledger").len(), 1 << 20);
}

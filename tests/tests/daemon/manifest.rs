//! `spvd.toml`: projects, shared libraries and reloading.

use crate::support::{BROKEN, Outcome, Sandbox, kernel, library, message, user_of};

const MANIFEST: &str = "out-dir = \"out\"\n[[module]]\nsources = [\"src/*.ll\"]\n";

fn linking() -> String {
    format!("{MANIFEST}link = [\"lib/noise.ll\"]\n")
}

#[test]
fn the_nearest_manifest_is_built_with_paths_relative_to_it() {
    let noise = library(&[("used", "mul"), ("unused", "xor")]);
    let here = Sandbox::with(&[("src/a.ll", &user_of("used", 1)), ("src/deep/b.ll", BROKEN), ("lib/noise.ll", &noise)]);
    here.write("spvd.toml", format!("\u{feff}{}emit = \"asm\"\n", linking()).replace('\n', "\r\n"));
    for line in ["spvd build", "spvctl build", "spvd build --manifest ../spvd.toml"] {
        Outcome::of(here.command(line).current_dir(here.path("src")), "").succeeds();
        assert_eq!(here.list("out"), ["a.spvasm"]);
        assert!(here.text("out/a.spvasm").contains("OpIMul") && !here.text("out/a.spvasm").contains("OpBitwiseXor"));
        here.remove("out/a.spvasm");
    }
}

#[test]
fn faults_of_a_manifest_are_located() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/x/a.ll", &kernel(2))]);
    for (text, place, saying) in [
        (format!("{MANIFEST}surces = []\n"), "spvd.toml:4:1", "unknown field `surces`"),
        (format!("{MANIFEST}target-env = \"dx12\"\n"), "spvd.toml:4:14", "unknown target environment"),
        (MANIFEST.replace("*.ll", "[a.ll"), "spvd.toml:3:12", "unclosed"),
        (MANIFEST.replace("*.ll", "**/*.ll"), "src/x/a.ll:1:1", "two modules have the output out/a.spv"),
        (MANIFEST.replace("*.ll", "absent.ll"), "src/absent.ll:1:1", "cannot read"),
        (MANIFEST.replace("out-dir", "#"), "spvd.toml:1:1", "no `out-dir`"),
        (format!("{MANIFEST}[frontend.cl]\ncommand = \"cc {{input}}\"\n"), "spvd.toml:5:11", "expected a sequence"),
        (format!("{MANIFEST}[frontend.cl]\ncommand = []\n"), "spvd.toml:5:11", "`{input}`"),
    ] {
        here.write("spvd.toml", text);
        here.run("spvd build").exits(1, place).exits(1, saying);
    }
    assert!(!here.path("out").exists());
}

#[test]
fn a_library_edit_is_lowered_once_and_rewrites_only_its_users() {
    let here =
        Sandbox::with(&[("spvd.toml", &linking()), ("lib/noise.ll", &library(&[("rare", "add"), ("common", "add")]))]);
    let uses_rare = |n: u32| n.is_multiple_of(10);
    for n in 0..200 {
        here.write(&format!("src/{n}.ll"), user_of(if uses_rare(n) { "rare" } else { "common" }, n));
    }
    let watch = here.start("spvd watch --json");
    let lowered = || (0..200).map(|_| watch.next()["executed"]["lower"].as_u64().unwrap()).sum::<u64>();
    assert_eq!(lowered(), 202);
    assert_eq!(watch.next()["event"], "ready");
    let stamps = || (0..200).map(|n| here.stamp(&format!("out/{n}.spv"))).collect::<Vec<_>>();
    let before = stamps();

    here.save("lib/noise.ll", library(&[("rare", "mul"), ("common", "add")]));
    assert_eq!(lowered(), 1);
    let rewritten: Vec<bool> = stamps().iter().zip(&before).map(|(now, before)| now != before).collect();
    assert_eq!(rewritten, (0..200).map(uses_rare).collect::<Vec<_>>());
    let warm = here.read("out/10.spv");
    here.run("spvd build").succeeds();
    assert!(here.read("out/10.spv") == warm);
}

#[test]
fn named_sources_are_watched_even_while_they_are_missing() {
    let manifest = MANIFEST.replace("src/*.ll", "src/a.ll\", \"later/b.ll");
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("src/a.ll", &kernel(1))]);
    let watch = here.start("spvd watch --json");
    assert_eq!(watch.until_ready(), ["built a", "failed b"]);
    here.write("later/b.ll", kernel(2));
    watch.expect("built", "b");
    here.remove("src/a.ll");
    watch.expect("removed", "a");
    here.save("src/a.ll", kernel(3));
    watch.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(3));
}

#[test]
fn a_missing_library_fails_its_users_until_it_comes() {
    let here = Sandbox::with(&[("spvd.toml", &linking()), ("src/a.ll", &user_of("f", 1))]);
    let watch = here.start("spvd watch --json");
    assert_eq!(watch.until_ready(), ["failed a"]);
    here.write("lib/noise.ll", library(&[("f", "add")]));
    watch.expect("built", "a");
    here.remove("lib/noise.ll");
    assert!(message(&watch.expect("failed", "a")).contains("cannot read lib/noise.ll"));
}

#[test]
fn a_changed_manifest_is_reloaded_and_a_broken_one_is_not() {
    let here = Sandbox::with(&[("spvd.toml", MANIFEST), ("src/a.ll", &kernel(1)), ("more/b.ll", &kernel(2))]);
    let watch = here.start("spvd watch --json").once_ready();
    here.save("spvd.toml", format!("{MANIFEST}[[module]]\nsources = [\"more/*.ll\"]\n"));
    assert_eq!(watch.until_ready(), ["built b"]);

    for broken in ["out-dir = ", ""] {
        here.write("spvd.toml", broken);
        assert_eq!(watch.expect("failed", "spvd.toml")["diagnostics"][0]["file"], "spvd.toml");
    }
    here.save("more/b.ll", kernel(3));
    watch.expect("built", "b");

    here.save("spvd.toml", format!("{MANIFEST}strip = true\n"));
    assert_eq!(watch.until_ready(), ["built a", "removed b"]);
    assert!(here.read("out/a.spv") == here.run("spvd build src/a.ll --strip -o -").stdout);
    here.save("more/b.ll", kernel(4));
    here.save("src/c.ll", kernel(5));
    watch.expect("built", "c");
}

#[test]
fn a_new_source_does_not_take_an_output_from_another() {
    let here = Sandbox::with(&[("spvd.toml", &MANIFEST.replace("*.ll", "**/*.ll")), ("src/a.ll", &kernel(1))]);
    let watch = here.start("spvd watch --json").once_ready();
    here.write("src/x/a.ll", kernel(2));
    assert!(message(&watch.expect("failed", "a")).contains("two modules"));
    here.assert_built_from("out/a.spv", &kernel(1));
    here.remove("src/a.ll");
    watch.expect("built", "a");
    here.assert_built_from("out/a.spv", &kernel(2));
}

#[test]
fn explain_names_the_edit_behind_each_recomputation() {
    let here = Sandbox::with(&[("spvd.toml", &linking()), ("src/a.ll", &user_of("noise", 1))]);
    here.write("lib/noise.ll", library(&[("noise", "add"), ("other", "add")]));
    let watch = here.start("spvd watch --json").once_ready();
    here.save("lib/noise.ll", library(&[("noise", "mul"), ("other", "add")]));
    watch.expect("built", "a");
    for name in ["out/a.spv", "a"] {
        let explained = here.run(&format!("spvctl explain {name}")).succeeds();
        let text = explained.text();
        assert!(text.contains("lower   @noise, because of @noise in lib/noise.ll"), "{text}");
        assert!(!text.contains("@main") && !text.contains("@other"), "{text}");
    }
    here.run("spvctl explain out/b.spv").exits(1, "no such module");
}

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
fn one_source_may_give_several_forms() {
    let both = format!("{MANIFEST}[[module]]\nsources = [\"src/a.ll\"]\nemit = \"asm\"\n");
    let here = Sandbox::with(&[("spvd.toml", &both), ("src/a.ll", &kernel(1))]);
    let watch = here.start("spvd watch --json");
    assert_eq!(watch.until_ready(), ["built a", "built a"]);
    here.save("src/a.ll", kernel(77));
    watch.expect_all(&["built a", "built a"]);
    here.assert_built_from("out/a.spv", &kernel(77));
    assert!(here.text("out/a.spvasm").contains(" 77"));

    // The module lives on, so it is not `removed`.
    for (manifest, events) in [(&*both.replace("asm", "c"), &["built a"][..]), (MANIFEST, &[]), (&both, &["built a"])] {
        here.save("spvd.toml", manifest);
        assert_eq!(watch.until_ready(), events);
    }
    here.remove("src/a.ll");
    watch.expect_all(&["removed a", "removed a"]);
}

#[test]
fn modules_that_share_a_name_are_all_reflected() {
    let manifest = format!("{MANIFEST}[[module]]\nsources = [\"two/*.ll\"]\nemit = \"c\"\n");
    let other = kernel(2).replace("@main", "@other");
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("src/a.ll", &kernel(1)), ("two/a.ll", &other)]);
    let built = here.run("spvd build --reflect -").succeeds();
    let entry = |key| built.json()[key]["entry_points"][0]["name"].clone();
    assert_eq!(["./a.spv", "./a.h", "a"].map(entry), ["main", "other", "other"]);
    let _watch = here.start("spvd watch --json --reflect all.json").once_ready();
    assert_eq!(here.text("all.json"), built.text());
}

#[test]
fn a_manifest_that_was_refused_for_a_clash_is_taken_once_that_is_mended() {
    for (option, moved) in [("", "src"), ("", "more"), ("--poll", "more")] {
        let here = Sandbox::with(&[("spvd.toml", MANIFEST), ("src/a.ll", &kernel(1)), ("more/a.ll", &kernel(2))]);
        let watch = here.start(&format!("spvd watch --json {option}")).once_ready();
        here.save("spvd.toml", MANIFEST.replace("src/*", "{src,more}/*"));
        assert!(message(&watch.expect("failed", "spvd.toml")).contains("two modules"));
        here.rename(&format!("{moved}/a.ll"), &format!("{moved}/b.ll"));
        assert!(watch.until_ready().contains(&"built b".to_owned()));
        while here.read("out/a.spv") == here.read("out/b.spv") {
            watch.expect("built", "a");
        }
        assert_eq!(here.start("spvctl events --json").until_ready(), ["built a", "built b"]);
    }
}

#[test]
fn faults_stand_for_later_subscribers_until_they_are_mended() {
    let manifest = MANIFEST.replace("src/*.ll", "src/**/*.ll\", \"typo.ll");
    let here = Sandbox::with(&[("spvd.toml", &manifest), ("src/a.ll", &kernel(1)), ("blocked", "")]);
    here.run("spvctl watch --reflect blocked/all.json").exits(0, "typo.ll:1:1").exits(0, "cannot write");
    let state = || here.start("spvctl events --json").until_ready();
    let events = here.start("spvctl events --json").once_ready();
    here.write("src/x/a.ll", kernel(2));
    events.expect("failed", "a");
    assert_eq!(state(), ["built a", "failed a", "failed spvd.toml", "failed typo"]);

    here.remove("src/x/a.ll");
    here.remove("blocked");
    here.save("typo.ll", kernel(3));
    events.expect("built", "typo");
    assert_eq!(state(), ["built a", "built typo"]);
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

#[test]
fn a_clash_outlasts_a_save_that_moves_its_source_away() {
    let here = Sandbox::with(&[("spvd.toml", MANIFEST), ("src/a.ll", &kernel(1)), ("more/a.ll", &kernel(2))]);
    let watch = here.start("spvd watch --json").once_ready();
    here.save("spvd.toml", MANIFEST.replace("src/*", "{src,more}/*"));
    watch.expect("failed", "spvd.toml");
    here.rename("src/a.ll", "src/a.ll~");
    here.write("src/a.ll", kernel(3));
    while here.read("out/a.spv") != here.clean_build(&kernel(3)) {
        watch.expect("built", "a");
    }
    assert!(here.start("spvctl events --json").until_ready().contains(&"failed spvd.toml".to_owned()));
}

#[test]
fn a_pattern_does_not_find_the_summaries() {
    let here = Sandbox::with(&[("spvd.toml", &MANIFEST.replace("*.ll", "*")), ("src/a.ll", &kernel(1))]);
    for _ in 0..2 {
        here.run("spvd build --reflect src/all.json --depfile src/all.d").succeeds();
    }
    assert_eq!(here.list("out"), ["a.spv"]);
}

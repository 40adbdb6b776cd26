//! Permutations, their names, and the pack that ships them.

use std::io::{Cursor, ErrorKind};

use serde_json::json;
use spvd_client::pack::Pack;
use spvd_tests::{to_words, tools};

use crate::support::{Sandbox, including, kernel};

const AXES: &str = "permutations = { N = [1, 2], UNUSED = [false, true] }";

fn project(keys: &str) -> Sandbox {
    Sandbox::preprocessed(keys, "", &[("src/a.frag.pp", &including("empty.h", "N")), ("engine/empty.h", "\n")])
}

#[test]
fn each_combination_is_a_module_and_equal_ones_share_a_compile() {
    let here = project(AXES);
    let built = here.run("spvd build --json -j 1").succeeds();
    let events: Vec<serde_json::Value> = built.text().lines().map(|line| line.parse().unwrap()).collect();
    let names = ["1.UNUSED-0", "1.UNUSED-1", "2.UNUSED-0", "2.UNUSED-1"].map(|it| format!("a.frag.N-{it}"));
    assert_eq!(here.list("out"), names.clone().map(|name| name + ".spv"));
    here.assert_built_from("out/a.frag.N-2.UNUSED-0.spv", &kernel(2));

    let [one, same, two, _] = names.map(|name| events.iter().find(|event| event["module"] == name).unwrap());
    assert!(one["digest"] == same["digest"] && one["digest"] != two["digest"] && one["digest"].is_string());
    assert_eq!(json!([same["shader"], same["permutation"]]), json!(["a.frag", {"N": "1", "UNUSED": "1"}]));
    assert_eq!(events.iter().map(|event| event["executed"]["lower"].as_u64().unwrap()).sum::<u64>(), 2);
}

#[test]
fn a_name_can_be_set_and_the_command_line_pins_a_macro() {
    let here = project(&format!("{AXES}\nname = \"{{stage}}/{{stem}}_n{{N}}_{{UNUSED}}\""));
    here.run("spvd build -DN=5").succeeds();
    assert_eq!(here.list("out/frag"), ["a_n5_0.spv", "a_n5_1.spv"]);
    here.assert_built_from("out/frag/a_n5_0.spv", &kernel(5));
    project(&format!("{AXES}\nname = \"{{stem}}{{N}}\"")).run("spvd build").exits(1, "two modules have the output");
}

#[test]
fn defines_and_includes_reach_a_rule_as_text() {
    let here = project("defines = { M = \"3 ; $(x) {output}\" }\ninclude = [\"more headers\"]");
    here.write("src/a.frag.pp", including("m.h", "3") + "; M\n");
    here.write("more headers/m.h", "\n");
    here.run("spvd build").succeeds();
    here.assert_built_from("out/a.frag.spv", &kernel(3));
    here.run("spvd build --entry other").exits(1, "has no `{entry}`");
    here.run("spvd build -D1X").exits(2, "not the name of a macro");
}

#[test]
fn wrong_keys_are_located() {
    let many: String = (0..17).map(|n| format!("M{n} = [0, 1],")).collect();
    for (keys, saying) in [
        ("permutations = { N = [] }", "at least one value"),
        ("permutations = { N = [1, \"1\"] }", "a value twice"),
        ("permutations = { N = [[1]] }", "a macro's value"),
        (&format!("permutations = {{ {many} Z = [0] }}"), "over 65536 permutations"),
        ("defines = { N = \"1\\n#error\" }", "more than one line"),
        ("name = \"../{stem}\"", "inside `out-dir`"),
        ("name = \"{FOG}\"", "unknown placeholder"),
        ("stage = \"mesh\"", "unknown variant"),
        ("register-shift = { x = 1 }", "unknown variant"),
        ("exclude = [\"[\"]", "unclosed"),
    ] {
        project(keys).run("spvd build").exits(1, saying).exits(1, "spvd.toml:4:");
    }
}

#[test]
fn a_watch_adds_and_removes_permutations() {
    let here = project("permutations = { N = [1, 2] }");
    let watch = here.start("spvd watch --json").once_ready();
    here.save("spvd.toml", here.text("spvd.toml").replace("[1, 2]", "[2, 3]"));
    assert_eq!(watch.until_ready(), ["built a.frag.N-3", "removed a.frag.N-1"]);
}

#[test]
fn a_pack_holds_each_module_once_and_is_read_by_name_and_permutation() {
    let here = project(AXES);
    here.write("spvd.toml", format!("pack = \"game.pack\"\n{}", here.text("spvd.toml")));
    here.run("spvd build").succeeds();
    let listing = tools::run(here.command("cmake -E tar tf game.pack").env("LC_ALL", "C"));
    assert_eq!(["spirv/", "reflection/", "index.json"].map(|part| listing.matches(part).count()), [2, 1, 1]);

    let pack = Pack::open(here.path("game.pack")).unwrap();
    let module = pack.load("a.frag", &[("UNUSED", "1"), ("N", "2")]).unwrap();
    assert!(
        module.words == to_words(&here.clean_build(&kernel(2))) && module.reflection.entry_points[0].name == "main"
    );
    assert_eq!((pack.entries().len(), pack.load(&module.module, &[]).unwrap()), (4, module));
    assert_eq!(pack.load("a.frag", &[("N", "2")]).unwrap_err().kind(), ErrorKind::NotFound);

    let _watch = here.start("spvd watch --json --pack watched.pack").once_ready();
    assert!(here.read("watched.pack") == here.read("game.pack"));
}

#[test]
fn a_damaged_pack_gives_an_error_and_never_other_words() {
    let here = Sandbox::with(&[("a.ll", &kernel(1))]);
    let bytes = here.run("spvd build a.ll --pack -").succeeds().stdout;
    let load = |bytes: Vec<u8>| Pack::new(Cursor::new(bytes))?.load("a", &[]);
    let sound = load(bytes.clone()).unwrap();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        assert!(load(flipped).map_or(true, |module| module == sound), "byte {at}");
        assert!(load(bytes[..at].to_vec()).map_or(true, |module| module == sound), "{at} bytes");
    }
}

#[test]
fn a_pack_of_version_1_opens() {
    let pack = Pack::new(Cursor::new(include_bytes!("version-1.pack"))).unwrap();
    let module = pack.load("a.frag", &[("N", "2"), ("UNUSED", "0")]).unwrap();
    spvd_tests::validate(&module.words, "opencl2.0");
    assert_eq!((&*module.module, module.reflection.entry_points[0].arguments.len()), ("a.frag.N-2.UNUSED-0", 1));
}

#[test]
fn a_new_watch_keeps_a_failing_module_in_the_pack() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/b.ll", &kernel(2))]);
    here.run("spvd build src -o out --pack game.pack").succeeds();
    let good = here.read("game.pack");
    here.write("src/b.ll", "broken");
    let _watch = here.start("spvd watch src -o out --pack game.pack --json").once_ready();
    assert!(here.read("game.pack") == good);
}

#[test]
fn empty_placeholders_keep_a_name_in_its_folder() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1))]);
    let elsewhere = here.path("elsewhere");
    here.run(&format!("spvd build src -o out --name {{dir}}/_{{stage}}{}/{{stem}}", elsewhere.display())).succeeds();
    assert!(!elsewhere.exists() && here.path(&format!("out{}/a.spv", elsewhere.display())).exists());
}

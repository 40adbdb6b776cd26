//! Nothing that a build read is ever written.

use std::{fs, os::unix::fs::symlink};

use crate::support::{Sandbox, including, kernel, message};

const HEADER: &str = "#define N 3\n";

#[test]
fn no_output_or_summary_replaces_a_header_or_a_script() {
    for program in ["spvd", "spvctl"] {
        let here = Sandbox::preprocessed("", "", &[("src/a.pp", &including("a.h", "N")), ("src/a.h", HEADER)]);
        symlink("src/a.h", here.path("soft")).unwrap();
        symlink("src", here.path("folder")).unwrap();
        fs::hard_link(here.path("src/a.h"), here.path("hard")).unwrap();
        let before = (here.tree("src"), here.text("pp.sh"));
        for victim in ["src/a.h", "soft", "hard", "folder/a.h", "pp.sh"] {
            for option in ["-o", "-o a.spv --depfile", "-o a.spv --reflect", "-o a.spv --pack"] {
                here.run(&format!("{program} build src/a.pp {option} {victim}")).exits(1, "this build reads");
            }
        }
        here.run(&format!("{program} build src/a.pp --emit c")).exits(1, "cannot write src/a.h");
        assert!((here.tree("src"), here.text("pp.sh")) == before);
    }
}

#[test]
fn a_header_is_safe_from_a_module_that_is_built_before_its_reader() {
    let files = [("src/a.ll", &*kernel(1)), ("src/z.pp", &including("a.h", "N")), ("src/a.h", HEADER)];
    let here = Sandbox::preprocessed("", "", &files);
    let arguments = "src -o src --emit c --manifest spvd.toml";
    here.run(&format!("spvd build {arguments}")).exits(1, "cannot write src/a.h");
    assert_eq!(here.start(&format!("spvd watch {arguments} --json")).until_ready(), ["built z", "failed a"]);
    assert_eq!(here.text("src/a.h"), HEADER);
}

#[test]
fn an_output_does_not_come_to_hide_a_header() {
    let here = Sandbox::preprocessed("", "", &[("src/a.pp", &including("a.h", "N")), ("engine/a.h", HEADER)]);
    here.run("spvd build src/a.pp --emit c").exits(1, "looks for a header there");
    assert!(!here.path("src/a.h").exists());
}

#[test]
fn a_strangers_header_is_kept_where_a_rule_does_not_say_what_it_reads() {
    let rule = "[frontend.pp]\ncommand = [\"cc\", \"-E\", \"-P\", \"-x\", \"c\", \"{input}\"]\n";
    let here = Sandbox::with(&[("spvd.toml", rule), ("a.pp", &including("a.h", "N")), ("a.h", HEADER)]);
    here.run("spvd build a.pp --emit c").exits(1, "spvd did not write it");
    assert_eq!(here.text("a.h"), HEADER);
    for _ in 0..2 {
        here.run("spvd build a.pp --emit c -o own.h").succeeds();
    }
}

#[test]
fn a_directory_build_writes_through_no_link_to_a_source() {
    let here = Sandbox::with(&[("src/a.ll", &kernel(1)), ("src/b.ll", &kernel(2)), ("out/keep", "")]);
    symlink("../src/b.ll", here.path("out/a.spv")).unwrap();
    here.run("spvd build src -o out").exits(1, "it is src/b.ll");
    let watch = here.watch();
    here.save("src/a.ll", kernel(3));
    assert!(message(&watch.expect("failed", "a")).contains("this build reads"));
    assert_eq!(here.text("src/b.ll"), kernel(2));
}

#[test]
fn a_header_that_only_other_macros_include_is_safe() {
    let source = format!("#if FOG\n#include \"a.h\"\n#endif\n{}", kernel(1));
    let here = Sandbox::preprocessed("", "", &[("src/a.pp", &source), ("src/a.h", HEADER)]);
    here.run("spvd build src/a.pp --emit c").exits(1, "cannot write src/a.h");
    assert_eq!(here.text("src/a.h"), HEADER);
}

//! `build`, which must be the same in `spvd` and in `spvctl`, and `spvd reflect`.

use std::os::unix::fs::symlink;

use serde_json::json;
use spvd_tests::{to_words, validate};

use crate::support::{BROKEN, Outcome, Sandbox, kernel, library, user_of};

/// Runs a check with each program, in a fresh copy of the files.
fn with_both(files: &[(&str, &str)], check: impl Fn(&Sandbox, &str)) {
    ["spvd", "spvctl"].into_iter().for_each(|program| check(&Sandbox::with(files), program));
}

#[test]
fn a_file_gives_a_valid_module_beside_it() {
    with_both(&[("a.ll", &kernel(1))], |here, program| {
        assert_eq!(here.run(&format!("{program} build a.ll")).succeeds().text(), "");
        validate(&to_words(&here.read("a.spv")), "opencl2.0");
        here.assert_built_from("a.spv", &kernel(1));
    });
}

#[test]
fn a_dash_is_standard_input_or_output() {
    with_both(&[("a.ll", &kernel(1))], |here, program| {
        let piped = Outcome::of(&mut here.command(&format!("{program} build -")), &kernel(1)).succeeds();
        assert_eq!(piped.stdout, here.run(&format!("{program} build a.ll -o -")).succeeds().stdout);
        let device = Outcome::of(&mut here.command(&format!("{program} build /dev/stdin -o /dev/stdout")), &kernel(1));
        assert_eq!(device.succeeds().stdout, piped.stdout);
        Outcome::of(&mut here.command(&format!("{program} build -")), BROKEN).exits(1, " <stdin>:2:");
    });
}

#[test]
fn several_files_are_linked() {
    with_both(&[("a.ll", &user_of("f", 1)), ("f.ll", &library(&[("f", "mul")]))], |here, program| {
        here.run(&format!("{program} build a.ll f.ll --emit asm --validate")).succeeds();
        assert!(here.text("a.spvasm").contains("OpIMul"));
    });
}

#[test]
fn a_clash_of_definitions_names_both_files() {
    let files = [("a.ll", &*library(&[("f", "add")])), ("b.ll", &library(&[("f", "mul")]))];
    with_both(&files, |here, program| {
        here.run(&format!("{program} build a.ll b.ll")).exits(1, " a.ll:2:").exits(1, " b.ll:2:");
    });
}

#[test]
fn a_directory_is_mirrored_and_a_broken_file_stops_no_other() {
    let (one, two) = (kernel(1), kernel(2));
    let files = [("src/a.ll", &*one), ("src/x/b.c.ll", &two), ("src/bad.ll", BROKEN), ("src/notes.txt", "")];
    with_both(&files, |here, program| {
        here.run(&format!("{program} build src -o out -j 2")).exits(1, " src/bad.ll:2:");
        assert_eq!(here.list("out"), ["a.spv", "x"]);
        here.assert_built_from("out/x/b.c.spv", &two);
    });
}

#[test]
fn a_refusal_shows_the_line_and_keeps_the_old_output() {
    with_both(&[("a.ll", BROKEN), ("a.spv", "old")], |here, program| {
        here.run(&format!("{program} build a.ll")).exits(1, " a.ll:2:16").exits(1, "%x = add i32 %undefined, 1");
        here.run(&format!("{program} build ./a.ll")).exits(1, " ./a.ll:2:16");
        let absolute = here.path("a.ll").display().to_string();
        here.run(&format!("{program} build {absolute}")).exits(1, &format!(" {absolute}:2:16"));
        here.run(&format!("{program} build absent.ll")).exits(1, "cannot read absent.ll");
        assert_eq!(here.text("a.spv"), "old");
    });
}

#[test]
fn a_source_over_the_limit_is_refused_unread() {
    with_both(&[], |here, program| {
        std::fs::File::create(here.path("huge.ll")).unwrap().set_len(1 << 40).unwrap();
        here.run(&format!("{program} build huge.ll")).exits(1, "over the limit of 1024 MiB");
    });
}

#[test]
fn wrong_usage_exits_2() {
    with_both(&[("src/a.ll", &kernel(1))], |here, program| {
        for (arguments, saying) in [
            ("", "no spvd.toml"),
            ("src", "needs -o"),
            ("src src/a.ll -o out", "the only input"),
            ("src/a.ll --target-env vulkan9", "vulkan1.3"),
            ("src/a.ll --emit pdf", "pdf"),
            ("src/a.ll -j 0", "-j"),
            ("src/a.ll -o src/a.ll", "is an input"),
            ("src/a.ll ./src/a.ll", "named twice"),
            ("src/a.ll -o - --json", "standard output"),
        ] {
            here.run(&format!("{program} build {arguments}")).exits(2, saying);
        }
    });
}

#[test]
fn nothing_is_overwritten_under_another_spelling() {
    with_both(&[("a.ll", &kernel(1)), ("s/b.ll", &kernel(2))], |here, program| {
        for (link, target) in [("here", "."), ("link.spv", "a.ll"), ("dangling", "a.spv")] {
            symlink(target, here.path(link)).unwrap();
        }
        for (arguments, saying) in [
            ("a.ll -o here/a.ll", "is an input"),
            ("a.ll -o s/../a.ll", "is an input"),
            ("a.ll -o new/../a.ll", "is an input"),
            ("a.ll -o link.spv", "is an input"),
            ("s -o out --depfile here/s/b.ll", "is an input"),
            ("a.ll --reflect a.spv", "written twice"),
            ("a.ll --reflect dangling", "written twice"),
            ("a.ll --reflect x --depfile here/x", "written twice"),
            ("s -o out --reflect here/out/b.spv", "written twice"),
            ("a.ll -o new/", "names a directory"),
            ("s -o out --reflect new/", "names a directory"),
        ] {
            for command in ["build", "watch"] {
                here.run(&format!("{program} {command} {arguments}")).exits(2, saying);
            }
        }
        assert_eq!(here.text("a.ll"), kernel(1));
        assert!(["a.spv", "new", "out", "x"].iter().all(|name| !here.path(name).exists()));
        here.run(&format!("{program} build a.ll -o /dev/null --reflect /dev/null")).succeeds();
        here.run(&format!("{program} build s -o out/")).succeeds();
    });
}

#[test]
fn json_reports_each_module() {
    with_both(&[("a.ll", &kernel(1)), ("bad.ll", BROKEN)], |here, program| {
        let build = || here.run(&format!("{program} build a.ll -o out/a.spv --json")).succeeds().json();
        let event = build();
        for (key, value) in [("event", json!("built")), ("module", json!("a")), ("output", json!("out/a.spv"))] {
            assert_eq!(event[key], value);
        }
        assert!(event["changed"] == true && event["executed"]["lower"] == 1 && event["micros"].is_u64(), "{event}");
        assert_eq!(build()["changed"], false);
        let failure = here.run(&format!("{program} build bad.ll --json")).exits(1, "bad.ll:2:16").json();
        let found = &failure["diagnostics"][0];
        assert_eq!(
            json!([failure["event"], found["file"], found["line"], found["column"]]),
            json!(["failed", "bad.ll", 2, 16])
        );
    });
}

#[test]
fn options_reach_the_compiler() {
    with_both(&[("a.ll", &kernel(1))], |here, program| {
        let assembly = |options| here.run(&format!("{program} build a.ll -o - --emit asm {options}")).succeeds();
        assert!(assembly("").text().contains("OpName"));
        assert!(!assembly("--strip").text().contains("OpName"));
        let binary = here.run(&format!("{program} build a.ll -o - --target-env spv1.4")).succeeds().stdout;
        validate(&to_words(&binary), "spv1.4");
        assert_eq!(to_words(&binary)[1], 0x0001_0400);
    });
}

#[test]
fn every_target_can_be_validated() {
    let shader = r#"define void @main() "hlsl.shader"="compute" { ret void }"#;
    let here = Sandbox::with(&[("kernel.ll", &kernel(1)), ("shader.ll", shader)]);
    for env in spvd_queries::TargetEnv::names() {
        let input = if env.starts_with("vulkan") || env == "webgpu" { "shader.ll" } else { "kernel.ll" };
        here.run(&format!("spvd build {input} --target-env {env} --validate")).succeeds();
    }
}

#[test]
fn lines_and_unused_bindings_are_kept_on_request() {
    let shader = r#"define void @main() "hlsl.shader"="compute" {
  call target("spirv.Sampler") @llvm.spv.resource.handlefrombinding(i32 0, i32 7, i32 1, i32 0, ptr null)
  ret void, !dbg !0
}
!0 = !DILocation(line: 12, column: 3, scope: !1)
!1 = distinct !DISubprogram(name: "main", file: !2)
!2 = !DIFile(filename: "a.hlsl", directory: "")"#;
    with_both(&[("a.ll", shader)], |here, program| {
        for (flag, text) in [("-g", "OpLine"), ("--preserve-bindings", "Binding 7")] {
            let shows = |flag| {
                here.run(&format!("{program} build a.ll -o - --emit asm --validate {flag}"))
                    .succeeds()
                    .text()
                    .contains(text)
            };
            assert_eq!([shows(""), shows(flag)], [false, true], "{flag}");
        }
    });
}

#[test]
fn c_and_rust_sources_hold_the_words() {
    let c = "#include <stdio.h>\n#include \"2d-blur.h\"\n\
             int main(void) { return !fwrite(module_2d_blur_spv, sizeof module_2d_blur_spv, 1, stdout); }\n";
    let rust = "include!(\"2d-blur.rs\");\nfn main() {\n\
                let bytes: Vec<u8> = MODULE_2D_BLUR_SPV.iter().flat_map(|word| word.to_le_bytes()).collect();\n\
                std::io::Write::write_all(&mut std::io::stdout(), &bytes).unwrap();\n}\n";
    let here = Sandbox::with(&[("2d-blur.ll", &kernel(1)), ("main.c", c), ("main.rs", rust)]);
    for (form, compile) in [("c", "cc -Wall -Werror main.c -o main"), ("rust", "rustc -Dwarnings main.rs -o main")] {
        here.run(&format!("spvd build 2d-blur.ll --emit {form}")).succeeds();
        here.run(compile).succeeds();
        assert_eq!(Outcome::of(&mut here.shell("./main"), "").stdout, here.clean_build(&kernel(1)));
    }
}

#[test]
fn reflection_is_printed_or_written() {
    with_both(&[("src/a.ll", &kernel(1))], |here, program| {
        let printed = here.run("spvd reflect src/a.ll").succeeds();
        assert_eq!(printed.json()["entry_points"][0]["name"], "main");
        assert_eq!(here.list("src"), ["a.ll"]);
        here.run(&format!("{program} build src/a.ll --reflect a.json")).succeeds();
        assert_eq!(here.text("a.json"), printed.text());
        let all = here.run(&format!("{program} build src -o out --reflect -")).succeeds();
        assert_eq!(all.json(), json!({ "a": printed.json() }));
    });
}

#[test]
fn a_depfile_escapes_names_for_make() {
    with_both(&[("a $#.ll", &kernel(1))], |here, program| {
        let mut command = here.command(&format!("{program} build --depfile a.d"));
        Outcome::of(command.args(["a $#.ll", "-o", "o ut.spv"]), "").succeeds();
        assert_eq!(here.text("a.d"), "o\\ ut.spv: a\\ $$\\#.ll\n");
    });
}

#[test]
fn a_depfile_holds_no_name_that_make_would_misread() {
    with_both(&[("50%.ll", &kernel(1))], |here, program| {
        here.run(&format!("{program} build 50%.ll --depfile a.d")).succeeds();
        assert_eq!(here.text("a.d"), "50\\%.spv: 50%.ll\n");
        for name in ["v=1.ll", "x!=y.ll", "a;b.ll", "a(b)", "a&"] {
            here.write(name, kernel(1));
            here.run(&format!("{program} build {name} -o a.spv --depfile b.d")).exits(1, "no way to spell");
            assert!(!here.path("b.d").exists());
        }
    });
}

#[test]
fn validation_needs_spirv_val_and_heeds_it() {
    with_both(&[("a.ll", &kernel(1))], |here, program| {
        let build =
            || Outcome::of(here.command(&format!("{program} build a.ll --validate")).env("PATH", here.path("")), "");
        build().exits(1, "cannot run `spirv-val`");
        symlink("/bin/false", here.path("spirv-val")).unwrap();
        build().exits(1, "spirv-val refuses");
        assert!(!here.path("a.spv").exists());
        here.run(&format!("{program} build a.ll --validate")).succeeds();
    });
}

#[test]
fn an_output_that_is_a_link_stays_one() {
    with_both(&[("a.ll", &kernel(1)), ("real.spv", "old")], |here, program| {
        symlink("real.spv", here.path("a.spv")).unwrap();
        here.run(&format!("{program} build a.ll")).succeeds();
        assert!(here.path("a.spv").is_symlink());
        here.assert_built_from("real.spv", &kernel(1));
    });
}

#[test]
fn both_programs_give_completions() {
    with_both(&[], |here, program| {
        for shell in ["bash", "zsh", "fish"] {
            let script = here.run(&format!("{program} completions {shell}")).succeeds();
            assert!(script.text().contains(program) && script.text().contains("preserve-bindings"));
        }
    });
}

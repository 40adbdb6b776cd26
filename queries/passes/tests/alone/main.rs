//! Each pass alone. `cases/PASS.TARGET.ll` goes through that one pass, and its snapshot shows the result.
//!
//! `INSTA_UPDATE=always cargo test -p spvd-passes` rewrites the snapshots.

mod program;

use std::{fs, path::Path};

use spvd_ir::{DataLayout, Failure, Layout, Program, print};
use spvd_passes::{Api, Convention, Dialect, Facts, Input, ModuleFacts, PASSES, Target, Version, prepare};

use self::program::OneFile;

fn target(name: &str) -> Target {
    let (api, version) = match name {
        "opencl" => (Api::OpenCl, None),
        "vulkan" => (Api::Vulkan, Some(Version(5))),
        "host" => return Target { dialect: Dialect::Host, ..target("vulkan") },
        _ => panic!("`{name}` is no target"),
    };
    Target::new(api, version, 64, DataLayout::parse("e-i64:64").unwrap())
}

/// Each function after the pass, or the reason why it is refused. Those named `trapping*` are known to trap.
fn run(pass: &str, target: &Target, text: &str) -> String {
    let position = PASSES.iter().position(|known| known.name == pass).expect("the file is named after a pass");
    let program = &OneFile::new(text);
    let (layout, held_by) = (&Layout::new(program.pool(), &target.data_layout), &|_| Ok(Vec::new()));
    let facts_of = |(symbol, _)| (symbol, Facts::of(program, layout, symbol, program.header(symbol)).unwrap());
    let facts: Vec<_> = program.functions().into_iter().map(facts_of).collect();
    let convention_of = &|symbol| Ok(Convention::of(symbol, &|it| facts.iter().find(|row| row.0 == it)?.1.as_ref()));
    let is_trapping = |&symbol: &_| program.header(symbol).name.starts_with("trapping");
    let trapping = program.functions().into_iter().map(|(symbol, _)| symbol).filter(is_trapping).collect();
    let facts = &ModuleFacts { trapping, ..ModuleFacts::default() };
    let (mut refusals, mut functions) = (String::new(), Vec::new());
    for (symbol, body) in program.functions() {
        let header = program.header(symbol);
        let is_entry = header.function().is_some_and(|function| function.kernel);
        let input = Input { program, target, layout, held_by, convention_of, facts, symbol, header, is_entry };
        match prepare(&input, body, &PASSES[position..=position]) {
            Ok(prepared) => functions.push((symbol, prepared.function)),
            Err(Failure::Refused(refusal)) => refusals += &format!("; @{}: {}\n", header.name, refusal.message),
            Err(Failure::NeedsLink) => unreachable!("the file is the whole program"),
        }
    }
    refusals + &print(program, &functions.iter().map(|(symbol, function)| (*symbol, &**function)).collect::<Vec<_>>())
}

fn reprint(text: &str) -> String {
    let program = OneFile::new(text);
    print(&program, &program.functions())
}

fn without_comments(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split(';').next().unwrap().trim_end()).filter(|line| !line.is_empty()).collect()
}

#[test]
fn each_pass_does_what_its_snapshot_shows_and_its_output_reads_back() {
    insta::glob!("cases/*.ll", |path| {
        let (pass, name) = path.file_stem().unwrap().to_str().unwrap().split_once('.').unwrap();
        let output = run(pass, &target(name), &fs::read_to_string(path).unwrap());
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("after", output);
        });
        // The reader sorts blocks its own way, and drops the merge blocks that nothing reaches.
        let settled = if pass == "structurize" { reprint(&output) } else { output };
        assert_eq!(without_comments(&reprint(&settled)), without_comments(&settled));
    });
}

#[test]
fn every_pass_has_a_case() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/alone/cases");
    for pass in PASSES {
        let has_case = |target| cases.join(format!("{}.{target}.ll", pass.name)).exists();
        assert!(has_case("opencl") || has_case("vulkan") || has_case("host"), "{}", pass.name);
    }
}

#[test]
fn every_kind_of_instruction_and_constant_prints_as_it_was_read() {
    let text = include_str!("printed.ll");
    assert_eq!(without_comments(&reprint(text)), without_comments(text));
}

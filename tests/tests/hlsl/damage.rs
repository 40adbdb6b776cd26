//! A shader in the middle of an edit must be refused or prepared, and never panic.

use std::{fs, io, path::Path, sync::Arc};

use spvd_hlsl::{Options, Stage};
use spvd_tests::tools;

fn prepare(text: &str) -> Result<(), String> {
    let header = fs::read(tools::workspace().join("tests/tests/hlsl/programs/check.hlsli")).unwrap();
    let mut read = |path: &Path| -> io::Result<Arc<[u8]>> {
        Ok(if path.ends_with("a.hlsl") { text.as_bytes() } else { &header }.into())
    };
    let options = Options { stage: Some(Stage::Compute), preserve_bindings: true, ..Options::default() };
    spvd_hlsl::prepare(Path::new("a.hlsl"), &options, &mut read).map(drop).map_err(|failure| failure.diagnostic.message)
}

#[test]
fn no_edit_panics() {
    let folder = fs::read_dir(tools::workspace().join("tests/tests/hlsl/programs")).unwrap();
    let mut sources: Vec<_> = folder.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    sources.sort();
    for seed in spvd_tests::seeds(0..400) {
        let mut random = fastrand::Rng::with_seed(seed);
        let source = random.choice(&sources).unwrap();
        let mut words: Vec<_> = source.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
        for _ in 0..random.usize(1..4) {
            let [at, other] = [(); 2].map(|()| random.usize(..words.len()));
            match random.u8(..4) {
                0 => _ = words.remove(at),
                1 => words.insert(at, words[other]),
                2 => words[at] = words[other],
                _ => words.truncate(at.max(8)),
            }
        }
        let text = words.concat();
        assert!(std::panic::catch_unwind(|| prepare(&text)).is_ok(), "seed {seed}:\n{text}");
    }
}

#[test]
fn what_nests_or_grows_without_end_is_refused() {
    let doubling: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    let structs: String = (0..40).map(|level| format!("struct S{} {{ S{level} a, b; }};\n", level + 1)).collect();
    let sources = [
        format!("int x = {}1;", "(".repeat(100_000)),
        format!("int x = {}1;", "- ".repeat(100_000)),
        format!("void f() {}{}", "{".repeat(100_000), "}".repeat(100_000)),
        format!("#if {}1\n#endif", "(".repeat(100_000)),
        format!("#define M0 ;\n{doubling}M40"),
        format!("struct S0 {{ int a; }};\n{structs}S40 s; [numthreads(1, 1, 1)] void main() {{}}"),
        "#include \"a.hlsl\"".to_owned(),
    ];
    for source in sources {
        let run = std::thread::Builder::new().stack_size(8 << 20).spawn(move || prepare(&source));
        let refusal = run.unwrap().join().unwrap().unwrap_err();
        assert!(refusal.contains("limit"), "{refusal}");
    }
}

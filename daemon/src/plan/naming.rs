//! What a module, and so its output, is called.

use std::{
    ffi::{OsStr, OsString},
    fmt::Write,
    path::{Component, MAIN_SEPARATOR, Path},
    sync::LazyLock,
};

use spvd_client::{Emit, Permutation, ShaderStage};

/// The extensions by which glslang's tools know the stages.
pub const STAGE_EXTENSIONS: [&str; 14] = [
    "vert", "frag", "comp", "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
];
const SEPARATORS: [char; 4] = ['/', '.', '-', '_'];

/// A name with placeholders, such as `{dir}/{stem}.{permutation}`.
#[derive(Clone, Debug)]
pub struct Template(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Dir,
    Stem,
    Stage,
    Entry,
    Permutation,
    Macro(String),
}

/// What the placeholders stand for.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub dir: &'a Path,
    pub stem: &'a OsStr,
    pub stage: &'a str,
    pub entry: &'a str,
    pub permutation: &'a Permutation,
}

pub static DEFAULT: LazyLock<Template> = LazyLock::new(|| {
    Template::parse("{dir}/{stem}.{stage}.{entry}.{permutation}", |_| false).expect("its placeholders are known")
});

impl Template {
    pub fn parse(text: &str, is_macro: impl Fn(&str) -> bool) -> Result<Self, String> {
        if text.is_empty() || Path::new(text).components().any(|part| !matches!(part, Component::Normal(_))) {
            return Err("a name is a path that stays inside `out-dir`".to_owned());
        }
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once('{') {
            let (placeholder, after) = after.split_once('}').ok_or("a `{` is never closed")?;
            let part = match placeholder {
                "dir" => Part::Dir,
                "stem" => Part::Stem,
                "stage" => Part::Stage,
                "entry" => Part::Entry,
                "permutation" => Part::Permutation,
                name if is_macro(name) => Part::Macro(name.to_owned()),
                _ => {
                    let known = "{dir}, {stem}, {stage}, {entry}, {permutation} and each macro of `permutations`";
                    return Err(format!("unknown placeholder `{{{placeholder}}}`; the known ones are {known}"));
                }
            };
            parts.extend([Part::Text(before.to_owned()), part]);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self(parts))
    }

    /// A placeholder that is empty takes a separator with it: the one before it, or at the start the one after.
    pub fn fill(&self, facts: Facts) -> OsString {
        let (mut name, mut text) = (OsString::new(), String::new());
        for part in &self.0 {
            let value: OsString = match part {
                Part::Text(more) => {
                    text += more;
                    continue;
                }
                Part::Dir => facts.dir.into(),
                Part::Stem => facts.stem.into(),
                Part::Stage => facts.stage.into(),
                Part::Entry => plain(facts.entry).into(),
                Part::Permutation => {
                    let pairs = facts.permutation.iter().map(|(name, value)| format!("{name}-{}", plain(value)));
                    pairs.collect::<Vec<_>>().join(".").into()
                }
                Part::Macro(name) => facts.permutation.get(name).map(|value| plain(value)).unwrap_or_default().into(),
            };
            if value.is_empty() {
                text.truncate(text.strip_suffix(SEPARATORS).unwrap_or(&text).len());
                continue;
            }
            push_text(&mut name, &std::mem::take(&mut text));
            name.push(value);
        }
        push_text(&mut name, &text);
        name
    }
}

fn push_text(name: &mut OsString, text: &str) {
    name.push(if name.is_empty() {
        text.strip_prefix(SEPARATORS).unwrap_or(text).trim_start_matches('/')
    } else {
        text
    });
}

/// A value as it can stand in a file's name, on any system and in a Makefile.
fn plain(value: &str) -> String {
    let is_kept =
        |at: usize, letter: char| letter.is_alphanumeric() || "+-".contains(letter) || letter == '.' && at > 0;
    value.char_indices().map(|(at, letter)| if is_kept(at, letter) { letter } else { '_' }).collect()
}

/// A file's name without its language and its stage, and that stage: `blur` and `frag` for `blur.frag.hlsl`.
pub fn split(file: &Path) -> (&OsStr, &'static str) {
    fn without_stage(name: &Path) -> Option<(&OsStr, &'static str)> {
        let stage = STAGE_EXTENSIONS.into_iter().find(|stage| name.extension().is_some_and(|found| found == *stage))?;
        Some((name.file_stem()?, stage))
    }
    let stem = file.file_stem().unwrap_or_default();
    without_stage(file).or_else(|| without_stage(Path::new(stem))).unwrap_or((stem, ""))
}

pub fn stage_extension(stage: Option<ShaderStage>) -> &'static str {
    match stage {
        Some(ShaderStage::Vertex) => "vert",
        Some(ShaderStage::Fragment) => "frag",
        Some(ShaderStage::Compute) => "comp",
        _ => "",
    }
}

/// A name as events show it: with `/` between directories, and `%E9` for a byte that is not UTF-8.
pub fn as_text(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text += &chunk.valid().replace(MAIN_SEPARATOR, "/");
        for byte in chunk.invalid() {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}

/// The identifier of a module's words, in the forms that have one. The suffix keeps it from being a keyword.
pub fn symbol(name: &str, form: Emit) -> Option<String> {
    if !matches!(form, Emit::C | Emit::Rust) {
        return None;
    }
    let mut symbol =
        if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "module_" }.to_owned();
    for letter in name.chars() {
        match letter {
            _ if letter.is_ascii_alphanumeric() => symbol.push(letter),
            _ if letter.is_ascii() => symbol.push('_'),
            _ => symbol += &format!("u{:04x}", u32::from(letter)),
        }
    }
    symbol += "_spv";
    Some(if form == Emit::Rust { symbol.to_uppercase() } else { symbol })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(template: &Template, file: &str, permutation: &[(&str, &str)]) -> OsString {
        let permutation = permutation.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let (file, (stem, stage)) = (Path::new(file), split(Path::new(file)));
        template.fill(Facts { dir: file.parent().unwrap(), stem, stage, entry: "", permutation: &permutation })
    }

    #[test]
    fn a_name_keeps_path_stage_and_permutation() {
        assert_eq!(name(&DEFAULT, "a/blur.frag", &[]), "a/blur.frag");
        assert_eq!(name(&DEFAULT, "a/blur.frag.hlsl", &[]), "a/blur.frag");
        assert_eq!(name(&DEFAULT, "_BlurCS.hlsl", &[("B", "f(../x)"), ("A", "-1.5")]), "_BlurCS.A--1.5.B-f_.._x_");
        let custom = Template::parse("{dir}/{stage}/{stem}_fog{FOG}", |name| name == "FOG").unwrap();
        assert_eq!(name(&custom, "a.vert", &[("FOG", "1")]), "vert/a_fog1");
        assert_eq!(name(&custom, "x/a.hlsl", &[("FOG", "0")]), "x/a_fog0");
    }

    #[test]
    fn a_wrong_template_is_refused() {
        assert!(["", "../a", "/a", "{stem", "{FOG}"].iter().all(|text| Template::parse(text, |_| false).is_err()));
    }
}

//! HLSL's intrinsics and resource types, written in HLSL. A shader gets only the items that it needs, since Clang
//! would spend most of its time on the whole.
//!
//! An item starts at a line that is not indented, and is known by the name that it defines. A macro called `METHOD_X`
//! holds the method `X` of several types, and is empty unless a word of the shader starts with `X`.

use std::{collections::BTreeSet, fmt::Write, sync::LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{lexer::is_word, scopes::Scopes, types::Type};

/// In an order in which each item follows those that it names.
const FILES: [&str; 7] = [
    include_str!("types.hlsl"),
    include_str!("maths.hlsl"),
    include_str!("matrices.hlsl"),
    include_str!("stages.hlsl"),
    include_str!("atomics.hlsl"),
    include_str!("buffers.hlsl"),
    include_str!("textures.hlsl"),
];

const METHOD: &str = "METHOD_";

/// What a shader needs that its words do not show.
pub(crate) struct Needs {
    /// The intrinsics that may be given a matrix.
    pub rowwise: BTreeSet<&'static str>,
    /// Whether an operator may be.
    pub matrix_operators: bool,
    pub is_precise: bool,
}

struct Prelude {
    items: Vec<&'static str>,
    by_name: FxHashMap<&'static str, Vec<usize>>,
}

static PRELUDE: LazyLock<Prelude> = LazyLock::new(|| {
    let mut prelude = Prelude { items: Vec::new(), by_name: FxHashMap::default() };
    for file in FILES {
        let mut rest = file;
        while !rest.is_empty() {
            let mut line_ends = rest.match_indices('\n').map(|(at, _)| at + 1);
            let item;
            (item, rest) =
                rest.split_at(line_ends.find(|&end| !rest[end..].starts_with([' ', '}'])).unwrap_or(rest.len()));
            if let Some(name) = name_of(item) {
                prelude.by_name.entry(name).or_default().push(prelude.items.len());
                prelude.items.push(item);
            }
        }
    }
    prelude
});

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii() || !is_word(letter as u8)).filter(|word| !word.is_empty())
}

/// That of a macro, a type or a function, or the first argument of a macro that defines one. `None` for a comment.
fn name_of(item: &str) -> Option<&str> {
    let after = |keyword: &str| words(item).skip_while(|&word| word != keyword).nth(1);
    match words(item).next().filter(|_| !item.starts_with("//"))? {
        "define" => after("define"),
        first if first.starts_with(|letter: char| letter.is_ascii_uppercase()) => words(item).nth(1),
        _ => match words(item).find(|word| matches!(*word, "struct" | "using" | "inline"))? {
            "inline" => words(item[item.find("inline")?..].split('(').next()?).last(),
            keyword => after(keyword),
        },
    }
}

#[cfg(test)]
pub(crate) fn defines(name: &str) -> bool {
    PRELUDE.by_name.contains_key(name)
}

/// What must stand before `shader`, which is its text as adapted.
pub(crate) fn select(shader: &str, needs: &Needs, native_16bit_types: bool) -> String {
    let Prelude { items, by_name } = &*PRELUDE;
    let own_words: FxHashSet<&str> = words(shader).collect();
    let has_word = |method: &str| own_words.iter().any(|word| word.starts_with(method));
    let is_empty_method = |name: &str| name.strip_prefix(METHOD).is_some_and(|method| !has_word(method));
    let named = shader.split("__hlsl::").skip(1).filter_map(|rest| words(rest).next());
    let mut type_names: BTreeSet<&str> =
        own_words.iter().copied().filter(|it| Type::from_name(it, true).is_some()).collect();
    let spelled = |name: &str| Type::from_name(name, native_16bit_types)?.ok();

    // Each matrix is first named by the shader, so one that names none needs nothing for them.
    let mut pending: Vec<&str> = named.collect();
    let has_matrices =
        pending.contains(&"matrix") || type_names.iter().any(|name| spelled(name).is_some_and(|it| it.is_matrix()));
    let wanted = [("matrix", true), ("operator", needs.matrix_operators), ("ROWWISE", !needs.rowwise.is_empty())];
    pending.extend(wanted.into_iter().filter(|row| row.1 && has_matrices).map(|row| row.0));
    let (mut seen, mut chosen) = (FxHashSet::default(), BTreeSet::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name) {
            continue;
        }
        type_names.extend(Type::from_name(name, true).map(|_| name));
        for &index in by_name.get(name).into_iter().flatten() {
            chosen.insert(index);
            if !is_empty_method(name) {
                pending.extend(words(items[index]).filter(|&word| word != "operator"));
            }
        }
    }

    let (scopes, mut vectors, mut matrices) = (Scopes::new(), String::new(), String::new());
    for (name, ty) in type_names.into_iter().filter_map(|name| Some((name, spelled(name)?))) {
        let spelling = scopes.spell(&ty).unwrap_or_default();
        if spelling != name {
            _ = writeln!(if ty.is_matrix() { &mut matrices } else { &mut vectors }, "typedef {spelling} {name};");
        }
    }
    let mut text = String::from(include_str!("opening.hlsl"));
    if needs.is_precise {
        text += "#pragma clang fp contract(off)\n";
    }
    _ = writeln!(text, "{vectors}namespace __hlsl {{");
    let mut macros = vec!["inline"];
    for item in chosen.into_iter().map(|index| items[index]) {
        let name = name_of(item).unwrap_or_default();
        macros.extend(item.starts_with('#').then_some(name));
        if is_empty_method(name) { _ = writeln!(text, "#define {name}(...)") } else { text += item }
    }
    needs.rowwise.iter().filter(|_| has_matrices).for_each(|name| _ = writeln!(text, "ROWWISE({name})"));
    macros.into_iter().for_each(|name| _ = writeln!(text, "#undef {name}"));
    text + "}\n" + &matrices + "#pragma clang diagnostic pop\n"
}

//! `#[spirv(STAGE)]`. The function stays as it is, and `spirv_std::__entry!` is told all that its attributes say, as JSON.

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

use crate::{
    keywords::{BUILTINS, COUNTED_MODES, MODES, STAGES, find},
    tokens::{Error, Parsed, Setting, code, colon, flat, group, inside, is, items, number, settings},
};

const CLASSES: [&str; 6] =
    ["uniform", "storage_buffer", "push_constant", "workgroup", "task_payload_workgroup_ext", "uniform_constant"];
/// The classes that a parameter's type gives it anyway.
const SAID_BY_TYPE: [&str; 2] = ["input", "output"];
const FLAGS: [&str; 7] = ["flat", "noperspective", "centroid", "sample", "invariant", "patch", "per_primitive_ext"];
const NUMBERS: [&str; 6] = ["descriptor_set", "binding", "location", "component", "index", "input_attachment_index"];

struct Parameter {
    /// As the function keeps it.
    tokens: Vec<TokenTree>,
    conditions: Vec<TokenTree>,
    settings: Vec<TokenTree>,
    /// From each `cfg_attr`: its condition, and its settings.
    conditional: Vec<(Vec<TokenTree>, Vec<TokenTree>)>,
    /// Its pattern and its type.
    declaration: Vec<TokenTree>,
}

pub fn expand(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens = flat(item.clone());
    // On a type, such as `#[spirv(matrix)]`, it changes nothing that the host can see.
    let Some(name) = tokens.iter().position(|token| is(token, "fn")).map(|at| at + 1) else { return item };
    // Lifetimes are the only generic parameters that it can have.
    let is_of_lifetimes =
        |at: usize| ["<", "'", ",", ">"].iter().any(|it| is(&tokens[at], it)) || is(&tokens[at - 1], "'");
    let open = (name + 1..tokens.len()).find(|&at| !is_of_lifetimes(at)).unwrap_or(name);
    let Some(list) = tokens.get(open).and_then(|list| inside(list, Delimiter::Parenthesis)) else {
        return Error(tokens[name].span(), "an entry point cannot be generic".into()).into_tokens();
    };
    let parameters: Vec<_> = items(&list).into_iter().map(Parameter::new).collect();
    let kept = parameters.iter().flat_map(|parameter| parameter.tokens.iter().cloned().chain(code(",")));
    let mut kept = Group::new(Delimiter::Parenthesis, kept.collect());
    kept.set_span(tokens[open].span());
    tokens[open] = kept.into();
    let wrapper = wrapper(&flat(attribute), &tokens[name], &parameters).unwrap_or_else(Error::into_tokens);
    code("#[allow(dead_code, clippy::too_many_arguments)]").into_iter().chain(tokens).chain(wrapper).collect()
}

fn wrapper(attribute: &[TokenTree], name: &TokenTree, parameters: &[Parameter]) -> Parsed<TokenStream> {
    let mut arguments = vec![name.clone(), Literal::string(&describe_entry(attribute, name.span())?).into()];
    let mut errors = TokenStream::new();
    for (index, parameter) in parameters.iter().enumerate() {
        for (conditions, settings) in parameter.variants() {
            match parameter.argument(index, &settings) {
                Ok(argument) => arguments.push(group(Delimiter::Parenthesis, conditions.into_iter().chain(argument))),
                Err(error) if parameter.conditional.is_empty() => return Err(error),
                Err(error) => errors.extend(conditions.into_iter().chain(error.into_tokens())),
            }
        }
    }
    Ok(errors.into_iter().chain(code("spirv_std::__entry!")).chain([group(Delimiter::Brace, arguments)]).collect())
}

fn place(span: Span) -> String {
    let file = span.file().replace('\\', "\\\\").replace('"', "\\\"");
    format!(r#""place":{{"file":"{file}","line":{},"column":{}}}"#, span.line(), span.column())
}

fn describe_entry(attribute: &[TokenTree], span: Span) -> Parsed<String> {
    let [stage] = &settings(attribute)?[..] else {
        return Err(Error(Span::call_site(), "expected one stage, such as `fragment`".into()));
    };
    let Some(model) = find(STAGES, &stage.name) else {
        let known: Vec<_> = STAGES.iter().map(|row| row.0).collect();
        return stage.fail(&format!("is not a stage that spvd has; those are {}", known.join(", ")));
    };
    let (mut modes, mut name) = (Vec::new(), String::new());
    for setting in settings(&stage.list)? {
        match (&*setting.name, find(MODES, &setting.name), find(COUNTED_MODES, &setting.name)) {
            ("entry_point_name", ..) if setting.text().starts_with('"') => {
                name = format!(r#""name":{},"#, setting.text())
            }
            ("threads", ..) => {
                let sizes: Option<Vec<u32>> = items(&setting.list).into_iter().map(number).collect();
                let Some(mut sizes) = sizes.filter(|sizes| (1..=3).contains(&sizes.len())) else {
                    return setting.fail("needs one to three integer literals, as in `threads(8, 8)`");
                };
                sizes.resize(3, 1);
                modes.push(("LocalSize", sizes));
            }
            (word, Some(mode), _) => {
                // `output_triangle_strip = 3` says how many vertices, too.
                if word.starts_with("output_") && !setting.value.is_empty() {
                    modes.insert(0, ("OutputVertices", vec![setting.number()?]));
                }
                modes.push((mode, Vec::new()));
            }
            (_, _, Some(mode)) => modes.push((mode, vec![setting.number()?])),
            _ => return setting.fail("is not an execution mode that spvd has"),
        }
    }
    if model == "Geometry" {
        modes.insert(0, ("Invocations", vec![1]));
    }
    // Of two entries with one key, the later counts.
    let modes: Vec<_> = modes.iter().map(|(mode, operands)| format!(r#""{mode}":{operands:?}"#)).collect();
    Ok(format!(r#"{{"entry":{{{name}"stage":"{model}","modes":{{{}}}}},{}}}"#, modes.join(","), place(span)))
}

impl Parameter {
    fn new(mut tokens: &[TokenTree]) -> Self {
        let (mut kept, mut conditions, mut settings, mut conditional) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        while let [hash, brackets, rest @ ..] = tokens
            && let Some(mut attribute) = inside(brackets, Delimiter::Bracket).filter(|_| is(hash, "#"))
        {
            let mut condition = None;
            if let [word, list] = &attribute[..]
                && let Some(list) = inside(list, Delimiter::Parenthesis).filter(|_| is(word, "cfg_attr"))
                && let [given, inner] = items(&list)[..]
                && is(&inner[0], "spirv")
            {
                // Older crates hide the attribute from the CPU's compiler, which is the one that spvd runs.
                condition = Some(given.to_vec()).filter(|_| !is(&given[0], "target_arch"));
                attribute = inner.to_vec();
            }
            match &attribute[..] {
                [word, list] if let Some(list) = inside(list, Delimiter::Parenthesis).filter(|_| is(word, "spirv")) => {
                    let list = list.into_iter().chain(code(","));
                    match condition {
                        Some(condition) => conditional.push((condition, list.collect())),
                        None => settings.extend(list),
                    }
                }
                [word, ..] if is(word, "cfg") => conditions.extend_from_slice(&tokens[..2]),
                _ => kept.extend_from_slice(&tokens[..2]),
            }
            tokens = rest;
        }
        let declaration = tokens.to_vec();
        Self { tokens: [&conditions, &kept, tokens].concat(), conditions, settings, conditional, declaration }
    }

    /// The `#[cfg]`s and the settings for each way that its `cfg_attr`s can go. Only the compiler knows which holds.
    fn variants(&self) -> Vec<(Vec<TokenTree>, Vec<TokenTree>)> {
        let mut variants = vec![(self.conditions.clone(), self.settings.clone())];
        for (condition, added) in &self.conditional {
            let cfg = |test: &str| -> Vec<TokenTree> {
                let test = code(test).into_iter().chain([group(Delimiter::Parenthesis, condition.iter().cloned())]);
                let attribute = code("cfg").into_iter().chain([group(Delimiter::Parenthesis, test)]);
                code("#").into_iter().chain([group(Delimiter::Bracket, attribute)]).collect()
            };
            let both = |(conditions, settings): (Vec<_>, Vec<_>)| {
                let with = ([&conditions[..], &cfg("all")].concat(), [&settings[..], added].concat());
                [with, ([conditions, cfg("not")].concat(), settings)]
            };
            variants = variants.into_iter().flat_map(both).collect();
        }
        variants
    }

    /// `INDEX JSON [TYPE] WAY SOURCE(ARGUMENTS)`: how the value is passed, and where it comes from.
    fn argument(&self, index: usize, given: &[TokenTree]) -> Parsed<Vec<TokenTree>> {
        let Some(colon) = colon(&self.declaration) else {
            return Err(Error(self.declaration[0].span(), "an entry point cannot be a method".into()));
        };
        let (pattern, mut ty) = (&self.declaration[colon - 1], &self.declaration[colon + 1..]);
        let name =
            if let TokenTree::Ident(name) = pattern { name.to_string().replace("r#", "") } else { String::new() };
        let mut way = "value";
        for (prefix, length, then) in [("&", 1, "shared"), ("'", 2, "shared"), ("mut", 1, "exclusive")] {
            if ty.first().is_some_and(|token| is(token, prefix)) {
                (ty, way) = (&ty[length..], then);
            }
        }
        let mut fields = vec![
            format!(r#""number":{index},"name":"{name}","is_mutable":{}"#, way == "exclusive"),
            place(pattern.span()),
        ];
        let (mut source, mut seen) = ("variable()".to_owned(), Vec::new());
        for setting in settings(given)?.into_iter().filter(|setting| !SAID_BY_TYPE.contains(&&*setting.name)) {
            let (key, value) = match &*setting.name {
                word if CLASSES.contains(&word) => ("class", format!("{word:?}")),
                word if FLAGS.contains(&word) => (word, "true".into()),
                word if NUMBERS.contains(&word) => (word, setting.number()?.to_string()),
                word if let Some(builtin) = find(BUILTINS, word) => ("builtin", format!("{builtin:?}")),
                "spec_constant" if way == "value" => {
                    source = specialization(&setting, &name)?;
                    ("class", r#""spec_constant""#.into())
                }
                "spec_constant" => return setting.fail("is passed by value"),
                _ => return setting.fail("is not a builtin, a storage class or a decoration that spvd has"),
            };
            if seen.iter().any(|known| known == key) {
                return setting.fail("contradicts or repeats what comes before it");
            }
            if matches!(&*setting.name, "uniform" | "storage_buffer") {
                source = "buffer()".into();
            }
            fields.push(format!(r#""{key}":{value}"#));
            seen.push(key.to_owned());
        }
        let head =
            [Literal::usize_unsuffixed(index).into(), Literal::string(&format!("{{{}}}", fields.join(","))).into()];
        // These have 32 bits for rust-gpu, and so for the host and the other stages.
        let (ty, way) = match (ty, way) {
            ([only], "value") if is(only, "usize") => (code("u32"), "widened"),
            ([only], "value") if is(only, "isize") => (code("i32"), "widened"),
            _ => (ty.iter().cloned().collect(), way),
        };
        let tail = [group(Delimiter::Bracket, ty)].into_iter().chain(code(&format!("{way} {source}")));
        Ok(head.into_iter().chain(tail).collect())
    }
}

fn specialization(setting: &Setting, name: &str) -> Parsed<String> {
    let (mut id, mut default) = (None, "0".to_owned());
    for part in settings(&setting.list)? {
        match &*part.name {
            "id" => id = Some(part.number()?),
            "default" if !part.value.is_empty() => default = part.text(),
            _ => return part.fail("is neither `id = N` nor `default = VALUE`"),
        }
    }
    let Some(id) = id else { return setting.fail("needs an `id`") };
    let default = match &*default {
        "true" => "1",
        "false" => "0",
        number => number,
    };
    // An integer literal would otherwise be taken for an `i32`.
    let widen = if default.contains('.') { "" } else { "as i64" };
    Ok(format!("constant({id}, {default} {widen} as f64, c{name:?})"))
}

//! `#[derive(ScalarComposite)]`.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::tokens::{Error, Parsed, code, colon, flat, inside, is, items};

const TRAIT: &str = "spirv_std::ScalarComposite";

pub fn expand(item: TokenStream) -> Parsed<TokenStream> {
    let tokens = flat(item);
    let fail = |message: &str| Error(Span::call_site(), message.into());
    let keyword = tokens
        .iter()
        .position(|token| is(token, "struct") || is(token, "enum"))
        .ok_or_else(|| fail("a union has no members to take in turn"))?;
    let (name, rest) = (&tokens[keyword + 1], &tokens[keyword + 2..]);
    let fields = rest
        .iter()
        .enumerate()
        .find_map(|(at, token)| Some((at, inside(token, Delimiter::Brace).or(inside(token, Delimiter::Parenthesis))?)));
    let (head, fields) = fields.map_or((&[][..], Vec::new()), |(at, fields)| (&rest[..at], fields));
    let body = if is(&tokens[keyword], "enum") {
        let repr = representation(&tokens[..keyword])
            .ok_or_else(|| fail("an enum needs a `#[repr]` that it converts to and from"))?;
        format!("Self::from({TRAIT}::transform({repr}::from(self), transform))")
    } else {
        let member = |(field, index): (&[TokenTree], u32)| {
            let name = colon(field).map_or(index.to_string(), |colon| field[colon - 1].to_string());
            format!("{name}: {TRAIT}::transform(self.{name}, transform),")
        };
        format!("Self {{ {} }}", items(&fields).into_iter().zip(0..).map(member).collect::<String>())
    };
    let (parameters, arguments) = generics(head);
    Ok(code(&format!(
        "impl<{parameters}> {TRAIT} for {name}<{arguments}> {{
            #[inline]
            fn transform<Transform: spirv_std::ScalarOrVectorTransform>(self, transform: &mut Transform) -> Self {{ {body} }}
        }}"
    )))
}

fn representation(attributes: &[TokenTree]) -> Option<String> {
    let mut attributes = attributes.iter().filter_map(|token| inside(token, Delimiter::Bracket));
    let repr = attributes.find(|attribute| attribute.first().is_some_and(|word| is(word, "repr")))?;
    Some(inside(repr.get(1)?, Delimiter::Parenthesis)?.last()?.to_string())
}

/// The parameters in `<...>`, each type bound by the trait, and the same as arguments.
fn generics(head: &[TokenTree]) -> (String, String) {
    let (mut parameters, mut arguments) = (String::new(), String::new());
    let inner = head.iter().rposition(|token| is(token, ">")).map_or(&[][..], |end| &head[1..end]);
    for parameter in items(inner) {
        let (text, is_constant) = (parameter.iter().cloned().collect::<TokenStream>(), is(&parameter[0], "const"));
        parameters += &match (is_constant, colon(parameter)) {
            (true, _) => format!("{text},"),
            (_, Some(_)) => format!("{text} + {TRAIT},"),
            (_, None) => format!("{text}: {TRAIT},"),
        };
        arguments += &format!("{},", parameter[usize::from(is_constant)]);
    }
    (parameters, arguments)
}

//! The little parsing and quoting that the macros need.

use proc_macro::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};

pub struct Error(pub Span, pub String);

pub type Parsed<T> = Result<T, Error>;

impl Error {
    pub fn into_tokens(self) -> TokenStream {
        let message = group(Delimiter::Brace, [Literal::string(&self.1).into()]);
        let place = |mut token: TokenTree| {
            token.set_span(self.0);
            token
        };
        code("::core::compile_error!").into_iter().chain([message]).map(place).collect()
    }
}

pub fn code(text: &str) -> TokenStream {
    text.parse().expect("the macros write valid tokens")
}

pub fn group(delimiter: Delimiter, tokens: impl IntoIterator<Item = TokenTree>) -> TokenTree {
    Group::new(delimiter, tokens.into_iter().collect()).into()
}

/// Without the invisible groups that another macro puts around what it substitutes.
pub fn flat(stream: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(inner) if inner.delimiter() == Delimiter::None => flat(inner.stream()),
        other => vec![other],
    };
    stream.into_iter().flat_map(open).collect()
}

pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(flat(group.stream())),
        _ => None,
    }
}

pub fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

pub fn is_joined(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint)
}

/// The items of a list of types, parameters or fields, whose angle brackets may hold commas too.
pub fn items(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let (mut depth, mut follows_minus) = (0, false);
    let ends_item = |token: &TokenTree| {
        depth += i32::from(is(token, "<")) - i32::from(is(token, ">") && !follows_minus);
        follows_minus = is(token, "-");
        depth == 0 && is(token, ",")
    };
    tokens.split(ends_item).filter(|item| !item.is_empty()).collect()
}

/// Where the colon before a parameter's or a field's type is.
pub fn colon(tokens: &[TokenTree]) -> Option<usize> {
    let starts_path = |at: usize| {
        is(&tokens[at], ":") && is_joined(&tokens[at]) && tokens.get(at + 1).is_some_and(|next| is(next, ":"))
    };
    (1..tokens.len()).find(|&at| is(&tokens[at], ":") && !starts_path(at) && !starts_path(at - 1))
}

/// `name`, `name = value` or `name(list)`.
pub struct Setting {
    pub name: String,
    pub span: Span,
    pub value: Vec<TokenTree>,
    pub list: Vec<TokenTree>,
}

pub fn settings(tokens: &[TokenTree]) -> Parsed<Vec<Setting>> {
    let setting = |item: &[TokenTree]| {
        let (name, span) = (item[0].to_string(), item[0].span());
        let (value, list) = match &item[1..] {
            [] => Default::default(),
            [equals, value @ ..] if is(equals, "=") && !value.is_empty() => (value.to_vec(), Vec::new()),
            [list] if let Some(list) = inside(list, Delimiter::Parenthesis) => (Vec::new(), list),
            [other, ..] => return Err(Error(other.span(), format!("expected `,`, `=` or `(` after `{name}`"))),
        };
        Ok(Setting { name, span, value, list })
    };
    items(tokens).into_iter().map(setting).collect()
}

impl Setting {
    pub fn fail<T>(&self, why: &str) -> Parsed<T> {
        Err(Error(self.span, format!("`{}` {why}", self.name)))
    }

    pub fn number(&self) -> Parsed<u32> {
        number(&self.value).map_or_else(|| self.fail("needs `=` and an integer literal"), Ok)
    }

    pub fn text(&self) -> String {
        self.value.iter().map(TokenTree::to_string).collect()
    }
}

pub fn number(tokens: &[TokenTree]) -> Option<u32> {
    let [TokenTree::Literal(literal)] = tokens else { return None };
    let text = literal.to_string().replace('_', "");
    let digits = text.strip_suffix("u32").unwrap_or(&text);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((digits, 10));
    u32::from_str_radix(digits, radix).ok()
}

//! `Image!`.

use proc_macro::{Span, TokenStream, TokenTree};

use crate::tokens::{Error, Parsed, Setting, code, flat, settings};

/// In the order of SPIR-V's numbers.
const DIMENSIONS: [&str; 7] = ["1d", "2d", "3d", "cube", "rect", "buffer", "subpass"];
const FORMATS: [&str; 42] = [
    "unknown",
    "rgba32f",
    "rgba16f",
    "r32f",
    "rgba8",
    "rgba8_snorm",
    "rg32f",
    "rg16f",
    "r11f_g11f_b10f",
    "r16f",
    "rgba16",
    "rgb10_a2",
    "rg16",
    "rg8",
    "r16",
    "r8",
    "rgba16_snorm",
    "rg16_snorm",
    "rg8_snorm",
    "r16_snorm",
    "r8_snorm",
    "rgba32i",
    "rgba16i",
    "rgba8i",
    "r32i",
    "rg32i",
    "rg16i",
    "rg8i",
    "r16i",
    "r8i",
    "rgba32ui",
    "rgba16ui",
    "rgba8ui",
    "r32ui",
    "rgb10_a2ui",
    "rg32ui",
    "rg16ui",
    "rg8ui",
    "r16ui",
    "r8ui",
    "r64ui",
    "r64i",
];

pub fn expand(input: TokenStream) -> Parsed<TokenStream> {
    let tokens = flat(input);
    let (root, rest): (&TokenTree, _) = tokens.split_first().expect("`Image!` gives the crate first");
    let (mut dimension, mut channel, mut format, mut components) = (None, None, 0, None);
    let (mut depth, mut arrayed, mut multisampled, mut sampled) = (2, 0, 0, 0);
    for setting in settings(rest)? {
        match &*setting.name {
            word if let Some(number) = DIMENSIONS.iter().position(|known| known.eq_ignore_ascii_case(word)) => {
                dimension = Some(number)
            }
            "type" => channel = Some(setting.text()),
            "format" => match FORMATS.iter().position(|known| *known == setting.text()) {
                Some(number) => format = number,
                None => return setting.fail(&format!("must be one of {}", FORMATS[1..].join(", "))),
            },
            "components" => components = Some(setting.number()?),
            "depth" => depth = truth(&setting)?,
            "arrayed" => arrayed = truth(&setting)?,
            "multisampled" => multisampled = truth(&setting)?,
            "sampled" => sampled = 2 - truth(&setting)?,
            _ => return setting.fail("is not a property of an image"),
        }
    }
    let fail = |message: &str| Err(Error(Span::call_site(), message.into()));
    let Some(dimension) = dimension else {
        return fail("an image needs a dimension: 1D, 2D, 3D, cube, rect, buffer or subpass");
    };
    let (channel, count) = match (channel, format) {
        (Some(channel), 0) => (channel, 4),
        (None, 1..) => of_format(FORMATS[format]),
        _ => return fail("an image needs either a `type` or a `format`"),
    };
    let count = components.unwrap_or(count);
    let path = format!(
        "::image::Image<::core::primitive::{channel}, {dimension}, {depth}, {arrayed}, {multisampled}, {sampled}, {format}, {count}>"
    );
    Ok([root.clone()].into_iter().chain(code(&path)).collect())
}

fn truth(setting: &Setting) -> Parsed<u32> {
    match &*setting.text() {
        "" | "true" => Ok(1),
        "false" => Ok(0),
        _ => setting.fail("is `true` or `false`"),
    }
}

/// The type that a format's channels are read as, and how many it has.
fn of_format(format: &str) -> (String, u32) {
    let bits = if format.contains("64") { 64 } else { 32 };
    let kind =
        [("ui", 'u'), ("i", 'i')].into_iter().find(|(suffix, _)| format.ends_with(suffix)).map_or('f', |row| row.1);
    let channels = format.trim_end_matches("_snorm").matches(['r', 'g', 'b', 'a']).count();
    (format!("{kind}{bits}"), channels as u32)
}

//! Attributes, modifiers, semantics and registers. Clang sees only those that are C++'s too.

use spvd_interface::{BuiltIn, ExecutionMode, ImageFormat, Interpolation};

use super::{Parser, Span, intrinsics::Lack};
use crate::{
    diagnostic::{Position, Result, fail},
    stage::Named,
    types::{Order, Scalar, Type},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Direction {
    #[default]
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegisterClass {
    B,
    T,
    S,
    U,
    /// A row of `$Globals`.
    C,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Register {
    pub slot: Option<(RegisterClass, u32)>,
    pub space: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BitField {
    pub width: u32,
    /// Its lowest bit in the integer that it shares. The first of those that do is at 0.
    pub shift: u32,
    /// The index of its last token.
    pub(super) end: usize,
}

/// How a statement is to be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hint {
    Unroll,
    Loop,
    Branch,
    Flatten,
}

/// All that is said of a declaration besides its name and type.
#[derive(Clone, Debug, Default)]
pub(crate) struct Qualifiers<'a> {
    pub is_static: bool,
    /// The index of the `const`.
    pub constant: Option<usize>,
    pub is_typedef: bool,
    pub is_export: bool,
    pub is_groupshared: bool,
    pub is_uniform: bool,
    pub is_coherent: bool,
    pub is_push_constant: bool,
    /// Whether it is half of a combined image sampler.
    pub is_combined: bool,
    /// `None` unless a keyword gives it.
    pub direction: Option<Direction>,
    pub order: Option<Order>,
    pub interpolation: Vec<Interpolation>,
    pub semantic: Option<(&'a str, Position)>,
    pub register: Register,
    /// In bytes, from `packoffset` or `vk::offset`.
    pub offset: Option<u32>,
    pub bits: Option<BitField>,
    pub location: Option<u32>,
    pub index: Option<u32>,
    pub builtin: Option<BuiltIn>,
    pub binding: Option<u32>,
    pub set: Option<u32>,
    pub counter_binding: Option<u32>,
    pub attachment: Option<u32>,
    pub constant_id: Option<u32>,
    pub image_format: Option<ImageFormat>,
    pub stage: Option<Named>,
    pub threads: Option<[u32; 3]>,
    pub modes: Vec<ExecutionMode>,
    pub hint: Option<Hint>,
}

impl Qualifiers<'_> {
    /// Whether it is an `out` or `inout` parameter.
    pub fn is_written(&self) -> bool {
        self.direction.is_some_and(|direction| direction != Direction::In)
    }

    /// The integers that a parameter is passed as, if it is written and of Booleans. Clang gives such an argument one
    /// byte of room and stores four, and then deletes the code as undefined.
    pub(super) fn words_for(&self, ty: &Type) -> Option<Type> {
        let is_of_booleans = matches!(ty, Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _));
        (self.is_written() && is_of_booleans).then(|| ty.with_scalar(Scalar::Uint))
    }
}

/// Attributes that change nothing on Vulkan, or that only other stages have.
const IGNORED: [&str; 18] = [
    "allow_uav_condition",
    "call",
    "clipplanes",
    "domain",
    "fastopt",
    "forcecase",
    "instance",
    "maxtessfactor",
    "maxvertexcount",
    "noinline",
    "outputcontrolpoints",
    "outputtopology",
    "partitioning",
    "patchconstantfunc",
    "raypayload",
    "rootsignature",
    "wavesize",
    "vk::early_and_late_tests",
];

const INTERPOLATIONS: [(&str, Interpolation); 4] = [
    ("nointerpolation", Interpolation::Flat),
    ("noperspective", Interpolation::NoPerspective),
    ("centroid", Interpolation::Centroid),
    ("sample", Interpolation::Sample),
];

const OF_OTHER_STAGES: [&str; 9] =
    ["point", "line", "triangle", "lineadj", "triangleadj", "vertices", "indices", "primitives", "payload"];

const WITHOUT_EFFECT: [&str; 9] =
    ["inline", "extern", "shared", "volatile", "linear", "center", "snorm", "unorm", "reordercoherent"];

const OTHER_MODIFIERS: [&str; 13] = [
    "static",
    "const",
    "typedef",
    "export",
    "groupshared",
    "uniform",
    "globallycoherent",
    "precise",
    "in",
    "out",
    "inout",
    "row_major",
    "column_major",
];

impl<'a> Parser<'a, '_> {
    /// Many modifiers are also good names, as in `float4 sample`. One is a modifier if a type can follow.
    pub(super) fn is_modifier(&self, index: usize) -> bool {
        let (word, next) = (self.token(index).text, self.token(index + 1));
        (next.is_identifier() || next.text == "::" && word == "const")
            && (OTHER_MODIFIERS.iter().chain(&WITHOUT_EFFECT).chain(&OF_OTHER_STAGES).any(|&known| known == word)
                || INTERPOLATIONS.iter().any(|known| known.0 == word))
    }

    /// Reads what stands before a type.
    pub(super) fn qualifiers(&mut self, qualifiers: &mut Qualifiers<'a>) -> Result<()> {
        loop {
            self.attributes(qualifiers)?;
            if !self.is_modifier(self.at) {
                return Ok(());
            }
            self.modifier(qualifiers);
        }
    }

    fn modifier(&mut self, qualifiers: &mut Qualifiers<'a>) {
        let (index, word) = (self.at, self.advance());
        match word.text {
            "static" => qualifiers.is_static = true,
            "const" => qualifiers.constant = Some(index),
            "typedef" => qualifiers.is_typedef = true,
            "export" => qualifiers.is_export = true,
            "groupshared" => qualifiers.is_groupshared = true,
            "uniform" => qualifiers.is_uniform = true,
            "globallycoherent" => (qualifiers.is_coherent, self.has_coherent) = (true, true),
            "precise" => self.needs.is_precise = true,
            "in" | "out" | "inout" => {
                qualifiers.direction = Some(match (qualifiers.direction, word.text) {
                    (None, "in") => Direction::In,
                    (None, "out") => Direction::Out,
                    _ => Direction::InOut,
                });
            }
            other if OF_OTHER_STAGES.contains(&other) => self.uses.lack(word, Lack::OtherStage),
            other => {
                qualifiers.order = Order::from_keyword(other).or(qualifiers.order);
                qualifiers.interpolation.extend(INTERPOLATIONS.iter().filter(|it| it.0 == other).map(|it| it.1));
            }
        }
        if !matches!(word.text, "static" | "const" | "typedef" | "export") {
            self.edits.remove(Span::of(index));
        }
    }

    pub(super) fn attributes(&mut self, qualifiers: &mut Qualifiers<'a>) -> Result<()> {
        let start = self.at;
        while self.eat("[") {
            let is_double = self.eat("[");
            self.list("]", |this| this.attribute(qualifiers))?;
            if is_double {
                self.expect("]")?;
            }
        }
        self.edits.remove(self.since(start));
        Ok(())
    }

    fn attribute(&mut self, qualifiers: &mut Qualifiers<'a>) -> Result<()> {
        let first = self.identifier()?;
        let name =
            if self.eat("::") { format!("{}::{}", first.text, self.identifier()?.text) } else { first.text.into() };
        match &*name.to_ascii_lowercase() {
            "unroll" => qualifiers.hint = Some(Hint::Unroll),
            "loop" => qualifiers.hint = Some(Hint::Loop),
            "branch" => qualifiers.hint = Some(Hint::Branch),
            "flatten" => qualifiers.hint = Some(Hint::Flatten),
            "earlydepthstencil" => qualifiers.modes.push(ExecutionMode::EarlyFragmentTests),
            "numthreads" => qualifiers.threads = Some(self.numbers(&name)?),
            "shader" => qualifiers.stage = Some(self.word("stage", Named::from_word)?),
            "vk::post_depth_coverage" => qualifiers.modes.push(ExecutionMode::PostDepthCoverage),
            "vk::push_constant" => qualifiers.is_push_constant = true,
            "vk::combinedimagesampler" => qualifiers.is_combined = true,
            "vk::builtin" => qualifiers.builtin = Some(self.word("builtin", |word| word.parse().ok())?),
            "vk::image_format" => qualifiers.image_format = Some(self.word("image format", image_format)?),
            "vk::location" => qualifiers.location = Some(self.number(&name)?),
            "vk::index" => qualifiers.index = Some(self.number(&name)?),
            "vk::offset" => qualifiers.offset = Some(self.number(&name)?),
            "vk::counter_binding" => qualifiers.counter_binding = Some(self.number(&name)?),
            "vk::input_attachment_index" => qualifiers.attachment = Some(self.number(&name)?),
            "vk::constant_id" => qualifiers.constant_id = Some(self.number(&name)?),
            "vk::binding" => {
                self.expect("(")?;
                (qualifiers.binding, qualifiers.set) = match self.list(")", Self::unsigned_constant)?[..] {
                    [binding] => (Some(binding), None),
                    [binding, set] => (Some(binding), Some(set)),
                    _ => fail!(first.at, "`{name}` takes a binding, and perhaps a set"),
                };
            }
            known if IGNORED.contains(&known) => {}
            _ if first.text == "vk" => self.uses.lack_named(first.at, &format!("[[{name}]]"), Lack::Feature),
            _ => self.warn(first.at, format!("the attribute `{name}` is unknown, and is ignored")),
        }
        if self.is("(") { self.skip_brackets() } else { Ok(()) }
    }

    fn number(&mut self, attribute: &str) -> Result<u32> {
        self.numbers(attribute).map(|[only]| only)
    }

    fn numbers<const N: usize>(&mut self, attribute: &str) -> Result<[u32; N]> {
        let at = self.position();
        self.expect("(")?;
        match self.list(")", Self::unsigned_constant)?.try_into() {
            Ok(numbers) => Ok(numbers),
            Err(_) => fail!(at, "`{attribute}` takes {N} number{}", if N == 1 { "" } else { "s" }),
        }
    }

    /// An attribute's one string.
    fn word<T>(&mut self, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        self.expect("(")?;
        let Some(word) = self.peek().string() else { return self.expected("a string") };
        let Some(parsed) = parse(word) else { fail!(self.position(), "`{word}` is no {what}") };
        self.advance();
        self.expect(")")?;
        Ok(parsed)
    }

    /// Reads what follows a name after colons, and the annotations of effect files.
    pub(super) fn suffixes(&mut self, qualifiers: &mut Qualifiers<'a>, may_be_bit_field: bool) -> Result<()> {
        let start = self.at;
        while self.eat(":") {
            let word = self.peek();
            let is_value = !word.is_identifier() || self.is_constant_name(word.text);
            match word.text {
                "register" if self.token(self.at + 1).text == "(" => {
                    // DXC takes the first, whichever profile each is for.
                    let register = self.register()?;
                    if qualifiers.register.slot.is_none() {
                        qualifiers.register = register;
                    }
                }
                "packoffset" => qualifiers.offset = Some(self.pack_offset()?),
                _ if may_be_bit_field && is_value => {
                    let width = self.unsigned_constant()?;
                    qualifiers.bits = Some(BitField { width, shift: 0, end: self.at - 1 });
                    return Ok(());
                }
                // The access qualifiers of a ray's payload.
                "read" | "write" if self.token(self.at + 1).text == "(" => {
                    self.at = self.after_brackets(self.at + 1)?
                }
                _ => qualifiers.semantic = Some((self.identifier()?.text, word.at)),
            }
        }
        if self.eat("<") {
            while !self.eat(">") {
                if self.advance().text.is_empty() {
                    return self.expected("`>`");
                }
            }
        }
        self.edits.remove(self.since(start));
        Ok(())
    }

    fn register(&mut self) -> Result<Register> {
        self.at += 2;
        let mut register = Register::default();
        self.list(")", |this| {
            let word = this.identifier()?;
            let lower = word.text.to_ascii_lowercase();
            let (letters, digits) = lower.split_at(lower.find(|it: char| it.is_ascii_digit()).unwrap_or(lower.len()));
            let class = match letters {
                "b" => Some(RegisterClass::B),
                "t" => Some(RegisterClass::T),
                "s" => Some(RegisterClass::S),
                "u" => Some(RegisterClass::U),
                "c" => Some(RegisterClass::C),
                _ => None,
            };
            match (class, digits.parse::<u32>()) {
                (Some(class), Ok(number)) => {
                    let added = if this.eat("[") { this.list("]", Self::unsigned_constant)?.pop() } else { None };
                    register.slot = Some((class, number.saturating_add(added.unwrap_or(0))));
                }
                (None, Ok(space)) if letters == "space" => register.space = space,
                // A profile, such as `ps_5_0`.
                _ if Named::from_word(letters.trim_end_matches('_')).is_some() && this.is(",") => {}
                _ => {
                    fail!(word.at, "`{}` is neither a register, such as `t0`, nor a space, such as `space1`", word.text)
                }
            }
            Ok(())
        })?;
        Ok(register)
    }

    fn pack_offset(&mut self) -> Result<u32> {
        self.advance();
        self.expect("(")?;
        let row = self.identifier()?;
        let lane = if self.eat(".") { self.identifier()?.text } else { "x" };
        self.expect(")")?;
        let lane = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&known| known == lane);
        match (row.text.strip_prefix(['c', 'C']).and_then(|digits| digits.parse::<u16>().ok()), lane) {
            (Some(row), Some(lane)) => Ok(16 * u32::from(row) + 4 * (lane as u32 % 4)),
            _ => fail!(row.at, "`packoffset` takes a row and perhaps a component, such as `c2.y`"),
        }
    }
}

fn image_format(word: &str) -> Option<ImageFormat> {
    let mut formats = (0..).map_while(ImageFormat::from_u32);
    match word {
        "r11g11b10f" => Some(ImageFormat::R11fG11fB10f),
        _ => formats.find(|format| format!("{format:?}").eq_ignore_ascii_case(word)),
    }
}

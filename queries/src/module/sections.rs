//! The sections that come before the functions. Their order is the shape of a struct.

use spvd_lower::{Code, Decoration, Version, spirv::Op, string_words};

#[derive(Default)]
pub(crate) struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction was longer than its length field can say.
    pub overflowed: bool,
}

impl Section {
    pub fn push(&mut self, op: Op, operands: impl IntoIterator<Item = u32>) {
        let start = self.words.len();
        self.words.push(0);
        self.words.extend(operands);
        let length = self.words.len() - start;
        self.overflowed |= length > Code::MAX_INSTRUCTION;
        self.words[start] = (length as u32) << 16 | op as u32;
    }
}

#[derive(Default)]
pub(crate) struct Sections {
    pub version: Version,
    /// Capabilities and extensions.
    pub requirements: Section,
    pub imports: Section,
    /// The memory model and the entry points.
    pub entry_points: Section,
    pub execution_modes: Section,
    pub strings: Section,
    pub names: Section,
    pub annotations: Section,
    /// Types, constants and variables, interleaved as their dependencies demand.
    pub globals: Section,
}

impl Sections {
    /// Those that come before the names.
    pub fn leading(&self) -> [&Section; 5] {
        [&self.requirements, &self.imports, &self.entry_points, &self.execution_modes, &self.strings]
    }

    pub fn all(&self) -> impl Iterator<Item = &Section> {
        self.leading().into_iter().chain([&self.names, &self.annotations, &self.globals])
    }

    pub fn name(&mut self, id: u32, name: &str) {
        self.names.push(Op::Name, [id].into_iter().chain(string_words(name)));
    }

    pub fn member_name(&mut self, id: u32, member: u32, name: &str) {
        self.names.push(Op::MemberName, [id, member].into_iter().chain(string_words(name)));
    }

    pub fn decorate(&mut self, id: u32, decoration: &Decoration) {
        let op = if decoration.member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        let head = [id].into_iter().chain(decoration.member).chain([decoration.kind as u32]);
        self.annotations.push(op, head.chain(decoration.operands.iter().copied()));
    }
}

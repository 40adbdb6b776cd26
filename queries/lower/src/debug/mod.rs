//! Source-level debug information, which is added to a function after it is lowered.
//!
//! Lowering only leaves [`Mark`]s, which name instructions by count. So a line that moves changes no [`Fragment`].

mod declarations;

use std::{ops::Range, sync::Arc};

use rspirv::spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Spv};
use rustc_hash::FxHashMap;
use spvd_ir::{
    DebugInfo, DebugLocation, DebugRecord, DebugScope, DebugVariable, Handle, Inst, Name, Note, Op, Origin, Position,
    Refusal, Symbol, Type,
};
use spvd_passes::DebugFormat;

use self::declarations::Declarations;
use crate::{
    Code, Environment, Fragment, Global, Key, Outline, Target, Version, Word,
    code::{Slots, words},
    context::Context,
    writer::{Typed, Writer},
};

/// What the front end has said of the source.
pub trait DebugSources {
    fn function(&self, symbol: Symbol) -> &DebugInfo;
    fn variable(&self, symbol: Symbol) -> Option<&Arc<DebugVariable>>;
    /// The text of a [`SourceFile::node`](spvd_ir::SourceFile::node), if it is embedded.
    fn text(&self, node: Symbol) -> Option<&SourceText>;
}

#[derive(PartialEq)]
pub struct SourceText {
    /// Each fits one `OpString`.
    pieces: Vec<Name>,
    /// In bytes.
    line_lengths: Vec<u32>,
}

impl SourceText {
    pub fn new(pool: &spvd_ir::Pool, mut text: &str) -> Self {
        const MAX_BYTES: usize = 4 * (Code::MAX_INSTRUCTION - 3) - 1;
        let (line_lengths, mut pieces) =
            (text.split_terminator('\n').map(|line| line.len() as u32).collect(), Vec::new());
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(MAX_BYTES));
            pieces.push(pool.name(piece));
            text = rest;
        }
        Self { pieces, line_lengths }
    }
}

/// A place in a fragment's body at which debug instructions may stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    /// In words.
    pub offset: usize,
    origin: Origin,
    kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MarkKind {
    /// The code of an instruction starts here.
    Code,
    /// A block has ended, and with it the current scope and line.
    BlockEnd,
    Declare {
        record: u32,
        variable: Word,
        ty: Type,
    },
    /// The offset is in bytes, and the value comes with its size in bits.
    Value {
        record: u32,
        offset: u32,
        value: Option<(Word, u64)>,
    },
}

impl Writer<'_> {
    /// Notes what an instruction is to a debugger, given its words in the body and its result.
    pub fn mark_for_debugger(&mut self, inst: &Inst, code: Range<usize>, result: Option<Typed>) -> Result<(), Refusal> {
        let mut kinds = Vec::with_capacity(2);
        match inst.op {
            Op::Phi => {}
            Op::DebugValue { record, offset } => {
                let mut value = None;
                if let &[known] = &inst.args[..]
                    && !known.is_undef()
                {
                    value = Some((self.value(known)?.id, 8 * self.cx.layout.store_size(self.type_of(known))));
                }
                kinds.push(MarkKind::Value { record, offset, value });
            }
            Op::Alloca(ty, _) => kinds.extend(self.cx.pool.notes(inst.notes).iter().filter_map(|note| match *note {
                Note::Declares(record) => Some(MarkKind::Declare { record, variable: result?.id, ty }),
                _ => None,
            })),
            Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable => {
                kinds.extend([MarkKind::Code, MarkKind::BlockEnd]);
            }
            _ => kinds.extend((!code.is_empty()).then_some(MarkKind::Code)),
        }
        self.marks.extend(kinds.into_iter().map(|kind| Mark { offset: code.start, origin: inst.origin, kind }));
        Ok(())
    }
}

impl Fragment {
    /// The instruction that a word of the body came from, if the target is for naga.
    pub fn origin_at(&self, offset: usize) -> Option<Origin> {
        self.marks.iter().rfind(|mark| mark.offset <= offset).map(|mark| mark.origin)
    }
}

/// The fragment with its debug information, or nothing if the source has none for it.
pub fn annotate(
    env: &dyn Environment,
    sources: &dyn DebugSources,
    target: &Target,
    symbol: Symbol,
    fragment: &Fragment,
) -> Result<Option<Fragment>, Refusal> {
    let (Some(format), Some(first)) = (target.debug_info, fragment.marks.first()) else { return Ok(None) };
    let location = |origin: Origin| sources.function(origin.function).locations.get(origin.index as usize)?.as_ref();
    // The entry point round an HLSL function has no debug information of its own, and starts with initializers.
    let inlined = || fragment.marks.iter().rev().find_map(|mark| Some(location(mark.origin)?.outermost_function()));
    let Some(function) = sources.function(symbol).subprogram.as_ref().or_else(inlined) else { return Ok(None) };

    let mut slots = Slots::with_capacity(2 * fragment.outline.keys.len());
    fragment.outline.keys.iter().for_each(|&key| _ = slots.slot(key));
    let itself = fragment.outline.keys[0];
    let mut annotator = Annotator {
        declarations: Declarations::new(Context::new(env, target), sources, format, slots, (function, itself)),
        function,
        code: Code::default(),
        locals: fragment.locals,
        scope: None,
        line: None,
        call_sites: FxHashMap::default(),
    };
    annotator.start_function(&fragment.outline);
    let mut cuts = vec![(first.offset, annotator.code.len())];
    for mark in &fragment.marks {
        annotator.mark(mark, location(mark.origin));
        cuts.push((mark.offset, annotator.code.len()));
    }

    let Annotator { declarations: Declarations { mut cx, slots, .. }, code, locals, .. } = annotator;
    if format == DebugFormat::NonSemantic && !target.has(Version(6)) {
        cx.needs.extension(DebugFormat::NON_SEMANTIC_EXTENSION);
    }
    cx.needs.check(target)?;
    let mut outline = Outline { keys: slots.keys, ..Outline::clone(&fragment.outline) };
    outline.needs.include(&cx.needs);
    let body = fragment.body.interleave(&code, &cuts);
    Ok(Some(Fragment { outline: Arc::new(outline), locals, body, marks: Vec::new(), ..fragment.clone() }))
}

struct Annotator<'a> {
    declarations: Declarations<'a>,
    function: &'a Arc<DebugScope>,
    /// All the new instructions, in order.
    code: Code,
    locals: u32,
    /// The current scope, and the call that it is inlined at.
    scope: Option<(Key, Option<Key>)>,
    line: Option<Position>,
    /// Each call that spvd itself has inlined. One that is hidden or has no line stands for the call around it.
    call_sites: FxHashMap<Handle<Origin>, Option<CallSite<'a>>>,
}

#[derive(Clone, Copy)]
struct CallSite<'a> {
    location: &'a DebugLocation,
    /// Its `DebugInlinedAt`, and that of the function that holds it.
    key: Key,
    outer: Option<Key>,
}

impl<'a> Annotator<'a> {
    fn instruction(&mut self, op: Debug, operands: impl IntoIterator<Item = Word>) {
        let Declarations { void, set, ref mut slots, .. } = self.declarations;
        let operands = words![set, op as u32].into_iter().chain(operands);
        self.code.push_typed(slots, Spv::ExtInst, (void, self.locals), operands);
        self.locals += 1;
    }

    fn start_function(&mut self, outline: &Outline) {
        let function = self.declarations.scope(self.function);
        self.declarations.slots.slot(function);
        if self.declarations.format == DebugFormat::NonSemantic {
            self.enter(function, None);
            self.instruction(Debug::DebugFunctionDefinition, words![function, outline.keys[0]]);
            if outline.entry_point.is_some() {
                self.declarations.keep_entry_point(self.function);
            }
        }
        for &key in &outline.keys {
            if let Global::Variable(symbol) = *self.declarations.cx.global(key)
                && let Some(variable) = self.declarations.sources.variable(symbol)
                && !self.declarations.is_hidden(variable.position.file)
            {
                self.declarations.keep_global(variable, key);
            }
        }
    }

    fn mark(&mut self, mark: &Mark, location: Option<&Arc<DebugLocation>>) {
        let records = &self.declarations.sources.function(mark.origin.function).records;
        match mark.kind {
            MarkKind::BlockEnd => (self.scope, self.line) = (None, None),
            MarkKind::Code => match location {
                Some(location) => self.move_to(location, mark.origin),
                None => self.set_line(None),
            },
            MarkKind::Declare { record, variable, ty } => {
                // A kernel's variable keeps its bytes in place whatever type it gets, but a shader's has no bytes.
                let Context { pool, target, .. } = self.declarations.cx;
                if let Some(Some(record @ DebugRecord { fragment: None, is_computed: false, .. })) =
                    records.get(record as usize)
                    && (target.is_opencl() || record.variable.ty.has_shape_of(pool, ty))
                {
                    self.describe(Debug::DebugDeclare, record, mark.origin, variable, &[]);
                }
            }
            MarkKind::Value { record, offset, value } => {
                if let Some(Some(record)) = records.get(record as usize) {
                    self.value(record, mark.origin, 8 * u64::from(offset), value.filter(|_| !record.is_computed));
                }
            }
        }
    }

    /// A value that is not known is said to be undefined, or a debugger would go on showing the last one.
    fn value(&mut self, record: &DebugRecord, origin: Origin, offset: u64, value: Option<(Word, u64)>) {
        let ty = &record.variable.ty;
        let path = match (record.fragment, value) {
            (None, None) if offset == 0 => Some(Vec::new()),
            (Some((start, bits)), None) => ty.path_to(start.saturating_add(offset), bits),
            (fragment, Some((_, bits))) => ty.path_to(fragment.map_or(0, |it| it.0).saturating_add(offset), bits),
            (None, None) => None,
        };
        // OpenCL's drivers ignore the indices, and would take a part for the whole.
        let Some(path) = path.filter(|path| path.is_empty() || !self.declarations.cx.target.is_opencl()) else {
            return;
        };
        let value = value.map_or_else(|| self.declarations.undefined().into(), |(id, _)| id);
        self.describe(Debug::DebugValue, record, origin, value, &path);
    }

    fn describe(&mut self, op: Debug, record: &DebugRecord, origin: Origin, operand: Word, path: &[u32]) {
        if self.declarations.is_hidden(record.variable.position.file) {
            return;
        }
        self.move_to(&record.location, origin);
        let (variable, expression) = (self.declarations.local(&record.variable), self.declarations.empty_expression());
        let indices: Vec<Word> = path.iter().map(|&index| self.declarations.constant(index.into()).into()).collect();
        self.instruction(op, words![variable, operand, expression].into_iter().chain(indices));
    }

    fn move_to(&mut self, location: &DebugLocation, origin: Origin) {
        let site = self.call_site(origin.inlined_at);
        let (location, outer) = match (self.declarations.shown(location), site) {
            (Some(shown), site) => (shown, site.map(|site| site.key)),
            (None, Some(site)) => (site.location, site.outer),
            (None, None) => return self.set_line(None),
        };
        let (scope, call) = (self.declarations.scope(&location.scope), self.declarations.inlined_at(location, outer));
        self.enter(scope, call);
        self.set_line(Some(location.position).filter(|position| position.line > 0));
    }

    fn enter(&mut self, scope: Key, call: Option<Key>) {
        if self.scope.replace((scope, call)) != self.scope {
            self.instruction(Debug::DebugScope, [scope].into_iter().chain(call).map(Word::Global));
        }
    }

    fn set_line(&mut self, position: Option<Position>) {
        if std::mem::replace(&mut self.line, position) == position {
            return;
        }
        let declarations = &mut self.declarations;
        let is_non_semantic = declarations.format == DebugFormat::NonSemantic;
        if !is_non_semantic || declarations.cx.target.debug_lines {
            let operands =
                position.map(|at| words![declarations.cx.key(Global::String(at.file.path)), at.line, at.column]);
            let op = if position.is_some() { Spv::Line } else { Spv::NoLine };
            self.code.push(&mut declarations.slots, op, operands.into_iter().flatten());
        }
        match position.filter(|_| is_non_semantic).map(|position| declarations.position(position)) {
            Some([source, line, column]) => self.instruction(Debug::DebugLine, [source, line, line, column, column]),
            None if is_non_semantic => self.instruction(Debug::DebugNoLine, []),
            None => {}
        }
    }

    fn call_site(&mut self, innermost: Option<Handle<Origin>>) -> Option<CallSite<'a>> {
        let (pool, sources) = (self.declarations.cx.pool, self.declarations.sources);
        let calls = std::iter::successors(innermost, |&call| pool[call].inlined_at);
        let new: Vec<_> = calls.take_while(|call| !self.call_sites.contains_key(call)).collect();
        for &call in new.iter().rev() {
            let Origin { function, index, inlined_at } = pool[call];
            let around = inlined_at.and_then(|around| self.call_sites[&around]);
            let outer = around.map(|around| around.key);
            let location = sources.function(function).locations.get(index as usize).and_then(Option::as_ref);
            let location = location.and_then(|location| self.declarations.shown(location));
            let site = location.map(|location| CallSite {
                location,
                key: self.declarations.call_site(location, outer),
                outer,
            });
            self.call_sites.insert(call, site.or(around));
        }
        self.call_sites[&innermost?]
    }
}

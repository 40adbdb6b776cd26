//! The debug instructions that stand outside functions. Each is a key, so those that functions share are written once.
//!
//! The two formats number their instructions alike. `NonSemantic` has constants where the other has literals.

use std::sync::Arc;

use rspirv::spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Spv, SourceLanguage, StorageClass};
use rustc_hash::FxHashMap;
use spvd_ir::{
    CompileUnit, DebugLocation, DebugMember, DebugScope, DebugType, DebugVariable, Encoding, Language, Name, Position,
    ScopeKind, SourceFile, TypeKind,
};
use spvd_passes::DebugFormat;

use super::DebugSources;
use crate::{
    Code, Global, Key, Word,
    code::{Slots, words},
    context::Context,
    string_words,
};

const DWARF_VERSION: u32 = 5;
const PUBLIC: u32 = 0b11;
const DEFINITION: u32 = 1 << 3;
const FORWARD_DECLARATION: u32 = 1 << 4;
const STRUCT: u32 = 1;
const UNION: u32 = 2;
/// With the operands that come before them, a list of this many fits an instruction.
const MAX_MEMBERS: usize = Code::MAX_INSTRUCTION - 16;

/// By DWARF's address space, which for SPIR is the IR's. A generic pointer's class would need a capability.
const CLASSES: [StorageClass; 4] =
    [StorageClass::Function, StorageClass::CrossWorkgroup, StorageClass::UniformConstant, StorageClass::Workgroup];

pub(super) struct Declarations<'a> {
    pub cx: Context<'a>,
    pub sources: &'a dyn DebugSources,
    pub format: DebugFormat,
    pub slots: Slots,
    pub void: Key,
    /// The extended instruction set.
    pub set: Key,
    /// The function being annotated, in the source and in the module.
    function: (&'a Arc<DebugScope>, Key),
    files: FxHashMap<SourceFile, Key>,
    /// Types, scopes and variables by their addresses, which last as long as the sources do.
    known: FxHashMap<*const (), Key>,
}

impl<'a> Declarations<'a> {
    pub fn new(
        cx: Context<'a>,
        sources: &'a dyn DebugSources,
        format: DebugFormat,
        slots: Slots,
        function: (&'a Arc<DebugScope>, Key),
    ) -> Self {
        let name =
            if format == DebugFormat::OpenCl { "OpenCL.DebugInfo.100" } else { "NonSemantic.Shader.DebugInfo.100" };
        let operands = string_words(name).map(Word::Literal).collect();
        let set = cx.key(Global::Other { op: Spv::ExtInstImport, ty: None, operands, decorations: [].into() });
        let (void, files, known) = (cx.key(Global::Void), FxHashMap::default(), FxHashMap::default());
        Self { cx, sources, format, slots, void, set, function, files, known }
    }

    fn declare(&self, op: Debug, operands: impl IntoIterator<Item = Word>) -> Key {
        let operands = words![self.set, op as u32].into_iter().chain(operands).collect();
        self.cx.key(Global::Other { op: Spv::ExtInst, ty: Some(self.void), operands, decorations: [].into() })
    }

    fn once<T>(&mut self, node: &Arc<T>, declare: impl FnOnce(&mut Self) -> Key) -> Key {
        let address = Arc::as_ptr(node).cast();
        self.known.get(&address).copied().unwrap_or_else(|| {
            let key = declare(self);
            self.known.insert(address, key);
            key
        })
    }

    fn word_type(&self) -> Key {
        self.cx.key(Global::Int { bits: 32, signed: false })
    }

    pub fn constant(&self, number: u64) -> Key {
        self.cx.key(Global::Scalar { ty: self.word_type(), bits: number.min(u32::MAX.into()) })
    }

    pub fn undefined(&self) -> Key {
        self.cx.key(Global::Undef(self.word_type()))
    }

    fn number(&self, number: u32) -> Word {
        if self.format == DebugFormat::OpenCl { number.into() } else { self.constant(number.into()).into() }
    }

    /// A name that is too long for an instruction is cut short.
    fn string(&self, name: Name) -> Key {
        const MAX_BYTES: usize = 1 << 16;
        let text = &self.cx.pool[name];
        let short = text.get(..text.floor_char_boundary(MAX_BYTES)).filter(|short| short.len() < text.len());
        self.cx.key(Global::String(short.map_or(name, |short| self.cx.pool.name(short))))
    }

    pub fn empty_expression(&self) -> Key {
        self.declare(Debug::DebugExpression, [])
    }

    /// The rest of a long text must follow its start, so all of it is kept at once.
    fn source(&mut self, file: SourceFile) -> Key {
        if let Some(&known) = self.files.get(&file) {
            return known;
        }
        let pieces = self.sources.text(file.node).map_or(&[][..], |text| &text.pieces);
        let fits = pieces.len() == 1 || self.format == DebugFormat::NonSemantic;
        let mut pieces = pieces.iter().filter(|_| fits).map(|&piece| self.cx.key(Global::String(piece)));
        let source = self
            .declare(Debug::DebugSource, [self.string(file.path)].into_iter().chain(pieces.next()).map(Word::Global));
        let mut previous = source;
        self.slots.slot(source);
        for text in pieces {
            previous = self.cx.key(Global::SourceContinued { set: self.set, text, previous });
            self.slots.slot(previous);
        }
        self.files.insert(file, source);
        source
    }

    /// The source, line and column. `#line` can put a position outside the embedded text, which is not valid.
    pub fn position(&mut self, Position { file, mut line, mut column }: Position) -> [Word; 3] {
        if let Some(text) = self.sources.text(file.node) {
            line = line.clamp(1, text.line_lengths.len() as u32);
            column = column.min(text.line_lengths[line as usize - 1]);
        }
        [self.source(file).into(), self.number(line), self.number(column)]
    }

    /// Whether a file lacks the text that the function's own has. A debugger could show nothing of it.
    pub fn is_hidden(&self, file: SourceFile) -> bool {
        self.sources.text(file.node).is_none() && self.sources.text(self.function.0.position.file.node).is_some()
    }

    /// The place that a debugger is shown: this one, or else the first call around it that is not hidden.
    pub fn shown<'l>(&self, location: &'l DebugLocation) -> Option<&'l DebugLocation> {
        let mut frames = std::iter::successors(Some(location), |frame| frame.inlined_at.as_deref());
        frames.find(|frame| !self.is_hidden(frame.position.file))
    }

    fn unit(&mut self, unit: CompileUnit) -> Key {
        let language = match (unit.language, self.cx.target.is_opencl()) {
            (Language::Rust, _) => SourceLanguage::Rust,
            (_, false) => SourceLanguage::HLSL,
            (Language::C, true) => SourceLanguage::OpenCL_C,
            (Language::Cpp, true) => SourceLanguage::CPP_for_OpenCL,
        };
        let version = if self.format == DebugFormat::NonSemantic { 100 } else { 1 << 16 };
        let source = self.source(if self.is_hidden(unit.file) { self.function.0.position.file } else { unit.file });
        let operands = words![self.number(version), self.number(DWARF_VERSION), source, self.number(language as u32)];
        self.declare(Debug::DebugCompilationUnit, operands)
    }

    pub fn scope(&mut self, scope: &Arc<DebugScope>) -> Key {
        self.once(scope, |it| {
            // A block that only changes the file has no line, and Intel's driver then drops all debug information.
            let [source, line, column] = it.position(Position { line: scope.position.line.max(1), ..scope.position });
            match &scope.kind {
                ScopeKind::Block { parent } => {
                    let parent = it.scope(parent);
                    it.declare(Debug::DebugLexicalBlock, words![source, line, column, parent])
                }
                ScopeKind::Function { name, linkage_name, result, params, body_line } => {
                    let (ty, unit) = (it.function_type(result.as_ref(), params), it.unit(scope.unit));
                    let (name, linkage_name) = (it.string(*name), it.string(*linkage_name));
                    let (flags, body_line) = (it.number(PUBLIC | DEFINITION), it.number(*body_line));
                    let operands = words![name, ty, source, line, column, unit, linkage_name, flags, body_line];
                    let definition =
                        (it.format == DebugFormat::OpenCl).then(|| match Arc::ptr_eq(scope, it.function.0) {
                            true => it.function.1.into(),
                            false => it.declare(Debug::DebugInfoNone, []).into(),
                        });
                    it.declare(Debug::DebugFunction, operands.into_iter().chain(definition))
                }
            }
        })
    }

    fn function_type(&mut self, result: Option<&Arc<DebugType>>, params: &[Arc<DebugType>]) -> Key {
        let mut operands = words![self.number(PUBLIC), result.map_or(self.void, |result| self.ty(result))].to_vec();
        operands.extend(params.iter().take(MAX_MEMBERS).map(|param| Word::from(self.ty(param))));
        self.declare(Debug::DebugTypeFunction, operands)
    }

    /// The call that `location` is inlined at. `outer` is where the whole of its function is.
    pub fn inlined_at(&mut self, location: &DebugLocation, outer: Option<Key>) -> Option<Key> {
        let call = location.inlined_at.as_ref().and_then(|call| self.shown(call));
        call.map(|call| self.call_site(call, outer)).or(outer)
    }

    pub fn call_site(&mut self, call: &DebugLocation, outer: Option<Key>) -> Key {
        let (scope, further) = (self.scope(&call.scope), self.inlined_at(call, outer));
        let operands = words![self.number(call.position.line), scope];
        self.declare(Debug::DebugInlinedAt, operands.into_iter().chain(further.map(Word::Global)))
    }

    pub fn local(&mut self, variable: &Arc<DebugVariable>) -> Key {
        self.once(variable, |it| {
            let (ty, [source, line, column]) = (it.ty(&variable.ty), it.position(variable.position));
            let scope = it.scope(variable.scope.as_ref().unwrap_or(it.function.0));
            let operands = words![it.string(variable.name), ty, source, line, column, scope, it.number(0)];
            it.declare(
                Debug::DebugLocalVariable,
                operands.into_iter().chain(variable.param.map(|param| it.number(param))),
            )
        })
    }

    pub fn keep_global(&mut self, variable: &DebugVariable, storage: Key) {
        let (ty, [source, line, column]) = (self.ty(&variable.ty), self.position(variable.position));
        let (name, unit) = (self.string(variable.name), self.unit(self.function.0.unit));
        let operands = words![name, ty, source, line, column, unit, name, storage, self.number(DEFINITION)];
        self.slots.slot(self.declare(Debug::DebugGlobalVariable, operands));
    }

    pub fn keep_entry_point(&mut self, function: &Arc<DebugScope>) {
        let (scope, unit, arguments) = (self.scope(function), self.unit(function.unit), self.cx.pool.name(""));
        let operands = words![scope, unit, self.string(function.unit.producer), self.string(arguments)];
        self.slots.slot(self.declare(Debug::DebugEntryPoint, operands));
    }

    fn ty(&mut self, ty: &Arc<DebugType>) -> Key {
        self.once(ty, |it| match ty.kind {
            TypeKind::Basic(encoding) => {
                let flags = (it.format == DebugFormat::NonSemantic).then(|| it.number(0));
                let operands = words![it.string(ty.name), it.constant(ty.bits), it.number(encoding as u32)];
                it.declare(Debug::DebugTypeBasic, operands.into_iter().chain(flags))
            }
            TypeKind::Pointer { ref pointee, space } => {
                let class = CLASSES.get(space as usize).filter(|_| it.cx.target.is_opencl()).unwrap_or(&CLASSES[0]);
                let pointee = it.ty(pointee);
                it.declare(Debug::DebugTypePointer, words![pointee, it.number(*class as u32), it.number(0)])
            }
            TypeKind::Array { ref element, length, is_vector } => {
                let has_lanes = matches!(element.kind, TypeKind::Basic(encoding) if encoding != Encoding::Unspecified);
                let element = it.ty(element);
                match length {
                    1..=4 if is_vector && has_lanes => {
                        it.declare(Debug::DebugTypeVector, words![element, it.number(length as u32)])
                    }
                    // No length is not valid in a kernel.
                    _ => it.declare(Debug::DebugTypeArray, words![element, it.constant(length.max(1))]),
                }
            }
            TypeKind::Struct { ref members, position, is_union } => {
                let position = position.filter(|position| !it.is_hidden(position.file));
                let position = position.unwrap_or(Position { line: 0, column: 0, ..it.function.0.position });
                it.composite(ty, members, position, if is_union { UNION } else { STRUCT })
            }
        })
    }

    fn composite(&mut self, ty: &DebugType, members: &[DebugMember], position: Position, tag: u32) -> Key {
        let ([source, line, column], unit) = (self.position(position), self.unit(self.function.0.unit));
        let (name, bits) = (self.string(ty.name), self.constant(ty.bits));
        let head = words![name, self.number(tag), source, line, column, unit, name, bits];
        let declaration =
            self.declare(Debug::DebugTypeComposite, head.into_iter().chain([self.number(FORWARD_DECLARATION)]));
        if members.is_empty() && ty.bits > 8 {
            return declaration;
        }
        // In OpenCL's format a member names its struct, and a key cannot lead back to itself.
        let parent = (self.format == DebugFormat::OpenCl).then_some(declaration.into());
        let mut operands = [&head[..], &[self.number(PUBLIC)]].concat();
        for member in members.iter().take(MAX_MEMBERS) {
            let position = member.position.filter(|own| !self.is_hidden(own.file)).unwrap_or(position);
            let (ty, [source, line, column]) = (self.ty(&member.ty), self.position(position));
            let place = words![self.constant(member.offset), self.constant(member.bits), self.number(PUBLIC)];
            let described =
                words![self.string(member.name), ty, source, line, column].into_iter().chain(parent).chain(place);
            operands.push(self.declare(Debug::DebugTypeMember, described).into());
        }
        self.declare(Debug::DebugTypeComposite, operands)
    }
}

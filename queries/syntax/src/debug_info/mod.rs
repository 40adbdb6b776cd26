//! Debug information: the line that `-g` needs, and the scopes and variables that `--debug-info` does.

mod node;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spvd_ir::{
    CompileUnit, DebugInfo, DebugLocation, DebugRecord, DebugScope, DebugType, DebugVariable, Language, Name, Position,
    ScopeKind, SourceFile, Symbol,
};

use self::{
    node::{Node, constant, operands, operation, symbol},
    types::Pointers,
};
use crate::{
    File, Span,
    body::{RecordSite, read_debug_sites},
    lexer::{Kind, Lexer},
};

/// How deep scopes, inlined calls and types may nest. What lies deeper is left out.
const MAX_DEPTH: u32 = 200;

/// A place in the front end's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Resolves the operand of a `!dbg` attachment. Debug information of another shape gives nothing.
pub fn source_line(file: &dyn File, location: &str) -> Option<SourceLine> {
    let location = Node::of(file, location)?;
    let scope = Node::of(file, location.field("scope")?)?;
    let source = Node::of(file, scope.field("file")?)?;
    let (line, column) = (location.field("line")?.parse().ok()?, location.number("column") as u32);
    Some(SourceLine { file: source.path(), line, column })
}

/// The text that a front end has embedded in a [`SourceFile::node`].
pub fn read_source_text(file: &dyn File, node: Symbol) -> Option<String> {
    Some(Node::defined_by(file, node)?.string("source").into_owned()).filter(|text| !text.is_empty())
}

/// The debug information of a function's definition.
pub fn read_debug_info(file: &dyn File, function: Symbol) -> DebugInfo {
    let (mut reader, text) = (NodeReader::new(file), file.text(function));
    let (sites, records) = read_debug_sites(file, function);
    let slice = |span: Span| &text[span.range()];
    DebugInfo {
        subprogram: attached(text).and_then(|operand| reader.scope(operand)),
        locations: sites.iter().map(|site| reader.location(slice(site.location?))).collect(),
        records: records.iter().map(|site| reader.record(text, site)).collect(),
    }
}

/// What a global variable is called in the source.
pub fn read_debug_variable(file: &dyn File, variable: Symbol) -> Option<Arc<DebugVariable>> {
    let expression = Node::of(file, attached(file.text(variable))?)?;
    let is_whole = Expression::of(&Node::of(file, expression.field("expr")?)?) == Expression::default();
    NodeReader::new(file).variable(expression.field("var").filter(|_| is_whole)?)
}

/// The operand of a function's or variable's own `!dbg`.
fn attached(item: &str) -> Option<&str> {
    let mut lexer = Lexer::new(item, 0);
    loop {
        let token = lexer.next();
        match token.kind {
            Kind::End => return None,
            Kind::Punct(open @ (b'(' | b'[' | b'{')) => _ = lexer.skip_group(open),
            Kind::Metadata if &item[token.span.range()] == "!dbg" => return Some(&item[lexer.next().span.range()]),
            _ => {}
        }
    }
}

/// What a `DIExpression` comes to.
#[derive(Default, PartialEq)]
struct Expression {
    fragment: Option<(u64, u64)>,
    is_computed: bool,
}

impl Expression {
    fn of(node: &Node) -> Self {
        use operation::*;
        let elements: Vec<u64> = node.operands.iter().map(|element| constant(element).unwrap_or(u64::MAX)).collect();
        let (rest, fragment) = match elements[..] {
            [ref rest @ .., FRAGMENT, offset, bits] => (rest, Some((offset, bits))),
            ref all => (all, None),
        };
        // For SPIR, Clang says in which address space every variable lies.
        let is_plain = matches!(rest, [] | [STACK_VALUE] | [CONSTANT, _, SWAP, DEREFERENCE_IN_SPACE]);
        Self { fragment, is_computed: !is_plain }
    }
}

/// What has been read of each definition. It is none while it is being read, which ends a cycle.
type Memo<K, T> = FxHashMap<K, Option<T>>;

struct NodeReader<'a> {
    file: &'a dyn File,
    depth: u32,
    files: Memo<Symbol, SourceFile>,
    scopes: Memo<Symbol, Arc<DebugScope>>,
    locations: Memo<Symbol, Arc<DebugLocation>>,
    variables: Memo<Symbol, Arc<DebugVariable>>,
    types: Memo<(Symbol, Pointers), Arc<DebugType>>,
}

impl<'a> NodeReader<'a> {
    fn new(file: &'a dyn File) -> Self {
        let (files, scopes, locations, variables, types) = Default::default();
        Self { file, depth: 0, files, scopes, locations, variables, types }
    }

    /// Reads a node, and a definition only once. `key` is none for a node that is written in place.
    fn memoized<K: Copy + Eq + std::hash::Hash, T: Clone>(
        &mut self,
        (operand, key): (&'a str, Option<K>),
        memo: fn(&mut Self) -> &mut Memo<K, T>,
        read: impl FnOnce(&mut Self, &Node<'a>) -> Option<T>,
    ) -> Option<T> {
        if let Some(known) = key.and_then(|key| memo(self).get(&key)) {
            return known.clone();
        }
        let node = Node::of(self.file, operand).filter(|_| self.depth < MAX_DEPTH)?;
        memo(self).extend(key.map(|key| (key, None)));
        self.depth += 1;
        let result = read(self, &node);
        self.depth -= 1;
        memo(self).extend(key.map(|key| (key, result.clone())));
        result
    }

    fn keyed(&self, operand: &'a str) -> (&'a str, Option<Symbol>) {
        (operand, symbol(self.file, operand))
    }

    fn name(&self, node: &Node, field: &str) -> Name {
        self.file.pool().name(&node.string(field))
    }

    /// The operands of the tuple that a field names.
    fn list(&self, node: &Node<'a>, field: &str) -> node::Operands<'a> {
        node.field(field).and_then(|tuple| Node::of(self.file, tuple)).map(|tuple| tuple.operands).unwrap_or_default()
    }

    fn source_file(&mut self, owner: &Node<'a>) -> Option<SourceFile> {
        let keyed = self.keyed(owner.field("file")?);
        let read = |reader: &mut Self, file: &Node| {
            Some(SourceFile { path: reader.file.pool().name(&file.path()), node: keyed.1? })
        };
        self.memoized(keyed, |reader| &mut reader.files, read)
    }

    /// `around` is the file of a node that names none.
    fn position(&mut self, node: &Node<'a>, around: Option<SourceFile>) -> Option<Position> {
        let file = self.source_file(node).or(around)?;
        Some(Position { file, line: node.number("line") as u32, column: node.number("column") as u32 })
    }

    fn unit(&mut self, operand: &'a str) -> Option<CompileUnit> {
        let node = Node::of(self.file, operand)?;
        let language = match node.number("language") {
            0x01 | 0x02 | 0x0C | 0x15 | 0x1D => Language::C,
            0x1C => Language::Rust,
            _ => Language::Cpp,
        };
        Some(CompileUnit { file: self.source_file(&node)?, language, producer: self.name(&node, "producer") })
    }

    fn scope(&mut self, operand: &'a str) -> Option<Arc<DebugScope>> {
        let read = |reader: &mut Self, node: &Node<'a>| match node.kind {
            "DISubprogram" => reader.function(node).map(Arc::new),
            "DILexicalBlock" | "DILexicalBlockFile" => {
                let parent = reader.scope(node.field("scope")?)?;
                let position = reader.position(node, Some(parent.position.file))?;
                if node.kind == "DILexicalBlockFile" && position.file == parent.position.file {
                    return Some(parent);
                }
                Some(Arc::new(DebugScope { position, unit: parent.unit, kind: ScopeKind::Block { parent } }))
            }
            _ => None,
        };
        self.memoized(self.keyed(operand), |reader| &mut reader.scopes, read)
    }

    fn function(&mut self, node: &Node<'a>) -> Option<DebugScope> {
        let unit = self.unit(node.field("unit")?)?;
        let signature = node.field("type").and_then(|ty| Node::of(self.file, ty));
        let mut types = signature.map(|signature| self.list(&signature, "types")).unwrap_or_default().into_iter();
        let kind = ScopeKind::Function {
            name: self.name(node, "name"),
            linkage_name: self.name(node, if node.field("linkageName").is_some() { "linkageName" } else { "name" }),
            result: types.next().and_then(|result| self.ty(result, Pointers::None)),
            params: types.map(|param| self.type_or_void(Some(param), Pointers::None)).collect(),
            body_line: node.number("scopeLine") as u32,
        };
        Some(DebugScope { position: self.position(node, Some(unit.file))?, unit, kind })
    }

    fn location(&mut self, operand: &'a str) -> Option<Arc<DebugLocation>> {
        let read = |reader: &mut Self, node: &Node<'a>| {
            let scope = reader.scope(node.field("scope")?)?;
            let inlined_at = node.field("inlinedAt").and_then(|call| reader.location(call));
            Some(Arc::new(DebugLocation {
                position: reader.position(node, Some(scope.position.file))?,
                scope,
                inlined_at,
            }))
        };
        self.memoized(self.keyed(operand), |reader| &mut reader.locations, read)
    }

    fn variable(&mut self, operand: &'a str) -> Option<Arc<DebugVariable>> {
        let read = |reader: &mut Self, node: &Node<'a>| {
            let scope = match node.kind {
                "DILocalVariable" => Some(reader.scope(node.field("scope")?)?),
                _ => None,
            };
            Some(Arc::new(DebugVariable {
                name: reader.name(node, "name"),
                ty: reader.type_or_void(node.field("type"), Pointers::None),
                position: reader.position(node, scope.as_ref().map(|scope| scope.position.file))?,
                scope,
                param: Some(node.number("arg") as u32).filter(|&number| number > 0),
            }))
        };
        self.memoized(self.keyed(operand), |reader| &mut reader.variables, read)
    }

    /// An intrinsic has `metadata` before each operand and its location attached. A record has that as its last.
    fn record(&mut self, function: &'a str, site: &RecordSite) -> Option<DebugRecord> {
        let operands = operands(&function[site.operands.range()]);
        let operand = |index: usize| operands.get(index).map(|it| it.trim_start_matches("metadata").trim_start());
        let location = site.location.map(|span| &function[span.range()]).or(operands.last().copied());
        let Expression { fragment, is_computed } = Expression::of(&Node::of(self.file, operand(2)?)?);
        let variable = self.variable(operand(1)?).filter(|variable| variable.scope.is_some())?;
        Some(DebugRecord { variable, location: self.location(location?)?, fragment, is_computed })
    }
}

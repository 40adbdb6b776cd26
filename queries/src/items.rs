//! The queries that read one item.

use spvd_ir::{Function, Header, HeaderKind, Linkage, Metadata, Name, ParamFlags, Pool, Symbol, Type, Value};
use spvd_passes::Dialect;
use spvd_syntax::{Attributes, Error, ItemKind, Namespace};

use crate::{
    database::Db,
    diagnostic::Problem,
    journal::{self, Query, Subject},
    sources::{File, Inputs, Item},
};

type Read<T> = Result<T, Vec<Error>>;

/// The rest of the file, as the reader of one item sees it.
pub(crate) struct FileView<'db> {
    db: &'db dyn Db,
    inputs: Inputs<'db>,
    symbol: Symbol,
}

impl<'db> FileView<'db> {
    pub fn new(db: &'db dyn Db, symbol: Symbol) -> Self {
        Self { db, inputs: db.inputs(), symbol }
    }

    /// Runs `read` on an item. One that is removed, or is now of another kind, fails with no error of its own.
    fn read<T>(db: &'db dyn Db, item: Item, read: impl FnOnce(&dyn spvd_syntax::File, Symbol) -> Read<T>) -> Read<T> {
        let symbol = item.symbol(db);
        db.inputs().read(symbol).ok_or_else(Vec::new)?;
        read(&Self::new(db, symbol), symbol)
    }

    fn ask<T>(&self, symbol: Symbol, query: impl FnOnce(&'db dyn Db, Item) -> Option<T>) -> Option<T> {
        journal::note_read(self.symbol, symbol);
        query(self.db, self.inputs.item(symbol))
    }
}

impl spvd_syntax::File for FileView<'_> {
    fn pool(&self) -> &Pool {
        self.db.pool()
    }

    fn find(&self, namespace: Namespace, name: &str) -> Option<Symbol> {
        self.inputs.find_near(self.symbol, namespace, name)
    }

    fn text(&self, symbol: Symbol) -> &str {
        journal::note_read(self.symbol, symbol);
        self.inputs.read(symbol).map_or("", |(_, text)| text)
    }

    fn named_type(&self, symbol: Symbol) -> Option<Type> {
        self.ask(symbol, |db, item| named_type(db, item).as_ref().ok().copied())
    }

    fn attribute_group(&self, symbol: Symbol) -> Option<&Attributes> {
        self.ask(symbol, |db, item| attribute_group(db, item).as_ref().ok())
    }

    fn global(&self, symbol: Symbol) -> Option<(&Header, Value)> {
        self.ask(symbol, |db, item| signature(db, item).as_ref().ok())
            .map(|signature| (&signature.header, signature.address))
    }
}

#[salsa::tracked]
pub(crate) fn named_type(db: &dyn Db, item: Item) -> Read<Type> {
    FileView::read(db, item, spvd_syntax::read_named_type)
}

#[salsa::tracked]
fn attribute_group(db: &dyn Db, item: Item) -> Read<Attributes> {
    FileView::read(db, item, spvd_syntax::read_attribute_group)
}

/// A query of its own, so that a kernel that asks in vain does not depend on every item that comes or goes.
#[salsa::tracked]
pub(crate) fn find_named_metadata(db: &dyn Db, file: File, name: &'static str) -> Option<Symbol> {
    db.inputs().find(file, Namespace::Metadata, name)
}

#[salsa::tracked]
pub(crate) fn named_metadata(db: &dyn Db, item: Item) -> Read<Metadata> {
    FileView::read(db, item, spvd_syntax::read_named_metadata)
}

#[salsa::tracked]
pub(crate) fn header(db: &dyn Db, item: Item) -> Read<Header> {
    FileView::read(db, item, spvd_syntax::read_header)
}

/// What others see of a global.
#[derive(PartialEq)]
pub(crate) struct Signature {
    pub header: Header,
    pub address: Value,
}

/// The firewall between a global and its users. It leaves out what an optimiser infers from a body.
#[salsa::tracked]
pub(crate) fn signature(db: &dyn Db, item: Item) -> Read<Signature> {
    let mut header = header(db, item).clone()?;
    if let HeaderKind::Function(function) = &mut header.kind {
        for param in function.params.iter_mut().chain([&mut function.result]) {
            param.flags -= ParamFlags::NOALIAS | ParamFlags::NOCAPTURE | ParamFlags::READONLY | ParamFlags::READNONE;
            (param.align, param.dereferenceable) = (0, 0);
        }
    }
    let address = FileView::read(db, item, |file, symbol| spvd_syntax::read_address(file, symbol, &header))?;
    Ok(Signature { header, address })
}

/// What an item holds beyond its header. It has no positions, so moved or renumbered text gives an equal one.
#[derive(PartialEq)]
pub(crate) enum Content {
    Body(Function),
    Initializer(Value),
    Nothing,
}

/// Reads and checks a whole item.
#[salsa::tracked]
pub(crate) fn parse(db: &dyn Db, item: Item) -> Read<Content> {
    let symbol = item.symbol(db);
    journal::note_run(Query::Parse, Subject::Item(symbol));
    let (kind, _) = db.inputs().read(symbol).ok_or_else(Vec::new)?;
    let nothing = |errors: Option<&Vec<Error>>| errors.map_or(Ok(Content::Nothing), |errors| Err(errors.clone()));
    match kind {
        ItemKind::Type => return nothing(named_type(db, item).as_ref().err()),
        ItemKind::Attributes => return nothing(attribute_group(db, item).as_ref().err()),
        ItemKind::Metadata => return nothing(named_metadata(db, item).as_ref().err()),
        _ => {}
    }
    let (header, file) = (&signature(db, item).as_ref().map_err(Vec::clone)?.header, FileView::new(db, symbol));
    match header.kind {
        HeaderKind::Function(_) if header.defined => spvd_syntax::read_body(&file, symbol).map(Content::Body),
        HeaderKind::Variable(_) if header.defined => {
            spvd_syntax::read_initializer(&file, symbol).map(Content::Initializer)
        }
        _ => Ok(Content::Nothing),
    }
}

/// The items that are checked whether or not anything uses them. Other metadata is read when it is needed.
pub(crate) fn checked_items(db: &dyn Db, file: File) -> impl Iterator<Item = Item> {
    let inputs = db.inputs();
    let is_checked = move |&(kind, symbol): &(ItemKind, Symbol)| match kind {
        ItemKind::Metadata => {
            ["opencl.", "spirv.", "hlsl."].iter().any(|prefix| inputs.name(symbol).starts_with(prefix))
        }
        _ => kind != ItemKind::Target,
    };
    inputs.outline(file).filter(is_checked).map(move |(_, symbol)| inputs.item(symbol))
}

#[salsa::tracked]
pub(crate) fn syntax_problems(db: &dyn Db, file: File) -> Vec<Problem> {
    let problems_of = |item: Item| {
        let errors = parse(db, item).as_ref().err().into_iter().flatten();
        errors.map(move |error| Problem::in_text(item.symbol(db), error.span, &error.message))
    };
    checked_items(db, file).flat_map(problems_of).collect()
}

/// A function, variable or alias that the linker must consider.
#[derive(PartialEq)]
pub(crate) struct Visible {
    pub symbol: Symbol,
    pub linkage: Linkage,
    pub defined: bool,
    pub is_function: bool,
    /// What it stands for, if it is an alias.
    pub alias_of: Option<Value>,
    /// The dialect in which it is an entry point.
    pub entry_point: Option<Dialect>,
}

/// A file's entry points, and its globals that are not internal, in order.
#[salsa::tracked]
pub(crate) fn visible(db: &dyn Db, file: File) -> Vec<Visible> {
    let describe = |(kind, symbol): (ItemKind, Symbol)| {
        kind.namespace().filter(|&namespace| namespace == Namespace::Global)?;
        let Signature { header, address } = signature(db, db.inputs().item(symbol)).as_ref().ok()?;
        let entry_point = Dialect::ALL.into_iter().find(|dialect| dialect.is_entry_point(header));
        let (linkage, defined, is_function) = (header.linkage, header.defined, header.function().is_some());
        let alias_of = (header.kind == HeaderKind::Alias).then_some(*address);
        let visible = Visible { symbol, linkage, defined, is_function, alias_of, entry_point };
        (linkage != Linkage::Internal || entry_point.is_some()).then_some(visible)
    };
    db.inputs().outline(file).filter_map(describe).collect()
}

/// The file, line and column that each instruction's `!dbg` names.
#[salsa::tracked]
pub(crate) fn source_lines(db: &dyn Db, item: Item) -> Vec<Option<(Name, u32, u32)>> {
    let symbol = item.symbol(db);
    let file = FileView::new(db, symbol);
    let text = spvd_syntax::File::text(&file, symbol);
    let resolve = |site: &spvd_syntax::Site| {
        let line = spvd_syntax::source_line(&file, &text[site.location?.range()])?;
        Some((db.pool().name(&line.file), line.line, line.column))
    };
    spvd_syntax::read_sites(&file, symbol).iter().map(resolve).collect()
}

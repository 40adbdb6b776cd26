//! One file of valid IR as a whole program, without the queries.

use std::cell::OnceCell;

use spvd_ir::{Function, Header, Metadata, NeedsLink, Pool, Program, Symbol, Type, Value, restore_internal_operations};
use spvd_syntax::{Attributes, File, Namespace};

pub struct OneFile<'a> {
    pool: Pool,
    text: &'a str,
    items: Vec<Item<'a>>,
}

struct Item<'a> {
    scanned: spvd_syntax::Item<'a>,
    header: OnceCell<Header>,
    body: OnceCell<Function>,
    attributes: OnceCell<Attributes>,
    metadata: OnceCell<Metadata>,
}

impl<'a> OneFile<'a> {
    pub fn new(text: &'a str) -> Self {
        let item = |scanned| {
            let (header, body, attributes, metadata) = Default::default();
            Item { scanned, header, body, attributes, metadata }
        };
        Self { pool: Pool::default(), text, items: spvd_syntax::scan(text, 0).map(item).collect() }
    }

    /// The functions that it defines, in order.
    pub fn functions(&self) -> Vec<(Symbol, &Function)> {
        let globals = (0..).map(Symbol).zip(&self.items).filter(|(_, item)| item.is_in(Namespace::Global));
        globals.filter_map(|(symbol, _)| Some((symbol, self.body(symbol).unwrap()?))).collect()
    }

    fn item(&self, symbol: Symbol) -> &Item<'a> {
        &self.items[symbol.0 as usize]
    }

    #[track_caller]
    fn valid<T>(&self, read: Result<T, Vec<spvd_syntax::Error>>) -> T {
        read.unwrap_or_else(|errors| panic!("{errors:?} in\n{}", self.text))
    }
}

impl Item<'_> {
    fn is_in(&self, namespace: Namespace) -> bool {
        self.scanned.kind.namespace() == Some(namespace)
    }
}

impl File for OneFile<'_> {
    fn pool(&self) -> &Pool {
        &self.pool
    }

    fn find(&self, namespace: Namespace, name: &str) -> Option<Symbol> {
        let position = self.items.iter().position(|item| item.is_in(namespace) && item.scanned.name == name);
        position.map(|position| Symbol(position as u32))
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.item(symbol).scanned.range.clone()]
    }

    fn named_type(&self, symbol: Symbol) -> Option<Type> {
        Some(self.valid(spvd_syntax::read_named_type(self, symbol)))
    }

    fn attribute_group(&self, symbol: Symbol) -> Option<&Attributes> {
        Some(self.item(symbol).attributes.get_or_init(|| self.valid(spvd_syntax::read_attribute_group(self, symbol))))
    }

    fn global(&self, symbol: Symbol) -> Option<(&Header, Value)> {
        let header = self.header(symbol);
        Some((header, self.valid(spvd_syntax::read_address(self, symbol, header))))
    }
}

impl Program for OneFile<'_> {
    fn pool(&self) -> &Pool {
        &self.pool
    }

    fn header(&self, symbol: Symbol) -> &Header {
        self.item(symbol).header.get_or_init(|| self.valid(spvd_syntax::read_header(self, symbol)))
    }

    fn body(&self, symbol: Symbol) -> Result<Option<&Function>, NeedsLink> {
        let read = || {
            let mut body = self.valid(spvd_syntax::read_body(self, symbol));
            restore_internal_operations(&self.pool, &mut body);
            body
        };
        let header = self.header(symbol);
        Ok((header.defined && header.function().is_some()).then(|| self.item(symbol).body.get_or_init(read)))
    }

    fn is_linked(&self, _: Symbol) -> bool {
        false
    }

    fn initializer(&self, symbol: Symbol) -> Option<Value> {
        self.header(symbol).defined.then(|| self.valid(spvd_syntax::read_initializer(self, symbol)))
    }

    fn named_type(&self, symbol: Symbol) -> Option<Type> {
        File::named_type(self, symbol)
    }

    fn named_metadata(&self, _: Symbol, name: &'static str) -> &[Metadata] {
        let Some(symbol) = self.find(Namespace::Metadata, name) else { return &[] };
        self.item(symbol).metadata.get_or_init(|| self.valid(spvd_syntax::read_named_metadata(self, symbol))).operands()
    }
}

//! Metadata, with its references resolved so that renumbering them changes nothing.

use spvd_ir::{Metadata, Symbol};

use crate::{
    Error, File, Namespace,
    error::Parsed,
    lexer::Kind,
    parser::{Globals, Parser},
};

/// Reads `!name = !{...}`.
pub fn read_named_metadata(file: &dyn File, symbol: Symbol) -> Result<Metadata, Vec<Error>> {
    Ok(Parser::new(file, file.text(symbol)).metadata_definition()?)
}

impl Parser<'_> {
    fn metadata_definition(&mut self) -> Parsed<Metadata> {
        self.bump();
        self.expect(b'=')?;
        let node = self.metadata()?;
        self.expect_end()?;
        Ok(node)
    }

    pub fn at_metadata_reference(&self) -> bool {
        self.token.kind == Kind::Metadata && self.text().as_bytes()[1].is_ascii_digit()
    }

    pub fn metadata(&mut self) -> Parsed<Metadata> {
        // Metadata had a type before LLVM 3.6.
        self.eat_word("metadata");
        self.eat_word("distinct");
        if self.at_metadata_reference() {
            let span = self.token.span;
            let symbol = self.mention(Namespace::Metadata)?;
            return match self.enclosing.contains(&symbol) {
                true => Ok(Metadata::Other),
                false => self.visit_nested((symbol, span), |parser| &mut parser.large_nodes, Self::metadata_definition),
            };
        }
        if self.token.kind == Kind::Metadata || self.word() == "null" {
            return self.skip_word().map(|()| Metadata::Other);
        }
        if !self.eat(b'!') {
            let ty = self.value_type()?;
            if self.token.kind == Kind::Global && self.globals == Globals::Forbidden {
                return self.skip().map(|()| Metadata::Other);
            }
            return self.constant(ty).map(Metadata::Value);
        }
        if self.token.kind == Kind::String {
            return Ok(Metadata::Text(self.pool.name(&self.string()?)));
        }
        self.expect(b'{')?;
        let mut operands = Vec::new();
        self.nested(|parser| parser.list(b'}', |parser| parser.metadata().map(|operand| operands.push(operand))))?;
        Ok(Metadata::Node(operands.into()))
    }

    /// Passes over a node that cannot change the output, checking only that it exists.
    pub fn skip_metadata(&mut self) -> Parsed<()> {
        if self.at_metadata_reference() {
            return self.mention(Namespace::Metadata).map(drop);
        }
        self.eat_word("distinct");
        match self.token.kind {
            Kind::Metadata => self.skip_word(),
            Kind::Punct(b'!') => self.skip().and_then(|()| self.skip()),
            _ => Err(self.unexpected("metadata")),
        }
    }
}

//! Variables, aliases and the headers of functions.

use crate::{
    attributes::Position,
    bitstream::{Contents, entry},
    error::{Error, Result},
    module::Module,
    operators::LINKAGES,
    text::{AddressSpace, Align, Name, Quoted, comma, put, when},
    types::{MISMATCH, Type, TypeId},
    values::Bare,
};

/// In the order of text, which is also the order in which it numbers the unnamed ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Variable,
    Alias,
    Ifunc,
    Function,
}

const CODES: [(u64, Kind); 4] = [(7, Kind::Variable), (8, Kind::Function), (14, Kind::Alias), (18, Kind::Ifunc)];

/// The operands of each kind's record, counted from its type.
mod variable {
    /// Bit 0 says that it is constant, and the address space starts at bit 2.
    pub const FLAGS: usize = 1;
    pub const INITIALIZER: usize = 2;
    pub const ALIGN: usize = 4;
    pub const SECTION: usize = 5;
    pub const VISIBILITY: usize = 6;
    pub const THREAD_LOCAL: usize = 7;
    pub const UNNAMED_ADDR: usize = 8;
    pub const EXTERNALLY_INITIALIZED: usize = 9;
    pub const ATTRIBUTES: usize = 12;
}

mod function {
    pub const CONVENTION: usize = 1;
    pub const IS_DECLARATION: usize = 2;
    pub const ATTRIBUTES: usize = 4;
    pub const SECTION: usize = 6;
    pub const VISIBILITY: usize = 7;
    pub const SPACE: usize = 16;
}

mod alias {
    pub const SPACE: usize = 1;
    pub const TARGET: usize = 2;
    pub const VISIBILITY: usize = 4;
}

const LINKAGE: usize = 3;
const SPIR_KERNEL: u64 = 76;

pub(crate) struct Global<'c> {
    kind: Kind,
    id: u32,
    name: &'c [u8],
    /// Of what it holds, not of its address.
    pub ty: TypeId,
    operands: &'c [u64],
}

/// Adds the globals to the table of values, and gives them in the order of text.
pub(crate) fn declare<'c>(module: &mut Module, contents: &'c Contents, names: &'c [u8]) -> Result<Vec<Global<'c>>> {
    let mut globals = Vec::new();
    for mut record in contents.records() {
        let Some(&(_, kind)) = CODES.iter().find(|row| row.0 == record.code) else { continue };
        let [offset, length] = record.numbers()?;
        let name = names.get(offset as usize..).and_then(|rest| rest.get(..length as usize));
        let name = name.ok_or(Error::Damaged("a name lies outside the string table"))?;
        let operands = record.operands;
        let [ty, _, _, _linkage] = record.numbers()?;
        globals.push(Global { kind, id: globals.len() as u32, name, ty: module.values.types.id(ty)?, operands });
    }
    let mut unnamed: Vec<(Kind, u32)> =
        globals.iter().filter(|global| global.name.is_empty()).map(|global| (global.kind, global.id)).collect();
    unnamed.sort_unstable();
    for global in &globals {
        match unnamed.binary_search(&(global.kind, global.id)) {
            Ok(number) => put!(&mut module.draft; "@", number as u64),
            Err(_) => put!(&mut module.draft; "@", Name(global.name)),
        }
        let address = module.values.types.pointer_to(global.ty, global.space())?;
        module.values.add(address, &mut module.draft)?;
    }
    globals.sort_by_key(|global| global.kind);
    Ok(globals)
}

impl Global<'_> {
    /// A record may end early, if the rest would be zero.
    fn operand(&self, index: usize) -> u64 {
        self.operands.get(index).copied().unwrap_or(0)
    }

    fn space(&self) -> u64 {
        match self.kind {
            Kind::Variable => self.operand(variable::FLAGS) >> 2,
            Kind::Function => self.operand(function::SPACE),
            Kind::Alias | Kind::Ifunc => self.operand(alias::SPACE),
        }
    }

    pub fn has_body(&self) -> bool {
        self.kind == Kind::Function && self.operand(function::IS_DECLARATION) == 0
    }

    /// Writes a global that has no body.
    pub fn write(&self, module: &mut Module) -> Result<()> {
        match self.kind {
            Kind::Variable => self.write_variable(module)?,
            Kind::Alias | Kind::Ifunc => {
                let target = module.values.get(self.operand(alias::TARGET))?;
                put!(&mut module.out, in &module.values; Bare(self.id), " =");
                self.write_linkage(module, alias::VISIBILITY, false)?;
                let keyword = if self.kind == Kind::Alias { " alias " } else { " ifunc " };
                put!(&mut module.out, in &module.values; keyword, self.ty, ", ", target);
            }
            Kind::Function => {
                module.out.push("declare");
                module.metadata.write_attachments(module.metadata.attachments_of(self.id), " ", &mut module.out)?;
                self.write_signature(module, None)?;
            }
        }
        module.out.push("\n");
        Ok(())
    }

    /// `external` is said only of a variable that is not defined.
    fn write_linkage(&self, module: &mut Module, visibility: usize, says_external: bool) -> Result<()> {
        let linkage = LINKAGES.get(self.operand(LINKAGE))?;
        if says_external || linkage != "external" {
            put!(&mut module.out; " ", linkage);
        }
        module.out.push(when(self.operand(visibility) == 1, " hidden"));
        Ok(())
    }

    fn write_section(&self, module: &mut Module, operand: usize, keyword: &str) -> Result<()> {
        if let Some(index) = self.operand(operand).checked_sub(1) {
            let name = entry(&module.sections, index).ok_or(Error::Damaged("a section is not defined"))?;
            put!(&mut module.out; keyword, Quoted(name));
        }
        Ok(())
    }

    fn write_variable(&self, module: &mut Module) -> Result<()> {
        let initializer = self.operand(variable::INITIALIZER).checked_sub(1);
        put!(&mut module.out, in &module.values; Bare(self.id), " =");
        self.write_linkage(module, variable::VISIBILITY, initializer.is_none())?;
        put!(&mut module.out, in &module.values;
            when(self.operand(variable::THREAD_LOCAL) != 0, " thread_local"),
            when(self.operand(variable::UNNAMED_ADDR) == 1, " unnamed_addr"),
            AddressSpace(self.space()),
            when(self.operand(variable::EXTERNALLY_INITIALIZED) != 0, " externally_initialized"),
            if self.operand(variable::FLAGS) & 1 == 1 { " constant " } else { " global " },
            self.ty,
        );
        if let Some(id) = initializer {
            put!(&mut module.out, in &module.values; " ", Bare(module.values.get(id)?.id));
        }
        self.write_section(module, variable::SECTION, ", section ")?;
        put!(&mut module.out; Align(self.operand(variable::ALIGN)));
        module.metadata.write_attachments(module.metadata.attachments_of(self.id), ", ", &mut module.out)?;
        let attributes = module.attributes.list(self.operand(variable::ATTRIBUTES))?;
        module.out.push(module.attributes.at(attributes, Position::FUNCTION));
        Ok(())
    }

    /// What follows `declare` or `define`. A definition gives the id of its first parameter.
    pub fn write_signature(&self, module: &mut Module, first_param: Option<u32>) -> Result<()> {
        self.write_linkage(module, function::VISIBILITY, false)?;
        let Module { values, attributes, out, .. } = module;
        let Type::Function { result, params, variadic } = values.types.get(self.ty) else { return Err(MISMATCH) };
        let list = attributes.list(self.operand(function::ATTRIBUTES))?;
        let convention = when(self.operand(function::CONVENTION) == SPIR_KERNEL, " spir_kernel");
        put!(out, in values; convention, attributes.at(list, Position::RESULT), " ", *result, " ", Bare(self.id), "(");
        for (index, &ty) in params.iter().enumerate() {
            put!(out, in values; comma(index), ty, attributes.at(list, Position::param(index)));
            if let Some(first) = first_param {
                put!(out, in values; " ", Bare(first + index as u32));
            }
        }
        put!(out; when(*variadic, comma(params.len())), when(*variadic, "..."), ")");
        put!(out; AddressSpace(self.space()), attributes.at(list, Position::FUNCTION));
        out.check()?;
        self.write_section(module, function::SECTION, " section ")
    }
}

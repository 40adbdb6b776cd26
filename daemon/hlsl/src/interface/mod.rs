//! What a shader shares with its host and its neighbours, as DXC arranges it.
//!
//! Clang is told of none of it. Each variable of the host's becomes an external one that describes itself to spvd
//! (docs/interface.md), and a function of the user's name for it that reaches it.

mod bindings;
mod entries;
mod layout;
mod raw;
mod resources;
mod semantics;
mod wrapper;

use spvd_interface::Variable;

pub(crate) use self::{
    entries::{Entry, WAY_ROUND, choose_entries},
    layout::size_of,
    raw::transfer_structs,
    wrapper::wrap_entry,
};
use crate::{adapt::Qualifiers, diagnostic::Position, scopes::Member, types::Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GlobalId(usize);

pub(crate) enum Role {
    Resource,
    /// A `cbuffer`, or if stored a `tbuffer`.
    Block {
        is_stored: bool,
    },
    Member(GlobalId),
    PushConstants,
    /// With the text of its initializer.
    SpecializationConstant {
        id: u32,
        default: Option<String>,
    },
    Groupshared,
    /// A resource that nothing may use. It still takes a binding.
    Unsupported,
}

struct Global<'a> {
    member: Member<'a>,
    role: Role,
    /// That of its namespace.
    path: String,
    /// The token after which it is declared anew.
    anchor: Option<usize>,
    /// How many are declared between its braces.
    enclosed: usize,
    is_used: bool,
}

/// The variables that are not the shader's own, in the order of their declarations.
#[derive(Default)]
pub(crate) struct Globals<'a> {
    all: Vec<Global<'a>>,
    default_block: Option<GlobalId>,
    /// How many had been added at the last [`Self::anchor_new`].
    anchored: usize,
}

impl<'a> Globals<'a> {
    pub fn add(&mut self, member: Member<'a>, role: Role, path: &str) -> GlobalId {
        self.all.push(Global { member, role, path: path.to_owned(), anchor: None, enclosed: 0, is_used: false });
        GlobalId(self.all.len() - 1)
    }

    pub fn close_block(&mut self, block: GlobalId) {
        self.all[block.0].enclosed = self.all.len() - 1 - block.0;
    }

    /// The cbuffer of the variables that stand in none.
    pub fn default_block(&mut self, at: Position) -> GlobalId {
        let block = self.default_block.unwrap_or_else(|| {
            let member = Member { name: "$Globals", at, ty: Type::Void, qualifiers: Qualifiers::default() };
            self.add(member, Role::Block { is_stored: false }, "")
        });
        *self.default_block.insert(block)
    }

    /// Says where the declaration of those that were just added ends.
    pub fn anchor_new(&mut self, token: usize) {
        self.all[self.anchored..].iter_mut().for_each(|global| global.anchor = Some(token));
        self.anchored = self.all.len();
    }

    pub fn mark_used(&mut self, id: GlobalId) {
        self.all[id.0].is_used = true;
        if let Role::Member(block) = self.all[id.0].role {
            self.all[block.0].is_used = true;
        }
    }
}

/// The code that follows the shader's own.
#[derive(Default)]
pub(crate) struct Generated {
    /// Each with the place in the shader that it is made for.
    pub lines: Vec<(Position, String)>,
    /// The names in the IR of the variables and entry points that were made.
    pub symbols: Vec<(String, Position)>,
    /// Statements that keep unused resources in the module.
    preserving: String,
    /// Whether the code that wraps an entry point stays out of the debug information.
    hides_wrappers: bool,
}

/// The address spaces of Clang's SPIR-V target. One of them keeps a variable out of Clang's own `$Globals`.
#[derive(Clone, Copy)]
enum Space {
    Workgroup = 3,
    Input = 7,
    Output = 8,
    Descriptor = 11,
    PushConstant = 13,
}

/// An external variable. `declarator` is its name with any `[...]`.
fn external(ty: &str, space: Space, declarator: &str, symbol: &str, section: Option<&str>) -> String {
    let (space, section) =
        (space as u32, section.map(|it| format!(" __attribute__((section({it})))")).unwrap_or_default());
    format!("extern {ty} __attribute__((address_space({space}))) {declarator} __asm__({symbol:?}){section};")
}

/// A description as a string literal. Its names are identifiers, so Rust's escapes are C's.
fn section(variable: &Variable) -> String {
    format!("{:?}", variable.to_section())
}

//! What lowering a function and declaring a global have in common.

use rustc_hash::FxHashMap;
use spvd_ir::{Binding, Layout, Name, NeedsLink, Origin, Pool, Program, Symbol, Value};
use spvd_passes::{Convention, Held, ModuleFacts};

use crate::{Global, Key, Keys, Needs, Target, types::KnownTypes};

/// The world outside the function or global at hand.
pub trait Environment: Program {
    fn keys(&self) -> &Keys;

    fn facts(&self) -> &ModuleFacts;
    /// The file, line and column that an instruction's `!dbg` names.
    fn source_line(&self, origin: Origin) -> Option<(Name, u32, u32)>;
    /// How a function that was compiled for the host is called.
    fn convention(&self, target: &Target, function: Symbol) -> Result<Convention, NeedsLink>;
    /// The handles that a global variable can hold.
    fn held_by(&self, target: &Target, variable: Symbol) -> Result<Vec<Held>, NeedsLink>;
}

/// The keys of a binding's variable.
#[derive(Clone, Copy)]
pub(crate) struct BindingKeys {
    pub variable: Key,
    /// The variable's type.
    pub pointer: Key,
    /// The type of one resource: a block, an image or a sampler.
    pub element: Key,
}

pub(crate) struct Context<'a> {
    pub env: &'a dyn Environment,
    pub pool: &'a Pool,
    pub keys: &'a Keys,
    pub target: &'a Target,
    pub layout: Layout<'a>,
    pub needs: Needs,
    pub types: KnownTypes,
    /// The key and type of each variable and constant expression that has been used.
    pub addresses: FxHashMap<Value, (Key, Key)>,
    pub bindings: FxHashMap<Binding, BindingKeys>,
}

impl<'a> Context<'a> {
    pub fn new(env: &'a dyn Environment, target: &'a Target) -> Self {
        let (pool, keys) = (env.pool(), env.keys());
        let layout = Layout::new(pool, &target.data_layout);
        let (needs, types, addresses, bindings) = Default::default();
        Self { env, pool, keys, target, layout, needs, types, addresses, bindings }
    }

    pub fn key(&self, global: Global) -> Key {
        self.keys.intern(global)
    }

    pub fn global(&self, key: Key) -> &'a Global {
        &self.keys[key]
    }
}

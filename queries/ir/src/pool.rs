//! Everything that the IR interns.

use std::ops::Index;

use crate::{
    Binding, BuiltinCall, Compound, Constant, ConstantKind, Handle, Interner, Note, Origin, Type, Value,
    wide::WideStructs,
};

pub type Name = Handle<Box<str>>;
pub type Notes = Handle<Box<[Note]>>;

/// The types, constants, names and notes of every function that one compiler has read.
#[derive(Default)]
pub struct Pool {
    types: Interner<Compound>,
    constants: Interner<Constant>,
    names: Interner<Box<str>>,
    notes: Interner<Box<[Note]>>,
    bindings: Interner<Binding>,
    builtins: Interner<BuiltinCall>,
    calls: Interner<Origin>,
    pub(crate) wide: WideStructs,
}

impl Pool {
    pub fn compound_type(&self, compound: Compound) -> Type {
        Type::Compound(self.types.intern(compound))
    }

    pub fn constant(&self, ty: Type, kind: ConstantKind) -> Value {
        Value::Const(self.constants.intern(Constant { ty, kind }))
    }

    pub fn name(&self, name: &str) -> Name {
        self.names.intern_with(name, |name, known| **name == **known, Box::from)
    }

    pub fn binding(&self, binding: Binding) -> Handle<Binding> {
        self.bindings.intern(binding)
    }

    pub fn builtin(&self, call: BuiltinCall) -> Handle<BuiltinCall> {
        self.builtins.intern(call)
    }

    /// For [`Origin::inlined_at`].
    pub fn inlined_call(&self, call: Origin) -> Handle<Origin> {
        self.calls.intern(call)
    }

    pub fn intern_notes(&self, notes: Vec<Note>) -> Option<Notes> {
        (!notes.is_empty()).then(|| self.notes.intern(notes.into()))
    }

    #[inline]
    pub fn notes(&self, notes: Option<Notes>) -> &[Note] {
        notes.map_or(&[], |notes| &self.notes[notes])
    }

    /// How many values it holds, as a measure of its size.
    pub fn count(&self) -> usize {
        let Self { types, constants, names, notes, bindings, builtins, calls, wide: _ } = self;
        types.count()
            + constants.count()
            + names.count()
            + notes.count()
            + bindings.count()
            + builtins.count()
            + calls.count()
    }
}

impl Index<Handle<Compound>> for Pool {
    type Output = Compound;

    fn index(&self, handle: Handle<Compound>) -> &Compound {
        &self.types[handle]
    }
}

impl Index<Handle<Constant>> for Pool {
    type Output = Constant;

    fn index(&self, handle: Handle<Constant>) -> &Constant {
        &self.constants[handle]
    }
}

impl Index<Name> for Pool {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.names[name]
    }
}

impl Index<Handle<Binding>> for Pool {
    type Output = Binding;

    fn index(&self, handle: Handle<Binding>) -> &Binding {
        &self.bindings[handle]
    }
}

impl Index<Handle<BuiltinCall>> for Pool {
    type Output = BuiltinCall;

    fn index(&self, handle: Handle<BuiltinCall>) -> &BuiltinCall {
        &self.builtins[handle]
    }
}

impl Index<Handle<Origin>> for Pool {
    type Output = Origin;

    fn index(&self, handle: Handle<Origin>) -> &Origin {
        &self.calls[handle]
    }
}

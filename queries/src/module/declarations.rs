//! Writes types, constants and variables so that each comes after all that it names.
//!
//! No fixed grouping could: an array type needs a constant, and an initializer may need a variable.

use spvd_ir::Symbol;
use spvd_lower::{Declaration, Global, Key, Word, scalar_constant, spirv::Op};

use super::layout::{ModuleBuilder, Node};
use crate::journal;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum State {
    #[default]
    Unwritten,
    /// On the walk's stack.
    Open,
    /// A pointer type that is only announced, by `OpTypeForwardPointer`.
    Announced,
    /// With whether it is a variable or leads to one.
    Written { has_variable: bool },
}

struct Frame<'db> {
    id: u32,
    declaration: &'db Declaration,
    /// How many of its dependencies are done.
    done: usize,
    /// The variable or function to blame for a refusal.
    user: Symbol,
}

fn may_hold_pointer(declaration: &Declaration) -> bool {
    matches!(declaration.op, Op::TypeStruct | Op::TypeArray | Op::TypePointer)
}

impl<'db> ModuleBuilder<'db> {
    /// Gives a key's id, having written it and everything that it depends on.
    #[inline]
    pub fn declare(&mut self, key: Key, user: Symbol) -> u32 {
        let id = self.id(key, user);
        if let Some(frame) = self.open(id, key, user) {
            self.walk(frame);
        }
        id
    }

    /// Writes a key that is a number or a short list of them, unless it is written already. These are most of a
    /// module's declarations, and each says all that there is to know of it, so a query would only cost.
    #[inline]
    pub fn declare_if_number(&mut self, key: Key, user: Symbol) {
        const MAX_MEMBERS: usize = 16;
        if self.ids.get(key).is_some() {
            return;
        }
        let keys = self.keys;
        let is_scalar = |member: &Key| matches!(keys[*member], Global::Scalar { .. });
        match keys[key] {
            Global::Scalar { ty, bits } => {
                let ((op, words), ty, id) =
                    (scalar_constant(&keys[ty], bits), self.declare(ty, user), self.number_id(key));
                self.sections.globals.push(op, [ty, id].into_iter().chain(words));
            }
            Global::Composite { ty, ref members } if members.len() <= MAX_MEMBERS && members.iter().all(is_scalar) => {
                members.iter().for_each(|&member| self.declare_if_number(member, user));
                let (ty, id) = (self.declare(ty, user), self.number_id(key));
                let members = members.iter().map(|&member| self.ids.of(member));
                self.sections.globals.push(Op::ConstantComposite, [ty, id].into_iter().chain(members));
            }
            _ => {}
        }
    }

    fn number_id(&mut self, key: Key) -> u32 {
        journal::note_number(key);
        let id = self.nodes.len() as u32;
        self.ids.insert(key, id);
        self.nodes.push(Node::Number);
        id
    }

    /// Writes a second variable like one that is written already, and gives its id.
    pub fn declare_again(&mut self, variable: &'db Declaration) -> u32 {
        let id = self.nodes.len() as u32;
        self.nodes.push(Node::Declaration { declaration: variable, state: State::Open });
        self.write(id, variable);
        id
    }

    /// The walk is iterative, because a chain of initializers can be as long as the file.
    fn walk(&mut self, root: Frame<'db>) {
        let (mut stack, mut announced) = (vec![root], Vec::new());
        while let Some(top) = stack.last_mut() {
            if let Some(dependency) = top.declaration.dependency(top.done) {
                top.done += 1;
                let (user, Some(dependency)) = (top.user, dependency) else { continue };
                let id = self.id(dependency, user);
                match self.state(id) {
                    Some(State::Open) => announced.extend(self.break_cycle(&mut stack, id)),
                    _ => stack.extend(self.open(id, dependency, user)),
                }
            } else {
                self.write(top.id, top.declaration);
                stack.pop();
            }
            // An announced pointer is completed as soon as no type is half written, before anything else can use it.
            if !announced.is_empty() && !stack.iter().any(|frame| may_hold_pointer(frame.declaration)) {
                stack.extend(announced.pop());
            }
        }
    }

    pub fn state(&self, id: u32) -> Option<State> {
        match self.nodes[id as usize] {
            Node::Declaration { state, .. } => Some(state),
            Node::Number => Some(State::Written { has_variable: false }),
            Node::Unusable | Node::Function(_) => None,
        }
    }

    fn set_state(&mut self, id: u32, new: State) {
        if let Node::Declaration { state, .. } = &mut self.nodes[id as usize] {
            *state = new;
        }
    }

    fn open(&mut self, id: u32, key: Key, user: Symbol) -> Option<Frame<'db>> {
        let Node::Declaration { declaration, state: State::Unwritten } = self.nodes[id as usize] else { return None };
        self.set_state(id, State::Open);
        let user = if let Global::Variable(variable) = self.keys[key] { variable } else { user };
        Some(Frame { id, declaration, done: 0, user })
    }

    /// The walk has come back to `met`. Backs out to the last pointer type on the way, announces
    /// it, and gives it back to be completed later.
    fn break_cycle(&mut self, stack: &mut Vec<Frame<'db>>, met: u32) -> Option<Frame<'db>> {
        let cut = stack.iter().rposition(|frame| frame.declaration.op == Op::TypePointer || frame.id == met)?;
        let Some(class) = stack[cut].declaration.class().filter(|_| stack[cut].declaration.op == Op::TypePointer)
        else {
            // An initializer leads back to its own variable, which must then be filled when the module is loaded.
            self.findings.late_variables.push(stack.last()?.user);
            return None;
        };
        for abandoned in stack.drain(cut + 1..) {
            self.set_state(abandoned.id, State::Unwritten);
        }
        let pointer = stack.pop()?;
        self.set_state(pointer.id, State::Announced);
        self.sections.globals.push(Op::TypeForwardPointer, [pointer.id, class as u32]);
        Some(Frame { done: 0, ..pointer })
    }

    fn write(&mut self, id: u32, declaration: &Declaration) {
        let leads_to_variable = |key| self.state(self.ids.of(key)) == Some(State::Written { has_variable: true });
        let has_variable = match declaration.op {
            Op::Variable => true,
            Op::SpecConstantOp | Op::SpecConstantComposite => declaration.dependencies().any(leads_to_variable),
            _ => false,
        };
        self.set_state(id, State::Written { has_variable });

        let resolve = |word: &Word| match *word {
            Word::Global(key) => self.ids.of(key),
            Word::Literal(word) | Word::Local(word) => word,
        };
        let section = match declaration.op {
            Op::ExtInstImport => &mut self.sections.imports,
            Op::String => &mut self.sections.strings,
            _ => &mut self.sections.globals,
        };
        let ty = declaration.ty.map(|ty| self.ids.of(ty));
        section.push(declaration.op, ty.into_iter().chain([id]).chain(declaration.operands.iter().map(resolve)));

        let Some(details) = &declaration.details else { return };
        self.needs.include(&details.needs);
        details.name.iter().for_each(|name| self.sections.name(id, name));
        details.member_names.iter().for_each(|(member, name)| self.sections.member_name(id, *member, name));
        details.decorations.iter().for_each(|decoration| self.sections.decorate(id, decoration));
    }
}

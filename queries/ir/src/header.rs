//! What others may know of a function or variable: everything but its body or initializer.

use std::sync::Arc;

use bitflags::bitflags;

use crate::{Name, Space, Type, Value, interface};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// Without the `@`. An unnamed global has its number.
    pub name: Box<str>,
    pub linkage: Linkage,
    /// Whether every definition of its name means the same, by C++'s one-definition rule.
    pub is_odr: bool,
    /// Whether its visibility is `hidden`.
    pub hidden: bool,
    /// Whether it has a body or an initializer.
    pub defined: bool,
    pub space: Space,
    /// The attachments that can change the output, by kind.
    pub metadata: Vec<(Name, Metadata)>,
    /// Function attributes, with an empty value where there is none: `noinline`, `"hlsl.shader"="compute"`.
    pub attributes: Arc<[(Box<str>, Box<str>)]>,
    pub kind: HeaderKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeaderKind {
    Function(FunctionHeader),
    Variable(VariableHeader),
    /// An alias. The reader replaces each use of an alias by what it stands for.
    Alias,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionHeader {
    pub result: Param,
    pub params: Vec<Param>,
    pub variadic: bool,
    /// Whether its calling convention is `spir_kernel`.
    pub kernel: bool,
    /// What its section says, if that makes it a shader's entry point.
    pub entry_point: Option<Arc<interface::EntryPoint>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableHeader {
    /// As declared, so perhaps a typed pointer.
    pub ty: Type,
    pub constant: bool,
    /// Whether only its content matters, not its address.
    pub unnamed_addr: bool,
    pub thread_local: bool,
    /// In bytes, or 0.
    pub align: u32,
    /// What its section says that it is to Vulkan.
    pub description: Option<Arc<interface::Variable>>,
}

/// A parameter or result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// As declared, so perhaps a typed pointer.
    pub ty: Type,
    /// The type named by `byval`, `sret`, `byref` or `elementtype`.
    pub pointee: Option<Type>,
    pub flags: ParamFlags,
    /// In bytes, or 0.
    pub align: u32,
    /// In bytes, or 0.
    pub dereferenceable: u64,
    /// Kept for kernels only, so that renaming another function's parameter recompiles no caller.
    pub name: Option<Name>,
}

impl Param {
    /// A parameter without attributes.
    pub fn of(ty: Type) -> Self {
        Self { ty, pointee: None, flags: ParamFlags::empty(), align: 0, dereferenceable: 0, name: None }
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ParamFlags: u8 {
        const ZEROEXT = 1;
        const SIGNEXT = 1 << 1;
        const BYVAL = 1 << 2;
        const SRET = 1 << 3;
        const NOALIAS = 1 << 4;
        const NOCAPTURE = 1 << 5;
        const READONLY = 1 << 6;
        const READNONE = 1 << 7;
    }
}

/// How a definition behaves when another of its name is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// `private` and `internal`.
    Internal,
    External,
    /// `weak`, `weak_odr`, `common` and `extern_weak`: yields to an external definition.
    Weak,
    /// `linkonce` and `linkonce_odr`: weak, and dropped if unused.
    LinkOnce,
    /// A copy of a definition that stands elsewhere.
    AvailableExternally,
    Appending,
}

/// A metadata node with its references resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    /// `null`, debug information, or a reference back to an enclosing node.
    Other,
    Text(Name),
    Value(Value),
    Node(Arc<[Metadata]>),
}

impl Metadata {
    /// A node's operands; none for anything else.
    pub fn operands(&self) -> &[Self] {
        if let Self::Node(operands) = self { operands } else { &[] }
    }

    pub fn as_text(&self) -> Option<Name> {
        if let Self::Text(text) = self { Some(*text) } else { None }
    }

    pub fn as_value(&self) -> Option<Value> {
        if let Self::Value(value) = self { Some(*value) } else { None }
    }

    pub fn as_u32(&self) -> Option<u32> {
        self.as_value()?.as_unsigned().map(|value| value as u32)
    }
}

impl Header {
    /// Whether another file's definition, which means something else, may be linked in its place.
    pub fn is_interposable(&self) -> bool {
        matches!(self.linkage, Linkage::Weak | Linkage::LinkOnce) && !self.is_odr
    }

    pub fn function(&self) -> Option<&FunctionHeader> {
        if let HeaderKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn variable(&self) -> Option<&VariableHeader> {
        if let HeaderKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn description(&self) -> Option<&interface::Variable> {
        self.variable()?.description.as_deref()
    }

    pub fn entry_point(&self) -> Option<&interface::EntryPoint> {
        self.function()?.entry_point.as_deref()
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| **known == *key).map(|(_, value)| &**value)
    }

    pub fn attachment(&self, pool: &crate::Pool, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|(known, _)| pool[*known] == *kind).map(|(_, node)| node)
    }
}

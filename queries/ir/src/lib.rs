//! The intermediate representation of the spvd compiler: LLVM's, with fewer forms.
//!
//! It holds no source position, metadata number or struct name, so a function that a front end has
//! only renumbered compares equal to the old one. This crate is internal to spvd and has no stable interface.

mod builder;
mod builtin;
mod cfg;
mod data_layout;
mod debug;
mod fold;
mod function;
mod header;
mod instruction;
mod interner;
mod intrinsic;
mod opencl_types;
mod pool;
mod print;
mod program;
mod resource;
mod rewrite;
mod signature;
mod types;
mod value;
mod verify;
mod visited;
mod wide;

pub use builder::Builder;
pub use builtin::{Builtin, BuiltinCall, ImageExtent, Modifiers};
pub use cfg::{Cfg, Dominators};
pub use data_layout::{DataLayout, Layout};
pub use debug::{
    CompileUnit, DebugInfo, DebugLocation, DebugMember, DebugRecord, DebugScope, DebugType, DebugVariable, Encoding,
    Language, Position, RecordOperand, ScopeKind, SourceFile, TypeKind,
};
pub use function::{Block, BlockId, Function, InstId, Merge};
pub use header::{FunctionHeader, Header, HeaderKind, Linkage, Metadata, Param, ParamFlags, VariableHeader};
pub use instruction::{
    Access, Args, BinaryOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Note, Op, Ordering, Origin, RmwOp, Scope,
};
pub use interner::{Handle, Interner};
pub use intrinsic::{Constrained, Intrinsic, StageUse, Traits};
pub use pool::{Name, Notes, Pool};
pub use print::{print, restore_internal_operations};
pub use program::{Failure, NeedsLink, Program, Refusal, Symbol};
pub use resource::{Binding, BufferType, Resource, Uniformity};
pub use rewrite::{Rewrite, Step, rewrite};
pub use signature::{Signature, Slot};
pub use spvd_interface as interface;
pub use types::{Compound, FloatKind, MAX_INT_BITS, Pointee, Scalar, Space, Type};
pub use value::{Constant, ConstantKind, Value};
pub use verify::Fault;
pub use visited::Visited;

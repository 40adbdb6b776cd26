//! One pass over a module that notes where each declaration, name and decoration is.

use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Decoration, Op};

use crate::{Scalar, Value};

const HEADER_WORDS: usize = 5;

/// A whole object, or one member of a structure type.
pub type Target = (u32, Option<u32>);

/// Operands are slices of the module. Every lookup tolerates a missing or short instruction.
#[derive(Default)]
pub struct Index<'a> {
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub pointer_size: u64,
    pub entry_points: Vec<&'a [u32]>,
    /// Each mode with its operands, by function.
    pub execution_modes: FxHashMap<u32, Vec<&'a [u32]>>,
    /// Module-level variables, in order.
    pub variables: Vec<u32>,
    /// Scalar specialization constants, in order.
    pub specializable: Vec<u32>,
    /// The type and id of each parameter, by function.
    pub parameters: FxHashMap<u32, Vec<(u32, u32)>>,
    /// All operands of the instruction that defines each type and variable, and each constant that may matter.
    definitions: FxHashMap<u32, (Op, &'a [u32])>,
    names: FxHashMap<Target, &'a [u32]>,
    decorations: FxHashMap<Target, Vec<&'a [u32]>>,
}

impl<'a> Index<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let mut index = Self::default();
        let mut function = None;
        for (op, operands) in instructions(words) {
            match (op, operands, function) {
                (Some(Op::Function), &[_, id, ..], _) => function = Some(id),
                (Some(Op::FunctionParameter), &[ty, id], Some(function)) => {
                    index.parameters.entry(function).or_default().push((ty, id));
                }
                (Some(op), _, None) => index.note(op, operands),
                _ => {}
            }
        }
        index
    }

    fn note(&mut self, op: Op, operands: &'a [u32]) {
        match (op, operands) {
            (Op::Capability, &[capability]) => self.capabilities.push(capability),
            (Op::Extension, _) => self.extensions.push(string(operands).0),
            (Op::MemoryModel, &[addressing, _]) => {
                self.pointer_size = if addressing == AddressingModel::Physical32 as u32 { 4 } else { 8 };
            }
            (Op::EntryPoint, _) => self.entry_points.push(operands),
            (Op::ExecutionMode | Op::ExecutionModeId, [function, mode @ ..]) => {
                self.execution_modes.entry(*function).or_default().push(mode);
            }
            (Op::Name, [id, name @ ..]) => _ = self.names.insert((*id, None), name),
            (Op::MemberName, [id, member, name @ ..]) => _ = self.names.insert((*id, Some(*member)), name),
            (Op::Decorate, [id, rest @ ..]) => self.decorations.entry((*id, None)).or_default().push(rest),
            (Op::MemberDecorate, [id, member, rest @ ..]) => {
                self.decorations.entry((*id, Some(*member))).or_default().push(rest);
            }
            (Op::TypeForwardPointer, _) => {}
            // These are most of a module's declarations, and none can be a length or a size.
            (Op::ConstantComposite, _) => {}
            (Op::Constant, &[ty, ..]) if self.definition(ty).0 == Op::TypeFloat => {}
            (_, &[id, ..]) if op.is_type() => _ = self.definitions.insert(id, (op, operands)),
            (_, &[_, id, ..]) if op == Op::Variable || op.is_constant() => {
                self.definitions.insert(id, (op, operands));
                match op {
                    Op::Variable => self.variables.push(id),
                    Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => self.specializable.push(id),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// `Op::Nop` for an id that no declaration defines.
    pub fn definition(&self, id: u32) -> (Op, &'a [u32]) {
        self.definitions.get(&id).copied().unwrap_or((Op::Nop, &[]))
    }

    pub fn name(&self, target: Target) -> Option<String> {
        self.names.get(&target).map(|words| string(words).0).filter(|name| !name.is_empty())
    }

    /// The first operand of each such decoration on the target, or zero for one that has none.
    pub fn decorations(&self, target: Target, kind: Decoration) -> impl Iterator<Item = u32> {
        let all = self.decorations.get(&target).into_iter().flatten();
        all.filter(move |words| words.first() == Some(&(kind as u32))).map(|words| words.get(1).copied().unwrap_or(0))
    }

    pub fn decoration(&self, target: Target, kind: Decoration) -> Option<u32> {
        self.decorations(target, kind).next()
    }

    pub fn has(&self, target: Target, kind: Decoration) -> bool {
        self.decoration(target, kind).is_some()
    }

    pub fn scalar(&self, ty: u32) -> Option<Scalar> {
        use Scalar::*;
        let (by_width, width) = match self.definition(ty) {
            (Op::TypeBool, _) => return Some(Bool),
            (Op::TypeInt, &[_, width, 0]) => (&[U8, U16, U32, U64][..], width),
            (Op::TypeInt, &[_, width, _]) => (&[I8, I16, I32, I64][..], width),
            (Op::TypeFloat, &[_, width]) => (&[F16, F32, F64][..], width),
            _ => return None,
        };
        by_width.iter().copied().find(|scalar| scalar.size() * 8 == width)
    }

    /// An integer constant, or the default of a specialization constant.
    pub fn constant(&self, id: u32) -> Option<(Scalar, Value)> {
        let (op, [ty, _, literal @ ..]) = self.definition(id) else { return None };
        let bits = match op {
            Op::Constant | Op::SpecConstant => literal.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word)),
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => 0,
            _ => return None,
        };
        let scalar = self.scalar(*ty)?;
        let value = match scalar {
            Scalar::Bool => Value::Bool(bits != 0),
            Scalar::F16 => Value::Float(half::f16::from_bits(bits as u16).into()),
            Scalar::F32 => Value::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Value::Float(f64::from_bits(bits)),
            // SPIR-V extends the sign of a narrow literal to its whole word.
            Scalar::I8 | Scalar::I16 | Scalar::I32 => Value::Integer((bits as i32).into()),
            Scalar::I64 => Value::Integer((bits as i64).into()),
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => Value::Integer(bits.into()),
        };
        Some((scalar, value))
    }

    /// An integer constant that gives a length or size.
    pub fn count<T: TryFrom<i128>>(&self, id: u32) -> Option<T> {
        match self.constant(id)? {
            (_, Value::Integer(value)) => value.try_into().ok(),
            _ => None,
        }
    }
}

/// Each instruction's opcode, if it is known, and its operands.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, operands) = rest.split_off(..*rest.first()? as usize >> 16)?.split_first()?;
        Some((Op::from_u32(first & 0xffff), operands))
    })
}

/// A literal string, and the operands after it.
pub fn string(words: &[u32]) -> (String, &[u32]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

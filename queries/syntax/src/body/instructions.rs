//! Telling instructions apart, and those that compute on values.

use spvd_ir::{Args, BinaryOp, CastOp, Flags, InstId, Op, Type, Value};

use super::Body;
use crate::{
    error::{Parsed, Stop},
    operations::cast_op,
};

/// Each aggregate passed on the way to a member: its type, itself and the index taken.
type MemberPath = Vec<(Type, Value, u32)>;

type ReadInstruction = fn(&mut Body) -> Parsed<InstId>;

/// How to read what follows an opcode, for all but calls, casts and binary operations.
fn reader(opcode: &str) -> Option<ReadInstruction> {
    Some(match opcode {
        "phi" => |body| body.phi(),
        "icmp" => |body| body.comparison("icmp"),
        "fcmp" => |body| body.comparison("fcmp"),
        "select" => |body| body.select(),
        "fneg" => |body| body.unary(Op::FNeg),
        "freeze" => |body| body.unary(Op::Freeze),
        "extractelement" => |body| body.extract_element(),
        "insertelement" => |body| body.insert_element(),
        "shufflevector" => |body| body.shuffle(),
        "extractvalue" => |body| body.extract_value(),
        "insertvalue" => |body| body.insert_value(),
        "alloca" => |body| body.alloca(),
        "load" => |body| body.load(),
        "store" => |body| body.store(),
        "getelementptr" => |body| body.gep(),
        "fence" => |body| body.fence(),
        "cmpxchg" => |body| body.compare_exchange(),
        "atomicrmw" => |body| body.atomic_rmw(),
        "ret" => |body| body.ret(),
        "br" => |body| body.branch(),
        "switch" => |body| body.switch(),
        "unreachable" => |body| Ok(body.inst(Op::Unreachable, Type::Void, [])),
        "indirectbr" => |body| body.indirect_branch(),
        "invoke" => |body| body.branching_call("invoke"),
        "callbr" => |body| body.branching_call("callbr"),
        "resume" => |body| body.resume(),
        "landingpad" => |body| body.landing_pad(),
        "va_arg" => |body| body.va_arg(),
        "catchswitch" | "catchpad" | "catchret" | "cleanuppad" | "cleanupret" => {
            |body| Err(Stop::new(body.parser.token.span, "SPIR-V has no exceptions"))
        }
        _ => return None,
    })
}

fn starts_call(word: &str) -> bool {
    matches!(word, "call" | "tail" | "musttail" | "notail")
}

pub(super) fn is_opcode(word: &str) -> bool {
    starts_call(word) || reader(word).is_some() || BinaryOp::from_keyword(word).is_some() || cast_op(word).is_some()
}

impl Body<'_> {
    /// An instruction, without its result's name or its attachments. Debug intrinsics give nothing.
    pub(super) fn instruction(&mut self) -> Parsed<Option<InstId>> {
        let opcode = self.parser.word();
        if let Some(op) = BinaryOp::from_keyword(opcode) {
            self.flagged(|body| body.binary(Op::Binary(op))).map(Some)
        } else if starts_call(opcode) {
            if opcode != "call" {
                self.parser.bump();
            }
            self.parser.expect_word("call")?;
            let flags = self.parser.flags()? & Flags::FAST;
            Ok(self.call()?.inspect(|&call| self.function[call].flags = flags))
        } else if let Some(read) = reader(opcode) {
            self.flagged(read).map(Some)
        } else if let Some(op) = cast_op(opcode) {
            self.flagged(|body| body.cast(op)).map(Some)
        } else {
            Err(self.parser.unexpected("an instruction"))
        }
    }

    /// Takes an opcode and its flags, and leaves the rest to `read`.
    fn flagged(&mut self, read: impl FnOnce(&mut Self) -> Parsed<InstId>) -> Parsed<InstId> {
        self.parser.bump();
        let flags = self.parser.flags()?;
        read(self).inspect(|&inst| self.function[inst].flags = flags)
    }

    fn unary(&mut self, op: Op) -> Parsed<InstId> {
        let (ty, value) = self.operand("floats", |ty| op == Op::Freeze || ty.is_float())?;
        Ok(self.inst(op, ty, [value]))
    }

    fn binary(&mut self, op: Op) -> Parsed<InstId> {
        let start = self.parser.token.span;
        let ty = self.parser.value_type()?;
        let result = self.parser.binary_type(op, ty, self.parser.since(start))?;
        let left = self.value(ty)?;
        self.parser.expect(b',')?;
        let right = self.value(ty)?;
        Ok(self.inst(op, result, [left, right]))
    }

    fn comparison(&mut self, opcode: &str) -> Parsed<InstId> {
        let op = self.parser.comparison(opcode)?;
        self.binary(op)
    }

    fn cast(&mut self, op: CastOp) -> Parsed<InstId> {
        let start = self.parser.token.span;
        let (from, value) = self.typed_value()?;
        self.parser.expect_word("to")?;
        let to = self.parser.value_type()?;
        self.parser.check_cast(op, from, to, self.parser.since(start))?;
        Ok(self.inst(Op::Cast(op), to, [value]))
    }

    fn select(&mut self) -> Parsed<InstId> {
        let (shape, condition) = self.operand("`i1` or a vector of it", Type::is_bool)?;
        self.parser.expect(b',')?;
        let fits = |ty: Type| !shape.is_vector() || ty.with_lane(Type::BOOL) == shape;
        let (ty, if_true) = self.operand("a vector as long as the condition", fits)?;
        self.parser.expect(b',')?;
        let if_false = self.operand_of(ty)?;
        Ok(self.inst(Op::Select, ty, [condition, if_true, if_false]))
    }

    fn phi(&mut self) -> Parsed<InstId> {
        let ty = self.parser.sized_type().map(|ty| self.parser.pool.erase(ty))?;
        let mut args = Args::with_capacity(4);
        let mut more = self.parser.at(b'[');
        while more {
            self.parser.expect(b'[')?;
            args.push(self.value(ty)?);
            self.parser.expect(b',')?;
            args.push(self.block_name()?);
            self.parser.expect(b']')?;
            more = self.parser.eat_operand_comma();
        }
        Ok(self.inst_of(Op::Phi, ty, args))
    }

    /// `, TYPE index`, and the lane that it names if it is constant and in range.
    fn lane_index(&mut self, vector: Type) -> Parsed<(Value, Option<u32>)> {
        self.parser.expect(b',')?;
        let (_, index) = self.operand("an integer", |ty| matches!(ty, Type::Int(_)))?;
        Ok((index, index.as_unsigned().filter(|&lane| lane < vector.lanes().into()).map(|lane| lane as u32)))
    }

    fn extract_element(&mut self) -> Parsed<InstId> {
        let (ty, vector) = self.operand("a vector", Type::is_vector)?;
        Ok(match self.lane_index(ty)? {
            (_, Some(lane)) => self.inst(Op::Extract(lane), ty.lane(), [vector]),
            (index, None) => self.inst(Op::ExtractElement, ty.lane(), [vector, index]),
        })
    }

    fn insert_element(&mut self) -> Parsed<InstId> {
        let (ty, vector) = self.operand("a vector", Type::is_vector)?;
        self.parser.expect(b',')?;
        let element = self.operand_of(ty.lane())?;
        Ok(match self.lane_index(ty)? {
            (_, Some(lane)) => self.inst(Op::Insert(lane), ty, [vector, element]),
            (index, None) => self.inst(Op::InsertElement, ty, [vector, element, index]),
        })
    }

    fn shuffle(&mut self) -> Parsed<InstId> {
        let (ty, first) = self.operand("a vector", Type::is_vector)?;
        self.parser.expect(b',')?;
        let second = self.operand_of(ty)?;
        self.parser.expect(b',')?;
        let start = self.parser.token.span;
        let (mask_type, mask) = self.parser.typed_constant()?;
        self.parser.check_mask(mask, ty, self.parser.since(start))?;
        Ok(self.inst(Op::Shuffle, mask_type.with_lane(ty.lane()), [first, second, mask]))
    }

    /// Reads the indices into `whole`, extracting the members along the way.
    /// Gives the path and the type reached.
    fn member_path(&mut self, mut ty: Type, mut whole: Value) -> Parsed<(MemberPath, Type)> {
        let (pool, mut path) = (self.parser.pool, Vec::new());
        self.parser.expect(b',')?;
        loop {
            let span = self.parser.token.span;
            let index: u32 = self.parser.unsigned()?;
            let exists = pool.is_aggregate(ty) && Some(index.into()) < pool.member_count(ty);
            let member = pool.member(ty, index.into()).filter(|_| exists);
            let member = member.ok_or_else(|| Stop::new(span, format!("`{}` has no member {index}", pool.show(ty))))?;
            path.push((ty, whole, index));
            if !self.parser.eat_operand_comma() {
                return Ok((path, member));
            }
            (ty, whole) = (member, self.push(Op::Extract(index), member, [whole]));
        }
    }

    fn extract_value(&mut self) -> Parsed<InstId> {
        let (ty, whole) = self.typed_value()?;
        let (path, member) = self.member_path(ty, whole)?;
        let (_, innermost, index) = path[path.len() - 1];
        Ok(self.inst(Op::Extract(index), member, [innermost]))
    }

    fn insert_value(&mut self) -> Parsed<InstId> {
        let (ty, whole) = self.typed_value()?;
        self.parser.expect(b',')?;
        let start = self.parser.token.span;
        let (new_type, mut new) = self.typed_value()?;
        let span = self.parser.since(start);
        let (path, member) = self.member_path(ty, whole)?;
        self.parser.require_same(member, new_type, span)?;
        for &(ty, outer, index) in path[1..].iter().rev() {
            new = self.push(Op::Insert(index), ty, [outer, new]);
        }
        Ok(self.inst(Op::Insert(path[0].2), ty, [whole, new]))
    }
}

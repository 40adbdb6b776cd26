//! Random branches, switches, loops and calls.

use super::{
    generator::{Generator, emit},
    memory::Pointer,
    types::{I32, Type, list},
};

impl Generator {
    pub fn control(&mut self) {
        let ty = self.some_type();
        self.depth -= 1;
        let result = self.pick(&[Self::branch, Self::switch, Self::repeat, Self::call])(self, &ty);
        self.depth += 1;
        self.define(ty, result);
    }

    /// A short region. It gives a phi's operand for the edge that leaves it.
    fn arm(&mut self, ty: &Type, start: usize) -> String {
        let statements = self.rng.u32(..3);
        let value = self.region(start, statements, ty);
        format!("[ {value}, %{} ]", self.block)
    }

    fn branch(&mut self, ty: &Type) -> String {
        let ([yes, no, after], condition) = ([(); 3].map(|()| self.fresh("b")), self.condition());
        self.line(format_args!("br i1 {condition}, label %{yes}, label %{no}"));
        let edges = [yes, no].map(|block| {
            self.start(&block);
            let edge = self.arm(ty, self.scope.len());
            self.line(format_args!("br label %{after}"));
            edge
        });
        self.start(&after);
        emit!(self, "phi {ty} {}", list(edges))
    }

    /// Now and then, leaves the function from however deep inside.
    pub fn early_return(&mut self) {
        let ([leave, stay], chance, ty) = ([(); 2].map(|()| self.fresh("b")), self.below(5), self.result.clone());
        let (now, value) = (emit!(self, "icmp eq i32 {chance}, 3"), self.value(&ty));
        self.line(format_args!("br i1 {now}, label %{leave}, label %{stay}"));
        self.start(&leave);
        self.line(format_args!("ret {ty} {value}"));
        self.start(&stay);
    }

    /// Each case leaves, or falls into the next.
    fn switch(&mut self, ty: &Type) -> String {
        let selector_type = self.some_ints().lane();
        let (selector, unchanged, after) = (self.ints(selector_type), self.value(ty), self.fresh("b"));
        // Its top bits tell the cases apart, so a wide selector needs all its limbs.
        let spare = selector_type.bits.saturating_sub(2);
        let selector = emit!(self, "ashr {selector_type} {selector}, {spare}");
        let values = &[-1, 0, 1][..selector_type.bits.min(3) as usize];
        let blocks: Vec<String> = values.iter().map(|_| self.fresh("b")).collect();
        let cases = values.iter().zip(&blocks).map(|(value, block)| format!("{selector_type} {value}, label %{block}"));
        self.line(format_args!(
            "switch {selector_type} {selector}, label %{after} [ {} ]",
            cases.collect::<Vec<_>>().join(" ")
        ));

        let direct = format!("[ {unchanged}, %{} ]", self.block);
        let (mut leaving, mut falling) = (vec![direct.clone()], None);
        for (index, block) in blocks.iter().enumerate() {
            self.start(block);
            let start = self.scope.len();
            if let Some(edge) = falling.take() {
                let fallen = emit!(self, "phi {ty} {direct}, {edge}");
                self.define(ty.clone(), fallen);
            }
            let edge = self.arm(ty, start);
            let next = blocks.get(index + 1).filter(|_| self.rng.bool());
            self.line(format_args!("br label %{}", next.unwrap_or(&after)));
            if next.is_some() { falling = Some(edge) } else { leaving.push(edge) }
        }
        self.start(&after);
        emit!(self, "phi {ty} {}", list(leaving))
    }

    /// A counted loop that may also be left halfway.
    fn repeat(&mut self, ty: &Type) -> String {
        let [header, rest, after] = [(); 3].map(|()| self.fresh("b"));
        let (initial, last, before) = (self.value(ty), self.below(4), self.block.clone());
        let [next_value, next_count] = [(); 2].map(|()| self.fresh("PENDING") + ".");
        self.line(format_args!("br label %{header}"));
        self.start(&header);
        let start = self.scope.len();
        let carried = emit!(self, "phi {ty} [ {initial}, %{before} ], {next_value}");
        let count = emit!(self, "phi i32 [ 0, %{before} ], {next_count}");
        self.define(ty.clone(), carried.clone());
        self.define(I32, count.clone());
        let stop = if self.rng.bool() { self.condition() } else { "false".to_owned() };
        self.line(format_args!("br i1 {stop}, label %{after}, label %{rest}"));
        let early = format!("[ {carried}, %{} ]", self.block);

        self.start(&rest);
        let edge = self.arm(ty, start);
        let (counted, again) = (emit!(self, "add i32 {count}, 1"), emit!(self, "icmp ult i32 {count}, {last}"));
        self.line(format_args!("br i1 {again}, label %{header}, label %{after}"));
        self.patch(&next_value, &edge);
        self.patch(&next_count, &format!("[ {counted}, %{} ]", self.block));
        self.start(&after);
        emit!(self, "phi {ty} {early}, {edge}")
    }

    fn call(&mut self, ty: &Type) -> String {
        let params: Vec<Type> = (0..self.rng.u32(1..3)).map(|_| self.some_type()).collect();
        let mut args: Vec<String> = params.iter().map(|param| format!("{param} {}", self.value(param))).collect();
        let name = self.fresh(&format!("{}.", self.name));
        let mut callee = Self::new(self.rng.fork(), name.clone(), self.palette.clone(), self.depth);
        if self.rng.bool() {
            let scratch = self.scratch();
            if scratch.ty == "ptr" && self.rng.bool() {
                callee.passing = "byval([8 x i32]) align 16";
            }
            args.push(format!("{} {} {}", scratch.ty, callee.passing, scratch.name));
            callee.scratches.push(Pointer { name: "%scratch".to_owned(), ..scratch });
        }
        let attributes = self.pick(&["noinline", "noinline", ""]);
        self.globals += &callee.function(&params, ty, attributes, 2);
        emit!(self, "call {ty} @{name}({})", list(args))
    }
}

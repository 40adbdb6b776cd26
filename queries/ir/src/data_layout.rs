//! Sizes, alignments and offsets, as `target datalayout` defines them.

use std::{cell::RefCell, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{Compound, Pool, Space, Type};

/// A parsed `target datalayout`. Widths are in bits, alignments in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    /// Width and alignment; the last entry for a width wins.
    ints: Vec<(u32, u64)>,
    floats: Vec<(u32, u64)>,
    vectors: Vec<(u32, u64)>,
    /// Address space, width and alignment.
    pointers: Vec<(Space, u32, u64)>,
    aggregate_align: u64,
    vectors_align_as_elements: bool,
}

impl DataLayout {
    /// Reads a layout string over LLVM's defaults, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self {
            ints: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(0, 64, 8)],
            aggregate_align: 1,
            vectors_align_as_elements: false,
        };
        for rule in text.split('-').filter(|rule| !rule.is_empty()) {
            if rule == "E" {
                return Err("big-endian data layouts are not supported".to_owned());
            }
            layout.add(rule).ok_or_else(|| format!("`{}` is not a data layout rule", rule.escape_debug()))?;
        }
        Ok(layout)
    }

    fn add(&mut self, rule: &str) -> Option<()> {
        let (kind, fields) = rule.split_at_checked(1)?;
        let field = |index: usize| match fields.split(':').nth(index)? {
            "" => Some(0),
            number => number.parse::<u32>().ok(),
        };
        let align = |index| field(index).map(|bits| u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        match kind {
            "v" if fields == "e" => self.vectors_align_as_elements = true,
            "i" => self.ints.push((field(0)?, align(1)?)),
            "f" => self.floats.push((field(0)?, align(1)?)),
            "v" => self.vectors.push((field(0)?, align(1)?)),
            "p" => self.pointers.push((field(0)?.try_into().ok()?, field(1)?, align(2)?)),
            "a" => self.aggregate_align = align(1)?,
            _ => {}
        }
        Some(())
    }

    fn pointer(&self, space: Space) -> (u32, u64) {
        let find = |wanted| self.pointers.iter().rfind(|rule| rule.0 == wanted).map(|rule| (rule.1, rule.2));
        find(space).or_else(|| find(0)).unwrap_or((64, 8))
    }

    pub fn pointer_bits(&self, space: Space) -> u32 {
        self.pointer(space).0
    }

    /// An integer without a rule of its own follows the next wider one, or else the widest.
    fn int_align(&self, bits: u32) -> u64 {
        let widths = || self.ints.iter().map(|rule| rule.0);
        let width = widths().filter(|&width| width >= bits).min().or_else(|| widths().max());
        width.and_then(|width| exact_rule(&self.ints, width.into())).unwrap_or(1)
    }
}

fn exact_rule(rules: &[(u32, u64)], bits: u64) -> Option<u64> {
    rules.iter().rfind(|rule| u64::from(rule.0) == bits).map(|rule| rule.1)
}

struct StructLayout {
    offsets: Vec<u64>,
    size: u64,
    align: u64,
}

/// Measures types under one data layout. Sizes saturate rather than wrap.
pub struct Layout<'a> {
    pub pool: &'a Pool,
    pub rules: &'a DataLayout,
    structs: RefCell<FxHashMap<Type, Arc<StructLayout>>>,
}

impl<'a> Layout<'a> {
    pub fn new(pool: &'a Pool, rules: &'a DataLayout) -> Self {
        Self { pool, rules, structs: RefCell::default() }
    }

    /// The bits of a scalar or vector.
    pub fn bits(&self, ty: Type) -> u64 {
        let lane = match ty.lane() {
            Type::Ptr(space) => self.rules.pointer_bits(space),
            lane => lane.lane_bits().into(),
        };
        u64::from(lane) * u64::from(ty.lanes())
    }

    /// The bytes that a store of `ty` may write.
    pub fn store_size(&self, ty: Type) -> u64 {
        match self.pool.compound(ty) {
            None => self.bits(ty).div_ceil(8),
            Some(Compound::Array { element, length }) => self.size(*element).saturating_mul(*length),
            Some(Compound::Struct { fields, packed }) => self.structure(ty, fields, *packed).size,
            Some(Compound::TypedPtr { space, .. }) => self.store_size(Type::Ptr(*space)),
            _ if let Some([size, _]) = self.inline_type(ty) => size,
            Some(Compound::Target { .. }) => self.padding(ty).unwrap_or_else(|| self.store_size(Type::Ptr(0))),
            Some(Compound::Opaque(_) | Compound::Described(_) | Compound::Function { .. }) => 0,
        }
    }

    /// The bytes from one array element of type `ty` to the next.
    pub fn size(&self, ty: Type) -> u64 {
        align_up(self.store_size(ty), self.align(ty))
    }

    pub fn align(&self, ty: Type) -> u64 {
        let natural = |rules| exact_rule(rules, self.bits(ty)).unwrap_or(self.store_size(ty).next_power_of_two());
        match self.pool.erase(ty) {
            Type::Int(bits) => self.rules.int_align(bits.into()),
            Type::Float(_) => natural(&self.rules.floats),
            Type::Ptr(space) => self.rules.pointer(space).1,
            Type::Vector(lane, _) if self.rules.vectors_align_as_elements => self.align(lane.into()),
            Type::Vector(..) => natural(&self.rules.vectors),
            _ => match self.pool.compound(ty) {
                Some(Compound::Array { element, .. }) => self.align(*element),
                Some(Compound::Struct { fields, packed }) => self.structure(ty, fields, *packed).align,
                _ if let Some([_, align]) = self.inline_type(ty) => align,
                Some(Compound::Target { .. }) if self.padding(ty).is_none() => self.align(Type::Ptr(0)),
                _ => 1,
            },
        }
    }

    /// The size and alignment of `target("spirv.Type", ..., opcode, size, alignment)`, if it states them.
    fn inline_type(&self, ty: Type) -> Option<[u64; 2]> {
        match self.pool.target(ty)? {
            ("spirv.Type", _, &[_, size @ (1..), align]) if align.is_power_of_two() => {
                Some([size.into(), align.into()])
            }
            _ => None,
        }
    }

    /// The size of `target("spirv.Padding", N)`.
    pub fn padding(&self, ty: Type) -> Option<u64> {
        match self.pool.target(ty)? {
            ("spirv.Padding", _, &[bytes]) => Some(bytes.into()),
            _ => None,
        }
    }

    /// Where a member of a vector, array or struct starts.
    pub fn offset(&self, ty: Type, index: u64) -> u64 {
        match self.pool.compound(ty) {
            Some(Compound::Struct { fields, packed }) => self.structure(ty, fields, *packed).offsets[index as usize],
            _ => self.pool.member(ty, index).map_or(0, |element| self.size(element).wrapping_mul(index)),
        }
    }

    fn structure(&self, ty: Type, fields: &[Type], packed: bool) -> Arc<StructLayout> {
        if let Some(known) = self.structs.borrow().get(&ty) {
            return known.clone();
        }
        let measure = || Arc::new(self.measure(fields, packed));
        let layout = self.pool.once_if_wide("layout", ty, || self.rules.clone(), measure);
        self.structs.borrow_mut().entry(ty).or_insert(layout).clone()
    }

    fn measure(&self, fields: &[Type], packed: bool) -> StructLayout {
        let mut layout = StructLayout { offsets: Vec::with_capacity(fields.len()), size: 0, align: 1 };
        for &field in fields {
            let align = if packed { 1 } else { self.align(field) };
            let offset = align_up(layout.size, align);
            layout.offsets.push(offset);
            layout.size = offset.saturating_add(self.size(field));
            layout.align = layout.align.max(align);
        }
        layout.size = align_up(layout.size, layout.align);
        if !packed {
            layout.align = layout.align.max(self.rules.aggregate_align);
        }
        layout
    }
}

fn align_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size_and_align(rules: &str, ty: impl Fn(&Pool) -> Type) -> (u64, u64) {
        let (pool, rules) = (Pool::default(), DataLayout::parse(rules).unwrap());
        let layout = Layout::new(&pool, &rules);
        (layout.size(ty(&pool)), layout.align(ty(&pool)))
    }

    #[test]
    fn odd_integers_follow_the_next_wider_rule() {
        assert_eq!(size_and_align("e-i64:64", |_| Type::Int(24)), (4, 4));
        assert_eq!(size_and_align("e-i64:64", |_| Type::Int(128)), (16, 8));
        assert_eq!(size_and_align("e", |_| Type::I64), (8, 4));
    }

    #[test]
    fn three_element_vectors_are_padded_unless_aligned_as_elements() {
        assert_eq!(size_and_align("e-v96:128", |_| Type::F32.repeated(3)), (16, 16));
        assert_eq!(size_and_align("e-ve", |_| Type::F32.repeated(3)), (12, 4));
    }

    #[test]
    fn packed_structs_have_no_padding() {
        assert_eq!(size_and_align("e", |pool| pool.structure([Type::I8, Type::I32, Type::I8], false)), (12, 4));
        assert_eq!(size_and_align("e", |pool| pool.structure([Type::I8, Type::I32, Type::I8], true)), (6, 1));
    }
}

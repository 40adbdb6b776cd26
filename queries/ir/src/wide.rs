//! Facts about structs with many members, which are found once and not again for each function that uses one.

use std::{
    any::{Any, TypeId},
    hash::Hash,
    sync::Arc,
};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Compound, Pool, Type};

/// Going through fewer members costs less than a lock and a look-up.
const WIDE: usize = 64;

/// Only the code that asks for a fact knows its table's type.
type Table = Box<dyn Any + Send>;

#[derive(Default)]
pub(crate) struct WideStructs(Mutex<FxHashMap<(&'static str, TypeId), Table>>);

impl WideStructs {
    fn with_table<T: Any + Default + Send, R>(&self, fact: &'static str, act: impl FnOnce(&mut T) -> R) -> R {
        let mut tables = self.0.lock();
        let table = tables.entry((fact, TypeId::of::<T>())).or_insert_with(|| Box::<T>::default());
        act(table.downcast_mut().expect("a table is filed under its type"))
    }
}

impl Pool {
    /// `find()`, which is remembered if `ty` is a wide struct. It must follow from `ty` and `inputs()` alone.
    #[inline]
    pub fn once_if_wide<K: Hash + Eq + Send + 'static, V: Clone + Send + 'static>(
        &self,
        fact: &'static str,
        ty: Type,
        inputs: impl FnOnce() -> K,
        find: impl FnOnce() -> V,
    ) -> V {
        if !self.is_wide(ty) {
            return find();
        }
        let key = (ty, inputs());
        let known = self.wide.with_table(fact, |table: &mut FxHashMap<(Type, K), V>| table.get(&key).cloned());
        known.unwrap_or_else(|| {
            let found = find();
            self.wide.with_table(fact, |table: &mut FxHashMap<(Type, K), V>| table.insert(key, found.clone()));
            found
        })
    }

    /// Each type among a wide struct's members, once, in order. `None` for any other type.
    pub fn distinct_members(&self, ty: Type) -> Option<Arc<[Type]>> {
        let Some(Compound::Struct { fields, .. }) = self.compound(ty).filter(|_| self.is_wide(ty)) else { return None };
        let mut seen = FxHashSet::default();
        let find = || fields.iter().copied().filter(|&field| seen.insert(field)).collect();
        Some(self.once_if_wide("distinct members", ty, || (), find))
    }

    fn is_wide(&self, ty: Type) -> bool {
        matches!(self.compound(ty), Some(Compound::Struct { fields, .. }) if fields.len() >= WIDE)
    }
}

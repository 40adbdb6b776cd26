//! Atomic operations on numbers of 32 or 64 bits. They are `core`'s, so they work on the CPU too.
//!
//! Each has the scope of the device, which is as strong as any that can be asked for.

use core::{
    mem::transmute_copy,
    sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering},
};

use crate::{
    Float, Integer, Number, SignedInteger, UnsignedInteger,
    memory::Semantics,
    operation::{IS_GPU, direct, whole},
};

#[inline(always)]
const fn ordering(semantics: u32, reads: bool, writes: bool) -> Ordering {
    const BOTH: Semantics = Semantics::ACQUIRE_RELEASE.union(Semantics::SEQUENTIALLY_CONST);
    let semantics = Semantics::from_bits_retain(semantics);
    match (
        reads && semantics.intersects(BOTH.union(Semantics::ACQUIRE)),
        writes && semantics.intersects(BOTH.union(Semantics::RELEASE)),
    ) {
        (true, true) => Ordering::AcqRel,
        (true, false) => Ordering::Acquire,
        (false, true) => Ordering::Release,
        (false, false) => Ordering::Relaxed,
    }
}

/// Evaluates `$body` with `$atomic` as the one of two atomic types that has the size of `$ty`.
macro_rules! as_atomic {
    ($pointer:ident: $ty:ty as $atomic:ident in [$narrow:ty, $wide:ty], $body:expr) => {{
        const { assert!(matches!(size_of::<$ty>(), 4 | 8), "an atomic operation needs 32 or 64 bits") };
        let address = (&raw const *$pointer).cast_mut();
        // SAFETY: the sizes are equal, any bits are a number, and the caller promises that other accesses are atomic.
        #[allow(clippy::macro_metavars_in_unsafe)]
        unsafe {
            if size_of::<$ty>() == 4 {
                let $atomic = <$narrow>::from_ptr(address.cast());
                transmute_copy(&$body)
            } else {
                let $atomic = <$wide>::from_ptr(address.cast());
                transmute_copy(&$body)
            }
        }
    }};
}

/// Reads a number.
///
/// # Safety
///
/// Whatever writes it meanwhile is atomic too.
#[inline(always)]
pub unsafe fn atomic_load<N: Number, const SCOPE: u32, const SEMANTICS: u32>(ptr: &N) -> N {
    as_atomic!(ptr: N as atomic in [AtomicU32, AtomicU64], atomic.load(ordering(SEMANTICS, true, false)))
}

/// Writes a number.
///
/// # Safety
///
/// Whatever else touches it meanwhile is atomic too.
#[inline(always)]
pub unsafe fn atomic_store<N: Number, const SCOPE: u32, const SEMANTICS: u32>(ptr: &mut N, value: N) {
    as_atomic!(ptr: N as atomic in [AtomicU32, AtomicU64], atomic.store(transmute_copy(&value), ordering(SEMANTICS, false, true)))
}

/// Writes `value` if the number is `comparator`, and gives what it was.
///
/// # Safety
///
/// As for [`atomic_store`].
#[inline(always)]
pub unsafe fn atomic_compare_exchange<I: Integer, const SCOPE: u32, const EQUAL: u32, const UNEQUAL: u32>(
    ptr: &mut I,
    value: I,
    comparator: I,
) -> I {
    let (success, failure) = (ordering(EQUAL, true, true), ordering(UNEQUAL, true, false));
    as_atomic!(ptr: I as atomic in [AtomicU32, AtomicU64], {
        let (Ok(old) | Err(old)) = atomic.compare_exchange(transmute_copy(&comparator), transmute_copy(&value), success, failure);
        old
    })
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident: $kind:ident, $method:ident, $atomics:tt;)*) => {$(
        $(#[$doc])*
        /// It gives what the number was.
        ///
        /// # Safety
        ///
        /// As for [`atomic_store`].
        #[inline(always)]
        pub unsafe fn $name<N: $kind, const SCOPE: u32, const SEMANTICS: u32>(ptr: &mut N, value: N) -> N {
            as_atomic!(ptr: N as atomic in $atomics, atomic.$method(transmute_copy(&value), ordering(SEMANTICS, true, true)))
        }
    )*};
}

updates! {
    /// Replaces a number.
    atomic_exchange: Number, swap, [AtomicU32, AtomicU64];
    /// Adds, wrapping around.
    atomic_i_add: Integer, fetch_add, [AtomicU32, AtomicU64];
    /// Subtracts, wrapping around.
    atomic_i_sub: Integer, fetch_sub, [AtomicU32, AtomicU64];
    /// Keeps the lesser.
    atomic_s_min: SignedInteger, fetch_min, [AtomicI32, AtomicI64];
    /// Keeps the lesser.
    atomic_u_min: UnsignedInteger, fetch_min, [AtomicU32, AtomicU64];
    /// Keeps the greater.
    atomic_s_max: SignedInteger, fetch_max, [AtomicI32, AtomicI64];
    /// Keeps the greater.
    atomic_u_max: UnsignedInteger, fetch_max, [AtomicU32, AtomicU64];
    /// Keeps the bits that both have.
    atomic_and: Integer, fetch_and, [AtomicU32, AtomicU64];
    /// Sets bits.
    atomic_or: Integer, fetch_or, [AtomicU32, AtomicU64];
    /// Flips bits.
    atomic_xor: Integer, fetch_xor, [AtomicU32, AtomicU64];
}

/// Adds 1, and gives what the number was.
///
/// # Safety
///
/// As for [`atomic_store`].
#[inline(always)]
pub unsafe fn atomic_i_increment<I: Integer, const SCOPE: u32, const SEMANTICS: u32>(ptr: &mut I) -> I {
    // SAFETY: the caller promises the same.
    unsafe { atomic_i_add::<I, SCOPE, SEMANTICS>(ptr, I::one()) }
}

/// Subtracts 1, and gives what the number was.
///
/// # Safety
///
/// As for [`atomic_store`].
#[inline(always)]
pub unsafe fn atomic_i_decrement<I: Integer, const SCOPE: u32, const SEMANTICS: u32>(ptr: &mut I) -> I {
    // SAFETY: the caller promises the same.
    unsafe { atomic_i_sub::<I, SCOPE, SEMANTICS>(ptr, I::one()) }
}

macro_rules! float_updates {
    ($($(#[$doc:meta])* $name:ident: $operation:literal, $combine:expr;)*) => {$(
        $(#[$doc])*
        /// It gives what the number was.
        ///
        /// # Safety
        ///
        /// As for [`atomic_store`].
        #[inline(always)]
        pub unsafe fn $name<F: Float, const SCOPE: u32, const SEMANTICS: u32>(ptr: &mut F, value: F) -> F {
            if !IS_GPU {
                return core::mem::replace(ptr, $combine(*ptr, value));
            }
            // The operation itself is relaxed.
            fence(ordering(SEMANTICS, false, true));
            let old = compute!($operation, direct(&raw mut *ptr), whole(&value));
            fence(ordering(SEMANTICS, true, false));
            old
        }
    )*};
}

#[inline(always)]
fn fence(ordering: Ordering) {
    if !matches!(ordering, Ordering::Relaxed) {
        core::sync::atomic::fence(ordering);
    }
}

float_updates! {
    /// Adds.
    atomic_f_add: c"atomic.fadd", F::add;
    /// Keeps the lesser.
    atomic_f_min: c"atomic.fmin", F::min;
    /// Keeps the greater.
    atomic_f_max: c"atomic.fmax", F::max;
}

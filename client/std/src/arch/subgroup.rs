//! Operations among the active invocations of a subgroup.

use core::ffi::CStr;

use crate::{
    Float, Integer, ScalarComposite, ScalarOrVector, ScalarOrVectorTransform, SignedInteger, UnsignedInteger,
    glam::UVec4,
    operation::{direct, unary, whole},
    vector::as_lanes,
};

/// A bit for each invocation, from the lowest of `x` on.
pub type SubgroupMask = UVec4;

/// Over which invocations values are combined, with SPIR-V's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupOperation {
    /// All.
    Reduce,
    /// Those up to this one.
    InclusiveScan,
    /// Those before this one.
    ExclusiveScan,
    /// Those of this one's cluster.
    ClusteredReduce,
}

/// Which other invocation of a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum QuadDirection {
    Horizontal,
    Vertical,
    Diagonal,
}

#[inline(always)]
fn own_id() -> u32 {
    compute!(c"subgroup.local.invocation.id")
}

/// True in the first invocation only.
#[inline(always)]
pub fn subgroup_elect() -> bool {
    compute!(c"wave.is.first.lane")
}

/// Whether it holds in all.
#[inline(always)]
pub fn subgroup_all(predicate: bool) -> bool {
    unary(c"wave.all", predicate)
}

/// Whether it holds in any.
#[inline(always)]
pub fn subgroup_any(predicate: bool) -> bool {
    unary(c"wave.any", predicate)
}

/// Whether all have the same value.
#[inline(always)]
pub fn subgroup_all_equal<T: ScalarComposite>(value: T) -> bool {
    struct AllEqual(bool);

    impl ScalarOrVectorTransform for AllEqual {
        #[inline(always)]
        fn transform<T: ScalarOrVector>(&mut self, value: T) -> T {
            for &lane in as_lanes(&value) {
                self.0 &= unary::<_, bool>(c"wave.all.equal", lane);
            }
            value
        }
    }

    let mut all_equal = AllEqual(true);
    value.transform(&mut all_equal);
    all_equal.0
}

/// The operations that read another invocation's value. Those from [`FROM_LANE`] on are told which.
const READS: [&CStr; 6] = [
    c"quad.read.across.x",
    c"quad.read.across.y",
    c"quad.read.across.diagonal",
    c"wave.readlane.first",
    c"wave.readlane",
    c"quad.readlane",
];
const FROM_FIRST: u32 = 3;
const FROM_LANE: u32 = 4;
const FROM_QUAD: u32 = 5;

/// The operation is a constant of the type, so it stays one through a `transform` that is not inlined.
struct Read<const OPERATION: u32>(u32);

impl<const OPERATION: u32> ScalarOrVectorTransform for Read<OPERATION> {
    #[inline(always)]
    fn transform<T: ScalarOrVector>(&mut self, value: T) -> T {
        let name = const { READS[OPERATION as usize] };
        if OPERATION < FROM_LANE { unary(name, value) } else { compute!(name, whole(&value), direct(self.0)) }
    }
}

/// The value of the invocation `id`.
///
/// # Safety
///
/// That invocation is active.
#[inline(always)]
pub unsafe fn subgroup_broadcast<T: ScalarComposite>(value: T, id: u32) -> T {
    subgroup_shuffle(value, id)
}

/// The value of the invocation `ID`.
///
/// # Safety
///
/// That invocation is active.
#[inline(always)]
pub unsafe fn subgroup_broadcast_const<T: ScalarOrVector, const ID: u32>(value: T) -> T {
    subgroup_shuffle(value, ID)
}

/// The value of the first invocation.
#[inline(always)]
pub fn subgroup_broadcast_first<T: ScalarComposite>(value: T) -> T {
    value.transform(&mut Read::<FROM_FIRST>(0))
}

/// The value of the invocation `id`, which may differ among them.
#[inline(always)]
pub fn subgroup_shuffle<T: ScalarComposite>(value: T, id: u32) -> T {
    value.transform(&mut Read::<FROM_LANE>(id))
}

/// The value of the invocation whose id differs in the bits of `mask`.
#[inline(always)]
pub fn subgroup_shuffle_xor<T: ScalarComposite>(value: T, mask: u32) -> T {
    subgroup_shuffle(value, own_id() ^ mask)
}

/// The value of the invocation `delta` before this one.
#[inline(always)]
pub fn subgroup_shuffle_up<T: ScalarComposite>(value: T, delta: u32) -> T {
    subgroup_shuffle(value, own_id().wrapping_sub(delta))
}

/// The value of the invocation `delta` after this one.
#[inline(always)]
pub fn subgroup_shuffle_down<T: ScalarComposite>(value: T, delta: u32) -> T {
    subgroup_shuffle(value, own_id().wrapping_add(delta))
}

/// The value of the quad's invocation `index`.
#[inline(always)]
pub fn subgroup_quad_broadcast<T: ScalarComposite>(value: T, index: u32) -> T {
    value.transform(&mut Read::<FROM_QUAD>(index))
}

/// The value of the quad's invocation in a [`QuadDirection`].
#[inline(always)]
pub fn subgroup_quad_swap<const DIRECTION: u32, T: ScalarComposite>(value: T) -> T {
    const { assert!(DIRECTION <= QuadDirection::Diagonal as u32, "this is no direction in a quad") };
    value.transform(&mut Read::<DIRECTION>(0))
}

/// The invocations in which it holds.
#[inline(always)]
pub fn subgroup_ballot(predicate: bool) -> SubgroupMask {
    unary(c"wave.ballot", predicate)
}

/// Whether this invocation's bit is set.
///
/// # Safety
///
/// All invocations pass the same mask.
#[inline(always)]
pub unsafe fn subgroup_inverse_ballot(value: SubgroupMask) -> bool {
    subgroup_ballot_bit_extract(value, own_id())
}

/// Whether the bit of the invocation `index` is set.
#[inline]
pub fn subgroup_ballot_bit_extract(value: SubgroupMask, index: u32) -> bool {
    value.to_array()[index as usize / 32 % 4] >> (index % 32) & 1 != 0
}

/// The words of the first `count` bits.
#[inline(always)]
fn first_bits(value: SubgroupMask, count: u32) -> [u32; 4] {
    let keep = |word: u32, start: u32| word & !u32::MAX.unbounded_shl(count.saturating_sub(start));
    [keep(value.x, 0), keep(value.y, 32), keep(value.z, 64), keep(value.w, 96)]
}

#[inline(always)]
fn in_subgroup(value: SubgroupMask) -> [u32; 4] {
    first_bits(value, compute!(c"subgroup.size"))
}

#[inline(always)]
fn count([x, y, z, w]: [u32; 4]) -> u32 {
    x.count_ones() + y.count_ones() + z.count_ones() + w.count_ones()
}

/// How many invocations have their bit set.
#[inline(always)]
pub fn subgroup_ballot_bit_count(value: SubgroupMask) -> u32 {
    count(in_subgroup(value))
}

/// How many up to this one have their bit set.
#[inline(always)]
pub fn subgroup_ballot_inclusive_bit_count(value: SubgroupMask) -> u32 {
    count(first_bits(value, own_id() + 1))
}

/// How many before this one have their bit set.
#[inline(always)]
pub fn subgroup_ballot_exclusive_bit_count(value: SubgroupMask) -> u32 {
    count(first_bits(value, own_id()))
}

/// The first invocation whose bit is set. There must be one.
#[inline(always)]
pub fn subgroup_ballot_find_lsb(value: SubgroupMask) -> u32 {
    in_subgroup(value).into_iter().rfold(0, |later, word| if word == 0 { later + 32 } else { word.trailing_zeros() })
}

/// The last invocation whose bit is set. There must be one.
#[inline(always)]
pub fn subgroup_ballot_find_msb(value: SubgroupMask) -> u32 {
    let zeros = in_subgroup(value)
        .into_iter()
        .fold(0, |earlier, word| if word == 0 { earlier + 32 } else { word.leading_zeros() });
    127u32.wrapping_sub(zeros)
}

#[inline(always)]
fn combine<T: ScalarOrVector>(value: T, opcode: u32, operation: GroupOperation, cluster: u32) -> T {
    compute!(c"wave.arithmetic", whole(&value), direct(opcode), direct(operation as u32), direct(cluster))
}

/// Each row has SPIR-V's opcode, what the result is, the type of the value, and a function for each [`GroupOperation`].
macro_rules! arithmetic {
    ($($opcode:literal $what:literal, $scalar:ty: $all:ident, $inclusive:ident, $exclusive:ident, $clustered:ident;)*) => {$(
        arithmetic!(@plain $opcode $what, $scalar: $all Reduce "all invocations");
        arithmetic!(@plain $opcode $what, $scalar: $inclusive InclusiveScan "the invocations up to this one");
        arithmetic!(@plain $opcode $what, $scalar: $exclusive ExclusiveScan "the invocations before this one");

        #[doc = concat!("The ", $what, " over each run of `CLUSTER_SIZE` invocations, which is a power of two.")]
        ///
        /// # Safety
        ///
        /// A cluster is no larger than the subgroup.
        #[inline(always)]
        pub unsafe fn $clustered<const CLUSTER_SIZE: u32, I: ScalarOrVector<Scalar = $scalar>>(value: I) -> I {
            combine(value, $opcode, GroupOperation::ClusteredReduce, CLUSTER_SIZE)
        }
    )*};
    (@plain $opcode:literal $what:literal, $scalar:ty: $name:ident $operation:ident $over:literal) => {
        #[doc = concat!("The ", $what, " over ", $over, ".")]
        #[inline(always)]
        pub fn $name<I: ScalarOrVector<Scalar = $scalar>>(value: I) -> I {
            combine(value, $opcode, GroupOperation::$operation, 0)
        }
    };
}

arithmetic! {
    349 "sum", impl Integer:
        subgroup_i_add, subgroup_inclusive_i_add, subgroup_exclusive_i_add, subgroup_clustered_i_add;
    350 "sum", impl Float:
        subgroup_f_add, subgroup_inclusive_f_add, subgroup_exclusive_f_add, subgroup_clustered_f_add;
    351 "product", impl Integer:
        subgroup_i_mul, subgroup_inclusive_i_mul, subgroup_exclusive_i_mul, subgroup_clustered_i_mul;
    352 "product", impl Float:
        subgroup_f_mul, subgroup_inclusive_f_mul, subgroup_exclusive_f_mul, subgroup_clustered_f_mul;
    353 "least", impl SignedInteger:
        subgroup_s_min, subgroup_inclusive_s_min, subgroup_exclusive_s_min, subgroup_clustered_s_min;
    354 "least", impl UnsignedInteger:
        subgroup_u_min, subgroup_inclusive_u_min, subgroup_exclusive_u_min, subgroup_clustered_u_min;
    355 "least", impl Float:
        subgroup_f_min, subgroup_inclusive_f_min, subgroup_exclusive_f_min, subgroup_clustered_f_min;
    356 "greatest", impl SignedInteger:
        subgroup_s_max, subgroup_inclusive_s_max, subgroup_exclusive_s_max, subgroup_clustered_s_max;
    357 "greatest", impl UnsignedInteger:
        subgroup_u_max, subgroup_inclusive_u_max, subgroup_exclusive_u_max, subgroup_clustered_u_max;
    358 "greatest", impl Float:
        subgroup_f_max, subgroup_inclusive_f_max, subgroup_exclusive_f_max, subgroup_clustered_f_max;
    359 "bitwise and", impl Integer:
        subgroup_and, subgroup_inclusive_and, subgroup_exclusive_and, subgroup_clustered_and;
    360 "bitwise or", impl Integer:
        subgroup_or, subgroup_inclusive_or, subgroup_exclusive_or, subgroup_clustered_or;
    361 "bitwise exclusive or", impl Integer:
        subgroup_xor, subgroup_inclusive_xor, subgroup_exclusive_xor, subgroup_clustered_xor;
    362 "conjunction", bool:
        subgroup_logical_and, subgroup_inclusive_logical_and, subgroup_exclusive_logical_and, subgroup_clustered_logical_and;
    363 "disjunction", bool:
        subgroup_logical_or, subgroup_inclusive_logical_or, subgroup_exclusive_logical_or, subgroup_clustered_logical_or;
    364 "parity", bool:
        subgroup_logical_xor, subgroup_inclusive_logical_xor, subgroup_exclusive_logical_xor, subgroup_clustered_logical_xor;
}

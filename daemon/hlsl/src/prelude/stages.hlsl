// What invocations do together, and what only some stages can do.

EFFECT(__spvd_discard)
inline void discard() { __spvd_discard(); }
template <class T, class = Scalar<T> > inline void clip(T value) { if (any(value < 0)) discard(); }
template <class T, int R, int C> inline void clip(matrix<T, R, C> value) { EACH_ROW(R) clip(value.rows[i]); }
EFFECT(__spvd_is_helper_invocation)
inline bool IsHelperLane() { return __spvd_is_helper_invocation<bool>(); }

#define DERIVATIVE(name) CONVERGENT(__spvd_##name) UNARY(name, Real, T, __spvd_##name<T>(a))
DERIVATIVE(ddx)
DERIVATIVE(ddy)
DERIVATIVE(ddx_coarse)
DERIVATIVE(ddy_coarse)
DERIVATIVE(ddx_fine)
DERIVATIVE(ddy_fine)
DERIVATIVE(fwidth)

#define BARRIER(name, operation) EFFECT(operation) inline void name() { operation(); }
BARRIER(GroupMemoryBarrier, __spvd_group_memory_barrier)
BARRIER(GroupMemoryBarrierWithGroupSync, __spvd_group_memory_barrier_with_group_sync)
BARRIER(DeviceMemoryBarrier, __spvd_device_memory_barrier)
BARRIER(DeviceMemoryBarrierWithGroupSync, __spvd_device_memory_barrier_with_group_sync)
BARRIER(AllMemoryBarrier, __spvd_all_memory_barrier)
BARRIER(AllMemoryBarrierWithGroupSync, __spvd_all_memory_barrier_with_group_sync)

template <class T> using Itself = Like<Scalar<T>, T>;
#define WAVE(name, operation, In, Result) EFFECT(operation) UNARY(name, In, Result, operation<Result>(a))
#define WAVE_ORDERED(name, signed, unsigned) EFFECT(signed) EFFECT(unsigned) \
  UNARY(name, Number, T, __is_unsigned(Scalar<T>) ? unsigned<T>(a) : signed<T>(a))
#define WAVE_OF_TRUTH(name, operation, Result) EFFECT(operation) inline Result name(bool holds) { return operation<Result>(holds); }
#define WAVE_OF_LANE(name, operation) EFFECT(operation) \
  template <class A, class T = Itself<A> > inline T name(A value, uint lane) { return operation<T>((T)value, lane); }
#define WAVE_FACT(name, operation, Result) EFFECT(operation) inline Result name() { return operation<Result>(); }

WAVE_FACT(WaveGetLaneCount, __spvd_wave_get_lane_count, uint)
WAVE_FACT(WaveGetLaneIndex, __spvd_subgroup_local_invocation_id, uint)
WAVE_FACT(WaveIsFirstLane, __spvd_wave_is_first_lane, bool)
WAVE_OF_TRUTH(WaveActiveAllTrue, __spvd_wave_all, bool)
WAVE_OF_TRUTH(WaveActiveAnyTrue, __spvd_wave_any, bool)
WAVE_OF_TRUTH(WaveActiveBallot, __spvd_wave_ballot, uint4)
WAVE_OF_TRUTH(WaveActiveCountBits, __spvd_wave_active_countbits, uint)
WAVE_OF_TRUTH(WavePrefixCountBits, __spvd_subgroup_prefix_bit_count, uint)
WAVE(WaveActiveAllEqual, __spvd_wave_all_equal, Itself, Truth<T>)
WAVE(WaveActiveBitAnd, __spvd_wave_reduce_and, Integer, T)
WAVE(WaveActiveBitOr, __spvd_wave_reduce_or, Integer, T)
WAVE(WaveActiveBitXor, __spvd_wave_reduce_xor, Integer, T)
WAVE(WaveActiveSum, __spvd_wave_reduce_sum, Number, T)
WAVE(WaveActiveProduct, __spvd_wave_product, Number, T)
WAVE(WavePrefixSum, __spvd_wave_prefix_sum, Number, T)
WAVE(WavePrefixProduct, __spvd_wave_prefix_product, Number, T)
WAVE_ORDERED(WaveActiveMin, __spvd_wave_reduce_min, __spvd_wave_reduce_umin)
WAVE_ORDERED(WaveActiveMax, __spvd_wave_reduce_max, __spvd_wave_reduce_umax)
WAVE(WaveReadLaneFirst, __spvd_wave_readlane_first, Itself, T)
WAVE_OF_LANE(WaveReadLaneAt, __spvd_wave_readlane)
WAVE(QuadReadAcrossX, __spvd_quad_read_across_x, Itself, T)
WAVE(QuadReadAcrossY, __spvd_quad_read_across_y, Itself, T)
WAVE(QuadReadAcrossDiagonal, __spvd_quad_read_across_diagonal, Itself, T)
WAVE_OF_LANE(QuadReadLaneAt, __spvd_quad_readlane)
inline bool QuadAll(bool holds) { holds &= QuadReadAcrossX(holds); return holds & QuadReadAcrossY(holds); }
inline bool QuadAny(bool holds) { holds |= QuadReadAcrossX(holds); return holds | QuadReadAcrossY(holds); }

PURE(__spvd_resource_nonuniformindex)
template <class A, IfScalar<A> = 0> inline uint NonUniformResourceIndex(A index) { return __spvd_resource_nonuniformindex<uint>((uint)index); }
template <class A, IfVector<A> = 0> inline Like<uint, A> NonUniformResourceIndex(A indices) {
  Like<uint, A> result;
  [unroll] for (int i = 0; i < Numbers<A>::lanes; ++i) result[i] = __spvd_resource_nonuniformindex<uint>((uint)indices[i]);
  return result;
}
inline bool CheckAccessFullyMapped(uint status) { return status != 0; }

EFFECT(__spvd_printf)
template <class Format, class... A> inline void printf(Format format, A... values) { __spvd_printf(format, (Number<A>)values...); }

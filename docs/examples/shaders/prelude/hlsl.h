// Clang includes "hlsl.h" in every shader, but most distributions leave that header out. The resource types are
// built into the compiler, so this stand-in only names the common types and functions. Add to it as you need.
// If your Clang has its own, drop the -I that points here.
#pragma once

namespace hlsl {

typedef unsigned int uint;

#define VECTORS_OF(T) typedef vector<T, 2> T##2; typedef vector<T, 3> T##3; typedef vector<T, 4> T##4;
VECTORS_OF(bool) VECTORS_OF(int) VECTORS_OF(uint) VECTORS_OF(float)
#undef VECTORS_OF

typedef matrix<float, 2, 2> float2x2;
typedef matrix<float, 3, 3> float3x3;
typedef matrix<float, 3, 4> float3x4;
typedef matrix<float, 4, 4> float4x4;

// Mixed arguments, as in max(0, colour), are converted as they would be for `+`.
template <typename A, typename B> using Common = __decltype((A)0 + (B)0);

#define UNARY(name, builtin) template <typename T> T name(T x) { return builtin(x); }
UNARY(abs, __builtin_elementwise_abs)
UNARY(ceil, __builtin_elementwise_ceil)
UNARY(cos, __builtin_elementwise_cos)
UNARY(exp, __builtin_elementwise_exp)
UNARY(exp2, __builtin_elementwise_exp2)
UNARY(floor, __builtin_elementwise_floor)
UNARY(frac, __builtin_hlsl_elementwise_frac)
UNARY(log, __builtin_elementwise_log)
UNARY(log2, __builtin_elementwise_log2)
UNARY(normalize, __builtin_hlsl_normalize)
UNARY(rsqrt, __builtin_hlsl_elementwise_rsqrt)
UNARY(saturate, __builtin_hlsl_elementwise_saturate)
UNARY(sin, __builtin_elementwise_sin)
UNARY(sqrt, __builtin_elementwise_sqrt)
UNARY(tan, __builtin_elementwise_tan)
UNARY(ddx, __builtin_spirv_ddx)
UNARY(ddy, __builtin_spirv_ddy)
UNARY(fwidth, __builtin_spirv_fwidth)
#undef UNARY

#define BINARY(name, builtin) \
  template <typename A, typename B, typename T = Common<A, B> > T name(A a, B b) { return builtin((T)a, (T)b); }
BINARY(atan2, __builtin_elementwise_atan2)
BINARY(fmod, __builtin_elementwise_fmod)
BINARY(max, __builtin_elementwise_max)
BINARY(min, __builtin_elementwise_min)
BINARY(pow, __builtin_elementwise_pow)
BINARY(step, __builtin_hlsl_step)
#undef BINARY

#define TERNARY(name, builtin)                                                        \
  template <typename A, typename B, typename C, typename T = Common<Common<A, B>, C> > \
  T name(A a, B b, C c) { return builtin((T)a, (T)b, (T)c); }
TERNARY(clamp, __builtin_hlsl_elementwise_clamp)
TERNARY(lerp, __builtin_hlsl_lerp)
TERNARY(smoothstep, __builtin_spirv_smoothstep)
#undef TERNARY

template <typename T> bool all(T x) { return __builtin_hlsl_all(x); }
template <typename T> bool any(T x) { return __builtin_hlsl_any(x); }
template <typename T> void clip(T x) { __builtin_hlsl_elementwise_clip(x); }

template <typename T, int N> T dot(vector<T, N> a, vector<T, N> b) { return __builtin_hlsl_dot(a, b); }
template <int N> float length(vector<float, N> v) { return __builtin_spirv_length(v); }
template <int N> float distance(vector<float, N> a, vector<float, N> b) { return length(a - b); }
template <int N> vector<float, N> reflect(vector<float, N> ray, vector<float, N> normal) {
  return __builtin_spirv_reflect(ray, normal);
}
inline float3 cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

inline void GroupMemoryBarrierWithGroupSync() { __builtin_hlsl_group_memory_barrier_with_group_sync(); }

#if __has_builtin(__builtin_hlsl_mul) // Clang 23 and later
template <int R, int C> vector<float, R> mul(matrix<float, R, C> m, vector<float, C> v) {
  return __builtin_hlsl_mul(m, v);
}
template <int R, int C> vector<float, C> mul(vector<float, R> v, matrix<float, R, C> m) {
  return __builtin_hlsl_mul(v, m);
}
template <int R, int K, int C> matrix<float, R, C> mul(matrix<float, R, K> a, matrix<float, K, C> b) {
  return __builtin_hlsl_mul(a, b);
}
#endif

} // namespace hlsl

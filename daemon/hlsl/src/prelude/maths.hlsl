// Intrinsics of scalars and vectors. Mixed arguments are converted as those of `+` are.

// `In` names the type that the arguments are converted to, which the body knows as `T`.
#define UNARY(name, In, Result, ...) template <class A, class T = In<A> > inline Result name(A x) { T a = (T)x; return __VA_ARGS__; }
#define BINARY(name, In, Result, ...) template <class A, class B, class T = In<Common2<A, B> > > inline Result name(A x, B y) { \
    T a = (T)x, b = (T)y; return __VA_ARGS__; }
#define TERNARY(name, In, Result, ...) template <class A, class B, class C, class T = In<Common3<A, B, C> > > \
  inline Result name(A x, B y, C z) { T a = (T)x, b = (T)y, c = (T)z; return __VA_ARGS__; }
// One of several overloads for one argument, of which `If` chooses.
#define CASE(name, If, Result, ...) template <class A, class T = Number<A>, If<T> = 0> inline Result name(A x) { \
    T a = (T)x; return __VA_ARGS__; }

UNARY(acos, Real, T, __builtin_elementwise_acos(a))
UNARY(asin, Real, T, __builtin_elementwise_asin(a))
UNARY(atan, Real, T, __builtin_elementwise_atan(a))
UNARY(cos, Real, T, __builtin_elementwise_cos(a))
UNARY(sin, Real, T, __builtin_elementwise_sin(a))
UNARY(tan, Real, T, __builtin_elementwise_tan(a))
UNARY(cosh, Real, T, __builtin_elementwise_cosh(a))
UNARY(sinh, Real, T, __builtin_elementwise_sinh(a))
UNARY(tanh, Real, T, __builtin_elementwise_tanh(a))
UNARY(exp, Real, T, __builtin_elementwise_exp(a))
UNARY(exp2, Real, T, __builtin_elementwise_exp2(a))
UNARY(log, Real, T, __builtin_elementwise_log(a))
UNARY(log2, Real, T, __builtin_elementwise_log2(a))
UNARY(log10, Real, T, __builtin_elementwise_log10(a))
UNARY(sqrt, Real, T, __builtin_elementwise_sqrt(a))
UNARY(ceil, Real, T, __builtin_elementwise_ceil(a))
UNARY(floor, Real, T, __builtin_elementwise_floor(a))
UNARY(trunc, Real, T, __builtin_elementwise_trunc(a))
UNARY(round, Real, T, __builtin_elementwise_roundeven(a))
UNARY(degrees, Real, T, a * (Scalar<T>)57.295779513082321)
UNARY(radians, Real, T, a * (Scalar<T>)0.017453292519943296)
UNARY(rcp, Floating, T, 1 / a)
BINARY(atan2, Real, T, __builtin_elementwise_atan2(a, b))
BINARY(pow, Real, T, __builtin_elementwise_pow(a, b))
BINARY(fmod, Real, T, a % b)
BINARY(ldexp, Real, T, a * exp2(b))
BINARY(min, Number, T, __builtin_elementwise_min(a, b))
BINARY(max, Number, T, __builtin_elementwise_max(a, b))
TERNARY(mad, Number, T, a * b + c)
TERNARY(fma, Floating, T, __builtin_elementwise_fma(a, b, c))

PURE(__spvd_frac)
UNARY(frac, Real, T, __spvd_frac<T>(a))
PURE(__spvd_rsqrt)
UNARY(rsqrt, Real, T, __spvd_rsqrt<T>(a))
PURE(__spvd_saturate)
UNARY(saturate, Floating, T, __spvd_saturate<T>(a))
PURE(__spvd_step)
BINARY(step, Real, T, __spvd_step<T>(a, b))
PURE(__spvd_lerp)
TERNARY(lerp, Real, T, __spvd_lerp<T>(a, b, c))
PURE(__spvd_smoothstep)
TERNARY(smoothstep, Real, T, __spvd_smoothstep<T>(a, b, c))
// Vulkan's own clamp is undefined where the bounds cross, and HLSL's is not.
TERNARY(clamp, Number, T, min(max(a, b), c))

CASE(abs, IfFloat, T, __builtin_elementwise_abs(a))
CASE(abs, IfSigned, T, __builtin_elementwise_abs(a))
CASE(abs, IfUnsigned, T, a)
#define LANES_OF(S) Like<S, T>
UNARY(sign, Number, LANES_OF(int), (LANES_OF(int))truth(a > 0) - (LANES_OF(int))truth(a < 0))

PURE(__spvd_isnan)
UNARY(isnan, Floating, Truth<T>, __spvd_isnan<Truth<T> >(a))
PURE(__spvd_isinf)
UNARY(isinf, Floating, Truth<T>, __spvd_isinf<Truth<T> >(a))
PURE(__spvd_isfinite)
UNARY(isfinite, Floating, Truth<T>, __spvd_isfinite<Truth<T> >(a))
PURE(__spvd_isnormal)
UNARY(isnormal, Floating, Truth<T>, __spvd_isnormal<Truth<T> >(a))

PURE(__spvd_all)
UNARY(all, Truth, bool, Numbers<T>::lanes == 1 ? (bool)a : __spvd_all<bool>(a))
PURE(__spvd_any)
UNARY(any, Truth, bool, Numbers<T>::lanes == 1 ? (bool)a : __spvd_any<bool>(a))
BINARY(and, Truth, T, a & b)
BINARY(or, Truth, T, a | b)
template <class C, class A, class B, class T = Common3<A, B, Truth<C> > > inline T select(C condition, A a, B b) {
  return (Like<bool, typename Choose<Numbers<C>::lanes == 1, bool, T>::Type>)condition ? (T)a : (T)b;
}
template <class T, typename Enable<__is_class(T), int>::Type = 0> inline T select(bool condition, T a, T b) {
  return condition ? a : b;
}

template <class A, class S, class C> inline void sincos(A angle, out S sine, out C cosine) { sine = (S)sin(angle); cosine = (C)cos(angle); }
template <class A, class W, class T = Real<A> > inline T modf(A value, out W whole) { whole = (W)trunc(value); return (T)value - trunc(value); }
template <class A, class E, class T = Like<float, A>, class U = Like<uint, A> > inline T frexp(A value, out E exponent) {
  U bits = __builtin_bit_cast(U, (T)value), biased = (bits >> 23) & 255;
  exponent = (E)select(biased == 0, 0, (Like<int, A>)biased - 126);
  return select(biased == 0, 0, __builtin_bit_cast(T, (bits & 0x807fffffu) | 0x3f000000u));
}

// Geometry

PURE(__spvd_fdot)
template <class T, IfScalar<T> = 0> inline T sum_of_products(T a, T b) { return a * b; }
template <class T, IfVector<T> = 0, IfFloat<T> = 0> inline Scalar<T> sum_of_products(T a, T b) { return __spvd_fdot<Scalar<T> >(a, b); }
template <class T, IfVector<T> = 0, typename Enable<__is_integral(Scalar<T>), long>::Type = 0> inline Scalar<T> sum_of_products(T a, T b) {
  Scalar<T> sum = 0;
  [unroll] for (int i = 0; i < Numbers<T>::lanes; ++i) sum += a[i] * b[i];
  return sum;
}
BINARY(dot, Number, Scalar<T>, sum_of_products(a, b))
PURE(__spvd_length)
UNARY(length, Real, Scalar<T>, __spvd_length<Scalar<T> >(a))
PURE(__spvd_distance)
BINARY(distance, Real, Scalar<T>, __spvd_distance<Scalar<T> >(a, b))
PURE(__spvd_normalize)
UNARY(normalize, Real, T, __spvd_normalize<T>(a))
PURE(__spvd_reflect)
BINARY(reflect, Real, T, __spvd_reflect<T>(a, b))
PURE(__spvd_faceforward)
TERNARY(faceforward, Real, T, __spvd_faceforward<T>(a, b, c))
PURE(__spvd_refract)
template <class A, class B, class E, class T = Real<Common2<A, B> > > inline T refract(A ray, B normal, E ratio) {
  return __spvd_refract<T>((T)ray, (T)normal, (Scalar<T>)ratio);
}
template <class T> using Triple = hlsl::vector<Scalar<Real<T> >, 3>;
PURE(__spvd_cross)
BINARY(cross, Triple, T, __spvd_cross<T>(a, b))
BINARY(dst, Floating, T, T(1, a.y * b.y, a.z, b.w))
inline float4 lit(float diffuse, float specular, float power) {
  return float4(1, max(diffuse, 0), diffuse < 0 || specular < 0 ? 0 : pow(specular, power), 1);
}

// Bits

template <class T> using Word = Like<typename Choose<__is_floating_point(Scalar<T>), float, int>::Type, T>;
template <class T> using HalfWord = Like<typename Choose<__is_floating_point(Scalar<T>), half, short>::Type, T>;
UNARY(asint, Word, LANES_OF(int), __builtin_bit_cast(LANES_OF(int), a))
UNARY(asuint, Word, LANES_OF(uint), __builtin_bit_cast(LANES_OF(uint), a))
UNARY(asfloat, Word, LANES_OF(float), __builtin_bit_cast(LANES_OF(float), a))
UNARY(asint16, HalfWord, LANES_OF(short), __builtin_bit_cast(LANES_OF(short), a))
UNARY(asuint16, HalfWord, LANES_OF(unsigned short), __builtin_bit_cast(LANES_OF(unsigned short), a))
UNARY(asfloat16, HalfWord, LANES_OF(half), __builtin_bit_cast(LANES_OF(half), a))

template <class T> using Words = Like<uint, T>;
template <class T> using Floats = Like<float, T>;
// Each lane of an `R`, from the expression of `i`.
#define EACH_LANE(name, R, parameters, ...) template <int N> inline hlsl::vector<R, N> name parameters { \
    hlsl::vector<R, N> result; [unroll] for (int i = 0; i < N; ++i) result[i] = __VA_ARGS__; return result; }

inline double join_double(uint low, uint high) { return __builtin_bit_cast(double, uint2(low, high)); }
EACH_LANE(join_double, double, (hlsl::vector<uint, N> low, hlsl::vector<uint, N> high), join_double(low[i], high[i]))
BINARY(asdouble, Words, LANES_OF(double), join_double(a, b))
inline void asuint(double value, out uint low, out uint high) { uint2 both = __builtin_bit_cast(uint2, value); low = both.x; high = both.y; }
template <int N> inline void asuint(hlsl::vector<double, N> value, out hlsl::vector<uint, N> low, out hlsl::vector<uint, N> high) {
  [unroll] for (int i = 0; i < N; ++i) { uint2 both = __builtin_bit_cast(uint2, (double)value[i]); low[i] = both.x; high[i] = both.y; }
}

PURE(__spvd_packhalf2x16)
inline uint pack_half(float value) { return __spvd_packhalf2x16<uint>(float2(value, 0)); }
EACH_LANE(pack_half, uint, (hlsl::vector<float, N> value), pack_half(value[i]))
UNARY(f32tof16, Floats, Words<T>, pack_half(a))
PURE(__spvd_unpackhalf2x16)
inline float unpack_half(uint bits) { return __spvd_unpackhalf2x16<float2>(bits).x; }
EACH_LANE(unpack_half, float, (hlsl::vector<uint, N> bits), unpack_half(bits[i]))
UNARY(f16tof32, Words, Floats<T>, unpack_half(a))

template <class T> using Integer = Like<typename Choose<__is_integral(Scalar<T>), Scalar<Number<T> >, uint>::Type, T>;
UNARY(countbits, Integer, Words<T>, (Words<T>)__builtin_elementwise_popcount(a))
UNARY(reversebits, Integer, T, (T)__builtin_elementwise_bitreverse((LANES_OF(__make_unsigned(Scalar<T>)))a))
PURE(__spvd_firstbitlow)
UNARY(firstbitlow, Integer, Words<T>, __spvd_firstbitlow<Words<T> >(a))
PURE(__spvd_firstbitshigh)
PURE(__spvd_firstbituhigh)
UNARY(firstbithigh, Integer, Words<T>, __is_signed(Scalar<T>) ? __spvd_firstbitshigh<Words<T> >(a) : __spvd_firstbituhigh<Words<T> >(a))

inline uint2 AddUint64(uint2 a, uint2 b) { uint2 sum = a + b; return uint2(sum.x, sum.y + (sum.x < a.x)); }
inline uint4 AddUint64(uint4 a, uint4 b) { return uint4{AddUint64(a.xy, b.xy), AddUint64(a.zw, b.zw)}; }
inline int4 D3DCOLORtoUBYTE4(float4 colour) { return (int4)(colour.zyxw * 255.001953f); }
inline float dot2add(half2 a, half2 b, float sum) { return dot(a, b) + sum; }

inline uint4 unpack_u8u32(uint packed) { return (packed.xxxx >> uint4(0, 8, 16, 24)) & 255; }
inline int4 unpack_s8s32(uint packed) { return (int4)(packed.xxxx << uint4(24, 16, 8, 0)) >> 24; }
template <class T = unsigned short> inline hlsl::vector<T, 4> unpack_u8u16(uint packed) { return (hlsl::vector<T, 4>)unpack_u8u32(packed); }
template <class T = short> inline hlsl::vector<T, 4> unpack_s8s16(uint packed) { return (hlsl::vector<T, 4>)unpack_s8s32(packed); }
inline uint pack_u8(uint4 bytes) { bytes = (bytes & 255) << uint4(0, 8, 16, 24); return bytes.x | bytes.y | bytes.z | bytes.w; }
inline uint pack_s8(int4 bytes) { return pack_u8((uint4)bytes); }
inline uint pack_clamp_u8(int4 values) { return pack_s8(clamp(values, 0, 255)); }
inline uint pack_clamp_s8(int4 values) { return pack_s8(clamp(values, -128, 127)); }
inline uint dot4add_u8packed(uint a, uint b, uint sum) { return dot(unpack_u8u32(a), unpack_u8u32(b)) + sum; }
inline int dot4add_i8packed(uint a, uint b, int sum) { return dot(unpack_s8s32(a), unpack_s8s32(b)) + sum; }
inline uint4 msad4(uint reference, uint2 source, uint4 sums) {
  int4 wanted = (int4)unpack_u8u32(reference);
  [unroll] for (uint i = 0; i < 4; ++i) {
    int4 found = (int4)unpack_u8u32(i == 0 ? source.x : source.x >> 8 * i | source.y << (32 - 8 * i));
    sums[i] += dot(select(wanted != 0, abs(found - wanted), 0), 1);
  }
  return sums;
}

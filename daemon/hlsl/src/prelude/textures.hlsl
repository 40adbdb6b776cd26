// Textures, texel buffers, subpass inputs and samplers.

struct SamplerState { uint handle; };
struct SamplerComparisonState { uint handle; };
using sampler = SamplerState;

CONVERGENT(__spvd_resource_sample)
CONVERGENT(__spvd_resource_sample_clamp)
CONVERGENT(__spvd_resource_samplebias)
CONVERGENT(__spvd_resource_samplebias_clamp)
CONVERGENT(__spvd_resource_samplecmp)
CONVERGENT(__spvd_resource_samplecmp_clamp)
CONVERGENT(__spvd_resource_samplecmpbias)
CONVERGENT(__spvd_resource_samplecmpbias_clamp)
CONVERGENT(__spvd_resource_calculate_lod)
CONVERGENT(__spvd_resource_calculate_lod_unclamped)
// These take no derivatives. They count as convergent so that no two are merged into one with a chosen offset.
CONVERGENT(__spvd_resource_samplelevel)
CONVERGENT(__spvd_resource_samplegrad)
CONVERGENT(__spvd_resource_samplegrad_clamp)
CONVERGENT(__spvd_resource_samplecmplevel)
CONVERGENT(__spvd_resource_samplecmpgrad)
CONVERGENT(__spvd_resource_samplecmpgrad_clamp)
CONVERGENT(__spvd_resource_gather)
CONVERGENT(__spvd_resource_gather_cmp)
CONVERGENT(__spvd_resource_load_level)
CONVERGENT(__spvd_resource_load_ms)
EFFECT(__spvd_resource_load_typedbuffer)
EFFECT(__spvd_resource_store_typedbuffer)
PURE(__spvd_resource_getdimensions_xy)
PURE(__spvd_resource_getdimensions_xyz)
PURE(__spvd_resource_getdimensions_levels_x)
PURE(__spvd_resource_getdimensions_levels_xy)
PURE(__spvd_resource_getdimensions_levels_xyz)
PURE(__spvd_resource_getdimensions_ms_xy)
PURE(__spvd_resource_getdimensions_ms_xyz)

template <class T> using Texel = hlsl::vector<typename Choose<__is_same(Scalar<T>, bool), uint, Scalar<T> >::Type, 4>;

// `Axes` numbers give a direction or an offset, and `Lanes` a position with its layer.
#define IMAGE(Axes, Lanes) uint handle; \
  using Coordinate = Vector<float, Lanes>; using Direction = Vector<float, Axes>; \
  using Position = Vector<uint, Lanes>; using Offset = Vector<int, Axes>;

// Clang crashes on a call of an overloaded method from within a template, unless that has `this.`.
// The methods are defined for a `kind` of texture, FLAT or CUBE, which gives the first of its arguments or the second.
#define OPEN(...) __VA_ARGS__
#define FLAT(flat, cube) OPEN flat
#define CUBE(flat, cube) OPEN cube
#define CALL(operation, Result, kind, arguments, ...) \
  operation<Result>(handle, s.handle, at OPEN arguments, kind((offset), ((Offset)0)) __VA_ARGS__)
#define HEAD(name, Result, Sampler, parameters, ...) inline Result name(Sampler s, Coordinate at OPEN parameters __VA_ARGS__) const
#define SAMPLING(name, kind, Result, Raw, Sampler, operation, parameters, arguments) \
  HEAD(name, Result, Sampler, parameters, kind((, Offset offset = 0), ())) { return (Result)CALL(operation, Raw, kind, arguments); }
// With a result of `bool`, an operation tells whether its texels are resident.
#define WITH_STATUS(name, kind, Result, Raw, Sampler, operation, parameters, arguments) \
  SAMPLING(name, kind, Result, Raw, Sampler, operation, parameters, arguments) \
  HEAD(name, Result, Sampler, parameters, kind((, Offset offset), ()), out uint status) { \
    status = CALL(operation, bool, kind, arguments); return (Result)CALL(operation, Raw, kind, arguments); }
#define WITH_CLAMP(name, kind, Result, Raw, Sampler, operation, clamped, parameters, arguments) \
  SAMPLING(name, kind, Result, Raw, Sampler, operation, parameters, arguments) \
  HEAD(name, Result, Sampler, parameters, kind((, Offset offset), ()), float least) { return (Result)CALL(clamped, Raw, kind, arguments, , least); } \
  HEAD(name, Result, Sampler, parameters, kind((, Offset offset), ()), float least, out uint status) { \
    status = CALL(clamped, bool, kind, arguments, , least); return (Result)CALL(clamped, Raw, kind, arguments, , least); }

#define METHOD_Sample(kind) WITH_CLAMP(Sample, kind, T, Texel<T>, SamplerState, __spvd_resource_sample, __spvd_resource_sample_clamp, (), ())
#define METHOD_SampleBias(kind) WITH_CLAMP(SampleBias, kind, T, Texel<T>, SamplerState, \
  __spvd_resource_samplebias, __spvd_resource_samplebias_clamp, (, float bias), (, bias))
#define METHOD_SampleGrad(kind) WITH_CLAMP(SampleGrad, kind, T, Texel<T>, SamplerState, \
  __spvd_resource_samplegrad, __spvd_resource_samplegrad_clamp, (, Direction dx, Direction dy), (, dx, dy))
#define METHOD_SampleLevel(kind) WITH_STATUS(SampleLevel, kind, T, Texel<T>, SamplerState, __spvd_resource_samplelevel, (, float level), (, level))
#define METHOD_SampleCmp(kind) WITH_CLAMP(SampleCmp, kind, float, float, SamplerComparisonState, \
  __spvd_resource_samplecmp, __spvd_resource_samplecmp_clamp, (, float depth), (, depth))
#define METHOD_SampleCmpBias(kind) WITH_CLAMP(SampleCmpBias, kind, float, float, SamplerComparisonState, \
  __spvd_resource_samplecmpbias, __spvd_resource_samplecmpbias_clamp, (, float depth, float bias), (, depth, bias))
#define METHOD_SampleCmpGrad(kind) WITH_CLAMP(SampleCmpGrad, kind, float, float, SamplerComparisonState, \
  __spvd_resource_samplecmpgrad, __spvd_resource_samplecmpgrad_clamp, (, float depth, Direction dx, Direction dy), (, depth, dx, dy))
#define METHOD_SampleCmpLevel(kind) WITH_STATUS(SampleCmpLevel, kind, float, float, SamplerComparisonState, \
  __spvd_resource_samplecmplevel, (, float depth, float level), (, depth, level))
#define METHOD_SampleCmpLevelZero(kind) WITH_STATUS(SampleCmpLevelZero, kind, float, float, SamplerComparisonState, \
  __spvd_resource_samplecmplevel, (, float depth), (, depth, 0.0f))
#define LEVEL_OF_DETAIL(name, operation) \
  template <class S> inline float name(S s, Direction at) const { return operation<float>(handle, s.handle, at); }
#define METHOD_CalculateLevelOfDetail() LEVEL_OF_DETAIL(CalculateLevelOfDetail, __spvd_resource_calculate_lod)
#define METHOD_CalculateLevelOfDetailUnclamped() LEVEL_OF_DETAIL(CalculateLevelOfDetailUnclamped, __spvd_resource_calculate_lod_unclamped)
#define SAMPLED(kind) METHOD_Sample(kind) METHOD_SampleBias(kind) METHOD_SampleGrad(kind) METHOD_SampleLevel(kind) \
  METHOD_SampleCmp(kind) METHOD_SampleCmpBias(kind) METHOD_SampleCmpGrad(kind) METHOD_SampleCmpLevel(kind) \
  METHOD_SampleCmpLevelZero(kind) METHOD_CalculateLevelOfDetail() METHOD_CalculateLevelOfDetailUnclamped()

// With an offset for each of the four texels, each is the last of its own gather.
#define FOUR_OFFSETS(name, Sampler, parameters, own) \
  HEAD(name, Texel<T>, Sampler, parameters, , Offset a, Offset b, Offset c, Offset d) { \
    return {this.name(s, at OPEN own, a).w, this.name(s, at OPEN own, b).w, this.name(s, at OPEN own, c).w, this.name(s, at OPEN own, d).w}; } \
  HEAD(name, Texel<T>, Sampler, parameters, , Offset a, Offset b, Offset c, Offset d, out uint status) { \
    uint4 each; this.name(s, at OPEN own, a, each.x); this.name(s, at OPEN own, b, each.y); \
    this.name(s, at OPEN own, c, each.z); this.name(s, at OPEN own, d, each.w); \
    status = each.x & each.y & each.z & each.w; return this.name(s, at OPEN own, a, b, c, d); }
#define GATHER(name, kind, channel) WITH_STATUS(name, kind, Texel<T>, Texel<T>, SamplerState, __spvd_resource_gather, (), (, channel)) \
  kind((FOUR_OFFSETS(name, SamplerState, (), ())), ())
#define GATHER_CMP(name, kind) WITH_STATUS(name, kind, Texel<T>, Texel<T>, SamplerComparisonState, __spvd_resource_gather_cmp, (, float depth), (, depth)) \
  kind((FOUR_OFFSETS(name, SamplerComparisonState, (, float depth), (, depth))), ())
#define METHOD_Gather(kind) GATHER(Gather, kind, 0)
#define METHOD_GatherRed(kind) GATHER(GatherRed, kind, 0)
#define METHOD_GatherGreen(kind) GATHER(GatherGreen, kind, 1)
#define METHOD_GatherBlue(kind) GATHER(GatherBlue, kind, 2)
#define METHOD_GatherAlpha(kind) GATHER(GatherAlpha, kind, 3)
#define METHOD_GatherCmp(kind) GATHER_CMP(GatherCmp, kind)
#define METHOD_GatherCmpRed(kind) GATHER_CMP(GatherCmpRed, kind)
#define GATHERED(kind) METHOD_Gather(kind) METHOD_GatherRed(kind) METHOD_GatherGreen(kind) METHOD_GatherBlue(kind) \
  METHOD_GatherAlpha(kind) METHOD_GatherCmp(kind) METHOD_GatherCmpRed(kind)

// What `texture.mips[level]` and `texture.sample[index]` give.
template <class I, class T, class P> struct Slice {
  I image; uint which;
  inline T operator[](P at) const { return image.fetch(at, which); }
};
template <class I, class T, class P> struct Slices {
  I image;
  inline Slice<I, T, P> operator[](uint which) const { return {image, which}; }
};
#define METHOD_mips(Self) inline Slices<Self, T, Position> mips() const { return {handle}; }
#define METHOD_sample(Self) inline Slices<Self, T, Position> sample() const { return {handle}; }
#define FETCHED(operation) \
  template <class R = Texel<T> > inline R raw_fetch(Position at, uint which, Offset offset) const { return operation<R>(handle, at, which, offset); } \
  inline T fetch(Position at, uint which, Offset offset = 0) const { return (T)this.raw_fetch(at, which, offset); } \
  inline T operator[](Position at) const { return fetch(at, 0); }
#define WITH_LEVELS(Self, Lanes) FETCHED(__spvd_resource_load_level) METHOD_mips(Self) \
  inline T Load(hlsl::vector<int, Lanes + 1> at, Offset offset = 0) const { return fetch((Position)at, at[Lanes], offset); } \
  inline T Load(hlsl::vector<int, Lanes + 1> at, Offset offset, out uint status) const { \
    status = this.template raw_fetch<bool>((Position)at, at[Lanes], offset); return this.Load(at, offset); }
#define WITH_SAMPLES(Self) FETCHED(__spvd_resource_load_ms) METHOD_sample(Self) \
  inline T Load(Position at, uint which, Offset offset = 0) const { return fetch(at, which, offset); } \
  inline T Load(Position at, uint which, Offset offset, out uint status) const { \
    status = this.template raw_fetch<bool>(at, which, offset); return this.Load(at, which, offset); }

// A size may be asked for as any number. `level` is `(uint level,)` or `()`, and the last argument names it.
#define SIZE1(operation) template <class A> inline void GetDimensions(out A a) const { a = operation<uint>(handle); }
#define SIZE2(operation, level, ...) template <class A, class B> inline void GetDimensions(OPEN level out A a, out B b) const { \
    uint2 size = operation<uint2>(handle __VA_ARGS__); a = size.x; b = size.y; }
#define SIZE3(operation, level, ...) template <class A, class B, class C> inline void GetDimensions(OPEN level out A a, out B b, out C c) const { \
    uint3 size = operation<uint3>(handle __VA_ARGS__); a = size.x; b = size.y; c = size.z; }
#define SIZE4(operation, level, ...) template <class A, class B, class C, class D> \
  inline void GetDimensions(OPEN level out A a, out B b, out C c, out D d) const { \
    uint4 size = operation<uint4>(handle __VA_ARGS__); a = size.x; b = size.y; c = size.z; d = size.w; }
#define METHOD_GetDimensions(...) __VA_ARGS__
#define SIZED_X METHOD_GetDimensions(SIZE1(__spvd_resource_getdimensions_x) SIZE2(__spvd_resource_getdimensions_levels_x, (uint level,), , level))
#define SIZED_XY METHOD_GetDimensions(SIZE2(__spvd_resource_getdimensions_xy, ()) SIZE3(__spvd_resource_getdimensions_levels_xy, (uint level,), , level))
#define SIZED_XYZ METHOD_GetDimensions(SIZE3(__spvd_resource_getdimensions_xyz, ()) SIZE4(__spvd_resource_getdimensions_levels_xyz, (uint level,), , level))

// Vulkan cannot ask, so these are its standard locations, from the pixel's centre. Those of N samples start at index N.
inline float2 sample_position(uint count, uint index) {
  const int2 sixteenths[32] = {0, 0, 0, 0, 4, 4, -4, -4, -2, -6, 6, -2, -6, 2, 2, 6,
    1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7,
    1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8};
  return (float2)sixteenths[index < count && count <= 16 ? count + index : 0] / 16;
}
#define METHOD_GetSamplePosition(operation, Lanes) \
  inline float2 GetSamplePosition(uint index) const { return sample_position(operation<Vector<uint, Lanes + 1> >(handle)[Lanes], index); }

template <class T = float4> struct Texture1D { IMAGE(1, 1) SAMPLED(FLAT) WITH_LEVELS(Texture1D, 1) SIZED_X };
template <class T = float4> struct Texture1DArray { IMAGE(1, 2) SAMPLED(FLAT) WITH_LEVELS(Texture1DArray, 2) SIZED_XY };
template <class T = float4> struct Texture2D { IMAGE(2, 2) SAMPLED(FLAT) GATHERED(FLAT) WITH_LEVELS(Texture2D, 2) SIZED_XY };
template <class T = float4> struct Texture2DArray { IMAGE(2, 3) SAMPLED(FLAT) GATHERED(FLAT) WITH_LEVELS(Texture2DArray, 3) SIZED_XYZ };
template <class T = float4> struct Texture3D { IMAGE(3, 3) SAMPLED(FLAT) WITH_LEVELS(Texture3D, 3) SIZED_XYZ };
template <class T = float4> struct TextureCube { IMAGE(3, 3) SAMPLED(CUBE) GATHERED(CUBE) SIZED_XY };
template <class T = float4> struct TextureCubeArray { IMAGE(3, 4) SAMPLED(CUBE) GATHERED(CUBE) SIZED_XYZ };
template <class T = float4, int Samples = 0> struct Texture2DMS {
  IMAGE(2, 2) WITH_SAMPLES(Texture2DMS) METHOD_GetDimensions(SIZE3(__spvd_resource_getdimensions_ms_xy, ()))
  METHOD_GetSamplePosition(__spvd_resource_getdimensions_ms_xy, 2)
};
template <class T = float4, int Samples = 0> struct Texture2DMSArray {
  IMAGE(2, 3) WITH_SAMPLES(Texture2DMSArray) METHOD_GetDimensions(SIZE4(__spvd_resource_getdimensions_ms_xyz, ()))
  METHOD_GetSamplePosition(__spvd_resource_getdimensions_ms_xyz, 3)
};

#define LOADED \
  inline T Load(Position at) const { return (T)__spvd_resource_load_typedbuffer<Texel<T> >(handle, at); } \
  inline T Load(Position at, out uint status) const { status = __spvd_resource_load_typedbuffer<bool>(handle, at); return this.Load(at); }
#define WRITABLE(Lanes, size) IMAGE(Lanes, Lanes) LOADED METHOD_GetDimensions(size) \
  inline Ref<T> operator[](Position at) const { return element_of<T>(handle, at); } \
  inline T store(Position at, T value) const { \
    Texel<T> texel = 0; \
    [unroll] for (int i = 0; i < Numbers<T>::lanes; ++i) texel[i] = ((hlsl::vector<Scalar<T>, Numbers<T>::lanes>)value)[i]; \
    __spvd_resource_store_typedbuffer(handle, at, texel); return value; }

template <class T = float4> struct Buffer {
  IMAGE(1, 1) LOADED METHOD_GetDimensions(SIZE1(__spvd_resource_getdimensions_x))
  inline T operator[](uint at) const { return this.Load(at); }
};
template <class T = float4> struct RWBuffer { WRITABLE(1, SIZE1(__spvd_resource_getdimensions_x)) };
template <class T = float4> struct RWTexture1D { WRITABLE(1, SIZE1(__spvd_resource_getdimensions_x)) };
template <class T = float4> struct RWTexture1DArray { WRITABLE(2, SIZE2(__spvd_resource_getdimensions_xy, ())) };
template <class T = float4> struct RWTexture2D { WRITABLE(2, SIZE2(__spvd_resource_getdimensions_xy, ())) };
template <class T = float4> struct RWTexture2DArray { WRITABLE(3, SIZE3(__spvd_resource_getdimensions_xyz, ())) };
template <class T = float4> struct RWTexture3D { WRITABLE(3, SIZE3(__spvd_resource_getdimensions_xyz, ())) };

// A subpass input is read at an offset of zero from the pixel's own position.
template <class T = float4> struct SubpassInput {
  IMAGE(2, 2) FETCHED(__spvd_resource_load_level)
  inline T SubpassLoad() const { return fetch(0, 0); }
};
template <class T = float4> struct SubpassInputMS {
  IMAGE(2, 2) FETCHED(__spvd_resource_load_ms)
  inline T SubpassLoad(uint which) const { return fetch(0, which); }
};

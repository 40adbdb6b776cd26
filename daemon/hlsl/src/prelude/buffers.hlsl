// Buffers other than those of texels. A resource is its handle, which spvd traces back to its binding.

PURE(__spvd_resource_getbasepointer)
template <class T> inline Ref<T> contents(uint handle) { return __spvd_resource_getbasepointer<Ref<T> >(handle); }
PURE(__spvd_resource_getpointer)
template <class T, class I> inline Ref<T> element_of(uint handle, I index) { return __spvd_resource_getpointer<Ref<T> >(handle, index); }
PURE(__spvd_resource_getdimensions_x)
PURE(__spvd_resource_stride)
PURE(__spvd_resource_counter)

template <class T> using ConstantBuffer = T;
template <class T> using TextureBuffer = T;
// An array of those, as the place of its first handle.
template <class T> struct Buffers {
  uint handle;
  inline Ref<T> operator[](uint index) const { return contents<T>(__builtin_addressof(handle)[index]); }
};

#define STRUCTURED uint handle; \
  template <class A, class B> inline void GetDimensions(out A count, out B stride) const { \
    count = __spvd_resource_getdimensions_x<uint>(handle); stride = __spvd_resource_stride<uint>(handle); }
#define INDEXED \
  inline Ref<T> operator[](uint index) const { return element_of<T>(handle, index); } \
  inline T Load(uint index) const { return element_of<T>(handle, index); } \
  inline T Load(uint index, out uint status) const { status = 1; return element_of<T>(handle, index); }
// Gives the count as it was.
inline uint add_to_counter(uint handle, int step) {
  return __atomic_fetch_add(__spvd_resource_counter<Pointer<int> >(handle), step, __ATOMIC_RELAXED);
}

template <class T> struct StructuredBuffer { STRUCTURED INDEXED };
template <class T> struct RWStructuredBuffer {
  STRUCTURED INDEXED
  inline uint IncrementCounter() const { return add_to_counter(handle, 1); }
  inline uint DecrementCounter() const { return add_to_counter(handle, -1) - 1; }
};
template <class T> struct AppendStructuredBuffer {
  STRUCTURED
  inline void Append(T value) const { element_of<T>(handle, add_to_counter(handle, 1)) = value; }
};
template <class T> struct ConsumeStructuredBuffer {
  STRUCTURED
  inline T Consume() const { return element_of<T>(handle, add_to_counter(handle, -1) - 1); }
};

// Writes a value to bytes, or gives it as it is read from them, one scalar at a time. The front end adds an overload for
// each struct.
template <class A, class T, IfScalar<T> = 0> inline T transfer(A access, uint at, T value) { return (T)access.move(at, (Scalar<Number<T> >)value); }
template <class A, class T, int N, class = typename Enable<N != 1>::Type> inline hlsl::vector<T, N> transfer(A access, uint at, hlsl::vector<T, N> value) {
  [unroll] for (int i = 0; i < N; ++i) value[i] = transfer(access, at + i * sizeof(T), (T)value[i]);
  return value;
}
template <class A, class T, int R, int C> inline matrix<T, R, C> transfer_matrix(A access, uint at, matrix<T, R, C> value, uint down, uint across) {
  EACH_ROW(R) [unroll] for (int j = 0; j < C; ++j) value.rows[i][j] = transfer(access, at + i * down + j * across, (T)value.rows[i][j]);
  return value;
}
template <class A, class T, int R, int C> inline matrix<T, R, C> transfer(A access, uint at, matrix<T, R, C> value) {
  return transfer_matrix(access, at, value, sizeof(T), sizeof(T) * (R == 3 && C != 1 && !A::is_packed ? 4 : R));
}

// The scalar at a byte's offset. One of 32 bits or more starts a word, whatever the offset's low bits say.
template <class T> inline Pointer<T> scalar_at(uint handle, uint at) {
  Pointer<T> word = (Pointer<T>)__builtin_addressof(element_of<uint>(handle, at >> 2));
  return sizeof(T) == 2 ? __builtin_addressof(word[at >> 1 & 1]) : word;
}
template <bool Writes, class P, class T> inline T move_at(P place, T value) { if (Writes) place[0] = value; else value = place[0]; return value; }
template <bool Writes> struct ByteAccess {
  static const bool is_packed = true;
  uint handle;
  template <class T> inline T move(uint at, T value) const { return move_at<Writes>(scalar_at<T>(handle, at), value); }
};
template <class T, class A> inline T read_raw(A access, uint at) { T value; return transfer(access, at, value); }

#define LOAD_WORDS(name, Result) inline Result name(uint at) const { return read_raw<Result>(ByteAccess<false>{handle}, at); } \
  inline Result name(uint at, out uint status) const { status = 1; return this.name(at); }
#define STORE_WORDS(name, Value) inline void name(uint at, Value value) const { transfer(ByteAccess<true>{handle}, at, value); }
#define METHOD_Load2() LOAD_WORDS(Load2, uint2)
#define METHOD_Load3() LOAD_WORDS(Load3, uint3)
#define METHOD_Load4() LOAD_WORDS(Load4, uint4)
#define METHOD_Store2() STORE_WORDS(Store2, uint2)
#define METHOD_Store3() STORE_WORDS(Store3, uint3)
#define METHOD_Store4() STORE_WORDS(Store4, uint4)
#define BYTES uint handle; METHOD_Load2() METHOD_Load3() METHOD_Load4() \
  template <class T = uint> inline T Load(uint at) const { return read_raw<T>(ByteAccess<false>{handle}, at); } \
  template <class T = uint> inline T Load(uint at, out uint status) const { status = 1; return this.template Load<T>(at); } \
  template <class A> inline void GetDimensions(out A bytes) const { bytes = 4 * __spvd_resource_getdimensions_x<uint>(handle); }

// A word is signed or not as the value is.
template <class V> using Atom = typename Choose<__is_same(Scalar<V>, int), int, uint>::Type;
template <class V> using Atom64 = typename Choose<__is_signed(Scalar<V>), long, unsigned long>::Type;
template <class V> using AtomFloat = float;
#define ON_BYTES(name, operation, As) \
  template <class V, class O> inline void name(uint at, V value, out O old) const { __hlsl::operation(scalar_at<As<V> >(handle, at), value, old); } \
  template <class V> inline void name(uint at, V value) const { As<V> old; this.name(at, value, old); }
#define COMPARE_BYTES(exchange, store, As) \
  template <class C, class V, class O> inline void exchange(uint at, C compared, V value, out O old) const { \
    __hlsl::InterlockedCompareExchange(scalar_at<As<V> >(handle, at), compared, value, old); } \
  template <class C, class V> inline void store(uint at, C compared, V value) const { As<V> old; this.exchange(at, compared, value, old); }
#define BOTH_WIDTHS(name) ON_BYTES(name, name, Atom) ON_BYTES(name##64, name, Atom64)
#define METHOD_Interlocked() \
  BOTH_WIDTHS(InterlockedAdd) BOTH_WIDTHS(InterlockedAnd) BOTH_WIDTHS(InterlockedOr) BOTH_WIDTHS(InterlockedXor) \
  BOTH_WIDTHS(InterlockedMin) BOTH_WIDTHS(InterlockedMax) BOTH_WIDTHS(InterlockedExchange) \
  ON_BYTES(InterlockedExchangeFloat, InterlockedExchange, AtomFloat) \
  COMPARE_BYTES(InterlockedCompareExchange, InterlockedCompareStore, Atom) \
  COMPARE_BYTES(InterlockedCompareExchange64, InterlockedCompareStore64, Atom64) \
  COMPARE_BYTES(InterlockedCompareExchangeFloatBitwise, InterlockedCompareStoreFloatBitwise, AtomFloat)

struct ByteAddressBuffer { BYTES };
struct RWByteAddressBuffer {
  BYTES METHOD_Store2() METHOD_Store3() METHOD_Store4() METHOD_Interlocked()
  template <class T> inline void Store(uint at, T value) const { transfer(ByteAccess<true>{handle}, at, value); }
};

template <bool Writes> struct AddressAccess {
  static const bool is_packed = false;
  unsigned long address;
  template <class T> inline T move(uint at, T value) const { return move_at<Writes>(reinterpret_cast<Pointer<T> >(address + at), value); }
};
template <class T = uint> inline T vk_RawBufferLoad(unsigned long address, uint alignment = 4) { return read_raw<T>(AddressAccess<false>{address}, 0); }
template <class T> inline void vk_RawBufferStore(unsigned long address, T value, uint alignment = 4) { transfer(AddressAccess<true>{address}, 0, value); }

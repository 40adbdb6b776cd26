// Atomic operations, which order nothing else. The adapter makes the first argument an address.

template <class P> struct Pointed { static P pointer(); using Type = Plain<decltype(pointer()[0])>; };
template <class P> using Pointee = typename Pointed<P>::Type;
template <class P, class S = Scalar<Pointee<P> > > inline Pointer<S> lane(P whole, uint index) { return __builtin_addressof(((Pointer<S>)whole)[index]); }

#define ATOMIC(name, builtin) \
  template <class P, class V, class O> inline void name(P place, V value, out O old) { old = (O)builtin(place, (Pointee<P>)value, __ATOMIC_RELAXED); } \
  template <class P, class V> inline void name(P place, V value) { builtin(place, (Pointee<P>)value, __ATOMIC_RELAXED); }
ATOMIC(InterlockedAdd, __atomic_fetch_add)
ATOMIC(InterlockedAnd, __atomic_fetch_and)
ATOMIC(InterlockedOr, __atomic_fetch_or)
ATOMIC(InterlockedXor, __atomic_fetch_xor)
ATOMIC(InterlockedMin, __atomic_fetch_min)
ATOMIC(InterlockedMax, __atomic_fetch_max)

template <class P, class V, class O> inline void InterlockedExchange(P place, V value, out O old) {
  Pointee<P> given = (Pointee<P>)value, found;
  __atomic_exchange(place, __builtin_addressof(given), __builtin_addressof(found), __ATOMIC_RELAXED);
  old = (O)found;
}
template <class P, class C, class V, class O> inline void InterlockedCompareExchange(P place, C compared, V value, out O old) {
  Pointee<P> given = (Pointee<P>)value, found = (Pointee<P>)compared;
  __atomic_compare_exchange(place, __builtin_addressof(found), __builtin_addressof(given), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  old = (O)found;
}
template <class P, class C, class V> inline void InterlockedCompareStore(P place, C compared, V value) {
  Pointee<P> old;
  InterlockedCompareExchange(place, compared, value, old);
}
template <class P> inline void InterlockedCompareExchangeFloatBitwise(P place, float compared, float value, out float old) {
  InterlockedCompareExchange(place, compared, value, old);
}
template <class P> inline void InterlockedCompareStoreFloatBitwise(P place, float compared, float value) {
  InterlockedCompareStore(place, compared, value);
}

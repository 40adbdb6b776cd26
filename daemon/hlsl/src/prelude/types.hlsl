// Types about types, and the macros that the other files define their items with.

// HLSL has no `&` or `*`, but Clang lets `decltype` name such types.
template <class T> struct Holder { T value; using Reference = decltype((value)); using Address = decltype(__builtin_addressof(value)); };
template <class T> using Ref = typename Holder<T>::Reference;
template <class T> using Pointer = typename Holder<T>::Address;
template <class T> using Plain = __remove_cvref(T);
template <class T, int = sizeof(T)> using Complete = T;
template <class T, unsigned int N> using Array = T[N];

template <bool B, class T = void> struct Enable {};
template <class T> struct Enable<true, T> { using Type = T; };
template <bool B, class T, class F> struct Choose { using Type = T; };
template <class T, class F> struct Choose<false, T, F> { using Type = F; };

// Clang's own matrices lack operators and have faults, so a matrix is a struct of its rows.
template <class T = float, int R = 4, int C = 4> struct matrix {
  hlsl::vector<T, C> rows[R];
  inline Ref<hlsl::vector<T, C> > operator[](unsigned int row) { return rows[row]; }
  inline hlsl::vector<T, C> operator[](unsigned int row) const { return rows[row]; }
  // Each of `I` is four times a row, plus a column.
  template <int... I> inline hlsl::vector<T, sizeof...(I)> get() const { return {rows[I / 4][I % 4]...}; }
  template <int... I> inline hlsl::vector<T, sizeof...(I)> set(hlsl::vector<T, sizeof...(I)> value) {
    int cells[] = {I...};
    [unroll] for (int i = 0; i < sizeof...(I); ++i) rows[cells[i] / 4][cells[i] % 4] = value[i];
    return value;
  }
};

// A scalar or a vector. Any other type has no members here, which takes an intrinsic out of the running.
template <class T, int Kind = __is_arithmetic(T) + 2 * __is_enum(T)> struct Numbers {};
template <class T> struct Numbers<T, 1> { using Element = T; static const int lanes = 1; };
template <class T> struct Numbers<T, 2> { using Element = __underlying_type(T); static const int lanes = 1; };
template <class T, int N> struct Numbers<hlsl::vector<T, N>, 0> { using Element = T; static const int lanes = N; };
template <class T> using Scalar = typename Numbers<T>::Element;

// The type of a template's `out` parameter. Where the adapter knows that one is of Booleans, it passes integers.
template <class T, class = void> struct IsOfBooleans { static const bool value = false; };
template <class T> struct IsOfBooleans<T, typename Enable<__is_same(Scalar<T>, bool)>::Type> { static const bool value = true; };
template <class T> struct Written {
  Plain<T> value;
  static_assert(!IsOfBooleans<Plain<T> >::value, "Clang miscompiles an `out` or `inout` parameter of a template's type if that is `bool`; give Booleans an overload of their own");
};

template <class T, int N> struct MakeVector { using Type = hlsl::vector<T, N>; };
template <class T> struct MakeVector<T, 1> { using Type = T; };
template <class T, int N> using Vector = typename MakeVector<T, N>::Type;
// The shape of `T`, with scalars of type `S`.
template <class S, class T> using Like = Vector<S, Numbers<T>::lanes>;

template <class A, class B> using Wider = typename Choose<__is_same(A, B), A, decltype((A)0 + (B)0)>::Type;
template <class A, class B, int M = Numbers<A>::lanes, int N = Numbers<B>::lanes> using Common2 =
  Vector<Wider<Scalar<A>, Scalar<B> >, (M == 1 || (N != 1 && N < M)) ? N : M>;
template <class A, class B, class C> using Common3 = Common2<Common2<A, B>, C>;

// What an intrinsic computes in. `Number` has no Booleans, `Floating` no integers, and `Real` no doubles either.
template <class T> using Number = Like<typename Choose<__is_same(Scalar<T>, bool), int, Scalar<T> >::Type, T>;
template <class T> using Floating = Like<typename Choose<__is_floating_point(Scalar<T>), Scalar<T>, float>::Type, T>;
template <class T> using Real = Like<typename Choose<__is_same(Scalar<T>, half), half, float>::Type, T>;
template <class T> using Truth = Like<bool, T>;
// As the last parameter of a template, these choose among overloads.
template <class T> using IfFloat = typename Enable<__is_floating_point(Scalar<T>), int>::Type;
template <class T> using IfSigned = typename Enable<__is_integral(Scalar<T>) && __is_signed(Scalar<T>), int>::Type;
template <class T> using IfUnsigned = typename Enable<__is_unsigned(Scalar<T>), int>::Type;
template <class T> using IfScalar = typename Enable<Numbers<T>::lanes == 1, int>::Type;
template <class T> using IfVector = typename Enable<Numbers<T>::lanes != 1, int>::Type;

// The operations of spvd's that docs/interface.md lists. The first argument of the template is the result.
#define PURE(name) template <class R, class... A> __attribute__((const, noconvergent)) R name(A...);
#define CONVERGENT(name) template <class R, class... A> __attribute__((const)) R name(A...);
#define EFFECT(name) template <class R = void, class... A> R name(A...);

// Clang packs a struct without alignment. The adapter gives one its size where that matters.
template <class T, class = void> struct SizeOf { static const unsigned int value = sizeof(T); };
template <class T, int N> struct SizeOf<hlsl::vector<T, N>, void> { static const unsigned int value = N * sizeof(T); };
template <class T> struct SizeOf<T, typename Enable<T::__hlsl_size != 0>::Type> { static const unsigned int value = T::__hlsl_size; };

// What the adapter puts around operators.
template <class T> constexpr inline T truth(T value) { return value; }
template <class T, int N> constexpr inline hlsl::vector<bool, N> truth(hlsl::vector<T, N> value) { return (hlsl::vector<bool, N>)value; }
template <class T> constexpr inline T promote(T value) { return value; }
template <int N> constexpr inline hlsl::vector<int, N> promote(hlsl::vector<bool, N> value) { return (hlsl::vector<int, N>)value; }
constexpr inline int promote(bool value) { return value; }
template <class A, class B> inline A first(A value, B) { return value; }

EFFECT(__spvd_declare)
template <class P> inline void declare(P variable) { __spvd_declare(variable); }
// It writes no instruction, but the optimiser must assume that memory has changed.
inline void forget_memory() { __spvd_declare(reinterpret_cast<Pointer<int> >(0)); }
EFFECT(__spvd_execution_mode)
inline void execution_mode(unsigned int mode) { __spvd_execution_mode(mode); }
PURE(__spvd_specialization_constant)
template <class T, class Name> inline T specialized(unsigned int id, T initial, Name name) {
  return __spvd_specialization_constant<T>(id, initial, name, __is_signed(T));
}

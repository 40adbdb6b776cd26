// What matrices can do.

#define EACH_ROW(rows) [unroll] for (int i = 0; i < rows; ++i)

// A cast, or an implicit conversion, of which one side may be a matrix.
template <class To, class From> struct Conversion { static inline To of(From value) { return (To)value; } };
template <class T, int R, int C, class U, int S, int D> struct Conversion<matrix<T, R, C>, matrix<U, S, D> > {
  static_assert(R <= S && C <= D, "a matrix cannot be converted to a larger one");
  static inline matrix<T, R, C> of(matrix<U, S, D> value) {
    matrix<T, R, C> result;
    EACH_ROW(R) result.rows[i] = (hlsl::vector<T, C>)value.rows[i];
    return result;
  }
};
template <class To, class From> inline To convert(From value) { return Conversion<To, From>::of(value); }

// The rows of the smallest matrix among some types, or 0 if there is none. A scalar stands for each row.
template <class... A> struct Rows { static const int count = 0; };
template <class A, class... B> struct Rows<A, B...> : Rows<B...> {};
template <class T, int R, int C, class... B> struct Rows<matrix<T, R, C>, B...> {
  static const int count = Rows<B...>::count != 0 && Rows<B...>::count < R ? Rows<B...>::count : R;
};
template <class T, IfScalar<T> = 0> inline T row_of(T value, int) { return value; }
template <class T, int R, int C> inline hlsl::vector<T, C> row_of(matrix<T, R, C> value, int row) { return value.rows[row]; }

template <class V, int R> using MatrixOf = matrix<Scalar<V>, R, Numbers<V>::lanes>;
// The function `name` for matrices, given what it computes for a row. `row` is a macro of the row's index.
#define BY_ROWS(name, parameters, row, ...) inline auto name parameters -> MatrixOf<decltype(row(0, __VA_ARGS__)), R> { \
    MatrixOf<decltype(row(0, __VA_ARGS__)), R> result; EACH_ROW(R) result.rows[i] = row(i, __VA_ARGS__); return result; }
#define ROW_OF_CALL(i, name) name(row_of(a, i)...)
#define ROW_OF_UNARY(i, sign) sign promote(row_of(a, i))
#define ROW_OF_BINARY(i, sign, wrap) wrap(promote(row_of(a, i)) sign row_of(b, i))
#define WITH_ROWS(...) int R = Rows<__VA_ARGS__>::count, typename Enable<R != 0, int>::Type = 0
#define ROWWISE(name) template <class... A, WITH_ROWS(A...)> BY_ROWS(name, (A... a), ROW_OF_CALL, name)
#define MATRIX_UNARY(name, sign) template <class A, WITH_ROWS(A)> BY_ROWS(name sign, (A a), ROW_OF_UNARY, sign)
#define MATRIX_BINARY(name, sign, wrap) template <class A, class B, WITH_ROWS(A, B)> BY_ROWS(name sign, (A a, B b), ROW_OF_BINARY, sign, wrap)

MATRIX_UNARY(operator, +)
MATRIX_UNARY(operator, -)
MATRIX_UNARY(operator, ~)
MATRIX_UNARY(operator, !)
MATRIX_BINARY(operator, +, )
MATRIX_BINARY(operator, -, )
MATRIX_BINARY(operator, *, )
MATRIX_BINARY(operator, /, )
MATRIX_BINARY(operator, %, )
MATRIX_BINARY(operator, &, )
MATRIX_BINARY(operator, |, )
MATRIX_BINARY(operator, ^, )
MATRIX_BINARY(operator, <<, )
MATRIX_BINARY(operator, >>, )
MATRIX_BINARY(operator, <, truth)
MATRIX_BINARY(operator, >, truth)
MATRIX_BINARY(operator, <=, truth)
MATRIX_BINARY(operator, >=, truth)
MATRIX_BINARY(operator, ==, truth)
MATRIX_BINARY(operator, !=, truth)

template <class T, int R, int C> inline bool all(matrix<T, R, C> m) { bool holds = true; EACH_ROW(R) holds &= all(m.rows[i]); return holds; }
template <class T, int R, int C> inline bool any(matrix<T, R, C> m) { bool holds = false; EACH_ROW(R) holds |= any(m.rows[i]); return holds; }

template <class T, int R, int C> inline matrix<T, C, R> transpose(matrix<T, R, C> m) {
  matrix<T, C, R> result;
  EACH_ROW(R) [unroll] for (int j = 0; j < C; ++j) result.rows[j][i] = m.rows[i][j];
  return result;
}

// Where the sides differ in length, the longer is cut short.
template <class A, class B, IfVector<A> = 0, IfVector<B> = 0> inline Scalar<Number<Common2<A, B> > > mul(A a, B b) { return dot(a, b); }
template <class A, class B, class T = Number<Common2<A, B> >, class = typename Enable<Numbers<A>::lanes == 1 || Numbers<B>::lanes == 1>::Type>
  inline T mul(A a, B b) { return (T)a * (T)b; }
template <class A, class T, int R, int C, IfScalar<A> = 0, class S = Wider<Scalar<A>, T> > inline matrix<S, R, C> mul(A a, matrix<T, R, C> m) {
  matrix<S, R, C> result;
  EACH_ROW(R) result.rows[i] = a * m.rows[i];
  return result;
}
template <class B, class T, int R, int C, IfScalar<B> = 0> inline matrix<Wider<Scalar<B>, T>, R, C> mul(matrix<T, R, C> m, B b) { return mul(b, m); }
template <class B, class T, int R, int C, IfVector<B> = 0, class S = Wider<Scalar<B>, T> > inline Vector<S, R> mul(matrix<T, R, C> m, B b) {
  hlsl::vector<S, R> result;
  EACH_ROW(R) result[i] = dot(m.rows[i], b);
  return result;
}
template <class A, int N, class T, int R, int C, class S = Wider<A, T>, class = typename Enable<N != 1>::Type>
  inline Vector<S, C> mul(hlsl::vector<A, N> a, matrix<T, R, C> m) {
  hlsl::vector<S, C> result = a[0] * m.rows[0];
  [unroll] for (int i = 1; i < (N < R ? N : R); ++i) result += a[i] * m.rows[i];
  return result;
}
template <class T, int R, int K, class U, int L, int C> inline matrix<Wider<T, U>, R, C> mul(matrix<T, R, K> a, matrix<U, L, C> b) {
  matrix<Wider<T, U>, R, C> result;
  EACH_ROW(R) {
    result.rows[i] = a.rows[i][0] * b.rows[0];
    [unroll] for (int k = 1; k < (K < L ? K : L); ++k) result.rows[i] += a.rows[i][k] * b.rows[k];
  }
  return result;
}

template <class T> inline T determinant(matrix<T, 1, 1> m) { return m.rows[0][0]; }
template <class T> inline T determinant(matrix<T, 2, 2> m) { return m.rows[0].x * m.rows[1].y - m.rows[0].y * m.rows[1].x; }
template <class T> inline T determinant(matrix<T, 3, 3> m) {
  return dot(m.rows[0], m.rows[1].yzx * m.rows[2].zxy - m.rows[1].zxy * m.rows[2].yzx);
}
template <class T> inline T determinant(matrix<T, 4, 4> m) {
  // Laplace's expansion by the minors of the upper two rows and of the lower two.
  hlsl::vector<T, 4> a = m.rows[0], b = m.rows[1], c = m.rows[2], d = m.rows[3];
  return dot(a.x * b.yzw - b.x * a.yzw, c.zwy * d.wyz - d.zwy * c.wyz) + dot(c.x * d.yzw - d.x * c.yzw, a.zwy * b.wyz - b.zwy * a.wyz);
}

// Compound assignments whose left side must be evaluated only once.
#define UPDATE(name, op) template <class A, class B, int = sizeof(A)> inline A name(inout A a, B b) { a = convert<A>(a op b); return a; }
UPDATE(update_add, +)
UPDATE(update_subtract, -)
UPDATE(update_multiply, *)
UPDATE(update_divide, /)
UPDATE(update_remainder, %)
UPDATE(update_and, &)
UPDATE(update_or, |)
UPDATE(update_xor, ^)
UPDATE(update_left, <<)
UPDATE(update_right, >>)
template <class A, int = sizeof(A)> inline A step_after(inout A a, int step) { A before = a; a = convert<A>(a + step); return before; }

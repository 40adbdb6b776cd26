#include "check.hlsli"

#define INT_MIN (-2147483648)

template <class T> int count(T a, T b) { return a + b; }
template <class T> T signum(T x) { return (x > 0) - (x < 0); }
template <class T> T next(T x) { x++; return x; }
template <class T> uint stride() { return sizeof(T); }
template <class T> uint size(T value) { return sizeof(value); }

int which(half) { return 1; }
int which(float) { return 2; }
int kind(uint) { return 1; }
int kind(float) { return 2; }
int pair(uint, uint) { return 1; }
int pair(int, int) { return 2; }

static int calls = 0;
uint counted(uint index) { calls++; return index; }
RWByteAddressBuffer words : STORED_WORDS;

struct Padded { uint narrow; uint64_t wide; };
struct Colour { uint red : 8; uint green : 8; uint blue : 8; };
struct Byte { uint bits : 8; float before() { return bits - 201; } };
enum Level { Low = 1 };
groupshared uint2 tally;
uint second(uint2 pair) { return(pair.y); }

MAIN {
    bool yes = I(0) == 0, no = !yes;
    CHECK(yes + yes == 2 && no - yes == -1 && -yes == -1 && ~yes == -2 && yes << 3 == 8 && 1 << yes == 2);
    CHECK(yes * yes + yes / yes == 2 && yes > no && (yes | no) == 1 && yes + 0.5 == 1.5);
    bool sum = yes;
    sum += yes;
    bool2 sums = yes;
    sums += sums;
    CHECK(sum && sums);
    sum <<= 1;
    CHECK(sum);
    bool2x2 cells = yes;
    CHECK((cells + cells)[1] == 2);
    CHECK(count(yes, yes) == 2 && signum(F(-2)) == -1);
    CHECK(signum(F(float2(-2, 2))) == float2(-1, 1));
    CHECK(next(I(int2(1, 2))) == int2(2, 3));
    CHECK(next(F(1)) == 2);

    CHECK(max(I(7), INT_MIN) == 7 && I(-7) > INT_MIN && F(INT_MIN) < 0);
    CHECK(U(0x40000000) * (1.0 / (1 << 31)) == 0.5 && F(1) / (1 << 32) < 1e-9 && (1 << 31) > 0);
    CHECK((I(-1) & (1 << 31)) < 0 && U(5) + ((1 << 32) - 1) == 4 && I(1) - -1 == 2);
    CHECK((I(-1) & 0xffff0000) >> 16 == -1 && (U(-1) & 0xffff0000) >> 16 == 0xffff && F(yes ? 0xffffffff : 0) > 0);
    uint64_t large = 4 * 1024 * 1024 * 1024;
    CHECK(large >> 32 == 1);
    CHECK((uint)4294967295.0 == 0xffffffff && uint(16777217.0) == 16777217);
    double tenths[] = {0.1, -0.1};
    CHECK(tenths[I(0)] == 0.1L && tenths[I(1)] == -0.1L);

    CHECK(I(-8) >> U(uint2(1, 2)) == int2(-4, -2) && U(0x80000000) >> I(int2(31, 30)) == uint2(1, 2));
    CHECK(I(int64_t2(-8, 8)) >> U(uint2(1, 2)) == int64_t2(-4, 2) && I(int2(1, 1)) << bool2(yes, no) == int2(2, 1));
    int scaled = I(4);
    scaled *= F(float2(0.5, 1)).xy;
    CHECK(scaled == 2);
    double chosen = F(0.1) == 0.1 ? 0.1 : 0.0;
    CHECK(chosen == 0.1L && 16777217.0 - 16777216.0 == F(1) && 1e30 * 1e30 / 1e40 == F(1e20) && uint(0.29 * 100) == 28);
    CHECK(lerp(0, 3000000000, I(1)) > 0);
    words.Store(0, 0x90000000);
    words.InterlockedMax(0, 1);
    CHECK(words.Load(0) == 0x90000000);

    int2 row[2] = {I(-4), 6, 0, 0};
    float2x2 grids[2] = {F(1), 2, 3, 4, 0, 0, 0, 0};
    row[counted(0)] *= 0.5;
    grids[counted(0)] += grids[0];
    CHECK(row[counted(0)]++ == int2(-2, 3));
    CHECK(--grids[counted(0)] == float2x2(1, 3, 5, 7));
    row[counted(0)] /= U(2);
    CHECK(row[0] == int2(0x7fffffff, 2) && calls == 5);

    CHECK(~0 >> U(2) == 0x3fffffff && !(I(-1) < 1 << U(2)) && I(-1) < 1 << I(2) && 0xffffffff >> I(4) == -1);
    uint64_t bit = 1 << U(31);
    CHECK(bit == 0x80000000ull && (U(0) + 0xffffffffUL + 1) >> 1 == 0 && sizeof(1L) == 4 && sizeof(1LL) == 8);
    int64_t debt = I(-4);
    CHECK(debt > U(2) && debt / U(2) > 0 && max(debt, U(2)) != 2 && (yes ? debt : U(2)) > 0 && debt < I(2));
    CHECK(debt < 0x80000000 && debt * 3000000000 < 0 && clamp(debt, 0, 0xffffffff) == 0);
    debt /= U(2);
    CHECK(debt == 0x7ffffffffffffffell);
    Byte byte = {I(200)};
    CHECK((byte.bits << 24) >> 24 == 200 && (byte.bits) - 201 > 0 && -byte.bits > 0 && byte.before() > 0);
    byte.bits /= I(-1);
    CHECK(byte.bits == 0);
    CHECK(max(Low, I(-1)) == 1 && clamp(I(-1), 0, Low) == 0 && NonUniformResourceIndex(U(uint2(1, 2))).y == 2);
    tally = 0;
    InterlockedAdd((tally.y), (uint)-1.0f);
    (tally.x) = (tally.y) + 3;
    CHECK(tally.x == 2 && second(tally) == 0xffffffff);

    half part = F(1);
    CHECK(which(part * 0.5) == 1 && which(max(part, 0.0)) == 1 && part * 0.1 == F(0.1));
    CHECK(kind(1) == 1 && kind(1.0) == 2 && pair(U(0), 1) == 1 && pair(0, 1) == 2);

    Padded padded;
    CHECK(stride<Padded>() == 16 && size(padded) == 16 && stride<float3>() == 12);
    Colour colour = {I(1), 2, 3};
    CHECK((uint)colour == 0x030201);
    uint8_t4_packed packed = pack_u8(U(uint4(1, 2, 3, 4)));
    CHECK(packed == 0x04030201);
}

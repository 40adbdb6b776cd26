#include "check.hlsli"

cbuffer Host : FLOATS { float4 counted; };
struct Pair { float a; int2 b; };
struct Outer { Pair pairs[2]; float3 tail; };
struct Empty {};

static int calls = 0;
int next() { return ++calls; }
Pair make(float a) { Pair pair = { a, next(), 7 }; return pair; }

static const float2 TABLE[] = { { 1, 2 }, { counted.w, 4 }, float2(5, 6), };
static const float WEIGHTS[2][3] = { 1, 2, 3, 4, 5, 6 };
static const uint COUNT = 2 * 3, HALF = COUNT / 2;
static const float3 DIRECTION = normalize(float3(0, 3, 4));
static const Pair FIXED = { 1.5, { 2, 3 } };
static float never_set;
static float2 copied = counted.zw;
groupshared float shared_values[COUNT][HALF];
groupshared float sized[sizeof(TABLE) / sizeof(TABLE[0])][(uint)ceil(COUNT / 4.0)];

int counter() {
    static int count = 10;
    return count++;
}

MAIN {
    CHECK(TABLE[I(1)] == float2(3, 4) && TABLE[I(2)].y == 6);
    CHECK(WEIGHTS[I(1)][I(0)] == 4);
    CHECK(NEAR(DIRECTION, float3(0, 0.6, 0.8)));
    CHECK(FIXED.b.y == 3 && never_set == 0 && copied == float2(2, 3));
    counter();
    CHECK(counter() == 11);

    Outer outer = { { { 1, { 2, 3, }, }, { next(), next(), 6 } }, counted.yzw };
    CHECK(outer.pairs[0].b.y == 3 && outer.pairs[1].a == 1 && outer.pairs[1].b.x == 2 && outer.tail.z == 3);
    Outer made = { make(8), make(9), 0.xxx };
    CHECK(made.pairs[1].a == 9 && made.pairs[1].b == int2(4, 7) && calls == 4);

    float step = 0;
    const float3 grown[2] = { float3(1, 2, 3) * (step += 1), float3(1, 2, 3) * (step += 1) };
    CHECK(grown[0].z == 3 && grown[1].z == 6 && step == 2);
    float4 joined = { counted.zw, float2(step++, 1) };
    CHECK(joined == float4(2, 3, 2, 1));
    float scalar = { 7, };
    CHECK(scalar == 7);
    const struct Local { float3 v; } local = { counted.xyz * (step += 1) };
    CHECK(local.v.y == 4);

    Outer zero = (Outer)0, filled = (Outer)I(2);
    CHECK(zero.pairs[1].b.y == 0 && filled.pairs[1].b.y == 2 && filled.tail.z == 2);
    Empty empty = (Empty)0;
    float flat[4] = (float[4])counted;
    CHECK(flat[I(3)] == 3);
    float2 halves[2] = (float2[2])flat;
    CHECK(halves[1] == float2(2, 3) && (float4)halves == counted);
    CHECK((float3)FIXED == float3(1.5, 2, 3));
    Pair from_vector = (Pair)counted.yzw;
    CHECK(from_vector.a == 1 && from_vector.b.y == 3);

    float source[3] = { F(1), 2, 3 }, copy[3];
    copy = source;
    source[0] = 9;
    CHECK(copy[I(0)] == 1);
    bool flags[3] = { true, I(0) != 0, I(5) };
    CHECK(flags[I(2)] && !flags[I(1)]);
    shared_values[I(5)][2] = 4;
    CHECK(shared_values[5][I(2)] == 4);
    CHECK(sizeof(sized) == 24 && sizeof(Outer) == 36 && sizeof(float3x3) == 36);
}

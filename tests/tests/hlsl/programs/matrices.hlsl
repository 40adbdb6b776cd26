#include "check.hlsli"

float3x3 corner(float3x3 m) { return m; }
void scale(inout float2x2 m, float by) { m *= by; }
void first_row(out float2 row) { row = 7; }
static const float2x2 IDENTITY = { 1, 0, 0, 1 };
static const float3x3 ROWS = { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 10 } };
struct Holder { float2x2 m; float tail; };

MAIN {
    float2x3 m = float2x3(F(1), 2, 3, 4, 5, 6);
    CHECK(m[1] == float3(4, 5, 6) && m[I(1)][I(2)] == 6);
    CHECK(m._m01 == 2 && m._21 == 4 && m._11_22_13 == float3(1, 5, 3));
    CHECK(mul(m, float3(1, 10, 100)) == float2(321, 654));
    CHECK(mul(float2(1, 10), m) == float3(41, 52, 63));
    CHECK(mul(m, transpose(m)) == float2x2(14, 32, 32, 77));
    CHECK(mul(2, m)[0] == float3(2, 4, 6));
    CHECK((m * m)[1] == float3(16, 25, 36));
    CHECK((1 - m / 2)._m00 == 0.5 && (-m)._m12 == -6);
    CHECK(any(m > 5) && !all(m > 5));
    CHECK(max(m, 3)[0] == 3 && all(abs(-m) == m) && lerp(m, 2 * m, 0.5)._m10 == 6);
    CHECK(NEAR(determinant(ROWS * F(1)), -3));
    CHECK(NEAR(determinant(float4x4(F(2), 0, 1, 3, 1, 1, 0, 2, 0, 3, 1, 1, 4, 1, 2, 0)), -32));

    m._m00_m11 = float2(8, 9);
    m[0].z = 0;
    m[1].xz += 1;
    m._12++;
    CHECK(m == float2x3(8, 3, 0, 5, 9, 7));
    float4x4 big = float4x4(F(float4(1, 2, 3, 4)), 5, 6, 7, 8, float2(9, 10), float2(11, 12), 13.xxxx);
    CHECK(((float3x3)big)[2] == float3(9, 10, 11));
    CHECK(corner((float3x3)big)._m12 == 7);
    CHECK(mul((float3x4)big, 1.xxxx) == float3(10, 26, 42));
    CHECK(mul(float4(1, 0, 0, 1), (float4x3)big) == float3(14, 15, 16));
    CHECK(float3x3(big[0].xyz, big[1].xyz, big[2].xyz) == (float3x3)big);

    float2x2 small = F(3), other = IDENTITY;
    scale(other, F(4));
    small += other;
    CHECK(small == float2x2(7, 3, 3, 7));
    CHECK((I(1) ? small : other)._m01 == 3);
    first_row(other[0]);
    CHECK(other == float2x2(7, 7, 0, 4));
    CHECK((float4)other == float4(7, 7, 0, 4) && all((float2x2)float4(1, 2, 3, 4) == float2x2(1, 2, 3, 4)));
    CHECK(float4(other) == float4(7, 7, 0, 4) && float2x2(big[0])._m10 == 3);
    int2x2 whole = small * 0.5;
    CHECK(whole == int2x2(3, 1, 1, 3) && (whole & 1) == 1);
    Holder holder = (Holder)0;
    holder.m = (float2x2)1;
    Holder listed = { small, 5 };
    CHECK(holder.m._m11 == 1 && listed.m._m11 == 7 && listed.tail == 5);
    matrix generic = big;
    matrix<float, 1, 2> flat = F(float2(1, 2));
    CHECK(generic[3][3] == 13 && flat._m01 == 2);
    float2x2 several[2] = { small, other };
    CHECK(several[I(1)][1].y == 4);
    half3x3 narrow = ROWS;
    CHECK(mul(narrow, F(1).xxx) == float3(6, 15, 25));
}

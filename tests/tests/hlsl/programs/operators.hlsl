#include "check.hlsli"

static int calls = 0;
int next() { return ++calls; }

MAIN {
    float3 a = F(float3(1, 2, 3)), b = F(float3(3, 2, 1));
    CHECK((float3)(a < b) == float3(1, 0, 0));
    CHECK((a >= b) * 2.0 == float3(0, 2, 2));
    CHECK(dot(a == b, 1) == 1);
    bool3 less = a < b, more = a > b;
    CHECK(less + less + more == int3(2, 0, 1));
    CHECK(-less == int3(-1, 0, 0));
    CHECK((less || more) == bool3(true, false, true));
    CHECK((!less && !more) == bool3(false, true, false));
    CHECK((I(int2(1, 0)) ? 5 : 6) == int2(5, 6));
    CHECK((F(float2(0, 0.5)) ? float2(1, 2) : float2(3, 4)) == float2(3, 2));
    CHECK((a > 1.5 ? a : 0) == float3(0, 2, 3));

    int2 whole = I(int2(10, 21));
    whole *= 0.5;
    CHECK(whole == int2(5, 10));
    whole++, --whole, ++whole;
    CHECK(whole == int2(6, 11));
    float2 real = F(float2(1, 2));
    float2 before = real++;
    CHECK(before == float2(1, 2) && real == float2(2, 3));
    uint2 words = U(uint2(1, 2));
    CHECK(words-- == uint2(1, 2) && words == uint2(0, 1));

    CHECK((I(1) << I(33)) == 2);
    CHECK((U(uint2(8, 8)) >> U(uint2(1, 35))) == uint2(4, 1));
    CHECK(I(-7) / 2 == -3 && I(-7) % 2 == -1);
    CHECK(F(-7.5) % 2 == -1.5);
    CHECK(F(float2(7.5, -7.5)) % 2 == float2(1.5, -1.5));
    CHECK(I(0x7fffffff) + 1 < 0);
    CHECK(U(1) - 2 > 0);
    CHECK(U(4294967295) + 1 == 0);
    CHECK(~U(uint2(0, 1)) == uint2(0xffffffff, 0xfffffffe));
    CHECK((float)(a.x > 0) + true == 2);
    CHECK(1.0.xxx + 2.xxx + (3).xxx == 6);
    CHECK(F(2).xx.yx == 2);
    CHECK(a.zyx.xy + a.rr == float2(4, 3));

    float4 v = 0;
    v.wx = a.xy;
    v.yz += 7;
    v[I(1)] *= 2;
    CHECK(v == float4(2, 14, 7, 1));
    v.xy = v.yx;
    CHECK(v == float4(14, 2, 7, 1));
    (v.zw).x = 9;
    CHECK(v.z == 9);
    float2 cut = (float2)v;
    CHECK(cut == v.xy && (float)v == 14);
    CHECK(a + v.xyz * cut.x == float3(197, 30, 129));

    CHECK(float3(next(), next(), next()) == float3(1, 2, 3));
    CHECK(float4(next().xx, next().xx) == float4(4, 4, 5, 5));
    calls = 0;
    CHECK(!(I(0) && next()) && calls == 0);
    float1 one = F(3);
    float3 spread = one, scaled = a * one;
    CHECK(spread.z == 3 && scaled.z == 9 && one.x == 3 && one[0] == 3);
}

#include "check.hlsli"

MAIN {
    float3 v = F(float3(-1.5, 0.25, 2.5));
    CHECK(max(v, 0) == float3(0, 0.25, 2.5) && min(1, v).z == 1 && clamp(v, -1, 1u) == float3(-1, 0.25, 1));
    CHECK(max(I(-1), 0.5) == 0.5 && min(U(3), 2) == 2 && clamp(I(int2(-5, 5)), 0, 3) == int2(0, 3));
    CHECK(dot(v, 1) == 1.25 && dot(I(int2(2, 3)), 4) == 20);
    CHECK(lerp(0, v, 0.5).z == 1.25 && step(0, v) == float3(0, 1, 1) && smoothstep(0, 1, F(0.5)) == 0.5);
    CHECK(NEAR(pow(F(2), 3), 8) && NEAR(pow(abs(v), 2).x, 2.25) && NEAR(exp2(I(3)), 8) && NEAR(log10(F(100)), 2));
    CHECK(floor(v) == float3(-2, 0, 2) && ceil(v) == float3(-1, 1, 3) && round(v) == float3(-2, 0, 2));
    CHECK(frac(v) == float3(0.5, 0.25, 0.5) && trunc(v).x == -1 && saturate(v) == float3(0, 0.25, 1));
    CHECK(fmod(v.x, 1) == -0.5 && sign(v) == int3(-1, 1, 1) && sign(I(0)) == 0 && abs(I(-3)) == 3);
    CHECK(mad(I(2), 3, 4) == 10 && rcp(F(4)) == 0.25 && NEAR(rsqrt(F(4)), 0.5) && NEAR(ldexp(F(3), 2), 12));
    CHECK(NEAR(atan2(F(1), -1), radians(135)) && NEAR(degrees(acos(F(0))), 90));
    CHECK(NEAR(length(F(float2(3, 4))), 5) && length(F(-2)) == 2 && NEAR(distance(v, 0), length(v)));
    CHECK(cross(F(float3(1, 0, 0)), float3(0, 1, 0)) == float3(0, 0, 1));
    CHECK(reflect(F(float2(1, -1)), float2(0, 1)) == 1 && NEAR(refract(F(float2(0, -1)), float2(0, 1), 1).y, -1));
    CHECK(faceforward(F(float2(0, 1)), float2(0, 1), float2(0, 1)).y == -1 && NEAR(normalize(F(-3)), -1));
    CHECK(NEAR(lit(F(0.5), 0.5, 2), float4(1, 0.5, 0.25, 1)));

    float sine, whole, exponent;
    float2 cosine;
    sincos(F(0), sine, cosine.y);
    CHECK(NEAR(sine, 0) && NEAR(cosine.y, 1));
    CHECK(modf(v.x, whole) == -0.5 && whole == -1);
    CHECK(frexp(F(12), exponent) == 0.75 && exponent == 4);

    CHECK(asuint(F(1)) == 0x3f800000 && asfloat(I(0x40000000)) == 2 && asint(v).x < 0 && asuint(1) == 1);
    CHECK(f32tof16(F(float2(1, -2))) == uint2(0x3c00, 0xc000) && f16tof32(U(0xffff3800)) == 0.5);
    CHECK(countbits(I(-1)) == 32 && reversebits(U(1)) == 0x80000000 && reversebits(I(2)) == 0x40000000);
    CHECK(firstbitlow(U(12)) == 2 && firstbithigh(U(12)) == 3 && firstbithigh(I(-2)) == 0 && firstbitlow(U(0)) == ~0u);
    CHECK(isnan(asfloat(U(0x7fc00000))) && isinf(asfloat(U(0xff800000))) && isfinite(v));
    CHECK(isinf(1.#INF) && F(1) < 1.#INF);
    CHECK(any(v) && !all(v * float3(1, 0, 1)) && any(I(2)));
    CHECK(select(v > 0, v, 9).x == 9 && and(v > 0, v < 1).y && or(v < 0, false).x);
    CHECK(D3DCOLORtoUBYTE4(F(float4(1, 0, 0.5, 0))) == int4(127, 0, 255, 0));
    CHECK(dot4add_i8packed(U(0xff02), 0x0103, 1) == 6 && unpack_u8u32(pack_clamp_u8(I(int4(-1, 300, 5, 6)))) == uint4(0, 255, 5, 6));
    CHECK(AddUint64(U(uint2(~0u, 1)), uint2(1, 0)) == uint2(0, 2));

    uint low, high;
    asuint((double)F(1) + 0.1, low, high);
    CHECK(low == 0x9999999a && high == 0x3ff19999 && asdouble(low, high) == 1.1);
    CHECK(((uint64_t)U(1) << 40) / 3 == 366503875925ull);

    CHECK(WaveActiveSum(v) == v && WaveIsFirstLane() && WaveReadLaneFirst(I(4)) == 4 && WavePrefixSum(I(4)) == 0);
    CHECK(WaveActiveMax(I(-4)) == -4 && WaveActiveBallot(true).x == 1 && WaveActiveAllEqual(v) && WaveGetLaneIndex() == 0);
}

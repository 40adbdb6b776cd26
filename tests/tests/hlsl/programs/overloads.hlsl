#include "check.hlsli"

int pair(float, float) { return 1; }
int pair(int, int) { return 2; }
int pair(float3, float) { return 3; }
int precision(half) { return 1; }
int precision(float) { return 2; }
int precision(min16float) { return 3; }
int width(min16int) { return 1; }
int width(int) { return 2; }
int unsigned_or_float(uint2) { return 1; }
int unsigned_or_float(float2) { return 2; }
int signed_or_float(int) { return 1; }
int signed_or_float(float) { return 2; }
int signs(int, int) { return 1; }
int signs(uint, uint) { return 2; }
int lanes(uint3) { return 1; }
int lanes(float) { return 2; }
int written(out float, uint) { return 1; }
int written(out uint, int) { return 2; }

MAIN {
    CHECK(pair(F(1), 1.0) == 1 && pair(I(1), 1) == 2 && pair(F(1).xxx, 1) == 3 && pair(U(1), 1) == 2);
    CHECK(precision((half)F(1)) == 1 && precision(F(1)) == 2 && precision((min16float)F(1)) == 3);
    CHECK(width((min16int)I(1)) == 1 && width(I(1)) == 2);

    // Another sign costs less than another kind of number, and a splat less than either.
    CHECK(unsigned_or_float(I(int2(1, 2))) == 1 && unsigned_or_float(I(1)) == 1 && unsigned_or_float(F(1)) == 2);
    CHECK(signed_or_float(U(1)) == 1 && signs(I(1), U(1)) == 1 && signs(U(1), 1) == 2 && signs(1, 2) == 1);
    CHECK(lanes(U(1)) == 1 && lanes(I(1)) == 1 && lanes(F(1).xxx) == 1);
    // DXC would rather make an integer of a float than the reverse.
    CHECK(pair(F(1), I(1)) == 2);
    uint result;
    CHECK(written(result, U(1)) == 2);
}

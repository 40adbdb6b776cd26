#include "check.hlsli"

struct Table {
    static const float SCALE = 3.5;
    static const float3 AXIS = float3(1, 2, 3);
    static const int COUNT = 2;
    static const float WEIGHTS[COUNT];
    float value;
    float get() { return value; }
    Table copy() { return this; }
    float through_copy() { Table other = this; other.value += 1; return value + other.value; }
};
static const float Table::WEIGHTS[2] = {4, 5};

struct Outer { Table inner; };
float of_outer(const Outer outer) { return outer.inner.get(); }
template <class T> float of_any(const T it) { return it.get(); }

Texture2D image : TEXTURE;
SamplerState nearest : NEAREST;
struct Paired { SamplerState state; Texture2D image; };
static Paired paired = {nearest, image};
float4 look_up(Paired both, float2 at) { return both.image.SampleLevel(both.state, at, 0); }

MAIN {
    CHECK(Table::SCALE == 3.5 && Table::AXIS[I(1)] == 2 && Table::WEIGHTS[I(1)] == 5);
    Outer outer = {F(2)};
    CHECK(of_outer(outer) == 2 && of_any(outer.inner) == 2);
    CHECK(outer.inner.copy().value == 2 && outer.inner.through_copy() == 5);
    CHECK(look_up(paired, F(0.3)) == image[uint2(1, 1)]);
}

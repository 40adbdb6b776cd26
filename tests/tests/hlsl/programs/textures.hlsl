#include "check.hlsli"

Texture2D image : TEXTURE;
Texture2D<float2> narrow : TEXTURE;
SamplerState nearest : NEAREST;
struct Material { Texture2D albedo; SamplerState with; float4 at(float2 uv) { return albedo.SampleLevel(with, uv, 0); } };
static Material remembered = { image, nearest };

float4 fetch(Texture2D from, int2 at) { return from[at]; }
Texture2D choose() { return image; }
template <typename T> T corner(Texture2D<T> from) { return from.Load(int3(3, 3, 0)); }

MAIN {
    float2 uv = F(float2(1.5, 2.5)) / 4;
    CHECK(image.SampleLevel(nearest, uv, 0) == float4(1, 2, 9, 1));
    CHECK(narrow.SampleLevel(nearest, uv, 0, int2(1, -1)) == float2(2, 1));
    CHECK(image.SampleGrad(nearest, uv, 0, 0).z == 9);
    CHECK(image.Load(I(int3(3, 1, 0))).z == 7 && image.Load(U(uint3(1, 1, 0)), int2(1, 1)).z == 10);
    CHECK(image[U(uint2(2, 3))].z == 14 && image[uv * 4].z == 9 && image.mips[0][I(int2(1, 0))].z == 1);
    CHECK(image.GatherBlue(nearest, F(0.5)) == float4(9, 10, 6, 5));
    CHECK(image.Gather(nearest, F(0.5), int2(1, 0)) == float4(2, 3, 3, 2));
    CHECK(image.GatherGreen(nearest, F(0.5), 0, 0, int2(0, -1), int2(0, 2)) == float4(1, 1, 0, 3));

    uint width, height, levels;
    float2 size;
    image.GetDimensions(0, width, height, levels);
    image.GetDimensions(size.x, size.y);
    CHECK(width == 4 && height == 4 && levels == 1 && size == 4);

    Material material;
    material.albedo = choose(), material.with = nearest;
    CHECK(material.at(uv).z == 9 && remembered.at(uv).z == 9 && fetch(image, I(2)).z == 10);
    CHECK(corner(narrow) == 3);
    float sum = 0;
    [unroll] for (int x = -1; x <= 1; ++x) sum += image.SampleLevel(nearest, uv, 0, int2(x, 0)).z;
    CHECK(sum == 27);
}

#include "check.hlsli"

struct Light { float3 colour; float range; float2 cone; };
cbuffer Frame : FLOATS {
    float first;           // 0
    float3 relaxed;        // 1
    float2 pair;           // 4
    float3 next_row;       // 8
    float spaced[2];       // 12 and 16
    Light lights[2];       // 20 and 28
    float2x3 by_columns;   // 36, 40 and 44
    row_major float2x3 by_rows; // 48 and 52
    float after;           // 56
    float4x4 bones[2];     // 60
    float placed : packoffset(c30.y);
};
struct Vertex { float4 position; float2 uv; float4 colour; float2x2 turn; float tail[2]; };
RWStructuredBuffer<Vertex> vertices : STORED_FLOATS;
RWByteAddressBuffer bytes : STORED_WORDS;
struct Record { uint id; uint2 range; uint rest[2]; };
struct Packed { uint low : 4, high : 12, wide : 16; int lone : 3; uint own : 30; uint after; };
RWStructuredBuffer<Packed> packs : STORED_WORDS;
struct Nothing {};
struct Gapped { uint before; Nothing gap; uint after; };
RWStructuredBuffer<Gapped> gapped : STORED_WORDS;
groupshared uint total;
groupshared int2 extremes[2];

float range_of(Light light) { return light.range; }
uint second_word(RWByteAddressBuffer from) { return from.Load(4); }
struct View { RWStructuredBuffer<Vertex> from; uint start; float2 uv(uint i) { return from[start + i].uv; } };

MAIN {
    CHECK(first == 0 && relaxed == float3(1, 2, 3) && pair == float2(4, 5) && next_row == float3(8, 9, 10));
    CHECK(spaced[I(1)] == 16 && lights[I(1)].cone == float2(32, 33) && range_of(lights[0]) == 23);
    CHECK(by_columns == float2x3(36, 40, 44, 37, 41, 45) && by_columns[I(1)][I(2)] == 45);
    CHECK(by_rows == float2x3(48, 49, 50, 52, 53, 54) && by_rows[I(1)].y == 53);
    CHECK(placed == 121);
    CHECK(bones[I(1)][2] == float4(78, 82, 86, 90) && mul(bones[0], float4(0, 1, 0, 0)) == float4(64, 65, 66, 67));
    float copied[2] = spaced;
    CHECK(copied[I(1)] == 16);

    // A vertex takes 20 words.
    CHECK(vertices[I(1)].colour == float4(28, 29, 30, 31));
    CHECK(vertices[1].turn == float2x2(32, 34, 33, 35));
    Vertex vertex = vertices[I(2)];
    CHECK(vertex.uv.y == 45 && vertex.tail[I(1)] == 57);
    vertex.turn[0] = -1;
    vertices[I(3)] = vertex;
    vertices[3].position.yw = 0;
    vertices[3].tail[I(0)] += 100;
    CHECK(vertices.Load(I(3)).turn == float2x2(-1, -1, 53, 55));
    CHECK(vertices[I(3)].position == float4(40, 0, 42, 0));
    CHECK(vertices[I(3)].tail[0] == 156);
    uint count, stride;
    vertices.GetDimensions(count, stride);
    CHECK(count == 12 && stride == 80);
    View view = { vertices, 1 };
    CHECK(view.uv(I(1)).x == 44);

    CHECK(bytes.Load(I(8)) == 2 && bytes.Load3(I(12)) == uint3(3, 4, 5) && second_word(bytes) == 1);
    Record record = bytes.Load<Record>(I(40));
    CHECK(record.id == 10 && record.range == uint2(11, 12) && record.rest[1] == 14);
    bytes.Store<Record>(I(80), record);
    bytes.Store2(100, asuint(float2(1.5, 2.5)));
    CHECK(bytes.Load4(I(84)) == uint4(11, 12, 13, 14) && bytes.Load<float2>(I(100)) == float2(1.5, 2.5));
    bytes.Store(120, 0xfffe0123);
    Packed packed = bytes.Load<Packed>(I(120));
    CHECK(packed.low == 3 && packed.high == 0x12 && packed.wide == 0xfffe && packed.lone == -1 && packed.own == 32);
    packs[I(10)].high = 5;
    CHECK(sizeof(Packed) == 16 && packs[I(10)].own == 42 && packs[10].after == 43 && bytes.Load(I(160)) == 0x58);
    CHECK(gapped[I(100)].before == 200 && gapped[100].after == 201);
    bytes.GetDimensions(count);
    CHECK(count == 1024);

    uint old;
    bytes.InterlockedAdd(200, 5, old);
    CHECK(old == 50 && bytes.Load(I(200)) == 55);
    bytes.InterlockedMin(200, -1);
    bytes.InterlockedCompareExchange(200, ~0u, 7, old);
    CHECK(old == ~0u && bytes.Load(I(200)) == 7);
    total = 1, extremes[1] = 0;
    InterlockedOr(total, 6);
    InterlockedExchange(total, 2, old);
    InterlockedMin(extremes[I(1)].y, -3);
    InterlockedCompareStore(total, 2, 9);
    CHECK(old == 7 && total == 9 && extremes[1] == int2(0, -3));
}

#include "check.hlsli"

// None of these words has its lowest bit set.
struct Inner { bool one; bool2 two; };
cbuffer Flags : FLOATS { bool zero; bool set; bool2 pair; Inner inner; };
RWStructuredBuffer<bool4> stored : STORED_FLOATS;
RWByteAddressBuffer words : STORED_WORDS;

MAIN {
    CHECK(!zero && set && (int)set == 1 && set == true);
    CHECK((int2)pair == 1 && pair.y && inner.one && inner.two);
    Inner copy = inner;
    CHECK((int)copy.one + copy.two.y == 2);
    CHECK(stored[I(0)] == bool4(false, true, true, true) && stored[I(1)][I(2)] && words.Load<bool>(I(8)));
}

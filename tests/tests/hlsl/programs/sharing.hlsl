#include "check.hlsli"

struct Tally { uint count; uint2 range; void add_to(inout uint total) { InterlockedAdd(total, count); } };
RWStructuredBuffer<Tally> tallies : STORED_WORDS;
groupshared uint slots[4];

// Each of these can tell a copy from the memory itself.
uint set_and_peek(inout uint slot);
uint fill_and_peek(out uint all[4]) { for (int i = 0; i < 4; i++) all[i] = 10 + i; return slots[3]; }
uint pass_on(inout uint all[4]) { return set_and_peek(all[1]); }
uint count_and_peek(inout Tally tally) { tally.count = 77; return tallies[2].count; }
uint set_and_peek(inout uint slot) { slot = 5; return slots[1]; }
void twice(inout uint value) { value *= 2; }
struct Doubler { void apply(inout uint value) { value *= 2; } };
template <class T> uint apply_to_lane(T worker) { uint2 pair = U(3); worker.apply(pair.x); return pair.x; }

struct Later;
uint count_of(Later later);
struct Later { uint count; };

MAIN {
    CHECK(fill_and_peek(slots) == 13 && pass_on(slots) == 5 && count_and_peek(tallies[I(2)]) == 77);
    uint own[4];
    CHECK(fill_and_peek(own) == 13 && set_and_peek(own[I(2)]) == 5 && own[2] == 5 && own[3] == 13);
    Tally tally = {3, 0, 0};
    tally.add_to(slots[0]);
    CHECK(slots[0] == 13);

    // A lane has no address, so this function goes on copying.
    tally.range = 4;
    twice(tally.range.y);
    twice(slots[0]);
    CHECK(tally.range == uint2(4, 8) && slots[0] == 26);
    Doubler doubler;
    doubler.apply(slots[0]);
    Later later = {slots[0]};
    CHECK(apply_to_lane(doubler) == 6 && count_of(later) == 52);
}

uint count_of(Later later) { return later.count; }

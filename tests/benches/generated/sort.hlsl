// An insertion sort of a private array, which is indexed at run time.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint keys[32];
  uint count = 24 + (id.x & 7), state = id.x;
  for (uint i = 0; i < count; ++i) {
    state = state * 1664525u + 1013904223u;
    uint j = i;
    for (; j > 0 && keys[j - 1] > state; --j)
      keys[j] = keys[j - 1];
    keys[j] = state;
  }
  results[id.x] = keys[count / 2];
}

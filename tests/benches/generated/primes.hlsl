// Trial division: nested loops of very uneven length, with a `continue` and a `break`.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint found = 0;
  for (uint candidate = id.x + 2; candidate < id.x + 24; ++candidate) {
    if (candidate % 2 == 0)
      continue;
    uint divisor = 3;
    for (; divisor * divisor <= candidate; divisor += 2)
      if (candidate % divisor == 0)
        break;
    found += divisor * divisor > candidate ? 1 : 0;
  }
  results[id.x] = found;
}

// A hot loop with an early exit, inside a sampling loop.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint total = 0;
  for (uint part = 0; part <= (id.x & 3); ++part) {
    int cx = (int)(id.x % 512) * 24 - 8192 + (int)part, cy = (int)(id.x / 512) * 32 - 4096;
    int x = 0, y = 0;
    for (uint step = 0; step < 600; ++step) {
      int xx = x * x >> 12, yy = y * y >> 12;
      if (xx + yy > 16384)
        break;
      y = (x * y >> 11) + cy;
      x = xx - yy + cx;
      ++total;
    }
  }
  results[id.x] = total;
}

// Steps through a hashed voxel grid: a search loop and a chain of ifs, inside a bounce loop.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

static uint material(uint x, uint y) {
  uint hash = (x * 73856093u ^ y * 19349663u) * 2654435761u;
  return hash >> 24;
}

static uint trace(uint x, uint y) {
  uint light = 1 << 20, dx = 1, dy = x & 3;
  for (uint bounce = 0; bounce < 40; ++bounce) {
    uint kind, step = 0;
    do {
      x += dx;
      y += dy;
      kind = material(x, y);
    } while (kind > 15 & ++step < 64);
    if (kind < 5)
      light -= light / (kind + 3);
    else if (kind < 11)
      dx = (dx + y) % (kind + 1);
    else
      dy = (dy + x) % kind;
  }
  return light + x + y;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  results[id.x] = trace(id.x % 512, id.x / 512);
}

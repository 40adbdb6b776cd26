// Steps through a hashed voxel grid: a chain of ifs in two loops, with `continue` and `break`.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

static uint material(uint x, uint y) {
  uint hash = (x * 73856093u ^ y * 19349663u) * 2654435761u;
  return hash >> 24;
}

static uint trace(uint x, uint y) {
  uint light = 1 << 20, dx = 1, dy = x & 3;
  for (uint bounce = 0; bounce < 40; ++bounce) {
    for (uint step = 0; step < 64; ++step) {
      x += dx;
      y += dy;
      uint kind = material(x, y);
      if (kind > 15)
        continue;
      if (kind < 5)
        light -= light / (kind + 3);
      else if (kind < 11)
        dx = (dx + y) % (kind + 1);
      else
        dy = (dy + x) % kind;
      break;
    }
    if (light < 1 << 18)
      break;
  }
  return light + x + y;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  results[id.x] = trace(id.x % 512, id.x / 512);
}

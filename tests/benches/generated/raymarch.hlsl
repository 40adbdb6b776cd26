// Steps through a hashed voxel grid: a switch, a `continue` and a return from two loops deep.
[[vk::binding(0)]] RWStructuredBuffer<uint> results;

uint material(uint x, uint y) {
  uint hash = (x * 73856093u ^ y * 19349663u) * 2654435761u;
  return hash >> 24;
}

uint trace(uint x, uint y) {
  uint light = 1 << 20, dx = 1, dy = x & 3;
  for (uint bounce = 0; bounce < 40; ++bounce) {
    for (uint step = 0; step < 64; ++step) {
      x += dx;
      y += dy;
      uint kind = material(x, y);
      if (kind > 15)
        continue;
      if (kind == 0 && bounce > 20)
        return light;
      switch (kind & 3) {
      case 0: light -= light >> 3; break;
      case 1: dx = (dx + y) & 7; break;
      case 2: dy = (dy + x) & 7; break;
      default: light += kind;
      }
      break;
    }
  }
  return light + x + y;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  results[id.x] = trace(id.x % 512, id.x / 512);
}

// Ridges at dusk, for the viewer.
#include "palette.hlsli"

// What the viewer pushes for each frame.
struct Frame {
  float2 size;
  float seconds;
};
[[vk::push_constant]] Frame frame;

float random(int cell) {
  uint bits = (uint)cell * 0x9e3779b1u;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6bu;
  return (float)(bits >> 8) / 16777216.0;
}

float noise(float x) {
  int cell = (int)floor(x);
  return lerp(random(cell), random(cell + 1), smoothstep(0, 1, frac(x)));
}

float ridge(float x) {
  float height = 0;
  for (float scale = 1; scale < 40; scale *= 2.1)
    height += noise(x * scale) / scale;
  return height;
}

[shader("pixel")]
float4 main(float4 pixel : SV_Position) : SV_Target {
  float2 p = float2(pixel.x - frame.size.x / 2, frame.size.y - pixel.y) / frame.size.y;

  float3 colour = lerp(HORIZON, ZENITH, smoothstep(0.35, 1.05, p.y));
  float to_sun = distance(p, float2(0.35, 0.62));
  colour = lerp(colour, SUN, 0.55 * exp(-5 * to_sun) + 0.45 * (1 - smoothstep(0.068, 0.072, to_sun)));

  for (float layer = 1; layer <= 5; ++layer) {
    float near = layer / 5;
    float top = 0.48 - 0.46 * near + 0.13 * ridge(p.x * (4.5 - 2.5 * near) + frame.seconds * 0.2 * near + 17 * layer);
    float3 hazy = lerp(HORIZON * 0.8, ROCK, saturate(0.25 + 0.8 * near - 0.7 * (1 - near) * (top - p.y)));
    colour = lerp(colour, hazy, saturate((top - p.y) * frame.size.y));
  }
  return float4(colour, 1);
}

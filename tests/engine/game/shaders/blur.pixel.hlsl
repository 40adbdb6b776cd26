[[vk::constant_id(3)]] const int RADIUS = 4;

[[vk::binding(0, 0)]] Texture2D<float4> source;
[[vk::binding(1, 0)]] SamplerState nearest;
[[vk::binding(2, 0)]] cbuffer Pass {
  float2 texel_step;
};

static const float WEIGHTS[5] = {70, 56, 28, 8, 1};

void add_tap(inout float4 sum, inout float total, float2 uv, int tap) {
  float weight = WEIGHTS[abs(tap)];
  sum += source.SampleLevel(nearest, uv + texel_step * (float)tap, 0) * weight;
  total += weight;
}

float4 main(float2 uv : TEXCOORD) : SV_Target {
  float4 sum = 0;
  float total = 0;
  for (int tap = -RADIUS; tap <= RADIUS; ++tap)
    add_tap(sum, total, uv, tap);
  return sum / total;
}

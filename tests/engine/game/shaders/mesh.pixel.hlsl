#include "scene.hlsli"

[[vk::binding(0, 1)]] Texture2D<float4> albedo;
[[vk::binding(1, 1)]] SamplerState bilinear;

float3 lighting(float3 normal) {
  return ambient + light_colour * saturate(dot(normalize(normal), to_light));
}

float4 main(Surface surface) : SV_Target {
  float4 texel = albedo.Sample(bilinear, surface.uv);
  return float4(texel.rgb * lighting(surface.normal), texel.a);
}

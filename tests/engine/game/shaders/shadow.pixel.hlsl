struct Light {
  float4x4 screen_to_shadow;
  float2 texel;
  float bias;
};
[[vk::push_constant]] Light light;

[[vk::binding(0, 0)]] Texture2D<float> shadow_map;
[[vk::binding(1, 0)]] SamplerComparisonState at_most;

// Percentage-closer filtering over 3 by 3 texels.
float visibility(float3 place) {
  float lit = 0;
  for (float y = -1; y <= 1; ++y)
    for (float x = -1; x <= 1; ++x)
      lit += shadow_map.SampleCmpLevelZero(at_most, place.xy + float2(x, y) * light.texel, place.z - light.bias);
  return lit / 9;
}

float4 main(float2 uv : TEXCOORD) : SV_Target {
  float4 projected = mul(light.screen_to_shadow, float4(uv, 0, 1));
  float3 place = projected.xyz / projected.w;
  // Nothing is drawn beyond the light's reach.
  clip(1 - place.z);
  return float4(visibility(place), place.z, 0, 1);
}

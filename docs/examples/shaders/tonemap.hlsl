// Scales HDR colours by an exposure, and maps them into [0, 1) in place.
struct Settings {
  float exposure;
  uint count;
};
[[vk::push_constant]] Settings settings;
[[vk::binding(0, 0)]] RWStructuredBuffer<float4> colours;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  if (id.x >= settings.count)
    return;
  float4 colour = colours[id.x];
  float3 exposed = colour.rgb * settings.exposure;
  colours[id.x] = float4(exposed / (1 + exposed), colour.a);
}

[[vk::binding(0, 0)]] cbuffer Scene {
  float4x4 view_projection;
  float4x4 model;
  float3 to_light;
  float ambient;
  float2 uv_scale;
  float3 light_colour;
};

struct Surface {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

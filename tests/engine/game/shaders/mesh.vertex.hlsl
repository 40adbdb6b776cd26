#include "scene.hlsli"

struct Vertex {
  float3 position : POSITION;
  float3 normal : NORMAL;
  float2 uv : TEXCOORD;
};

Surface main(Vertex vertex) {
  Surface surface;
  surface.position = mul(mul(view_projection, model), float4(vertex.position, 1));
  surface.normal = mul((float3x3)model, vertex.normal);
  surface.uv = vertex.uv * uv_scale;
  return surface;
}

[[vk::binding(0, 0)]] cbuffer Skeleton {
  float4x4 view_projection;
  float4x4 bones[8];
};

struct Vertex {
  float3 position : POSITION;
  uint4 joints : BLENDINDICES;
  float4 weights : BLENDWEIGHT;
};

struct Skinned {
  float4 position : SV_Position;
  float4 world : COLOR;
};

Skinned main(Vertex vertex) {
  float4x4 skin = bones[vertex.joints.x] * vertex.weights.x;
  for (int i = 1; i < 4; ++i) {
    if (vertex.weights[i] == 0)
      break;
    skin += bones[vertex.joints[i]] * vertex.weights[i];
  }
  Skinned skinned;
  skinned.world = mul(skin, float4(vertex.position, 1));
  skinned.position = mul(view_projection, skinned.world);
  return skinned;
}

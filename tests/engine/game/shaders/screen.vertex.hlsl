struct Corner {
  float4 position : SV_Position;
  float2 uv : TEXCOORD;
};

// One triangle that covers the screen.
Corner main(uint id : SV_VertexID) {
  Corner corner;
  corner.uv = float2((float)((id << 1) & 2), (float)(id & 2));
  corner.position = float4(corner.uv * 2 - 1, 0, 1);
  return corner;
}

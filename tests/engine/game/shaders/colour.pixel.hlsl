float4 main(float4 colour : COLOR) : SV_Target {
  return colour;
}

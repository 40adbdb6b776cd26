#include "light.hlsli"

cbuffer Scene : register(b0) {
    Light lights[LIGHTS];
};

float4 main(float3 normal : NORMAL, float depth : DEPTH) : SV_Target {
    float light = AMBIENT;
    for (int at = 0; at < LIGHTS; at++)
        light += lit(lights[at], normalize(normal));
#if FOG
    light = lerp(0.5, light, exp(-depth));
#endif
    return float4(light, light, light, 1);
}

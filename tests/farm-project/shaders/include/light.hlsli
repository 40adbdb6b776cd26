struct Light {
    float3 direction;
    float strength;
};

float lit(Light light, float3 normal) {
    return light.strength * saturate(dot(normal, light.direction));
}

struct Particle {
  float3 position;
  float life;
  float3 velocity;
  uint bounces;
};

[[vk::binding(0, 0)]] RWStructuredBuffer<Particle> particles;
// Position and strength.
[[vk::binding(1, 0)]] StructuredBuffer<float4> attractors;
// A count, then the indices of the particles that died.
[[vk::binding(2, 0)]] RWStructuredBuffer<uint> dead;
[[vk::binding(3, 0)]] cbuffer Step {
  float3 gravity;
  float seconds;
  uint particle_count;
  uint attractor_count;
};

groupshared float4 cached[32];

void advance(inout Particle particle) {
  float3 force = gravity;
  for (uint i = 0; i < attractor_count; ++i) {
    float3 offset = cached[i].xyz - particle.position;
    force += offset * (cached[i].w / (dot(offset, offset) + 1));
  }
  particle.velocity += force * seconds;
  particle.position += particle.velocity * seconds;
  if (particle.position.y < 0) {
    particle.position.y = -particle.position.y;
    particle.velocity.y *= -0.5;
    ++particle.bounces;
  }
  particle.life -= seconds;
}

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
  if (lane < attractor_count)
    cached[lane] = attractors[lane];
  GroupMemoryBarrierWithGroupSync();
  if (id.x >= particle_count || particles[id.x].life <= 0)
    return;

  Particle particle = particles[id.x];
  advance(particle);
  particles[id.x] = particle;
  if (particle.life <= 0) {
    uint slot;
    InterlockedAdd(dead[0], 1u, slot);
    dead[1 + slot] = id.x;
  }
}

// A vertex shader that covers the screen, and a fragment shader that draws rings over a texture.
#include "spvd_shader.h"

float cosf(float), sqrtf(float);

typedef struct {
    float seconds, rings;
} Frame;

SPVD_BUILTIN_INPUT(int, vertex, VertexIndex);
SPVD_BUILTIN_OUTPUT(float4, position, Position);
SPVD_OUTPUT(float2, corner, 0);

SPVD_VERTEX(cover) {
    corner = (float2){vertex << 1 & 2, vertex & 2};
    position = (float4){corner.x * 2 - 1, corner.y * 2 - 1, 0, 1};
}

SPVD_INPUT(float2, uv, 0);
SPVD_PUSH_CONSTANTS(Frame, frame, 2);
SPVD_TEXTURE_2D(paper, 0, 0);
SPVD_SAMPLER(nearest, 0, 1);
SPVD_OUTPUT(float4, colour, 0);

SPVD_FRAGMENT(rings) {
    float2 from_centre = uv - 0.5f;
    float radius = sqrtf(from_centre.x * from_centre.x + from_centre.y * from_centre.y);
    colour = spvd_sample(paper, nearest, uv) * cosf(radius * frame.rings - frame.seconds);
}

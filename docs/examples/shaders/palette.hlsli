// Edit these while the viewer runs: every shader that includes this file is rebuilt.
#pragma once

static const float3 ZENITH = float3(0.05, 0.09, 0.28);
static const float3 HORIZON = float3(1.00, 0.52, 0.28);
static const float3 SUN = float3(1.00, 0.92, 0.70);
static const float3 ROCK = float3(0.05, 0.04, 0.12);

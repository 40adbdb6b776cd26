// The little that these shaders need of the header that Clang includes in each.
#pragma once

namespace hlsl {
typedef unsigned int uint;
typedef vector<uint, 3> uint3;
}

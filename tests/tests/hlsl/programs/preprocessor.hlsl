#include "check.hlsli"

#define JOIN(a, b) a##b
#define EXPANDED(a, b) JOIN(a, b)
#define SIZE 3
#define SUM(first, ...) (first + dot(float2(__VA_ARGS__), 1))
#define PAIR(name) float name; float name##_twice
#define SELF (SELF + 1)
#pragma warning(disable : 3571)

#if defined(SIZE) && SIZE > 2 && !defined UNSET && UNSET == 0 && (1 << 3 | 1) == 9
static const int BRANCH = 1;
#elif 1 / 0
#error skipped, as is this 'quote
#else
static const int BRANCH = 2;
#endif

#define HEADER "check.hlsli"
#if defined(__has_include) && __has_include(HEADER) && !__has_include(<no/such.hlsli>)
static const bool IS_FOUND = true;
#endif

MAIN {
    CHECK(IS_FOUND);
    EXPANDED(float, SIZE) v = F(1);
    PAIR(x) = 4;
    CHECK(v.z == 1 && x_twice == 4 && SUM(1, 2, 3) == 6 && BRANCH == 1);
    CHECK(__HLSL_VERSION == 2021 && __SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE && __spirv__);
    CHECK(1.f + .5F + 1e1 + 0x10 + 010 + 1.5h + 2u + 1l == 40);
}

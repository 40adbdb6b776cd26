#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
#if __clang_major__ >= 23
#define __HLSL_BY_VERSION(newer, older) newer
#define __HLSL_HAS_BOOLEANS
#else
#define __HLSL_BY_VERSION(newer, older) older
#define __HLSL_HAS_BOOLEANS _Pragma("GCC warning \"Clang 22 reads only the lowest bit of a `bool` in a buffer, so the host must write 0 or 1\"")
#endif
#define inline __attribute__((nodebug)) inline

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
#if __clang_major__ >= 23
#define __HLSL_BY_VERSION(newer, older) newer
#else
#define __HLSL_BY_VERSION(newer, older) older
#endif
#define inline __attribute__((nodebug)) inline

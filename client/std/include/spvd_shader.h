// Shaders in C and C++, with plain Clang. docs/c.md is the manual, and docs/interface.md says what these macros write.
#pragma once

#ifdef __cplusplus
#define SPVD_C_LINKAGE extern "C"
#else
#define SPVD_C_LINKAGE extern
#endif

typedef float float2 __attribute__((ext_vector_type(2)));
typedef float float3 __attribute__((ext_vector_type(3)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef unsigned uint2 __attribute__((ext_vector_type(2)));
typedef unsigned uint3 __attribute__((ext_vector_type(3)));
typedef unsigned uint4 __attribute__((ext_vector_type(4)));

// Stands for a buffer, an image or a sampler.
typedef unsigned SpvdHandle;

// Describes a function or a variable, in JSON.
#define SPVD_DESCRIBE(...) __attribute__((section("spvd:" #__VA_ARGS__)))

// Each starts the definition of an entry point.
#define SPVD_ENTRY(name, ...) SPVD_C_LINKAGE SPVD_DESCRIBE({"entry": {__VA_ARGS__}}) void name(void)
#define SPVD_VERTEX(name) SPVD_ENTRY(name, "stage": "Vertex")
#define SPVD_FRAGMENT(name) SPVD_ENTRY(name, "stage": "Fragment")
#define SPVD_COMPUTE(name, x, y, z) SPVD_ENTRY(name, "stage": "GLCompute", "modes": {"LocalSize": [x, y, z]})

// Each declares a variable. With `extern "C"`, Clang would drop its section.
#define SPVD_VARIABLE(type, name, ...) extern type name SPVD_DESCRIBE(__VA_ARGS__)
#define SPVD_INPUT(type, name, location) SPVD_VARIABLE(const type, name, {"input": {"location": location}})
#define SPVD_OUTPUT(type, name, location) SPVD_VARIABLE(type, name, {"output": {"location": location}})
#define SPVD_BUILTIN_INPUT(type, name, builtin) SPVD_VARIABLE(const type, name, {"input": {"builtin": #builtin}})
#define SPVD_BUILTIN_OUTPUT(type, name, builtin) SPVD_VARIABLE(type, name, {"output": {"builtin": #builtin}})
#define SPVD_WORKGROUP(type, name) SPVD_VARIABLE(type, name, {"workgroup": {}})
// Its size is given in words. It is described as just those, so any struct can lie in it.
#define SPVD_PUSH_CONSTANTS(type, name, words)                                                             \
    SPVD_VARIABLE(const type, name,                                                                        \
        {"push_constants": {"contents": {"array": {"element": {"scalar": "u32"}, "length": words, "stride": 4}}}})

// Each declares a handle.
#define SPVD_RESOURCE(name, set, binding, ...)                                                             \
    SPVD_VARIABLE(const SpvdHandle, name,                                                                  \
        {"resource": {"name": #name, "set": set, "binding": binding, "descriptor": __VA_ARGS__}})
// Its size is given in rows of 16 bytes.
#define SPVD_UNIFORM_BUFFER(name, set, binding, rows)                                                      \
    SPVD_RESOURCE(name, set, binding,                                                                      \
        {"uniform_buffer": {"array": {"element": {"vector": ["u32", 4]}, "length": rows, "stride": 16}}})
#define SPVD_STORAGE_BUFFER(name, set, binding)                                                            \
    SPVD_RESOURCE(name, set, binding,                                                                      \
        {"storage_buffer": {"writable": true, "contents": {"array": {"element": {"scalar": "u32"}, "stride": 4}}}})
#define SPVD_TEXTURE_2D(name, set, binding) \
    SPVD_RESOURCE(name, set, binding, {"image": {"dim": "Dim2D", "channel": "f32"}})
#define SPVD_SAMPLER(name, set, binding) SPVD_RESOURCE(name, set, binding, "sampler")

#define SPVD_OPERATION SPVD_C_LINKAGE __attribute__((convergent, nomerge, nothrow))
SPVD_OPERATION void *__spvd_resource_getbasepointer(SpvdHandle buffer);
SPVD_OPERATION unsigned __spvd_resource_getdimensions_x(SpvdHandle buffer);
SPVD_OPERATION void __spvd_group_memory_barrier_with_group_sync(void);
SPVD_OPERATION void __spvd_discard(void);
// Any operation. It takes a code and an address for the result and for each argument, or 0 and the value itself.
SPVD_OPERATION void __spvd_apply(const char *name, ...);
#define SPVD_INTS(lanes) ((lanes) << 16 | 32)
#define SPVD_FLOATS(lanes) ((lanes) << 16 | 0x100 | 32)

// What a buffer holds, and how many of that.
#define spvd_contents(type, buffer) ((type *)__spvd_resource_getbasepointer(buffer))
#define spvd_length(type, buffer) (__spvd_resource_getdimensions_x(buffer) / (unsigned)(sizeof(type) / 4))
#define spvd_barrier __spvd_group_memory_barrier_with_group_sync
#define spvd_discard __spvd_discard

__attribute__((always_inline)) static inline float4 spvd_sample(SpvdHandle texture, SpvdHandle sampler, float2 at) {
    float4 texel;
    __spvd_apply("resource.sample", SPVD_FLOATS(4), &texel, 0, texture, 0, sampler, SPVD_FLOATS(2), &at);
    return texel;
}

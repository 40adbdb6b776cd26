// What C's IR has and a shader has not. The test runs it as C and as C++, for each CPU.
#include "spvd_shader.h"

typedef struct Node {
    const struct Node *next;
    unsigned value;
} Node;

typedef struct {
    float x, y, z;
    unsigned char tag;
    unsigned long long wide;
} Sample;

#define APART __attribute__((noinline)) static

APART unsigned twice(unsigned x) { return 2 * x; }
APART unsigned square(unsigned x) { return x * x; }
static unsigned (*const STEPS[])(unsigned) = {twice, square};

APART const char *name(unsigned x) {
    switch (x % 4) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    default: return "three";
    }
}

APART unsigned length(const char *text) {
    const char *end = text;
    while (*end) end++;
    return end - text;
}

APART unsigned total(const Node *node) {
    unsigned sum = 0;
    for (; node; node = node->next) sum += node->value;
    return sum;
}

APART Sample moved(Sample sample, unsigned by) {
    sample.y += by;
    sample.tag += by;
    sample.wide <<= by;
    return sample;
}

APART unsigned below_six(unsigned x) {
    if (x >= 6) __builtin_trap();
    return x;
}

typedef unsigned Words[8];
SPVD_WORKGROUP(Words, shared);
SPVD_BUILTIN_INPUT(unsigned, id, LocalInvocationIndex);
SPVD_STORAGE_BUFFER(results, 0, 0);

SPVD_COMPUTE(compute, 8, 1, 1) {
    shared[id] = 10 * id;
    spvd_barrier();
    Node nodes[4];
    for (unsigned at = 0; at < 4; at++) nodes[at] = (Node){at ? &nodes[at - 1] : 0, at + 1};
    Sample sample = moved((Sample){1, 2, 3, 254, 1ull << 30}, id);
    unsigned *row = spvd_contents(Words, results)[id];
    row[0] = STEPS[id % 2](id);
    row[1] = length(name(id));
    row[2] = total(&nodes[id % 4]);
    row[3] = (unsigned)sample.y + sample.tag;
    row[4] = sample.wide >> 32;
    row[5] = shared[7 - id];
    row[6] = spvd_length(Words, results);
    row[7] = below_six(id) + 1;
}

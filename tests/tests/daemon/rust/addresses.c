// Pointers as bits, and bits as pointers. Each case gives whether it holds. `n[i]` is `i`, which Clang cannot know.
#include "spvd_shader.h"

typedef __UINTPTR_TYPE__ Bits;
#define APART __attribute__((noinline)) static
#define CASE(name) __attribute__((always_inline)) static inline int name(const unsigned *n)
#define HIGH (8 * sizeof(Bits) - 8)

typedef struct {
    unsigned is_pointer;
    union {
        unsigned *pointer;
        Bits number;
    };
} Either;

APART Either either(unsigned is_pointer, unsigned *pointer, Bits number) {
    Either made = {is_pointer};
    if (is_pointer) made.pointer = pointer;
    else made.number = number;
    return made;
}
APART Bits value_of(Either it) { return it.is_pointer ? *it.pointer : it.number; }

CASE(numbers_keep_their_bits) {
    unsigned x = n[5], holds = value_of(either(n[1], &x, 0)) == 5;
    // Some have the high bits that tell a variable.
    for (unsigned at = 0; at < n[7]; at++) {
        Bits number = (Bits)at << HIGH | (Bits)at << 24 << 8 | 7;
        holds &= value_of(either(n[0], &x, number)) == number;
    }
    return holds;
}

CASE(sentinels_are_themselves) {
    unsigned x = n[5], *slots[] = {&x, (unsigned *)-1, 0, (unsigned *)((Bits)n[1] << HIGH)};
    return slots[n[1]] == (unsigned *)-1 && slots[n[1]] != (unsigned *)0xffffff && slots[n[3]] != 0 &&
           (Bits)slots[n[1]] > (Bits)slots[n[3]] && (Bits)slots[n[0]] > (Bits)slots[n[2]];
}

CASE(arithmetic_finds_its_element) {
    _Alignas(16) unsigned a[8] = {10, 11, 12, 13, 14}, b[2] = {20, 21};
    a[n[1]] = b[n[1]] = 30;
    Bits start = (Bits)a, inside = (Bits)&a[n[3]], distance = (Bits)b - start;
    return *(unsigned *)(start | 8) == 12 && *(unsigned *)(inside >> 4 << 4) == 10 &&
           *(unsigned *)(inside - (inside & 15)) == 10 && *(unsigned *)((inside + 15) / 16 * 16) == 14 &&
           *(unsigned *)(start + distance * n[1]) == 20;
}

CASE(a_pointer_may_stand_before_its_variable) {
    unsigned a[] = {1, 2, 3};
    unsigned *kept[] = {(unsigned *)((Bits)a - 4 * n[1]), a + n[1]};
    return (Bits)kept[n[1]] - (Bits)kept[n[0]] == 8 && *(unsigned *)((Bits)kept[n[0]] + 4) == 1;
}

APART void put(unsigned *to, unsigned count, unsigned value) {
    if (count > 0) to[0] = value;
    if (count > 1) to[1] = value;
}

CASE(a_callee_stays_within_the_array) {
    unsigned a[4] = {0};
    put(&a[n[3]], n[1], 7);
    put(&a[n[4]], n[0], 9);
    put(a, n[2], 5);
    return a[n[0]] == 5 && a[n[2]] == 0 && a[n[3]] == 7;
}

typedef struct Object Object;
typedef struct Class {
    unsigned (*is_first)(const Object *);
} Class;
struct Object {
    const Class *class_;
};
APART unsigned is_first(const Object *);
static const Class FIRST = {is_first}, SECOND = {is_first};
APART unsigned is_first(const Object *object) { return object->class_ == &FIRST; }

CASE(a_constant_has_one_address) {
    Object objects[] = {{&FIRST}, {&SECOND}}, *first = &objects[n[0]], *second = &objects[n[1]];
    return first->class_->is_first(first) && !second->class_->is_first(second);
}

CASE(pointers_are_copied_back_and_forth) {
    unsigned x = 1, y = 2, *row[] = {&x, &y, &x, &x}, *spare[4];
    __builtin_memcpy(spare, row, n[3] * sizeof *row);
    __builtin_memcpy(row + 1, spare, n[3] * sizeof *row);
    return *row[n[2]] == 2;
}

void abort(void);
APART void at_most(unsigned limit, unsigned x) {
    if (x > limit) abort();
}

SPVD_STORAGE_BUFFER(numbers, 0, 0);

SPVD_COMPUTE(compute, 1, 1, 1) {
    unsigned *n = spvd_contents(unsigned, numbers), *holds = n + 8;
    *holds++ = numbers_keep_their_bits(n);
    *holds++ = sentinels_are_themselves(n);
    *holds++ = arithmetic_finds_its_element(n);
    *holds++ = a_pointer_may_stand_before_its_variable(n);
    *holds++ = a_callee_stays_within_the_array(n);
    *holds++ = a_constant_has_one_address(n);
    *holds++ = pointers_are_copied_back_and_forth(n);
    at_most(7, n[7]);
    *holds++ = 1;
    at_most(6, n[7]);
    *holds++ = 1;
}

#include "check.hlsli"

namespace shapes {
static const float UNIT = 2;
struct Box {
    float2 size;
    static Box square(float side) { Box box; box.size = side; return box; }
    float area() { return size.x * size.y; }
    void grow(float by = UNIT) { size += by; }
    float perimeter();
    Box operator+(Box other) { Box sum = { size + other.size }; return sum; }
    float operator[](int side) { return size[side]; }
};
float Box::perimeter() { return 2 * (this.size.x + size.y); }
}
struct Crate : shapes::Box { float weight; float density() { return weight / area(); } };
struct Size { float x, y; };
class Counter { int count; int add(int more) { return count += more; } };
enum Mode { Off, Low = 4, High };
enum { First, Second };
enum class Flags : uint { A = 1, B = 2 };
typedef float Triple[3];
typedef vector<uint, 2> Id;

template <typename T> T twice(T value) { return value + value; }
template <typename T, int N> struct Stack {
    T items[N];
    int top;
    void push(T item) { items[top++] = item; }
    void push(T first, T second) { push(first); push(second); }
    T pop() { return items[--top]; }
};
struct Scale { template <int N> static int by(int value) { return N * value; } };
template <typename T> int tripled(int value) { return T::template by<3>(value); }
template <typename T> T masked(T a, T b) { return (a < b) * b; }

float saturate(float value, float most) { return min(saturate(value), most); }
void widen(inout shapes::Box box) { box.size.x++; }
void set_x(out float2 pair) { pair.x = 1; }
void halve(inout float value) { value /= 2; }
void swap(inout int a, inout int b) { int old = a; a = b; b = old; }
void fill(out Triple values, const in float with) { for (int i = 0; i < 3; i++) values[i] = with + i; }
float spoil(Triple values) { values[0] = 9; return values[0] + values[2]; }
void test(float value, out bool holds) { holds = value > 0; }
void test(float value, out uint holds) { holds = 7; }
void flip(inout bool2 pair) { pair.y = !pair.y; }
template <typename T> bool is_positive(T value) { bool holds; test(value, holds); return holds; }
template <typename T> int halved(T value) { int whole = value; halve(whole); return whole; }
float declared_first(float);
groupshared shapes::Box shared_box;
static const uint2 TILES[][2] = { { 1, 2, 3, 4 }, { uint2(5, 6), uint2(7, 8) } };
groupshared float shared_rows[TILES[1][1].y * TILES[0][1][0]];

int classify(int value) {
    switch (value) {
    case 0:
        int doubled = 2 * value + 5;
        return doubled;
    case 1:
        const int one = 1, two = 2;
        return one + two;
    case Low:
    case High: doubled = 2 * value; value = doubled;
    default: value += 1; break;
    }
    return value;
}

MAIN {
    using namespace shapes;
    const Box box = Box::square(F(3));
    CHECK(box.area() == 9 && box.perimeter() == 12 && (box + box)[1] == 6);
    Crate crate;
    crate.size = 1, crate.weight = 18;
    crate.grow();
    CHECK(crate.density() == 2 && ((Box)crate).size.x == 3);
    widen(crate);
    CHECK(crate.size.x == 4 && crate.weight == 18);
    shared_box = box;
    shared_box.grow(1);
    CHECK(shared_box.area() == 16);
    Counter counter = { 1 };
    counter.add(2);
    CHECK(counter.add(I(3)) == 6);
    Mode mode = (Mode)I(5);
    uint2 modes = mode;
    CHECK(mode == 5 && U(1) == Second && modes * Low == 20);
    CHECK(mode == High && ((uint)Flags::B | 1) == 3 && Id(1, 2).y == 2);

    Stack<float2, 3> stack;
    stack.top = I(0);
    stack.push(twice(float2(1, 2)), twice<float2>(5));
    CHECK(stack.pop() == 10 && stack.pop() == float2(2, 4));
    CHECK(masked(F(float2(1, 5)), float2(3, 3)) == float2(3, 0));
    CHECK(twice(float2x2(1, 2, 3, 4))._m11 == 8);

    CHECK(tripled<Scale>(I(2)) == 6);
    CHECK(sizeof(shared_rows) == 24 * 4);
    CHECK(saturate(F(2), 0.5) == 0.5 && saturate(F(2)) == 1 && declared_first(2) == 3);
    float distance = 2;
    CHECK(distance == distance(F(1), 3));

    Size size = box;
    Stack<int, 2> cleared = (Stack<int, 2>)0;
    CHECK(size.y == 3 && cleared.top == 0);

    float2 pair = F(float2(5, 6));
    set_x(pair);
    CHECK(pair == float2(1, 6));
    int whole = I(7);
    halve(whole);
    halve(pair.y);
    halve(pair[I(0)]);
    CHECK(whole == 3 && pair == float2(0.5, 3));
    int2 both = I(int2(1, 2));
    swap(both.x, both.y);
    CHECK(both == int2(2, 1));
    bool2 truths = I(0);
    uint word;
    test(F(1), truths.x), test(1.0, word), flip(truths);
    CHECK(truths && word == 7 && is_positive(F(1)) && !is_positive(F(-1)) && halved(I(7)) == 3);
    Triple values;
    fill(values, F(1));
    CHECK(spoil(values) == 12 && values[0] == 1);

    CHECK(classify(I(0)) == 5 && classify(I(4)) == 9 && classify(I(7)) == 8 && classify(I(1)) == 3);
    int sum = 0;
    [unroll(4)] for (int i = 0; i < 4; ++i) sum += i;
    [loop] for (int i = 0, j = I(3); i < j; ++i) { [branch] if (i == 1) continue; sum += 10; }
    do sum += 100; while (sum < I(200));
    CHECK(sum == 226);
    [unroll] for (uint k = 0; k < 5; ++k) sum++;
    for (k -= 2; k < 4; ++k) sum++;
    CHECK(k == 4 && sum == 232);
    if (int found = I(3)) sum = found;
    CHECK(sum == 3);
    float sample = 1, matrix = 2, line = 3, point = 4, linear = 5;
    CHECK(sample + matrix + line + point + linear == 15);
}

float declared_first(float value) { return value + 1; }

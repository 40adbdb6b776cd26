// Each CHECK notes, under its line, that it ran and whether it held. The host fills the other resources so that a value
// tells where it came from: the words of a buffer count from 0, and a texel holds (x, y, x + 4 y, 1).
RWStructuredBuffer<uint> verdicts : register(u0);
#define CHECK(...) (verdicts[__LINE__] |= all(__VA_ARGS__) ? 1 : 2)
#define NEAR(a, b) (abs((a) - (b)) < 1e-3)

// The optimiser cannot see through these.
#define I(value) ((value) + (int)verdicts[0])
#define U(value) ((value) + verdicts[0])
#define F(value) ((value) + (float)verdicts[0])

#define MAIN [numthreads(1, 1, 1)] void main()
#define FLOATS register(b1)
#define STORED_FLOATS register(u2)
#define STORED_WORDS register(u3)
#define TEXTURE register(t4)
#define NEAREST register(s5)

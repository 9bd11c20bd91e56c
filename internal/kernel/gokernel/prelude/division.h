// Some OpenCL devices only approximate a float32 quotient or square root, and the back end then defines GO_ROUNDS_IN_DOUBLES.
// Rounding the float64 result gives the exact one. It is volatile, or the optimiser would turn it back into the other.
#ifdef GO_ROUNDS_IN_DOUBLES
FUNC f32 go_rounded(f64 x) {
	volatile f64 wide = x;
	return (f32)wide;
}
FUNC f32 go_sqrt32(f32 x) { return go_rounded(sqrt((f64)x)); }
#undef sqrt
#define sqrt go_sqrt32
#define GO_DIVIDE32(x, y) go_rounded((f64)(x) / (f64)(y))
#else
#define GO_DIVIDE32(x, y) ((x) / (y))
#endif

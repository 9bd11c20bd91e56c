// The kernels of the ordinary programs, in what CUDA and OpenCL C share. The file that includes
// this defines scalars, SOURCE, KERNEL, GLOBAL, and a work-item's coordinates X, Y and Z.

SOURCE(
KERNEL axpy(GLOBAL const float *x, GLOBAL float *y, scalars s) {
	size_t i = X;
	if (i < s.w) y[s.at + i] += s.a * x[s.at + i];
}
KERNEL box(GLOBAL const float *x, GLOBAL float *y, scalars s) {
	size_t i = ((size_t)Z * s.h + Y) * s.w + X;
	if (X < s.w && Y < s.h) y[i] += s.a * x[i];
}
KERNEL heat(GLOBAL const float *a, GLOBAL float *t, scalars s) {
	if (X >= s.w || Y >= s.h) return;
	size_t at = s.at + (size_t)Y * s.stride + X;
	t[at] = (a[at - s.stride] + a[at + s.stride] + a[at - 1] + a[at + 1] + a[at]) * 0.2f;
}
KERNEL slow(GLOBAL const float *x, GLOBAL float *y, scalars s) {
	int i = X;
	float v = y[i];
	for (int k = 0; k < 16384; k++) v = v * x[i] + 0 * s.a;
	y[i] = v + s.a;
}
KERNEL mix0(GLOBAL const unsigned *x, GLOBAL unsigned *y, scalars s) { y[X] = y[X] * 3 + x[X] + s.by; }
KERNEL mix1(GLOBAL const unsigned *x, GLOBAL unsigned *y, scalars s) { y[X] = y[X] ^ (x[X] + s.by); }
KERNEL mix2(GLOBAL const unsigned *x, GLOBAL unsigned *y, scalars s) { y[X] = (y[X] << 5 | y[X] >> 27) + (x[X] ^ s.by); }
KERNEL mix3(GLOBAL const unsigned *x, GLOBAL unsigned *y, scalars s) { y[X] = (y[X] - s.by) ^ x[X]; }
)

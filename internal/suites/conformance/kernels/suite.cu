#define INDEX(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

extern "C" __global__ void fill(unsigned k, unsigned *out) {
	unsigned i = INDEX(x);
	out[i] = k + i;
}

__global__ void update(unsigned k, const unsigned *in, unsigned *x) {
	unsigned i = INDEX(x);
	x[i] = x[i] * 3 + in[i] + k;
}

__global__ void combine(const unsigned *a, const unsigned *b, unsigned *out) {
	unsigned i = INDEX(x);
	out[i] = a[i] * 5 + b[i];
}

__global__ void accumulate(const unsigned *in, volatile unsigned *spare, unsigned *sum) {
	unsigned i = INDEX(x);
	spare[i] = in[i];
	sum[i] += spare[i];
}

__global__ void visit(unsigned *points, unsigned width, unsigned height, unsigned depth) {
	unsigned x = INDEX(x), y = INDEX(y), z = INDEX(z);
	if (x < width && y < height && z < depth)
		points[(z * height + y) * width + x] += 1 + (x << 2 | y << 12 | z << 22);
}

typedef float real;
struct line { signed char sign; real slope; long long offset; };

__global__ void affine(line l, real *x) {
	unsigned i = INDEX(x);
	x[i] = x[i] * l.slope + (real)(l.sign * l.offset);
}

kernel void fill(uint k, global uint *out) {
	size_t i = get_global_id(0);
	out[i] = k + (uint)i;
}

kernel void update(uint k, global const uint *in, global uint *x) {
	size_t i = get_global_id(0);
	x[i] = x[i] * 3 + in[i] + k;
}

kernel void combine(global const uint *a, global const uint *b, global uint *out) {
	size_t i = get_global_id(0);
	out[i] = a[i] * 5 + b[i];
}

kernel void accumulate(global const uint *in, volatile global uint *spare, global uint *sum) {
	size_t i = get_global_id(0);
	spare[i] = in[i];
	sum[i] += spare[i];
}

// Counts its visits, so that a point run twice shows.
kernel void visit(global uint *points, uint width, uint height, uint depth) {
	uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	if (x < width && y < height && z < depth)
		points[(z * height + y) * width + x] += 1 + (x << 2 | y << 12 | z << 22);
}

typedef float real;
struct line { char sign; real slope; long offset; };

kernel void affine(struct line line, global real *x) {
	size_t i = get_global_id(0);
	x[i] = x[i] * line.slope + (real)(line.sign * line.offset);
}

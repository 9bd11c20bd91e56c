#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define GROUP 256
#define CHUNK (16 << 10)
#define TILE 16
#define SOFTENING 0.01f

// The first three need no guard, because Starling gives their buffers room for whole groups.

kernel void duplicate(global const float *restrict x, global float *restrict y) {
	uint i = get_global_id(0);
	y[i] = x[i];
}

kernel void triad(float a, global const float *restrict x, global const float *restrict y, global float *restrict z) {
	uint i = get_global_id(0);
	z[i] = x[i] + a * y[i];
}

kernel void axpy(float a, global const float *restrict x, global float *restrict y) {
	uint i = get_global_id(0);
	y[i] += a * x[i];
}

kernel void dot_product(global const double *restrict x, global const double *restrict y, global double *sum, int n) {
	local double sums[GROUP];
	int t = get_local_id(0), items = get_global_size(0);
	double own = 0;
	for (int i = get_global_id(0); i < n; i += items) own += x[i] * y[i];
	sums[t] = own;
	for (int step = GROUP / 2; step > 0; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (t < step) sums[t] += sums[t + step];
	}
	if (t > 0) return;
	ulong expected, found = as_ulong(*sum);
	do {
		expected = found;
		found = atom_cmpxchg((volatile global ulong *)sum, expected, as_ulong(as_double(expected) + sums[0]));
	} while (found != expected);
}

kernel void diffuse(global const float *restrict around, int around_offset, int around_stride,
		global float *restrict tile, int tile_offset, int tile_stride, int rows, int columns) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= columns || y >= rows) return;
	global const float *c = around + (around_offset + (y + 1) * around_stride + x + 1);
	tile[tile_offset + y * tile_stride + x] = (c[-around_stride] + c[around_stride] + c[-1] + c[1] + c[0]) / 5;
}

kernel void histogram(global const uchar *restrict pixels, global uint *bins, int n) {
	local uint counts[GROUP];
	int t = get_local_id(0), from = get_group_id(0) * CHUNK, to = min(from + CHUNK, n);
	counts[t] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int i = from + t; i < to; i += GROUP) atomic_inc(&counts[pixels[i]]);
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_add(&bins[t], counts[t]);
}

kernel void multiply(global const float *restrict a, global const float *restrict b, global float *restrict c, int rows, int columns, int inner) {
	local float left[TILE][TILE], right[TILE][TILE];
	int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (int from = 0; from < inner; from += TILE) {
		left[y][x] = row < rows && from + x < inner ? a[row * inner + from + x] : 0;
		right[y][x] = from + y < inner && column < columns ? b[(from + y) * columns + column] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (row < rows && column < columns) c[row * columns + column] = sum;
}

typedef struct __attribute__((aligned(16))) { float x, y, z, mass; } Body;
typedef struct { float x, y, z; } Pull;

kernel void attract(global const Body *restrict bodies, global Pull *restrict pulls, int n) {
	int i = get_global_id(0);
	if (i >= n) return;
	Body own = bodies[i];
	Pull pull = {0, 0, 0};
	for (int j = 0; j < n; j++) {
		Body other = bodies[j];
		float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
		float inverse = native_rsqrt(SOFTENING + dx * dx + dy * dy + dz * dz);
		float scale = other.mass * inverse * inverse * inverse;
		pull.x += dx * scale;
		pull.y += dy * scale;
		pull.z += dz * scale;
	}
	pulls[i] = pull;
}

kernel void multiply_untiled(global const float *restrict a, global const float *restrict b, global float *restrict c, int rows, int columns, int inner) {
	int column = get_global_id(0), row = get_global_id(1);
	if (column >= columns || row >= rows) return;
	float sum = 0;
	for (int k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + column];
	c[row * columns + column] = sum;
}

kernel void blur(int radius, global const float *restrict image, global float *restrict sums, int rows, int columns) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= columns || y >= rows) return;
	float sum = 0;
	for (int dy = -radius; dy <= radius; dy++)
		for (int dx = -radius; dx <= radius; dx++)
			sum += image[min(max(y + dy, 0), rows - 1) * columns + min(max(x + dx, 0), columns - 1)];
	sums[y * columns + x] = sum;
}

kernel void multiply_sparse(global const int *restrict starts, global const int *restrict columns, global const float *restrict values,
		global const float *restrict x, global float *restrict y, int rows) {
	int i = get_global_id(0);
	if (i >= rows) return;
	float sum = 0;
	for (int j = starts[i]; j < starts[i + 1]; j++) sum += values[j] * x[columns[j]];
	y[i] = sum;
}

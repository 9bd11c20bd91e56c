#define GROUP 256
#define CHUNK (16 << 10)
#define TILE 16
#define SOFTENING 0.01f

// The first three need no guard, because Starling gives their buffers room for whole blocks.

extern "C" __global__ void duplicate(const float *__restrict__ x, float *__restrict__ y) {
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
	y[i] = x[i];
}

extern "C" __global__ void triad(float a, const float *__restrict__ x, const float *__restrict__ y, float *__restrict__ z) {
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
	z[i] = x[i] + a * y[i];
}

extern "C" __global__ void axpy(float a, const float *__restrict__ x, float *__restrict__ y) {
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
	y[i] += a * x[i];
}

__device__ double warp_sum(double v) {
	for (int step = 16; step > 0; step /= 2) v += __shfl_down_sync(~0u, v, step);
	return v;
}

extern "C" __global__ void dot_product(const double *__restrict__ x, const double *__restrict__ y, double *sum, int n) {
	__shared__ double warps[GROUP / 32];
	int t = threadIdx.x;
	double own = 0;
	for (int i = blockIdx.x * GROUP + t; i < n; i += gridDim.x * GROUP) own += x[i] * y[i];
	own = warp_sum(own);
	if (t % 32 == 0) warps[t / 32] = own;
	__syncthreads();
	if (t >= 32) return;
	own = warp_sum(t < GROUP / 32 ? warps[t] : 0);
	if (t == 0) atomicAdd(sum, own);
}

extern "C" __global__ void diffuse(const float *__restrict__ around, int around_offset, int around_stride,
		float *__restrict__ tile, int tile_offset, int tile_stride, int rows, int columns) {
	int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
	if (x >= columns || y >= rows) return;
	const float *c = around + (around_offset + (y + 1) * around_stride + x + 1);
	tile[tile_offset + y * tile_stride + x] = (c[-around_stride] + c[around_stride] + c[-1] + c[1] + c[0]) / 5;
}

extern "C" __global__ void histogram(const unsigned char *__restrict__ pixels, unsigned *bins, int n) {
	__shared__ unsigned counts[GROUP];
	int t = threadIdx.x, from = blockIdx.x * CHUNK, to = min(from + CHUNK, n);
	counts[t] = 0;
	__syncthreads();
	for (int i = from + t; i < to; i += GROUP) atomicAdd(&counts[pixels[i]], 1);
	__syncthreads();
	atomicAdd(&bins[t], counts[t]);
}

extern "C" __global__ void multiply(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int rows, int columns, int inner) {
	__shared__ float left[TILE][TILE], right[TILE][TILE];
	int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
	float sum = 0;
	for (int from = 0; from < inner; from += TILE) {
		left[y][x] = row < rows && from + x < inner ? a[row * inner + from + x] : 0;
		right[y][x] = from + y < inner && column < columns ? b[(from + y) * columns + column] : 0;
		__syncthreads();
		for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
		__syncthreads();
	}
	if (row < rows && column < columns) c[row * columns + column] = sum;
}

struct __align__(16) Body { float x, y, z, mass; };
struct Pull { float x, y, z; };

extern "C" __global__ void attract(const Body *__restrict__ bodies, Pull *__restrict__ pulls, int n) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i >= n) return;
	Body own = bodies[i];
	Pull pull = {0, 0, 0};
	for (int j = 0; j < n; j++) {
		Body other = bodies[j];
		float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
		float inverse = rsqrtf(SOFTENING + dx * dx + dy * dy + dz * dz);
		float scale = other.mass * inverse * inverse * inverse;
		pull.x += dx * scale;
		pull.y += dy * scale;
		pull.z += dz * scale;
	}
	pulls[i] = pull;
}

extern "C" __global__ void multiply_untiled(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int rows, int columns, int inner) {
	int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
	if (column >= columns || row >= rows) return;
	float sum = 0;
	for (int k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + column];
	c[row * columns + column] = sum;
}

extern "C" __global__ void blur(int radius, const float *__restrict__ image, float *__restrict__ sums, int rows, int columns) {
	int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
	if (x >= columns || y >= rows) return;
	float sum = 0;
	for (int dy = -radius; dy <= radius; dy++)
		for (int dx = -radius; dx <= radius; dx++)
			sum += image[min(max(y + dy, 0), rows - 1) * columns + min(max(x + dx, 0), columns - 1)];
	sums[y * columns + x] = sum;
}

extern "C" __global__ void multiply_sparse(const int *__restrict__ starts, const int *__restrict__ columns, const float *__restrict__ values,
		const float *__restrict__ x, float *__restrict__ y, int rows) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i >= rows) return;
	float sum = 0;
	for (int j = starts[i]; j < starts[i + 1]; j++) sum += values[j] * x[columns[j]];
	y[i] = sum;
}

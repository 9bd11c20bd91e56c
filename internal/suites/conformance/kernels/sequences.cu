__device__ size_t item() { return blockIdx.x * (size_t)blockDim.x + threadIdx.x; }

__global__ void square(const int *x, int *y) { y[item()] = x[item()] * x[item()]; }

__global__ void total(int n, const int *x, int *sum) {
	int all = 0;
	for (int i = 0; i < n; i++) all += x[i];
	sum[0] = all;
}

__global__ void triple(int by, int *x) { x[item()] = 3 * x[item()] + by; }

__global__ void bias(const int *offset, int *x) { x[item()] += offset ? offset[0] : -1; }

// Each thread adds up one buffer of from, into the same one of to.
__global__ void batch(int n, int **from, int **to) {
	int all = 0;
	for (int i = 0; i < n; i++) all += from[item()][i];
	*to[item()] = all;
}

__global__ void clobber(int **tiles) { *tiles[item()] += 1; }

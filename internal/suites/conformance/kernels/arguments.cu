struct Body { float x, y, z, w; };
struct Record { int id; unsigned count; };

__device__ size_t item() { return blockIdx.x * (size_t)blockDim.x + threadIdx.x; }

__global__ void twice(int *dst, const int *src) { dst[item()] = 2 * src[item()]; }

__global__ void weigh(const Body *bodies, float *out) { out[item()] = bodies[item()].w; }

__global__ void widen(const signed char *bytes, int *out) { out[item()] = bytes[item()]; }

__global__ void counts(const Record *records, unsigned *out) { out[0] = records[0].count; }

__global__ void total(int k, Record r, long long *out) { out[0] = (long long)k + r.id + r.count; }

// It adds by to one element of its table, unless that is 0.
__global__ void scribble(int at, int by, unsigned char *table, int *out) {
	if (by != 0) table[at] += by;
	out[0] = table[at];
}

__device__ int fetch(unsigned char *table, int at) { return table[at]; }

__global__ void peek(int at, int by, unsigned char *table, int *out) { out[0] = fetch(table, at); }

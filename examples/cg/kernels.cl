#define WIDTH 256

#ifdef __CUDACC__
#define KERNEL __global__
#define FUNCTION __device__
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define ITEM ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define ITEMS ((int)(gridDim.x * blockDim.x))
#define add_atomically atomicAdd
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define KERNEL kernel
#define FUNCTION
#define GLOBAL global
#define SHARED local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ITEM ((int)get_global_id(0))
#define ITEMS ((int)get_global_size(0))
void add_atomically(volatile global double *sum, double value) {
	long old;
	do
		old = as_long(*sum);
	while (atom_cmpxchg((volatile global long *)sum, old, as_long(as_double(old) + value)) != old);
}
#endif

FUNCTION double ratio(GLOBAL const double *over, GLOBAL const double *under) { return *under == 0 ? 0 : *over / *under; }

KERNEL void cg_multiply(int n, int first_column, GLOBAL const int *starts, GLOBAL const int *columns, GLOBAL const double *values,
		GLOBAL const double *x, GLOBAL double *y) {
	int i = ITEM;
	if (i >= n)
		return;
	double sum = 0;
	for (int at = starts[i] - starts[0]; at < starts[i + 1] - starts[0]; at++)
		sum += values[at] * x[columns[at] - first_column];
	y[i] = sum;
}

// The task has its copy of the sum to itself, but its work-groups share it.
KERNEL void cg_dot(int n, GLOBAL const double *x, GLOBAL const double *y, GLOBAL double *sum) {
	SHARED double partial[WIDTH];
	int lane = ITEM % WIDTH;
	double own = 0;
	for (int i = ITEM; i < n; i += ITEMS)
		own += x[i] * y[i];
	partial[lane] = own;
	for (int span = WIDTH / 2; span > 0; span /= 2) {
		BARRIER;
		if (lane < span)
			partial[lane] += partial[lane + span];
	}
	if (lane == 0)
		add_atomically(sum, partial[0]);
}

KERNEL void cg_advance(int n, GLOBAL const double *over, GLOBAL const double *under, GLOBAL const double *p, GLOBAL const double *q,
		GLOBAL double *x, GLOBAL double *r) {
	int i = ITEM;
	if (i < n) {
		double alpha = ratio(over, under);
		x[i] += alpha * p[i];
		r[i] -= alpha * q[i];
	}
}

KERNEL void cg_turn(int n, GLOBAL const double *over, GLOBAL const double *under, GLOBAL const double *r, GLOBAL double *p) {
	int i = ITEM;
	if (i < n)
		p[i] = r[i] + ratio(over, under) * p[i];
}

KERNEL void cg_converged(double enough, GLOBAL const double *rr, GLOBAL int *done) {
	if (ITEM == 0)
		*done = *rr <= enough;
}

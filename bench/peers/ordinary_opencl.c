// The ordinary programs as plain OpenCL calls, on in-order queues and with no events.
#include "opencl.h"

typedef object buffer;
#include "ordinary_by_hand.h"

#define QUOTE(...) #__VA_ARGS__
#define SOURCE(...) QUOTE(__VA_ARGS__)
#define KERNEL kernel void
#define GLOBAL global
#define X get_global_id(0)
#define Y get_global_id(1)
#define Z get_global_id(2)
static const char *source = SOURCE(SCALARS)
#include "ordinary_kernels.h"
	;

// Each lane has its own kernels, because two threads cannot set the arguments of one.
static object built, queues[MOST_LANES], kernels[MOST_LANES][KERNEL_COUNT];
static long lanes_in_use;

static void open_lanes(long lanes) {
	const char *names[KERNEL_COUNT] = {"axpy", "box", "heat", "slow", "mix0", "mix1", "mix2", "mix3"};
	for (long i = 0; i < lanes; i++) {
		if (queues[i]) continue;
		int status;
		queues[i] = clCreateCommandQueue(context, device, 0, &status);
		CHECK(status);
		for (int k = 0; k < KERNEL_COUNT; k++) {
			kernels[i][k] = clCreateKernel(built, names[k], &status);
			CHECK(status);
		}
	}
	lanes_in_use = lanes;
}

static void finish(void) {
	for (long i = 1; i < lanes_in_use; i++) CHECK(clFlush(queues[i]));
	for (long i = 0; i < lanes_in_use; i++) CHECK(clFinish(queues[i]));
}

static buffer new_buffer(const void *values, long n) {
	int status;
	buffer b = clCreateBuffer(context, 0, 4 * n, 0, &status);
	CHECK(status);
	upload(0, b, values, n);
	CHECK(clFinish(queues[0]));
	return b;
}

static void free_buffer(buffer b) { CHECK(clReleaseMemObject(b)); }

static void upload(long lane, buffer to, const void *values, long n) {
	CHECK(clEnqueueWriteBuffer(queues[lane], to, 0, 0, 4 * n, values, 0, 0, 0));
}

static void download(long lane, void *values, buffer from, long n) {
	CHECK(clEnqueueReadBuffer(queues[lane], from, 1, 0, 4 * n, values, 0, 0, 0));
}

static void launch(long lane, int kernel, buffer x, buffer y, scalars s, long depth) {
	object k = kernels[lane][kernel];
	CHECK(clSetKernelArg(k, 0, sizeof x, &x));
	CHECK(clSetKernelArg(k, 1, sizeof y, &y));
	CHECK(clSetKernelArg(k, 2, sizeof s, &s));
	size_t group[] = {s.h > 1 ? 64 : 256, s.h > 1 ? 4 : 1, 1};
	size_t items[] = {(s.w + group[0] - 1) / group[0] * group[0], (s.h + group[1] - 1) / group[1] * group[1], depth};
	CHECK(clEnqueueNDRangeKernel(queues[lane], k, 3, 0, items, group, 0, 0, 0));
}

// OpenCL has no loop on the device, so the host reads the count at each turn.
static void run_loop(const long *n) {
	const long one_element[] = {1, n[0]};
	run_read(one_element);
}

int main(int argc, char **argv) {
	if (argc != 2) FAIL(USAGE, "usage: %s PROGRAM,...", argv[0]);
	built = open_device(source);
	run_by_hand(argv[1]);
}

// Times a chain of dependent one-item kernels on the first OpenCL device, after a quarter as
// many to warm up. The queue is in order, the argument is set once, and there are no events.
#include "opencl.h"

static double chain(object queue, object kernel, long kernels) {
	const size_t one = 1;
	double start = now();
	for (long i = 0; i < kernels; i++) CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, 0, &one, &one, 0, 0, 0));
	CHECK(clFinish(queue));
	return now() - start;
}

int main(int argc, char **argv) {
	if (argc != 2) FAIL(USAGE, "usage: %s KERNELS", argv[0]);
	long kernels = number(argv[1], 1);
	object program = open_device("kernel void increment(global uint *p) { ++*p; }");
	uint32_t count = 0;
	int status;
	object queue = clCreateCommandQueue(context, device, 0, &status);
	CHECK(status);
	object counter = clCreateBuffer(context, MEM_COPY_HOST_PTR, sizeof count, &count, &status);
	CHECK(status);
	object kernel = clCreateKernel(program, "increment", &status);
	CHECK(status);
	CHECK(clSetKernelArg(kernel, 0, sizeof counter, &counter));

	chain(queue, kernel, kernels / 4);
	double took = chain(queue, kernel, kernels);
	CHECK(clEnqueueReadBuffer(queue, counter, 1, 0, sizeof count, &count, 0, 0, 0));
	sample("ns_per_task", took / kernels, count, version);
}

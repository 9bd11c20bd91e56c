// The ordinary programs in plain CUDA.
#include "ordinary_cuda.cuh"

typedef float *buffer;
#include "ordinary_by_hand.h"

static cudaStream_t streams[MOST_LANES];
static long lanes_in_use;

static void open_lanes(long lanes) {
	for (long i = 0; i < lanes; i++)
		if (!streams[i]) CHECK(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
	lanes_in_use = lanes;
}

static void finish(void) { CHECK(lanes_in_use == 1 ? cudaStreamSynchronize(streams[0]) : cudaDeviceSynchronize()); }

static buffer new_buffer(const void *values, long n) {
	buffer b;
	CHECK(cudaMalloc(&b, 4 * n));
	upload(0, b, values, n);
	CHECK(cudaStreamSynchronize(streams[0]));
	return b;
}

static void free_buffer(buffer b) { CHECK(cudaFree(b)); }

static void upload(long lane, buffer to, const void *values, long n) {
	CHECK(cudaMemcpyAsync(to, values, 4 * n, cudaMemcpyHostToDevice, streams[lane]));
}

static void download(long lane, void *values, buffer from, long n) {
	CHECK(cudaMemcpyAsync(values, from, 4 * n, cudaMemcpyDeviceToHost, streams[lane]));
	CHECK(cudaStreamSynchronize(streams[lane]));
}

static void launch(long lane, int kernel, buffer x, buffer y, scalars s, long depth) {
	static const void *kernels[KERNEL_COUNT] = {
		(void *)axpy, (void *)box, (void *)heat, (void *)slow, (void *)mix0, (void *)mix1, (void *)mix2, (void *)mix3,
	};
	dim3 block = s.h > 1 ? dim3(64, 4) : dim3(256);
	dim3 grid((s.w + block.x - 1) / block.x, (s.h + block.y - 1) / block.y, depth);
	void *arguments[] = {&x, &y, &s};
	CHECK(cudaLaunchKernel(kernels[kernel], grid, block, arguments, 0, streams[lane]));
}

__global__ void decide(cudaGraphConditionalHandle again, const float *count, unsigned turns) {
	cudaGraphSetConditional(again, (unsigned)*count % turns != 0);
}

// The loop is a graph's WHILE node, whose body is the tiny kernel and one that decides.
static void run_loop(const long *n) {
	long turns = n[0];
	buffer x = filled(1, 1), y = filled(1, 0);
	cudaGraph_t graph, body;
	CHECK(cudaGraphCreate(&graph, 0));
	cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
	loop.conditional.type = cudaGraphCondTypeWhile;
	loop.conditional.size = 1;
	CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
	cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
	CHECK(cudaGraphAddNode(&node, graph, 0, 0, 0, &loop));
#else
	CHECK(cudaGraphAddNode(&node, graph, 0, 0, &loop));
#endif
	CHECK(cudaStreamBeginCaptureToGraph(streams[0], loop.conditional.phGraph_out[0], 0, 0, 0, cudaStreamCaptureModeRelaxed));
	launch_span(0, AXPY, x, y, 0, 1);
	decide<<<1, 1, 0, streams[0]>>>(loop.conditional.handle, y, turns);
	CHECK(cudaStreamEndCapture(streams[0], &body));
	cudaGraphExec_t ready;
	CHECK(cudaGraphInstantiate(&ready, graph));
	TIMED(turns, CHECK(cudaGraphLaunch(ready, streams[0])));
	CHECK(cudaGraphExecDestroy(ready));
	CHECK(cudaGraphDestroy(graph));
	expect_and_free(y, 1, ROUNDS * turns);
	free_buffer(x);
}

int main(int argc, char **argv) {
	if (argc != 2) FAIL(USAGE, "usage: %s PROGRAM,...", argv[0]);
	streams[0] = open_device();
	run_by_hand(argv[1]);
}

// Those of the ordinary programs that are chains of tasks, in CUDASTF on its stream back end.
#include <cuda/experimental/stf.cuh>
#include <vector>

#include "ordinary_cuda.cuh"

namespace stf = cuda::experimental::stf;

// A session is one context, with vectors that start on the host and return there at the end.
template <class T> struct session {
	stf::stream_ctx context;
	std::vector<std::vector<T>> host;
	std::vector<stf::logical_data<stf::slice<T>>> data;

	void add(std::vector<T> values) {
		host.push_back(std::move(values));
		data.push_back(context.logical_data(stf::make_slice(host.back().data(), host.back().size())));
	}

	void launch(void (*kernel)(const T *, T *, scalars), long x, long y, scalars s) {
		context.task(data[x].read(), data[y].rw())->*[&](cudaStream_t stream, auto in, auto out) {
			kernel<<<(s.w + TINY - 1) / TINY, TINY, 0, stream>>>(in.data_handle(), out.data_handle(), s);
		};
	}
};

#define finish() CHECK(cudaStreamSynchronize(work.context.fence()))

static void in_lanes(void (*kernel)(const float *, float *, scalars), long length, long lanes, long tasks) {
	session<float> work;
	for (long lane = 0; lane < lanes; lane++) work.add(std::vector<float>(length, 0));
	work.add(std::vector<float>(length, 1));
	scalars s = {1, 0, 0, 0, (unsigned)length, 1};
	TIMED(tasks, for (long i = 0; i < tasks; i++) work.launch(kernel, lanes, i % lanes, s));
	work.context.finalize();
	for (long lane = 0; lane < lanes; lane++) expect_all(work.host[lane].data(), length, ROUNDS * share(tasks, lanes, lane));
}

static void run_axpy(const long *n) { in_lanes(axpy, n[0], 1, n[1]); }
static void run_tiny(const long *n) { in_lanes(axpy, TINY, n[0], n[1]); }
static void run_narrow(const long *n) { in_lanes(slow, TINY, n[0], n[1]); }

static void run_mixed(const long *n) {
	long period = n[0], tasks = n[1], link = 0;
	void (*kernels[])(const unsigned *, unsigned *, scalars) = {mix0, mix1, mix2, mix3};
	session<unsigned> work;
	for (unsigned k = 0; k < MIX_INPUTS; k++) {
		std::vector<unsigned> input(TINY);
		for (unsigned i = 0; i < TINY; i++) input[i] = k * TINY + i;
		work.add(input);
	}
	work.add(std::vector<unsigned>(TINY, 0));
	TIMED(tasks, for (long i = 0; i < tasks; i++) {
		draw d = draw_link(link++, period);
		work.launch(kernels[d.kernel], d.input, MIX_INPUTS, scalars{0, d.by, 0, 0, TINY, 1});
	});
	work.context.finalize();
	expect_mixed(work.host[MIX_INPUTS].data(), link, period);
}

int main(int argc, char **argv) {
	if (argc != 2) FAIL(USAGE, "usage: %s PROGRAM,...", argv[0]);
	open_device();
	const program known[] = {{"axpy", 2, run_axpy}, {"tiny", 2, run_tiny}, {"narrow", 2, run_narrow}, {"mixed", 2, run_mixed}, {}};
	run_programs(argv[1], known);
}

// What the peers of package ops share: one stream, and vectors that go to the device and back.
#include <vector>

#include "device.cuh"
#include "ordinary.h"

static cudaStream_t stream;

static void finish() { CHECK(cudaStreamSynchronize(stream)); }

// A resident is device memory, which lasts as long as its scope.
template <class T> struct resident {
	T *p;
	size_t n;

	explicit resident(size_t n) : n(n) { CHECK(cudaMalloc(&p, n * sizeof(T))); }
	explicit resident(const std::vector<T> &values) : resident(values.size()) {
		CHECK(cudaMemcpyAsync(p, values.data(), n * sizeof(T), cudaMemcpyHostToDevice, stream));
		finish();
	}
	resident(const resident &) = delete;
	~resident() { CHECK(cudaFree(p)); }

	std::vector<T> read() const {
		std::vector<T> values(n);
		CHECK(cudaMemcpyAsync(values.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost, stream));
		finish();
		return values;
	}
};

// The program ops-product, as calls of cuBLAS in the full precision of float.
#include <cublas_v2.h>

#include "ops.cuh"

// The rows of A and the columns of B repeat, so that a corner of the product gives all of it.
const long PERIOD = 61;

static void run_product(const long *numbers) {
	long n = numbers[0], calls = numbers[1];
	std::vector<float> left(n * n), right(n * n);
	for (long i = 0; i < n; i++)
		for (long j = 0; j < n; j++) {
			left[i * n + j] = (i % PERIOD * j + j) % 13;
			right[i * n + j] = (j % PERIOD * i + 1) % 11;
		}
	resident<float> a(left), b(right), product(n * n);
	cublasHandle_t handle;
	CHECK(cublasCreate(&handle));
	CHECK(cublasSetStream(handle, stream));
	const float one = 1, zero = 0;
	// cuBLAS is column-major, so it takes the row-major factors in the other order.
	TIMED(calls, for (long i = 0; i < calls; i++) CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.p, n, a.p, n, &zero, product.p, n)));
	CHECK(cublasDestroy(handle));

	float corner[PERIOD][PERIOD] = {};
	for (long i = 0; i < least(n, PERIOD); i++)
		for (long k = 0; k < n; k++)
			for (long j = 0; j < least(n, PERIOD); j++) corner[i][j] += left[i * n + k] * right[k * n + j];
	std::vector<float> got = product.read();
	for (long i = 0; i < n; i++)
		for (long j = 0; j < n; j++)
			if (got[i * n + j] != corner[i % PERIOD][j % PERIOD]) FAIL(1, "%s: the element in row %ld and column %ld is wrong", running, i, j);
}

int main(int argc, char **argv) {
	if (argc != 2) FAIL(USAGE, "usage: %s PROGRAM,...", argv[0]);
	stream = open_device();
	const program known[] = {{"ops-product", 2, run_product}, {}};
	run_programs(argv[1], known);
}

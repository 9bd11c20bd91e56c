// The programs ops-sum, ops-histogram, ops-scan, ops-filter and ops-sort, as calls of CUB.
#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "ops.cuh"

typedef std::vector<unsigned> numbers;

const unsigned BIN_COUNT = 256, BIN_WIDTH = 1000, MIDDLE_KEY = 1u << 31;

static uint64_t scramble(uint64_t n) {
	const uint64_t odd = 0x9E3779B97F4A7C15u;
	n = (n + 1) * odd;
	n = (n ^ n >> 32) * odd;
	return n ^ n >> 32;
}

static numbers new_keys(long n) {
	numbers keys(n);
	for (long i = 0; i < n; i++) keys[i] = (unsigned)scramble(i);
	return keys;
}

static void expect(bool right) {
	if (!right) FAIL(1, "%s: the result differs from the serial loop's", running);
}

// time_calls times rounds of so many calls. CUB's workspace is allocated once, and that is not timed.
template <class Call> static void time_calls(long calls, Call call) {
	size_t bytes = 0;
	CHECK(call(nullptr, bytes));
	resident<char> workspace(bytes);
	TIMED(calls, for (long i = 0; i < calls; i++) CHECK(call(workspace.p, bytes)));
}

static void run_sum(const long *n) {
	numbers keys = new_keys(n[0]);
	resident<unsigned> x(keys), sum(1);
	time_calls(n[1], [&](void *workspace, size_t &bytes) { return cub::DeviceReduce::Sum(workspace, bytes, x.p, sum.p, (int)x.n, stream); });
	unsigned want = 0;
	for (unsigned key : keys) want += key;
	expect(sum.read()[0] == want);
}

static void run_histogram(const long *n) {
	numbers keys = new_keys(n[0]), want(BIN_COUNT);
	for (unsigned &key : keys) {
		key %= BIN_COUNT * BIN_WIDTH;
		want[key / BIN_WIDTH]++;
	}
	resident<unsigned> x(keys), bins(BIN_COUNT);
	time_calls(n[1], [&](void *workspace, size_t &bytes) {
		return cub::DeviceHistogram::HistogramEven(workspace, bytes, x.p, bins.p, BIN_COUNT + 1, 0u, BIN_COUNT * BIN_WIDTH, (int)x.n, stream);
	});
	expect(bins.read() == want);
}

static void run_scan(const long *n) {
	numbers keys = new_keys(n[0]), want(n[0]);
	resident<unsigned> x(keys), sums(n[0]);
	time_calls(n[1], [&](void *workspace, size_t &bytes) { return cub::DeviceScan::ExclusiveSum(workspace, bytes, x.p, sums.p, (int)x.n, stream); });
	for (long i = 1; i < n[0]; i++) want[i] = want[i - 1] + keys[i - 1];
	expect(sums.read() == want);
}

struct is_low {
	__host__ __device__ bool operator()(unsigned key) const { return key < MIDDLE_KEY; }
};

static void run_filter(const long *n) {
	numbers keys = new_keys(n[0]), want;
	resident<unsigned> x(keys), kept(n[0]), count(1);
	time_calls(n[1], [&](void *workspace, size_t &bytes) { return cub::DeviceSelect::If(workspace, bytes, x.p, kept.p, count.p, (int)x.n, is_low(), stream); });
	std::copy_if(keys.begin(), keys.end(), std::back_inserter(want), is_low());
	expect(count.read()[0] == want.size() && std::equal(want.begin(), want.end(), kept.read().begin()));
}

// The check compares sums of scrambled keys, which no order changes.
static void run_sort(const long *n) {
	numbers keys = new_keys(n[0]);
	resident<unsigned> x(keys), sorted(n[0]);
	time_calls(1, [&](void *workspace, size_t &bytes) { return cub::DeviceRadixSort::SortKeys(workspace, bytes, x.p, sorted.p, (int)x.n, 0, 32, stream); });
	numbers got = sorted.read();
	uint64_t difference = 0;
	for (long i = 0; i < n[0]; i++) difference += scramble(got[i]) - scramble(keys[i]);
	expect(difference == 0 && std::is_sorted(got.begin(), got.end()));
}

int main(int argc, char **argv) {
	if (argc != 2) FAIL(USAGE, "usage: %s PROGRAM,...", argv[0]);
	stream = open_device();
	const program known[] = {
		{"ops-sum", 2, run_sum}, {"ops-histogram", 2, run_histogram}, {"ops-scan", 2, run_scan},
		{"ops-filter", 2, run_filter}, {"ops-sort", 1, run_sort}, {},
	};
	run_programs(argv[1], known);
}

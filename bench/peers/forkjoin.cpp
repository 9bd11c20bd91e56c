// Runs a fork-join program on Taskflow (-DTASKFLOW), oneTBB (-DTBB) or OpenMP (-fopenmp), and prints its cost.
//   fib N TIMES        a recursion that forks at every call
//   loop BLOCKS TIMES  adds one to each element of an array, in short blocks
//   rerun TASKS TIMES  runs a chain of empty tasks that has been built already, on Taskflow alone
// The first two libraries also run the patterns of graphs.c, for which this file builds their graphs.
#include <string>
#include <vector>

#include "peer.h"

static int threads() {
	const char *wanted = getenv("OMP_NUM_THREADS");
	if (!wanted) FAIL(USAGE, "set OMP_NUM_THREADS to the number of threads");
	return number(wanted, 1);
}

#if defined TASKFLOW
#include <taskflow/taskflow.hpp>
static const std::string version = tf::version();
static tf::Executor executor(threads());

static int fib_within(int n) {
	if (n < 2) return n;
	int x, y;
	tf::TaskGroup both = executor.task_group();
	both.silent_async([&] { x = fib_within(n - 1); });
	both.silent_async([&] { y = fib_within(n - 2); });
	both.corun();
	return x + y;
}

static int fib(int n) { return executor.async([n] { return fib_within(n); }).get(); }

template <class Body> static void each_block(int blocks, Body body) {
	tf::Taskflow flow;
	for (int i = 0; i < blocks; i++) flow.emplace([=] { body(i); });
	executor.run(flow).wait();
}

struct Graph {
	using Node = tf::Task;
	tf::Taskflow flow;
	template <class Body> Node add(Body body, const std::vector<Node> &after) {
		Node node = flow.emplace(body);
		for (Node pred : after) pred.precede(node);
		return node;
	}
	void run() { executor.run(flow).wait(); }
};
#elif defined TBB
#include <deque>
#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>
#include <tbb/version.h>
static const std::string version = TBB_runtime_version();
static tbb::global_control control(tbb::global_control::max_allowed_parallelism, threads());

static int fib(int n) {
	if (n < 2) return n;
	int x, y;
	tbb::task_group both;
	both.run([&] { x = fib(n - 1); });
	both.run([&] { y = fib(n - 2); });
	both.wait();
	return x + y;
}

template <class Body> static void each_block(int blocks, Body body) { tbb::parallel_for(0, blocks, body); }

struct Graph {
	using Signal = tbb::flow::continue_msg;
	using Node = tbb::flow::continue_node<Signal> *;
	tbb::flow::graph flow;
	std::deque<tbb::flow::continue_node<Signal>> nodes;
	std::vector<Node> sources;
	template <class Body> Node add(Body body, const std::vector<Node> &after) {
		Node node = &nodes.emplace_back(flow, [body](Signal) { body(); });
		for (Node pred : after) tbb::flow::make_edge(*pred, *node);
		if (after.empty()) sources.push_back(node);
		return node;
	}
	void run() {
		for (Node source : sources) source->try_put(Signal());
		flow.wait_for_all();
	}
};
#else
static const std::string version = "gcc " __VERSION__;

static int fib_within(int n) {
	if (n < 2) return n;
	int x, y;
#pragma omp task shared(x)
	x = fib_within(n - 1);
#pragma omp task shared(y)
	y = fib_within(n - 2);
#pragma omp taskwait
	return x + y;
}

static int fib(int n) {
	int result;
#pragma omp parallel num_threads(threads())
#pragma omp single
	result = fib_within(n);
	return result;
}

template <class Body> static void each_block(int blocks, Body body) {
#pragma omp parallel for
	for (int i = 0; i < blocks; i++) body(i);
}
#endif

#if defined TASKFLOW || defined TBB
// These libraries infer no dependencies, so each cell's last writer and its readers since are kept here.
struct History {
	std::vector<Graph::Node> writer, readers;
};
static std::vector<History> histories;
static Graph *graph;

extern "C" {
int graphs_main(int argc, char **argv);
void update_cell(int w, int n, const int *r);

const char *library_version() { return version.c_str(); }

// begin_graph frees the last graph, which is not timed.
void begin_graph(int cells) {
	histories.assign(cells, History());
	delete graph;
	graph = new Graph;
}

void add_to_graph(int w, int n, const int *r) {
	static std::vector<Graph::Node> after;
	struct { int w, n, r[3]; } task = {w, n, {}};
	after = histories[w].readers.empty() ? histories[w].writer : histories[w].readers;
	for (int i = 0; i < n; i++) {
		task.r[i] = r[i];
		after.insert(after.end(), histories[r[i]].writer.begin(), histories[r[i]].writer.end());
	}
	Graph::Node node = graph->add([task] { update_cell(task.w, task.n, task.r); }, after);
	for (int i = 0; i < n; i++) histories[r[i]].readers.push_back(node);
	histories[w].writer.assign(1, node);
	histories[w].readers.clear();
}

void run_built_graph() { graph->run(); }
}
#endif

// repeat calls once so many times to warm up and as often again, and returns the nanoseconds for each of the latter.
template <class Body> static double repeat(long times, Body once) {
	for (long i = 0; i < times; i++) once();
	double start = now();
	for (long i = 0; i < times; i++) once();
	return (now() - start) / times;
}

static double time_fib(int n, long times, uint64_t *checksum) {
	double before = 1, calls = 1;
	for (int i = 1; i < n; i++) {
		double next = before + calls + 1;
		before = calls;
		calls = next;
	}
	return repeat(times, [&] { *checksum = fib(n); }) / calls;
}

static double time_loop(int blocks, long times, uint64_t *checksum) {
	const long length = 1 << 15;
	std::vector<float> xs(blocks * length);
	float *first = xs.data();
	double cost = repeat(times, [&] {
		each_block(blocks, [=](int block) {
			for (long i = 0; i < length; i++) first[block * length + i]++;
		});
	});
	for (float x : xs) *checksum += (uint64_t)x;
	return cost;
}

#if defined TASKFLOW
static double time_rerun(int tasks, long times, uint64_t *checksum) {
	Graph chain;
	std::vector<Graph::Node> last;
	for (int i = 0; i < tasks; i++) last = {chain.add([=] { *checksum = *checksum * 31 + 1; }, last)};
	return repeat(times, [&] { chain.run(); }) / tasks;
}
#endif

int main(int argc, char **argv) {
	if (argc != 4) FAIL(USAGE, "usage: %s fib|loop|rerun SIZE TIMES", argv[0]);
	std::string program = argv[1];
	double (*measure)(int, long, uint64_t *) = program == "fib" ? time_fib : program == "loop" ? time_loop : nullptr;
#if defined TASKFLOW
	if (program == "rerun") measure = time_rerun;
#endif
#if defined TASKFLOW || defined TBB
	if (!measure) return graphs_main(argc, argv);
#endif
	if (!measure) FAIL(USAGE, "unknown program %s", argv[1]);
	uint64_t checksum = 0;
	double cost = measure(number(argv[2], 1), number(argv[3], 1), &checksum);
	sample("ns", cost, checksum, version.c_str());
}

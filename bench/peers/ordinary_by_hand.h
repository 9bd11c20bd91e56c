// The ordinary programs as calls to a driver. The file that includes this defines the type buffer,
// and the functions below for its driver. A lane is a stream or an in-order queue.
#include <pthread.h>

#include "ordinary.h"

enum { MOST_LANES = 256, STEPS = 20, PERIOD = 61 };
enum { AXPY, BOX, HEAT, SLOW, MIX0, KERNEL_COUNT = MIX0 + 4 };

// open_lanes makes sure that the first so many lanes exist, and finish waits for those.
static void open_lanes(long lanes);
static void finish(void);
// Every buffer has elements of four bytes. new_buffer copies them, and has ended when it returns.
static buffer new_buffer(const void *values, long n);
static void free_buffer(buffer b);
// upload does not wait, and download does.
static void upload(long lane, buffer to, const void *values, long n);
static void download(long lane, void *values, buffer from, long n);
// launch covers s.w by s.h by depth work-items with groups of 256, which are 64 by 4 if s.h is above 1.
static void launch(long lane, int kernel, buffer x, buffer y, scalars s, long depth);
// run_loop repeats a tiny kernel until what it counts has grown by the number given.
static void run_loop(const long *n);

static buffer filled(long n, float value) {
	float *values = repeated(n, value);
	buffer b = new_buffer(values, n);
	free(values);
	return b;
}

static void expect_and_free(buffer b, long n, float want) {
	float *got = repeated(n, -1);
	download(0, got, b, n);
	expect_all(got, n, want);
	free(got);
	free_buffer(b);
}

static void launch_span(long lane, int kernel, buffer x, buffer y, long from, long to) {
	scalars s = {1, 0, (unsigned)from, 0, (unsigned)(to - from), 1};
	launch(lane, kernel, x, y, s, 1);
}

static void use_lanes(long lanes) {
	if (lanes > MOST_LANES) FAIL(USAGE, "%s: there are at most %d lanes", running, MOST_LANES);
	open_lanes(lanes);
}

static void in_lanes(int kernel, long length, long lanes, long tasks) {
	use_lanes(lanes);
	buffer x = filled(length, 1), y[MOST_LANES];
	for (long lane = 0; lane < lanes; lane++) y[lane] = filled(length, 0);
	TIMED(tasks, for (long i = 0; i < tasks; i++) launch_span(i % lanes, kernel, x, y[i % lanes], 0, length));
	for (long lane = 0; lane < lanes; lane++) expect_and_free(y[lane], length, ROUNDS * share(tasks, lanes, lane));
	free_buffer(x);
	use_lanes(1);
}

static void run_axpy(const long *n) { in_lanes(AXPY, n[0], 1, n[1]); }
static void run_tiny(const long *n) { in_lanes(AXPY, TINY, n[0], n[1]); }
static void run_narrow(const long *n) { in_lanes(SLOW, TINY, n[0], n[1]); }

static void run_box(const long *n) {
	long length = n[0] * n[1] * n[2];
	buffer x = filled(length, 1), y = filled(length, 0);
	scalars s = {1, 0, 0, 0, (unsigned)n[2], (unsigned)n[1]};
	TIMED(10, for (int i = 0; i < 10; i++) launch(0, BOX, x, y, s, n[0]));
	expect_and_free(y, length, ROUNDS * 10);
	free_buffer(x);
}

static void run_blocks(const long *n) {
	long length = n[0], blocks = n[1];
	buffer x = filled(length, 1), y = filled(length, 0);
	TIMED(10, for (int i = 0; i < 10; i++) {
		for (long k = 0; k < blocks; k++) launch_span(0, AXPY, x, y, k * length / blocks, (k + 1) * length / blocks);
		launch_span(0, AXPY, x, y, 0, length);
	});
	expect_and_free(y, length, ROUNDS * 20);
	free_buffer(x);
}

static void run_mixed(const long *n) {
	long period = n[0], tasks = n[1], link = 0;
	unsigned values[TINY];
	buffer x[MIX_INPUTS], y = filled(TINY, 0);
	for (unsigned k = 0; k < MIX_INPUTS; k++) {
		for (unsigned i = 0; i < TINY; i++) values[i] = k * TINY + i;
		x[k] = new_buffer(values, TINY);
	}
	TIMED(tasks, for (long i = 0; i < tasks; i++) {
		draw d = draw_link(link++, period);
		scalars s = {0, d.by, 0, 0, TINY, 1};
		launch(0, MIX0 + d.kernel, x[d.input], y, s, 1);
	});
	download(0, values, y, TINY);
	expect_mixed(values, link, period);
	for (int k = 0; k < MIX_INPUTS; k++) free_buffer(x[k]);
	free_buffer(y);
}

static void run_read(const long *n) {
	long length = n[0], trips = n[1];
	buffer x = filled(length, 1), y = filled(length, 0);
	float *got = repeated(length, 0), want = 0;
	TIMED(trips, for (long i = 0; i < trips; i++) {
		launch_span(0, AXPY, x, y, 0, length);
		download(0, got, y, length);
		expect_all(got, 1, ++want);
	});
	expect_and_free(y, length, want);
	free_buffer(x);
	free(got);
}

// A client has a thread, a lane and a buffer of its own.
typedef struct {
	pthread_t thread;
	long lane, length, requests;
	buffer x, y;
	float *values;
} client;

static void *serve(void *argument) {
	client *c = (client *)argument;
	for (long i = 0; i < c->requests; i++) {
		upload(c->lane, c->y, c->values, c->length);
		launch_span(c->lane, AXPY, c->x, c->y, 0, c->length);
		download(c->lane, c->values, c->y, c->length);
	}
	return 0;
}

static void serve_all(client *clients, long count) {
	if (count == 1) {
		serve(clients);
		return;
	}
	for (long i = 0; i < count; i++) CHECK(pthread_create(&clients[i].thread, 0, serve, &clients[i]));
	for (long i = 0; i < count; i++) CHECK(pthread_join(clients[i].thread, 0));
}

static void run_requests(const long *n) {
	long length = n[0], count = n[1], each = n[2];
	use_lanes(count);
	buffer x = filled(length, 1);
	client clients[MOST_LANES];
	for (long i = 0; i < count; i++) {
		client c = {0, i, length, each, x, filled(length, 0), repeated(length, 0)};
		clients[i] = c;
	}
	TIMED(count * each, serve_all(clients, count));
	for (long i = 0; i < count; i++) {
		expect_all(clients[i].values, length, ROUNDS * each);
		free(clients[i].values);
		free_buffer(clients[i].y);
	}
	free_buffer(x);
	use_lanes(1);
}

// A plate's first values repeat every PERIOD points. The comment on expectPlate in Starling's side says how that checks it.
static float *new_plate(long rows, long columns) {
	float *plate = repeated(rows * columns, 0);
	for (long y = 0; y < least(rows, PERIOD); y++)
		for (long x = 0; x < columns; x++) plate[y * columns + x] = 1 + (y * 7 + x % PERIOD * (x % PERIOD)) % 64;
	for (long y = PERIOD; y < rows; y++) memcpy(plate + y * columns, plate + (y - PERIOD) * columns, columns * sizeof *plate);
	return plate;
}

enum { REACH = ROUNDS * STEPS + 1 };

static long small_side(long side) { return least(side, 2 * REACH + PERIOD + (side + PERIOD * REACH - 2 * REACH) % PERIOD); }

static long small_index(long i, long side) {
	if (i < REACH) return i;
	return i >= side - REACH ? i - side + small_side(side) : REACH + (i - REACH) % PERIOD;
}

static void expect_plate(const float *got, long rows, long columns) {
	long h = small_side(rows), w = small_side(columns);
	float *a = new_plate(h, w), *t = new_plate(h, w);
	for (int step = 0; step < ROUNDS * STEPS; step++) {
		for (long y = 1; y < h - 1; y++)
			for (long at = y * w + 1; at < y * w + w - 1; at++) t[at] = (a[at - w] + a[at + w] + a[at - 1] + a[at + 1] + a[at]) * 0.2f;
		float *written = t;
		t = a;
		a = written;
	}
	long *across = (long *)malloc(columns * sizeof *across);
	for (long x = 0; x < columns; x++) across[x] = small_index(x, columns);
	for (long y = 0; y < rows; y++) {
		const float *want = a + small_index(y, rows) * w;
		for (long x = 0; x < columns; x++)
			if (got[y * columns + x] != want[across[x]]) FAIL(1, "%s: the point in row %ld and column %ld is wrong", running, y, x);
	}
	free(across);
	free(a);
	free(t);
}

static void step_tiles(buffer from, buffer to, long rows, long columns, long tile) {
	for (long y = 1; y < rows - 1; y += tile)
		for (long x = 1; x < columns - 1; x += tile) {
			scalars s = {0, 0, (unsigned)(y * columns + x), (unsigned)columns, (unsigned)least(tile, columns - 1 - x), (unsigned)least(tile, rows - 1 - y)};
			launch(0, HEAT, from, to, s, 1);
		}
}

static void run_heat(const long *n) {
	long rows = n[0] + 2, columns = n[1] + 2, tile = n[2];
	float *plate = new_plate(rows, columns);
	buffer both[] = {new_buffer(plate, rows * columns), new_buffer(plate, rows * columns)};
	TIMED(STEPS, for (int i = 0; i < STEPS; i++) step_tiles(both[i % 2], both[1 - i % 2], rows, columns, tile));
	download(0, plate, both[0], rows * columns);
	expect_plate(plate, rows, columns);
	free(plate);
	free_buffer(both[0]);
	free_buffer(both[1]);
}

static void run_by_hand(char *list) {
	const program known[] = {
		{"axpy", 2, run_axpy}, {"box", 3, run_box}, {"heat", 3, run_heat}, {"blocks", 2, run_blocks},
		{"read", 2, run_read}, {"requests", 3, run_requests}, {"tiny", 2, run_tiny}, {"mixed", 2, run_mixed},
		{"narrow", 2, run_narrow}, {"loop", 1, run_loop}, {0, 0, 0},
	};
	use_lanes(1);
	run_programs(list, known);
}

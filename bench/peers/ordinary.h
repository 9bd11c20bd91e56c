// What every peer of the ordinary programs shares: the command line, the rounds, and the right results.
// A program is named as for "bench run ordinary", as in axpy:1000:10, and its figure has that name.
#pragma once
#include <malloc.h>

#include "peer.h"

enum { WARM_ROUNDS = 2, ROUNDS = 7, TINY = 256, MIX_INPUTS = 8 };

// Every kernel takes these scalars, and uses those that it needs.
#define SCALARS typedef struct { float a; unsigned by, at, stride, w, h; } scalars;
SCALARS

static const char *running;

// TIMED prints the microseconds that each round after the first few takes, over per. A round ends with finish().
#define TIMED(per, ...)                                                                                  \
	for (int round = 0; round < ROUNDS; round++) {                                                       \
		double start = now();                                                                            \
		__VA_ARGS__;                                                                                     \
		finish();                                                                                        \
		double took = (now() - start) / 1e3 / (per);                                                     \
		if (round >= WARM_ROUNDS) printf("{\"figures\":{\"%s\":%g},\"version\":\"%s\"}\n", running, took, version); \
	}

typedef struct {
	const char *name;
	int numbers;
	void (*run)(const long *numbers);
} program;

// run_programs runs each of a list with commas. The last of known has no name.
static void run_programs(char *list, const program *known) {
	// Freed memory is kept for the next program, since touching new pages would take most of the run.
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
	for (char *item; (item = strsep(&list, ","));) {
		char *whole = strdup(item), *name = strsep(&item, ":");
		long numbers[4];
		int count = 0;
		while (item && count < 4) numbers[count++] = number(strsep(&item, ":"), 1);
		const program *p = known;
		while (p->name && strcmp(p->name, name)) p++;
		if (!p->name || item || count != p->numbers) FAIL(USAGE, "there is no program %s", whole);
		running = whole;
		p->run(numbers);
		free(whole);
	}
}

static inline long least(long a, long b) { return a < b ? a : b; }

static inline float *repeated(long n, float value) {
	float *values = (float *)malloc(n * sizeof *values);
	CHECK(!values);
	for (long i = 0; i < n; i++) values[i] = value;
	return values;
}

static inline void expect_all(const float *got, long n, float want) {
	for (long i = 0; i < n; i++)
		if (got[i] != want) FAIL(1, "%s: element %ld is %g, not %g", running, i, got[i], want);
}

// share is how many of the tasks go to one of the lanes that take them in turn.
static inline long share(long tasks, long lanes, long lane) { return (tasks + lanes - 1 - lane) / lanes; }

// A draw chooses the kernel, the input and the scalar of one link of a mixed chain.
typedef struct { unsigned kernel, input, by; } draw;

// draw_link gives the same for every link that is a multiple of period further on.
static inline draw draw_link(long link, long period) {
	uint64_t bits = (uint64_t)(link % period + 1) * 0x9E3779B97F4A7C15u;
	bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15u;
	draw d = {(unsigned)(bits >> 62), (unsigned)(bits >> 59) % MIX_INPUTS, (unsigned)(bits >> 24)};
	return d;
}

// expect_mixed checks a chain that began with zeros, and whose input k holds k*TINY + i at i.
static inline void expect_mixed(const unsigned *got, long links, long period) {
	unsigned want[TINY] = {0};
	for (long link = 0; link < links; link++) {
		draw d = draw_link(link, period);
		for (unsigned i = 0; i < TINY; i++) {
			unsigned x = d.input * TINY + i, y = want[i];
			unsigned results[] = {y * 3 + x + d.by, y ^ (x + d.by), (y << 5 | y >> 27) + (x ^ d.by), (y - d.by) ^ x};
			want[i] = results[d.kernel];
		}
	}
	if (memcmp(got, want, sizeof want)) FAIL(1, "%s: the result differs from the serial loop's", running);
}

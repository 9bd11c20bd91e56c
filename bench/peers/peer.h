// What every peer shares: the clock, failing, and the line of JSON that is a sample.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// ABSENT is the exit status for a missing device or too few workers, which the harness reports as skipped.
enum { USAGE = 2, ABSENT = 77 };

#define FAIL(status, ...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(status))

#define CHECK(call)                                                   \
	do {                                                              \
		int code = (int)(call);                                       \
		if (code) FAIL(1, "%s:%d: status %d", __FILE__, __LINE__, code); \
	} while (0)

// now is in nanoseconds.
static inline double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

static inline long number(const char *text, long least) {
	char *end;
	long n = strtol(text, &end, 10);
	if (end == text || *end || n < least || n > INT32_MAX) FAIL(USAGE, "%s is not a number from %ld to %d", text, least, INT32_MAX);
	return n;
}

// either is 0 for the first word and 1 for the second.
static inline int either(const char *text, const char *first, const char *second) {
	if (strcmp(text, first) && strcmp(text, second)) FAIL(USAGE, "%s is neither %s nor %s", text, first, second);
	return !strcmp(text, second);
}

static inline void sample(const char *figure, double value, uint64_t checksum, const char *version) {
	printf("{\"figures\":{\"%s\":%g},\"checksum\":\"%016llx\",\"version\":\"%s\"}\n", figure, value, (unsigned long long)checksum, version);
}

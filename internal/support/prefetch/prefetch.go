// Package prefetch asks for cache lines ahead of their use.
//
// Records pass from the submitter's core to a worker's and back. Each line that changes
// hands costs 50 to 250 ns, which the next atomic instruction waits out in full.
// An address need not be valid, so it is a number and not a pointer.
package prefetch

// Line is the size of a cache line.
const Line = 64

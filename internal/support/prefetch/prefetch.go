// Package prefetch asks for cache lines ahead of their use.
//
// Tasks pass from the submitter's core to a worker's and back. Each cache line that moves
// between cores costs 50 to 250 ns, and the next atomic instruction waits for all of that.
// An address need not be valid, so it is a number and not a pointer.
package prefetch

// Line is the size of a cache line.
const Line = 64

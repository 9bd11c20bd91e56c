//go:build amd64 || arm64

package prefetch

// Write prefetches the cache lines of a range of memory, for writing.
func Write(address, bytes uintptr)

// Read prefetches the cache lines of a range of memory, for reading.
func Read(address, bytes uintptr)

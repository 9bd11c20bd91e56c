//go:build !linux

package coherence

// hostCapacity returns the size above which no system grants an allocation.
func hostCapacity() uint64 { return 1 << 46 }

//go:build !amd64 && !arm64

package prefetch

// Write does nothing on this processor.
func Write(_, _ uintptr) {}

// Read does nothing on this processor.
func Read(_, _ uintptr) {}

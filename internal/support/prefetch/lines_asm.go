//go:build amd64 || arm64

package prefetch

// Write asks for the lines that some bytes lie in, to change them.
func Write(address, bytes uintptr)

// Read asks for the lines that some bytes lie in, to read them.
func Read(address, bytes uintptr)

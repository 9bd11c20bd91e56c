package codelet

import (
	"strings"

	"github.com/starling-go/starling/internal/kernel/abi"
)

// ErrArgument marks a Go argument that does not fit its kernel parameter. The
// error around it names the kernel, the parameter and both types.
var ErrArgument = abi.ErrArgument

// BuildError reports a program that a compiler refused.
type BuildError struct {
	_ struct{}
	// Compiler names the compiler, such as "NVRTC 13.0".
	Compiler string
	// Log is what the compiler printed.
	Log string
}

// Error includes the whole log.
func (e *BuildError) Error() string {
	return "build failed in " + e.Compiler + ":\n" + strings.TrimSpace(e.Log)
}

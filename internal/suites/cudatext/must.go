package cudatext

import (
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cuda"
)

// MustCompile fails a test unless each codelet's Go kernel compiles. It skips the test if there is no compiler.
func MustCompile(t *testing.T, codelets ...codelet.Any) {
	t.Helper()
	probe := cuda.Program{Source: "__global__ void k() {}", Options: cuda.Options{Target: "sm_90"}}
	if _, err := probe.Build(""); err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	for _, c := range codelets {
		if _, err := Compile(c); err != nil {
			t.Error(err)
		}
	}
}

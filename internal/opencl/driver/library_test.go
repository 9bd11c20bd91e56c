package driver

import (
	"math/bits"
	"strings"
	"testing"
)

func TestMissingLoaderSaysWhatToInstall(t *testing.T) {
	if bits.UintSize != 64 {
		t.Skip("no loader is looked for")
	}
	err := bind([]string{"libstarling-absent.so"})
	for _, want := range []string{"libstarling-absent.so", "ocl-icd-libopencl1", "pocl-opencl-icd"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

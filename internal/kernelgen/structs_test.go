package kernelgen

import (
	"regexp"
	"testing"
)

// NVIDIA's OpenCL compiler never ended for some kernels that passed a struct straight from a buffer. Only a machine that has it could show that.
func TestAStructInDataIsPassedAsAValue(t *testing.T) {
	files, err := Generate(".", "./testdata/structs")
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range []string{`go_c128_of_c64\(\(\(void\)0, x_\.at`, `go_mul_c64\(\(\(void\)0, y_\.at\[i_\]\), \(\(void\)0, y_\.at`} {
		if !regexp.MustCompile(call).Match(files[0].Text) {
			t.Errorf("there is no %s in\n%s", call, files[0].Text)
		}
	}
}

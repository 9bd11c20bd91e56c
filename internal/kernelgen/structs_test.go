package kernelgen

import (
	"regexp"
	"testing"
)

// NVIDIA's OpenCL compiler never ends for some kernels that pass a struct straight from a buffer, and loses a literal that is all constants.
// Only a machine that has it could show that.
func TestStructsArePassedAsNVIDIANeeds(t *testing.T) {
	files, err := Generate(".", "./testdata/structs")
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range []string{`go_c128_of_c64\(\(\(void\)0, x_\.at`, `go_mul_c64\(\(\(void\)0, y_\.at\[i_\]\), \(\(void\)0, y_\.at`, `func_choose\(.*constant_array5_f32\(\)`} {
		if !regexp.MustCompile(call).Match(files[0].Text) {
			t.Errorf("there is no %s in\n%s", call, files[0].Text)
		}
	}
}

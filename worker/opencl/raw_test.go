package opencl

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/starling-go/starling/codelet"
)

func TestTwoRawOptionsInOneString(t *testing.T) {
	define := func(raw ...string) error {
		p := &Program{Source: "__kernel void k(__global int *x) {}", Options: Options{Raw: raw}}
		return codelet.New("k", Kernel[intsArgs]{Name: "k", Program: p}).Err()
	}
	for _, raw := range [][]string{
		{"-DTILE=16 -DWIDE"}, {"-D", "TILE=16\t-D WIDE"}, {"-DEMPTY= -UWIDE"}, {"-DOP=+ -DWIDE"}, {"-DN=f(1, -x) -cl-mad-enable"},
		{"-DS=\"a\" -w"}, {"-Iinclude -DWIDE"}, {"-I", "include -DWIDE"}, {"-w -DWIDE"},
	} {
		wantError(t, define(raw...), "a string of its own")
	}
	folder := filepath.Join(t.TempDir(), "headers -old")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, raw := range [][]string{
		{"-DN=n - m"}, {"-DN=4 -1"}, {"-DN=2 * -m"}, {"-DN=f(n -m)"}, {`-DS="a -DB"`}, {"-DT=unsigned int"}, {"-I", folder}, {"-I" + folder},
	} {
		if err := define(raw...); err != nil {
			t.Errorf("%q is refused: %v", raw, err)
		}
	}
}

package draw_test

import (
	"bytes"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/suites/randomkernel/draw"
)

// That the kernels compile, end and have no race is shown by running them, in the package above.

func TestASeedAlwaysGivesTheSameKernel(t *testing.T) {
	for seed := range 20 {
		if !maps.EqualFunc(files(t, seed), files(t, seed), bytes.Equal) {
			t.Errorf("seed %d gave two kernels", seed)
		}
	}
}

func TestKernelsUseTheWholeLanguage(t *testing.T) {
	var all []byte
	for seed := range 300 {
		for _, text := range files(t, seed) {
			all = append(all, text...)
		}
	}
	for pattern := range strings.FieldsSeq(`
		r\.Each\( r\.Each2 r\.Each3 r\.Groups\( r\.Groups2 r\.Groups3 par\.Items\( par\.Items2 par\.Items3
		par\.Add par\.Min par\.Max par\.Load par\.CompareAndSwap par\.Sum par\.Scan
		data\.Out data\.Reduce data\.Commute \[\]data\.In \.Row\( \.Value\( \.Origin\( Twin Serial Group\d+\( kernel\s\w+\n
		goto fallthrough default: break\s\w+\d continue\s\w+\d \}\selse\sif panic\( =\snil
		copy\( clear\( make\( new\( cap\( min\( complex\( imag\( &\^= <<= %= \.\.\.\) \+\n
		func\s\(\w+\s\* :=\sfunc \[T\slib lib\.K\d+Helper math\.FMA math\.Frexp bits\.Div bits\.RotateLeft uintptr\( threadIdx lib\.OrZero`) {
		if !regexp.MustCompile(pattern).Match(all) {
			t.Errorf("no kernel matches %s", pattern)
		}
	}
}

func files(t *testing.T, seed int) map[string][]byte {
	t.Helper()
	files, err := draw.Files(seed)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

package cuda

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

func TestDefinition(t *testing.T) {
	for want, k := range map[string]Kernel[struct{}]{
		"set one of Source, NVVM, PTX and Program": {Name: "k"},
		"Source and PTX: set only one":             {Name: "k", Source: "a", PTX: "b"},
		"NVVM and Program: set only one":           {Name: "k", NVVM: "a", Program: &Program{}},
		"kernel.ll is empty":                       {Name: "k", NVVM: " \r\n"},
		"kernel.ptx has a NUL byte":                {Name: "k", PTX: "a\x00"},
		"no Name":                                  {Source: "a"},
		"nothing to run":                           {Name: "k", Program: &Program{Source: "a", Options: Options{CXX: CXXOptions{SyntaxOnly: true}}}},
	} {
		wantError(t, codelet.New("c", k).Err(), "cuda kernel", want)
	}
	if err := codelet.New("c", Kernel[struct{}]{Name: "k", Source: "not compiled yet"}).Err(); err != nil {
		t.Error(err)
	}
}

func keyOf(t *testing.T, k Kernel[struct{}]) string {
	t.Helper()
	source, err := k.source()
	must(t, err)
	return source.Key()
}

func TestEqualProgramsShareAKey(t *testing.T) {
	listing := &Program{Source: "a", Instances: []string{"k<int, 2>", "k<float, 1>"}}
	with := func(o CXXOptions) *Program { return &Program{Source: "a", Options: Options{CXX: o}} }
	for name, pair := range map[string][2]Kernel[struct{}]{
		"line ends": {{Name: "a", Source: "a\nb"}, {Name: "b", Source: "\uFEFFa\r\nb"}},
		"shorthand": {{PTX: "a"}, {Program: &Program{PTX: "a"}}},
		"instances": {{Name: "k<int,2>", Program: listing}, {Name: "k<float, 1>", Program: listing}},
		"spelling": {
			{Program: with(CXXOptions{Defines: map[string]string{"B": "2", "A": ""}, LineInfo: true})},
			{Program: with(CXXOptions{Raw: []string{"-DA", "-D", "B=2", "-lineinfo"}})},
		},
	} {
		if keyOf(t, pair[0]) != keyOf(t, pair[1]) {
			t.Errorf("%s: the keys differ", name)
		}
	}
}

func TestEveryDifferenceChangesTheKey(t *testing.T) {
	const text = "#include <h.h>"
	folder := t.TempDir()
	onDisk := &Program{Source: text, Options: Options{CXX: CXXOptions{Raw: []string{"-I" + folder}}}}
	seen := map[string]int{}
	for i, k := range []Kernel[struct{}]{
		{Source: text}, {NVVM: text}, {PTX: text}, {Source: text, Name: "k<int>"}, {Source: text, Name: "k<char>"},
		{Program: onDisk}, {Program: onDisk},
		{Program: &Program{Source: text, Files: kernel.Files{Inline: map[string]string{"h.h": "inline"}}}},
		{Program: &Program{Source: text, Binaries: [][]byte{{1}}}},
		{Program: &Program{Source: text, Binaries: [][]byte{{2}}}},
		{Program: &Program{Source: text, Options: Options{Target: "sm_90"}}},
		{Program: &Program{Source: text, Options: Options{CXX: CXXOptions{Defines: map[string]string{"N": "1"}}}}},
		{Program: &Program{Source: text, Options: Options{CXX: CXXOptions{Defines: map[string]string{"N": "2"}}}}},
		{Program: &Program{Source: text, Options: Options{CXX: CXXOptions{PreIncludes: []string{"p.h"}}}}},
		{Program: &Program{Source: text, Options: Options{CXX: CXXOptions{FMA: Off}}}},
		{Program: &Program{Source: text, Options: Options{NVVM: NVVMOptions{FMA: Off}}}},
		{Program: &Program{Source: text, Options: Options{PTX: PTXOptions{FMA: Off}}}},
	} {
		must(t, os.WriteFile(filepath.Join(folder, "h.h"), fmt.Append(nil, i), 0o600))
		key := keyOf(t, k)
		if earlier, found := seen[key]; found {
			t.Errorf("kernels %d and %d share a key", earlier, i)
		}
		seen[key] = i
	}
}

func TestNoDeviceHasAReason(t *testing.T) {
	if found, err := devices(); (len(found) == 0) != (err != nil) {
		t.Errorf("got %d devices and the error %v", len(found), err)
	}
}

func TestParamBuffer(t *testing.T) {
	b := newParamBuffer([]int{2, 8})
	value := []byte{1, 2}
	if err := b.set([]device.Arg{{Value: value}, {Mem: 0x0403}}); err != nil {
		t.Fatal(err)
	}
	clear(value)
	if got := string(b.values[0]) + string(b.values[1]); got != "\x01\x02\x03\x04\x00\x00\x00\x00\x00\x00" {
		t.Errorf("the driver would read %q", got)
	}
	for _, args := range [][]device.Arg{{{Value: value}}, {{Mem: 1}, {Mem: 1}}, {{Value: value}, {Value: value}}} {
		if err := b.set(args); !errors.Is(err, abi.ErrArgument) {
			t.Errorf("%v gives %v", args, err)
		}
	}
}

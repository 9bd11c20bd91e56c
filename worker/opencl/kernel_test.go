package opencl

import (
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/kernel"
)

func TestBadDefinitions(t *testing.T) {
	type args struct{ N int32 }
	with := func(o Options) Kernel[args] {
		return Kernel[args]{Name: "k", Program: &Program{Source: kernels, Options: o}}
	}
	of := func(p Program) Kernel[args] { return Kernel[args]{Name: "k", Program: &p} }
	raw := func(words ...string) Kernel[args] { return with(Options{Raw: words}) }
	cycle, good := &Program{Source: kernels}, []*Program{{Source: kernels}}
	cycle.Parts = []*Program{{Parts: []*Program{cycle}}}
	files := fstest.MapFS{"blank.cl": {}}
	for want, k := range map[string]Kernel[args]{
		"it has no Program":  {Name: "k"},
		"Source is empty":    {Name: "k", Source: "\uFEFF \r\n\t"},
		"NUL byte on line 2": {Name: "k", Source: "// fine\r\n__kernel\x00"},
		"no Name":            {Source: kernels},
		"both a Source":      {Name: "k", Source: kernels, Program: good[0]},

		"no Source, Files.Names":     of(Program{}),
		"cannot read absent.cl":      of(Program{Files: kernel.Files{FS: files, Names: []string{"absent.cl"}}}),
		"blank.cl is empty":          of(Program{Files: kernel.Files{FS: files, Names: []string{"blank.cl"}}}),
		"part 2: the program is nil": of(Program{Parts: []*Program{good[0], nil}}),
		"a part of itself":           {Name: "k", Program: cycle},
		"binary 1 cannot be used":    of(Program{Binaries: [][]byte{nil}}),
		"Defines but no source":      of(Program{Parts: good, Options: Options{Defines: map[string]string{"N": "1"}}}),
		"-g is for compiling":        of(Program{Parts: good, Options: Options{Debug: true}}),

		`Language "CL9"`:     with(Options{Language: "CL9"}),
		"exclude each other": with(Options{NoWarnings: true, WarningsAsErrors: true}),
		"an accuracy":        with(Options{PreciseDivSqrt: true, FastMath: true}),
		"Language is set":    with(Options{Language: CL12, Raw: []string{"-cl-std=CL1.1"}}),
		"name of a macro":    with(Options{Defines: map[string]string{"1x": "1"}}),
		"one line":           with(Options{Defines: map[string]string{"X": "1\n2"}}),
		"opens a comment":    with(Options{Defines: map[string]string{"X": "1 /* one"}}),

		"raw option -D":   raw("-D"),
		"raw option -U":   raw("-U1"),
		"needs a path":    raw("-I"),
		"one word":        raw("-w 1"),
		"1.1 removed it":  raw("-cl-strict-aliasing"),
		"Program.Library": raw("-create-library"),
		"a library keeps": raw("-enable-link-options"),
		"could not see":   raw("-iquote", "."),
	} {
		wantError(t, codelet.New("c", k).Err(), "opencl kernel", want)
	}
	if err := codelet.New("c", Kernel[args]{Name: "k", Source: kernels}).Err(); err != nil {
		t.Errorf("a good definition: %v", err)
	}
}

func keyOf(t *testing.T, p Program) string {
	t.Helper()
	r, err := p.read()
	if err != nil {
		t.Fatal(err)
	}
	return r.Key()
}

// asOnWindows encodes text as UTF-16 with a byte order mark.
func asOnWindows(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestSourceSavedOnWindowsIsTheSame(t *testing.T) {
	const windows = "#define A \\\r\n1\r\n"
	for _, text := range []string{windows, "\uFEFF" + windows, asOnWindows(windows)} {
		if keyOf(t, Program{Source: text}) != keyOf(t, Program{Source: "#define A \\\n1\n"}) {
			t.Errorf("%q is another program", text)
		}
	}
}

func TestKeysDiffer(t *testing.T) {
	const text = `#include "a.h"`
	header := func(content string) kernel.Files { return kernel.Files{Inline: map[string]string{"a.h": content}} }
	seen := map[string]int{}
	for i, p := range []Program{
		{Source: text},
		{Source: text + " "},
		{Source: text, Files: header("1")},
		{Source: text, Files: header("2")},
		{Source: text, Options: Options{Defines: map[string]string{"N": "1"}}},
		{Source: text, Options: Options{Raw: []string{"-D", "N=2"}}},
		{Source: text, Options: Options{FastMath: true}},
		{Source: text, Options: Options{Raw: []string{"-g"}}},
		{Source: text, Parts: []*Program{{Source: "int f();"}}},
		{Source: text, Parts: []*Program{{Source: "int f();", Options: Options{FastMath: true}}}},
		{Parts: []*Program{{Source: text}}, Options: Options{FastMath: true}},
	} {
		key := keyOf(t, p)
		if earlier, found := seen[key]; found {
			t.Errorf("programs %d and %d share a key", earlier, i)
		}
		seen[key] = i
	}
}

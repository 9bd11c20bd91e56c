package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/runtime"
)

// TestMain lets the test binary be Starling's side, as the real one is.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "run" {
		main()
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bench(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := run(t.Context(), args, &out)
	return out.String(), err
}

// absent skips a test that lacks a peer, or fails it if STARLING_REQUIRE names peers.
func absent(t *testing.T, why string) {
	t.Helper()
	if slices.Contains(strings.Split(os.Getenv("STARLING_REQUIRE"), ","), "peers") {
		t.Fatal(why)
	}
	t.Skip(why)
}

func TestEverySuiteRunsAndIsDrawn(t *testing.T) {
	dir := t.TempDir()
	file, cores := filepath.Join(dir, "results.json"), fmt.Sprint(min(goruntime.NumCPU(), 2))
	if out, err := bench(t, "-cores", cores, "-size", "0.001", "-runs", "1", "-peers", dir, "-json", file); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	saved, err := load(file)
	must(t, err)
	if len(saved.Suites) != len(suites) {
		t.Fatalf("%d of %d suites were saved", len(saved.Suites), len(suites))
	}
	_, err = bench(t, "chart", file, dir)
	must(t, err)
	for _, s := range saved.Suites {
		t.Run(s.Name, func(t *testing.T) {
			for _, r := range s.Rows {
				for _, side := range r.Sides {
					if strings.Contains(side.Skipped, "NVIDIA GPU") || strings.Contains(side.Skipped, toolkit) {
						continue
					} else if !side.measured() {
						absent(t, side.Skipped)
					}
					checkDrawn(t, filepath.Join(dir, s.Name+".svg"), side.Name, digits(side.median()))
				}
			}
		})
	}
}

func checkDrawn(t *testing.T, path string, labels ...string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	var svg struct {
		Texts []string `xml:"text"`
	}
	must(t, xml.Unmarshal(text, &svg))
	for _, label := range labels {
		if !slices.Contains(svg.Texts, label) {
			t.Errorf("%s lacks %q", path, label)
		}
	}
}

// The suite that runs this needs a GPU, but Starling's side takes any device.
func TestTransferChecksum(t *testing.T) {
	t.Setenv("STARLING_CACHE", "off")
	const words, trips = 1000, 2
	var want uint64
	for i := range uint32(words) {
		want += uint64(^i+trips*i) * uint64(i+1)
	}
	for _, memory := range []string{"pageable", "locked"} {
		out, err := bench(t, "run", "-on", "opencl", "transfer", memory, fmt.Sprint(4*words), fmt.Sprint(trips-1))
		if errors.Is(err, runtime.ErrNoDevice) {
			absent(t, err.Error())
		}
		if err != nil || !strings.Contains(out, fmt.Sprintf("%016x", want)) {
			t.Errorf("%s memory gave %s (%v), want the checksum %016x", memory, out, err, want)
		}
	}
}

func TestABadPeerFailsTheRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for says, script := range map[string]string{
		"the checksums differ": `echo '{"figures":{"ns_per_task":1},"checksum":"0123456789abcdef"}'`,
		"out of luck":          `echo out of luck >&2; exit 1`,
		"printed no sample":    `true`,
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "serial-"+peers["serial"].digest()), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
		out, err := bench(t, "-size", "0.001", "-runs", "1", "-peers", dir, "stencil")
		if err == nil || !strings.Contains(out, says) || strings.Contains(out, "met (") {
			t.Errorf("%s gave %v:\n%s", script, err, out)
		}
	}
}

func TestAnAbsentPeerIsSkipped(t *testing.T) {
	t.Setenv("PATH", "")
	out, err := bench(t, "-size", "0.001", "-runs", "1", "-peers", t.TempDir(), "stencil")
	if err != nil || !strings.Contains(out, "skipped: install Debian's gcc") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

func TestVerdicts(t *testing.T) {
	sides := []side{{Name: "a", Samples: []float64{90, 1, 10}}, {Name: "b", Samples: []float64{30, 50}}, {Name: "c", Samples: []float64{8}}, {Name: "d"}}
	for _, c := range []struct {
		target target
		higher bool
		want   string
	}{
		{leads(4, "b"), false, "met (4×)"},
		{leads(1, "b", "c"), false, "MISSED (0.8×)"},
		{leads(1, "b", "c"), true, "MISSED (0.25×)"},
		{leads(1.2, "c"), true, "met (1.25×)"},
		{costsAtMost(1.3, "c"), false, "met (1.25×)"},
		{costsAtMost(1.2, "c"), false, "MISSED (1.25×)"},
		{atMost(10), false, "met (10)"},
		{atMost(9), false, "MISSED (10)"},
		{leads(1, "b", "d"), false, "not judged"},
	} {
		if got := c.target.verdict(row{Sides: sides, HigherIsBetter: c.higher}); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestCrossing(t *testing.T) {
	lengths := []float64{1, 4, 16}
	for want, efficiencies := range map[float64][]float64{8: {5, 25, 100}, 1: {60, 70, 80}, 16: {1, 2, 3}} {
		if got, inside := crossing(lengths, efficiencies); math.Abs(got-want) > 1e-9 || inside != (want == 8) {
			t.Errorf("%v gave %g, %t", efficiencies, got, inside)
		}
	}
}

func TestBadArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("main.go", []byte("package main\n"), 0o600))
	for args, says := range map[string]string{
		"abacus":                  `no suite "abacus"`,
		"-cores 0 empty":          "-cores must be",
		"-size NaN empty":         "-size above 0",
		"-fast":                   "-h lists",
		"chart main.go .":         "not saved results",
		"build abacus":            `no peer "abacus"`,
		"run":                     "name one of the benchmarks",
		"run graphs chain":        "takes 3 arguments",
		"run graphs ring 100 0":   `"ring" is not one of`,
		"run graphs chain many 0": `TASKS is "many"`,
		"-rows ( views":           "missing closing",
		"run ordinary axpy:10":    `no program "axpy:10"`,
		"run ordinary axpy:0:1":   "a number from 1",
		"run graphs stencil 5 0":  "at least 64",
	} {
		if err := run(t.Context(), strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}

func TestOutputsReplaceOnlyTheirOwnKind(t *testing.T) {
	t.Chdir(t.TempDir())
	const trace = `{"displayTimeUnit":"ns","otherData":{"format":"starling"}}`
	saved := results{Suites: []suiteResult{{Name: "empty", Rows: []row{{Sides: []side{{Name: "Starling", Samples: []float64{1}}}}}}}}
	for range 2 {
		must(t, saved.save("results.json"))
		for _, args := range []string{"chart results.json own", "run -cpuprofile cpu.prof graphs chain 100 0"} {
			must(t, run(t.Context(), strings.Fields(args), io.Discard))
		}
	}
	for _, args := range []string{"run -cpuprofile empty.svg graphs chain 100 0", "chart results.json .", "-json empty.svg -size 0.001 -runs 1 -peers . groups"} {
		must(t, os.WriteFile("empty.svg", []byte(trace), 0o600))
		err := run(t.Context(), strings.Fields(args), io.Discard)
		if left, _ := os.ReadFile("empty.svg"); err == nil || string(left) != trace {
			t.Errorf("%q gave %v, and left %.20q", args, err, left)
		}
	}
}

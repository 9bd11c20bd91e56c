package conformance

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/runtime"
)

// Oclgrind only prints what it finds, and follows each report with where.
var oclgrindReport = regexp.MustCompile(`(?m)^\s+(Kernel|Entity):\s|OCLGRIND FATAL ERROR`)

func (m machine) sanitizerComplains(output string) bool {
	if m.launcher != nil {
		return !strings.Contains(output, "ERROR SUMMARY: 0 errors")
	}
	return m.driver == testenv.Oclgrind && oclgrindReport.MatchString(output)
}

// sanitized leaves out the driver's error codes, which the runtime reads itself.
func sanitized(t *testing.T, m machine) machine {
	if _, err := exec.LookPath("compute-sanitizer"); err != nil && !testenv.InChild(t) {
		testenv.ComputeSanitizer.Missing(t, err)
	}
	m.launcher, m.settings, m.slow = []string{"compute-sanitizer", "--report-api-errors=no"}, []string{}, true
	return m
}

func TestKernelsUnderComputeSanitizer(t *testing.T) {
	for _, m := range []machine{cudaCXX, cudaNVVM, cudaPTX} {
		sanitized(t, m).run(t, func(t *testing.T, r rig) {
			for _, check := range []func(*testing.T, rig, string){
				checkLengths, checkStructByValue, checkRanges, checkHalos, checkChores, checkScratch, checkBuiltinReducers, checkReplay,
			} {
				check(t, r, r.devices[0])
			}
			runPrograms(t, r, smallShapes)
		})
	}
}

func TestTheSanitizersReportAStrayWrite(t *testing.T) {
	stray := func(t *testing.T, r rig) {
		overrun := define(r.sources, "fill", nil, func(_ fillArgs, l *codelet.Launch) { l.Range(1025) })
		g := r.rt.Group(t.Context())
		runtime.Submit(g, overrun, fillArgs{1, data.Temp[uint32](1024).Out()})
		t.Log(g.Wait()) // only compute-sanitizer stops the kernel
	}
	m := oclgrind
	m.strays = true
	m.run(t, stray)
	t.Run("compute-sanitizer", func(t *testing.T) {
		m := sanitized(t, cudaCXX)
		m.strays = true
		m.run(t, stray)
	})
}

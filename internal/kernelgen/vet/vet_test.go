package vet

import (
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
)

// Each line of the cases that has no "want" comment is correct, or is beyond what can be known, and must get no report.
// The checks run as one analyser, so that Starling is loaded once, and each message starts with its check's name.
func TestMistakes(t *testing.T) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	all := &analysis.Analyzer{Name: "all", Doc: "all", Requires: []*analysis.Analyzer{mistakes}}
	all.Run = func(pass *analysis.Pass) (any, error) {
		for _, check := range []string{groupsCheck, loansCheck, slicesCheck} {
			named := *pass
			named.Report = func(d analysis.Diagnostic) { pass.Reportf(d.Pos, "%s: %s", check, d.Message) }
			if _, err := reporter(check, "").Run(&named); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
	const cases = "./internal/kernelgen/vet/testdata/"
	analysistest.Run(t, root, all, cases+"groups", cases+"loans", cases+"plain")
}

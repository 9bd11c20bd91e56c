package precheck

import (
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
	"github.com/starling-go/starling/internal/kernelgen/lower"
	"github.com/starling-go/starling/internal/kernelgen/tidy"
)

func TestUsualLoopsGetOneCopyWhoseLoadsCanOverlap(t *testing.T) {
	program, err := load.Packages(".", "./testdata/usual")
	if err != nil {
		t.Fatal(err)
	}
	pkg := program.Roots[0]
	if len(pkg.Kernels()) == 0 {
		t.Fatal("there are no kernels")
	}
	for _, decl := range pkg.Kernels() {
		t.Run(decl.Name.Name, func(t *testing.T) {
			k, _ := lower.Kernel(program, lower.Instances(program, pkg, decl)[0])
			tidy.Kernel(k)
			ForDevices(k)
			tests := slices.DeleteFunc(slices.Collect(ir.Find[*ir.If](k.Body.Stmts())), func(s *ir.If) bool { return !s.Prechecks })
			if len(tests) != 1 || !tests[0].Then.MayPanic() {
				t.Fatalf("there are %d tests, want one that keeps the checked loop", len(tests))
			}
			copied := slices.Collect(tests[0].Else.Stmts())
			innermost := slices.IndexFunc(copied, ir.IsStreaming)
			if innermost < 0 || (ir.Body{copied[innermost]}).MayPanic() {
				t.Fatal("the copy has no streaming loop without checks")
			}
			if decl.Name.Name != "spmv" && ir.Has[*ir.If](tests[0].Else.Stmts()) {
				t.Error("the copy still has a branch")
			}
		})
	}
}

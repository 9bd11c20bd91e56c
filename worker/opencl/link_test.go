package opencl

import (
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
)

// Each part has its own meaning for "number" and "N".
func linkedParts() (caller, callee *Program) {
	caller = &Program{
		Source:  "typedef int number;\nint scale(int);\n__kernel void k(__global number *x) { x[0] = scale(N); }",
		Options: Options{Defines: map[string]string{"N": "3"}},
	}
	callee = &Program{
		Source:  "#warning from_callee\ntypedef long number;\nint scale(int n) { return n * N; }\n__kernel void wide(__global number *x) { x[0] = N; }",
		Options: Options{Defines: map[string]string{"N": "5"}},
	}
	return caller, callee
}

func (r *rig) wantSizes(out *Output, want map[string]int) {
	r.Helper()
	for _, k := range out.Kernels {
		if k.Params[0].Size != kernel.Known(want[k.Name]) {
			r.Errorf("kernel %s takes %+v, want %d bytes", k.Name, k.Params[0], want[k.Name])
		}
	}
	if len(out.Kernels) != len(want) {
		r.Errorf("the kernels are %+v, want %v", out.Kernels, want)
	}
}

func TestLink(t *testing.T) {
	inParallel(t, func(r *rig) {
		caller, callee := linkedParts()
		r.sub("parts", func(r *rig) {
			// The callee is needed twice, and linked once.
			p := &Program{Parts: []*Program{callee, caller, {Parts: []*Program{callee}}}, Options: Options{FiniteMath: true}}
			out := r.output(p.Build)
			r.wantSizes(out, map[string]int{"k": 4, "wide": 8})
			r.wantLog(out.Log, "from_callee")
			r.wantInts(&Program{Binaries: [][]byte{out.Binary}}, 15)
		})
		r.sub("an object and a library", func(r *rig) {
			obj, lib := r.output(caller.Compile), r.output(callee.Library)
			if len(obj.Kernels)+len(lib.Kernels) > 0 || obj.Device != r.deviceName() {
				r.Errorf("the reports are %+v and %+v", obj.Report, lib.Report)
			}
			p := &Program{Binaries: [][]byte{obj.Binary, lib.Binary}}
			r.wantSizes(r.output(p.Build), map[string]int{"k": 4, "wide": 8})
			r.wantInts(p, 15)

			_, err := (&Program{Parts: []*Program{callee}, Binaries: [][]byte{lib.Binary}}).Build(r.deviceName())
			wantError(r, err, "Source would be linked twice")
		})
		r.sub("a library of a library and a source that needs more", func(r *rig) {
			middle := &Program{Source: "int scale(int), last(int); int middle(int n) { return last(scale(n)); }", Binaries: [][]byte{r.output(callee.Library).Binary}}
			r.wantInts(&Program{
				Source:   "int middle(int); int last(int n) { return n + 1; } __kernel void k(__global int *x) { x[0] = middle(2); }",
				Binaries: [][]byte{r.output(middle.Library).Binary},
			}, 11)
		})
		r.sub("one text makes kernels of two types", func(r *rig) {
			of := func(cell string) *Program {
				return &Program{
					Source:  "typedef CELL cell;\n#define JOIN(a, b) a##b\n#define NAME(t) JOIN(fill_, t)\n__kernel void NAME(CELL)(__global cell *x) { x[0] = 1; }",
					Options: Options{Defines: map[string]string{"CELL": cell}},
				}
			}
			r.wantSizes(r.output((&Program{Parts: []*Program{of("short"), of("long")}}).Build), map[string]int{"fill_short": 2, "fill_long": 8})
		})
		r.sub("an undefined function is named", func(r *rig) {
			p := &Program{Source: "int absent(int), scale(int);\n__kernel void k(__global int *x) { x[0] = absent(scale(x[0])); }", Parts: []*Program{callee}}
			_, err := p.Build(r.deviceName())
			if r.wantRefusal(err, r.linkerNames("absent")); strings.Contains(err.Error(), "scale") {
				r.Errorf("a function that is defined is blamed: %v", err)
			}
		})
		r.sub("a function that is defined twice is named", func(r *rig) {
			_, err := (&Program{Source: "int scale(int n) { return n; }", Parts: []*Program{callee}}).Build(r.deviceName())
			r.wantRefusal(err, r.linkerNames("scale"))
		})
		r.sub("a mistake in a part", func(r *rig) {
			_, err := (&Program{Parts: []*Program{caller, {Files: filesOf(map[string]string{"bad.cl": "\nnonsense;;("}, "bad.cl")}}}).Build(r.deviceName())
			r.wantRefusal(err, "bad.cl:2:")
		})
	})
}

// linkerNames returns what the log of a link that fails because of a function must have.
func (r *rig) linkerNames(function string) string {
	if r.is(nvidia) {
		return "look for a function"
	}
	return function
}

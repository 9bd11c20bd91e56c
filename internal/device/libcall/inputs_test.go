package libcall_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/runtime"
)

func TestAFunctionThatWritesItsInFailsAndHarmsNobody(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		g, c := r.runtime(runtime.Config{}).Group(r.Context()), r.codelet(nil)
		table := data.Clone([]uint32{1, 2}, data.Name("table"))
		overwrite := func(c call, a args) error { return r.fill(c, c.Mem(a.From), 9, 2) }
		read := func(c call, a args) error { return r.copy(c, c.Mem(a.To), c.Mem(a.From), 2) }
		for range 40 { // once caught, it is never trusted
			got := []uint32{0, 0}
			runtime.Submit(g, c, args{table.In(), data.Clone(got).InOut(), overwrite})
			runtime.Submit(g, c, args{table.In(), data.Wrap(got).InOut(), read})
			if err := g.Wait(); err == nil || !strings.Contains(err.Error(), `changed data "table"`) || !slices.Equal(got, []uint32{1, 2}) {
				r.Fatalf("the next task read %v, and the error is %v", got, err)
			}
		}
	})
}

func TestAFunctionThatLeavesItsInAloneGetsACopyOnlyAtFirst(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		if copies := r.copiesOfAnIn(r.codelet(nil)); copies != 16 {
			r.Errorf("%d calls of 20 got a copy, want 16", copies)
		}
	})
}

func TestATrustedFunctionNeverGetsACopy(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		definition := r.impl(nil).Definition()
		spec.Impl[args](definition).Trust()
		if copies := r.copiesOfAnIn(codelet.New("trusted", definition)); copies != 0 {
			r.Errorf("%d calls of 20 got a copy", copies)
		}
	})
}

// copiesOfAnIn returns how many of a function's first 20 calls get a copy of their In.
func (r rig) copiesOfAnIn(c *codelet.Codelet[args]) int {
	g := r.runtime(runtime.Config{}).Group(r.Context())
	table, other := data.Clone([]uint32{1}), data.Clone([]uint32{2})
	var given []uintptr
	for range 20 {
		runtime.Submit(g, c, args{table.In(), other.InOut(), func(c call, a args) error {
			given = append(given, c.Mem(a.From))
			return nil
		}})
		r.ok(g.Wait())
	}
	var own uintptr
	runtime.Submit(g, c, args{other.In(), table.InOut(), func(c call, a args) error {
		own = c.Mem(a.To)
		return nil
	}})
	r.ok(g.Wait())
	return len(slices.DeleteFunc(given, func(mem uintptr) bool { return mem == own }))
}

package compile

import (
	"cmp"

	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/ptx"
)

// Cooperation is how much a kernel depends on a cooperative launch, in which all its blocks are resident at once.
type Cooperation uint8

// The degrees of Cooperation.
const (
	// Independent blocks take an ordinary launch.
	Independent Cooperation = iota
	// Aware code looks for the grid's barrier and can do without it, as in is_valid(), or in a debug build of any this_grid().
	Aware
	// Synchronised code also waits for other blocks, as grid.sync() does, and faults if the grid has no barrier.
	Synchronised
)

// Launch is what a kernel needs of its launches, besides a size of block.
type Launch struct {
	Cooperation Cooperation
	// CountsClusters says that the driver takes a grid as a number of clusters.
	CountsClusters bool
	// Cluster and NeedsClusters are as in cubin.Routine, for a check that has no driver to ask.
	Cluster       [3]int
	NeedsClusters bool
}

// Launches has the Launch of each kernel, by symbol. It reads the code itself, so it holds for every form of program.
func (a *Artefact) Launches() (map[string]Launch, error) {
	launches := map[string]Launch{}
	add := func(routines map[string]*cubin.Routine) {
		reads := callersOf(routines, func(r *cubin.Routine) bool { return r.ReadsWorkspace })
		waits := callersOf(routines, func(r *cubin.Routine) bool { return r.Acquires })
		for _, k := range a.Kernels {
			l := launches[k.Symbol]
			if reads[k.Symbol] && waits[k.Symbol] {
				l.Cooperation = Synchronised
			} else if reads[k.Symbol] {
				l.Cooperation = max(l.Cooperation, Aware)
			}
			if own := routines[k.Symbol]; own != nil {
				l.CountsClusters = l.CountsClusters || own.CountsClusters
				l.NeedsClusters = l.NeedsClusters || own.NeedsClusters
				l.Cluster = cmp.Or(l.Cluster, own.Cluster)
			}
			launches[k.Symbol] = l
		}
	}
	if a.Cubin != nil {
		routines, err := cubin.Routines(a.Cubin)
		if err != nil {
			return nil, err
		}
		add(routines)
	}
	if ptx.MayNeedSpecialLaunch(a.PTX) { // PTX is documented, so it also serves for a cubin of an architecture that is yet to come
		add(ptx.Routines(a.PTX))
	}
	return launches, nil
}

// callersOf returns the routines that have a property, and those that may call one, however indirectly.
func callersOf(routines map[string]*cubin.Routine, has func(*cubin.Routine) bool) map[string]bool {
	callers := map[string][]string{}
	var pending []string
	for symbol, r := range routines {
		for _, callee := range r.Calls {
			callers[callee] = append(callers[callee], symbol)
		}
		if has(r) {
			pending = append(pending, symbol)
		}
	}
	found := map[string]bool{}
	for len(pending) > 0 {
		symbol := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !found[symbol] {
			found[symbol] = true
			pending = append(pending, callers[symbol]...)
		}
	}
	return found
}

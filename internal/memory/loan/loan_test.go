package loan

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/starling-go/starling/internal/memory/box"
)

type held struct {
	Loan
	start, end uintptr
	writes     bool
}

func TestTableAgreesWithAList(t *testing.T) {
	for seed := range uint64(20) {
		random, table := rand.New(rand.NewPCG(seed, 0)), NewTable(1+int(seed%5))
		var live []*held
		allowed := func(h *held, writes bool) bool {
			return !slices.ContainsFunc(live, func(o *held) bool {
				return o != h && o.start < h.end && h.start < o.end && (writes || o.writes)
			})
		}
		for step := range 2000 {
			at := random.IntN(len(live) + 1)
			switch roll := random.IntN(5); {
			case roll < 3 || at == len(live):
				// Coarse positions make equal and adjacent stretches common.
				h := &held{start: uintptr(random.IntN(1000)) << 10, writes: roll == 0}
				h.end = h.start + 1<<(10+random.IntN(8))
				granted := h.Take(table, h.start, h.end-h.start, h.writes)
				if granted != allowed(h, h.writes) {
					t.Fatalf("seed %d, step %d: Take gave %v", seed, step, granted)
				}
				if granted {
					live = append(live, h)
				}
			case roll == 3:
				h := live[at]
				if h.writes = h.Upgrade(); h.writes != allowed(h, true) {
					t.Fatalf("seed %d, step %d: Upgrade gave %v", seed, step, h.writes)
				}
			default:
				live[at].Return()
				live = slices.Delete(live, at, at+1)
			}
		}
	}
}

func TestASmallAndALargeLoanNeverBothWin(t *testing.T) {
	table := NewTable(4)
	var (
		holders atomic.Int32
		rivals  sync.WaitGroup
	)
	for _, size := range []uintptr{8, maxSmall, maxSmall + 1, 1 << 20} {
		rivals.Go(func() {
			for range 20000 {
				var l Loan
				if !l.Take(table, 1<<largeShift-4, size, true) {
					continue
				}
				if holders.Add(1) > 1 {
					t.Error("two overlapping loans are held")
				}
				holders.Add(-1)
				l.Return()
			}
		})
	}
	rivals.Wait()
}

func TestLoansWithGapsAgreeWithAMapOfBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		table, lent := NewTable(1), map[int]bool{}
		for range 12 {
			start := random.IntN(120)
			layout := box.Layout{Size: [3]int{1 + random.IntN(2), 1 + random.IntN(3), 1 + random.IntN(4)}, RowStride: 16 + 4*random.IntN(1+trial%3)}
			layout.PlaneStride = 3*layout.RowStride + random.IntN(1+trial%2)
			var bytes []int
			for at, n := range layout.Runs() {
				for i := range n {
					bytes = append(bytes, start+at+i)
				}
			}
			free := !slices.ContainsFunc(bytes, func(at int) bool { return lent[at] })
			if granted := new(Loan).TakeLayout(table, uintptr(start), layout, true); granted != free {
				t.Fatalf("trial %d: %+v at %d gave %v", trial, layout, start, granted)
			}
			for _, at := range bytes {
				lent[at] = lent[at] || free
			}
		}
	}
}

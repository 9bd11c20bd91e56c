package loan

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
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
				if !l.Take(table, 1<<14-4, size, true) {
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

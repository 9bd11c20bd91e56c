package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type item struct{ owner, rank, arrival int }

func (i item) task() *Task {
	return &Task{Priority: int64(i.rank), ID: uint64(i.arrival), chunk: &Chunk{owner: uint64(i.owner)}}
}

func highest(items []item) item {
	return slices.MaxFunc(items, func(a, b item) int { return a.rank - b.rank })
}

func TestQueueYieldsByRankAndThenBySubmission(t *testing.T) {
	for _, owners := range []int{1, 2, 30} {
		var (
			q       Queue[item]
			waiting []item
		)
		random, pops := rand.New(rand.NewPCG(1, 0)), 0
		for arrival := range 2000 {
			if len(waiting) == 0 || random.IntN(19) < 10 {
				next := item{random.IntN(owners), random.IntN(7) - 3, arrival}
				q.Push(next, next.task())
				waiting = append(waiting, next)
				continue
			}
			top := highest(waiting)
			if q.Len() != len(waiting) || q.TopRank() != top.task().Rank() {
				t.Fatalf("the queue has %d items up to rank %d, want %v", q.Len(), q.TopRank(), waiting)
			}
			got := q.Pop()
			own := slices.DeleteFunc(slices.Clone(waiting), func(i item) bool { return i.owner != got.owner })
			if pops++; got != highest(own) || got.rank != top.rank && pops%FairShare != 0 {
				t.Fatalf("got %v of %v", got, waiting)
			}
			waiting = slices.DeleteFunc(waiting, func(i item) bool { return i == got })
		}
		if len(q.byOwner) > len(q.subqueues)+1 {
			t.Errorf("%d owners are remembered for %d lines", len(q.byOwner), len(q.subqueues))
		}
	}
}

func TestQueueStarvesNoOwner(t *testing.T) {
	for rank, patience := range []int{2, FairShare} {
		var q Queue[item]
		for _, i := range append(slices.Repeat([]item{{owner: 1, rank: rank}}, 100), item{owner: 2}) {
			q.Push(i, i.task())
		}
		pops := 1
		for q.Pop().owner != 2 {
			pops++
		}
		if pops != patience {
			t.Errorf("behind rank %d, the second owner got item %d, want %d", rank, pops, patience)
		}
	}
}

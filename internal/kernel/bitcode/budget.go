package bitcode

import "errors"

// budget bounds the memory and time that a stream may cost, in bytes or steps. A few bits can
// stand for a long record, type or name that came earlier, so its own size is no bound.
type budget struct{ left int64 }

var errCostly = errors.New("it unpacks to far more than its size")

// newBudget allows several times what a compiler's output of this size needs.
func newBudget(size int) *budget { return &budget{min(1<<20+128*int64(size), 4<<30)} }

// spend takes cost from the budget, and reports whether there was enough. A spent budget stays spent.
func (b *budget) spend(cost int) bool {
	b.left -= int64(cost)
	return !b.spent()
}

func (b *budget) spent() bool { return b.left < 0 }

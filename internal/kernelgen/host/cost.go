package host

import "github.com/starling-go/starling/internal/kernelgen/ir"

const libraryCost, mostCost = 20, 1 << 30

// costs has what generated.Loop calls Cost, for the functions that it has been worked out for. 0 is unbounded.
type costs map[*ir.Func]int

func (c costs) of(body ir.Body) int {
	total := 1
	for _, s := range body {
		inner := c.ofInner(s)
		if inner == 0 {
			return 0
		}
		total += inner
		for _, e := range s.Parts().Exprs {
			total += operationsIn(*e)
		}
	}
	return min(total, mostCost)
}

// ofInner returns the cost of a statement without its own expressions.
func (c costs) ofInner(s ir.Stmt) int {
	switch s := s.(type) {
	case *ir.Loop, *ir.Copy, *ir.Fold:
		return 0
	case *ir.Call:
		if _, known := c[s.Func]; !known {
			c[s.Func] = c.of(s.Func.Body)
		}
		return c[s.Func]
	case *ir.Count:
		return repeated(c.of(s.Body), s.To)
	case *ir.Parallel:
		return repeated(c.of(s.Body), s.Counts...)
	}
	costliest := 1
	for _, body := range s.Parts().Bodies {
		cost := c.of(*body)
		if cost == 0 {
			return 0
		}
		costliest = max(costliest, cost)
	}
	return costliest
}

func repeated(cost int, counts ...*ir.Expr) int {
	for _, count := range counts {
		if count.Op != ir.Const || uint64(count.Int) > mostCost {
			return 0
		}
		cost = min(cost*max(1, int(count.Int)), mostCost)
	}
	return cost
}

func operationsIn(e *ir.Expr) int {
	const bytesPerOperation = 16
	operations := e.Type.Size / bytesPerOperation
	e.Visit(func(part *ir.Expr) {
		if part.Op == ir.Library {
			operations += libraryCost
		}
		operations += min(1, len(part.Args))
	})
	return operations
}

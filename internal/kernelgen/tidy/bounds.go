package tidy

import (
	"math"
	"math/big"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// prover removes the checks that cannot fail. A compiler would find many of them, but only here can
// that spare a group its votes, and let a check be hoisted on the cores. It reasons only about variables that never change.
type prover struct {
	changing ir.Roots
	// definitions has the variables whose value is made from others that never change.
	definitions ir.Definitions
	ranges      map[*ir.Var]interval
	// passed has the Keys of the conditions that are false wherever the statement in hand runs.
	passed map[string]bool
	// assignedOnce has the variables that could be a loop's counter, and starts their first values.
	assignedOnce ir.Roots
	starts       map[*ir.Var]interval
}

func removeChecks(body ir.Body) ir.Body {
	p := &prover{
		changing: newPass(body).changing, definitions: ir.Definitions{}, ranges: map[*ir.Var]interval{}, passed: map[string]bool{},
		assignedOnce: assignedOnce(body), starts: map[*ir.Var]interval{},
	}
	return p.body(body, nil)
}

// body works on a body in which some conditions are false.
func (p *prover) body(body ir.Body, untrue []*ir.Expr) (kept ir.Body) {
	var learned []string
	isNew := func(condition *ir.Expr) bool {
		if !p.isFixed(condition) {
			return true
		}
		key := p.definitions.Resolve(condition).WithoutSlices().Key()
		if p.passed[key] {
			return false
		}
		p.passed[key], learned = true, append(learned, key)
		return true
	}
	for _, condition := range untrue {
		isNew(condition)
	}
	for _, s := range body {
		if check, is := s.(*ir.Check); !is || check.Fails.Op == ir.Const || !p.isFalse(check.Fails) && isNew(check.Fails) {
			p.stmt(s)
			kept = append(kept, s)
		}
		if guard, is := s.(*ir.If); is && leaves(guard.Then) {
			for _, condition := range p.checksPassed(guard.Cond, false) {
				isNew(condition)
			}
		}
	}
	for _, key := range learned {
		delete(p.passed, key)
	}
	return kept
}

func (p *prover) stmt(s ir.Stmt) {
	var untrue []*ir.Expr
	switch s := s.(type) {
	case *ir.Declare:
		if !p.changing[s.Var] && s.Var.Type.IsInteger() {
			p.ranges[s.Var] = p.rangeOf(s.Value)
		}
		if !p.changing[s.Var] && p.isFixed(s.Value) {
			p.definitions[s.Var] = s.Value
		}
		if p.assignedOnce[s.Var] && s.Var.Type.IsInteger() {
			p.starts[s.Var] = p.rangeOf(s.Value)
		}
	case *ir.Loop:
		if step := p.stepOf(s); step != nil {
			p.countedLoop(s, step)
			return
		}
	case *ir.If:
		s.Then = p.body(s.Then, p.checksPassed(s.Cond, true))
		s.Else = p.body(s.Else, p.checksPassed(s.Cond, false))
		return
	case *ir.Count:
		untrue = append(untrue, p.index(s.Index, s.To))
	case *ir.Parallel:
		for i, index := range s.Indices {
			untrue = append(untrue, p.index(index, s.Counts[i]))
		}
	}
	for _, inner := range s.Parts().Bodies {
		*inner = p.body(*inner, untrue)
	}
}

// index notes the range of a loop's index, and returns the check that it passes.
func (p *prover) index(index *ir.Var, count *ir.Expr) *ir.Expr {
	p.ranges[index] = interval{new(big.Int), new(big.Int).Sub(p.rangeOf(count).high, big.NewInt(1))}.orWhole(index.Type)
	return ir.Test(ir.NotBelow, ir.Use(index), count)
}

// isFixed reports whether an expression has the same value wherever it can be evaluated.
func (p *prover) isFixed(e *ir.Expr) bool {
	return e.All(func(part *ir.Expr) bool {
		return !p.changing[part.Var] && part.Op != ir.Deref && (part.Op != ir.Index || part.IsMember())
	})
}

func (p *prover) isFalse(condition *ir.Expr) bool {
	if len(condition.Args) != 2 || !condition.Args[0].Type.IsInteger() {
		return false
	}
	x, y := p.rangeOf(condition.Args[0]), p.rangeOf(condition.Args[1])
	switch condition.Op {
	case ir.NotBelow:
		return x.low.Sign() >= 0 && x.high.Cmp(y.low) < 0
	case ir.Above:
		return x.low.Sign() >= 0 && x.high.Cmp(y.low) <= 0
	case ir.Less:
		return x.low.Cmp(y.high) >= 0
	case ir.Equal:
		return x.high.Cmp(y.low) < 0 || x.low.Cmp(y.high) > 0
	default:
		return false
	}
}

// mostBytes is more than any machine can address.
const mostBytes = 1 << 58

// interval is the integers from low to high.
type interval struct{ low, high *big.Int }

func wholeRange(t *ir.Type) interval {
	high, low := new(big.Int).SetUint64(math.MaxUint64>>(64-t.Bits())), new(big.Int)
	if t.Kind == ir.Int {
		high.Rsh(high, 1)
		low.Not(high)
	}
	return interval{low, high}
}

// orWhole returns the range of a result of some type, which may have wrapped.
func (i interval) orWhole(t *ir.Type) interval {
	whole := wholeRange(t)
	if i.low.Cmp(whole.low) < 0 || i.high.Cmp(whole.high) > 0 || i.low.Cmp(i.high) > 0 {
		return whole
	}
	return i
}

func (p *prover) rangeOf(e *ir.Expr) interval {
	switch {
	case e.Op == ir.Const && e.Type.Kind == ir.Uint:
		return interval{new(big.Int).SetUint64(uint64(e.Int)), new(big.Int).SetUint64(uint64(e.Int))}
	case e.Op == ir.Const:
		return interval{big.NewInt(e.Int), big.NewInt(e.Int)}
	case e.Op == ir.Variable && p.ranges[e.Var].low != nil:
		return p.ranges[e.Var]
	case e.Op == ir.Len && e.Args[0].Type.Kind == ir.Slice && e.Args[0].Type.Elem.Size > 0:
		return interval{new(big.Int), big.NewInt(mostBytes)}
	case e.Op == ir.Len || e.Op == ir.Cap || e.Op == ir.Property:
		return interval{new(big.Int), big.NewInt(math.MaxInt64)}
	case e.Op == ir.Convert && e.Args[0].Type.IsInteger():
		return p.rangeOf(e.Args[0]).orWhole(e.Type)
	case len(e.Args) == 2 && e.Args[0].Type.IsInteger() && e.Args[1].Type.IsInteger():
		if result, known := combine(e.Op, p.rangeOf(e.Args[0]), p.rangeOf(e.Args[1])); known {
			return result.orWhole(e.Type)
		}
	}
	return wholeRange(e.Type)
}

func combine(op ir.Op, x, y interval) (result interval, known bool) {
	natural := x.low.Sign() >= 0 && y.low.Sign() >= 0
	switch {
	case op == ir.Add:
		return interval{new(big.Int).Add(x.low, y.low), new(big.Int).Add(x.high, y.high)}, true
	case op == ir.Sub:
		return interval{new(big.Int).Sub(x.low, y.high), new(big.Int).Sub(x.high, y.low)}, true
	case op == ir.Mul && natural:
		return interval{new(big.Int).Mul(x.low, y.low), new(big.Int).Mul(x.high, y.high)}, true
	case op == ir.Div && natural && y.low.Sign() > 0:
		return interval{new(big.Int), new(big.Int).Quo(x.high, y.low)}, true
	case op == ir.Rem && natural:
		return interval{new(big.Int), new(big.Int).Sub(y.high, big.NewInt(1))}, true
	case op == ir.And && y.low.Sign() >= 0:
		return interval{new(big.Int), y.high}, true
	case op == ir.Shr && natural && y.low.BitLen() < 8:
		return interval{new(big.Int), new(big.Int).Rsh(x.high, uint(y.low.Int64()))}, true
	case op == ir.Min:
		return interval{least(x.low, y.low), least(x.high, y.high)}, true
	case op == ir.Max:
		return interval{greatest(x.low, y.low), greatest(x.high, y.high)}, true
	}
	return interval{}, false
}

func least(x, y *big.Int) *big.Int    { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) }
func greatest(x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

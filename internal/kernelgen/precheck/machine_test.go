package precheck

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// machine runs statements whose variables are integers and bools. Every slice has the same length, and element i is i × 3 % 11.
type machine struct {
	values map[*ir.Var]int64
	length int64
	// turnsLeft ends a run that would be too long to wait for.
	turnsLeft int
	// outcome is empty until the run ends.
	outcome string
	// copiedTurns counts those of loops that were run as copies.
	copiedTurns int
	inCopy      bool
}

const tooLong, outside = "too long", "read outside the slice"

func run(body ir.Body, values map[*ir.Var]int64, length int64, turns int) *machine {
	m := &machine{values: maps.Clone(values), length: length, turnsLeft: turns}
	m.body(body)
	return m
}

// body returns the jump that leaves it, or nil.
func (m *machine) body(body ir.Body) *ir.Jump {
	for _, s := range body {
		if jump := m.stmt(s); jump != nil || m.outcome != "" {
			return jump
		}
	}
	return nil
}

func (m *machine) end(outcome string) {
	if m.outcome == "" {
		m.outcome = outcome
	}
}

func (m *machine) stmt(s ir.Stmt) *ir.Jump {
	switch s := s.(type) {
	case *ir.Declare:
		m.values[s.Var] = m.value(s.Value)
	case *ir.Assign:
		m.values[s.To.Var] = m.value(s.Value)
	case *ir.Check:
		if m.value(s.Fails) != 0 {
			m.end("panic at " + s.Site.Text)
		}
	case *ir.Return:
		m.end(fmt.Sprint("return ", m.value(s.Values[0])))
	case *ir.Jump:
		return s
	case *ir.If:
		return m.choose(s)
	case *ir.Block:
		if jump := m.body(s.Body); jump != nil && jump.Label != s.Label {
			return jump
		}
	case *ir.Loop:
		return m.loop(s.Label, s.Body, func() bool { return m.value(s.Cond) != 0 })
	case *ir.Count:
		next, to := int64(0), ir.Integer(s.To.Type, m.value(s.To))
		return m.loop(s.Label, s.Body, func() bool {
			m.values[s.Index] = next
			next++
			return m.value(ir.Test(ir.Less, ir.Use(s.Index), to)) != 0
		})
	}
	return nil
}

func (m *machine) choose(s *ir.If) *ir.Jump {
	if m.value(s.Cond) != 0 {
		return m.body(s.Then)
	}
	if s.Prechecks {
		m.inCopy = true
		defer func() { m.inCopy = false }()
	}
	return m.body(s.Else)
}

func (m *machine) loop(label *ir.Label, body ir.Body, goesOn func() bool) *ir.Jump {
	for m.outcome == "" && goesOn() {
		m.turnsLeft--
		if m.turnsLeft < 0 {
			m.end(tooLong)
		}
		if m.inCopy {
			m.copiedTurns++
		}
		switch jump := m.body(body); {
		case jump == nil:
		case jump.Label != label:
			return jump
		case !jump.Next:
			return nil
		}
	}
	return nil
}

func (m *machine) value(e *ir.Expr) int64 {
	switch e.Op {
	case ir.Const:
		return e.Int
	case ir.Variable:
		value, isSet := m.values[e.Var]
		if !isSet {
			m.end("use of " + e.Var.Name + ", which has no value")
		}
		return value
	case ir.Len:
		return m.length
	case ir.Index:
		index := m.value(e.Args[1])
		if uint64(index) >= uint64(m.length) {
			m.end(outside)
		}
		return index * 3 % 11
	default:
		x, y := m.value(e.Args[0]), int64(0)
		if len(e.Args) > 1 {
			y = m.value(e.Args[1])
		}
		if e.Type.Kind == ir.Bool {
			return ir.BoolConst(holds(e, x, y)).Int
		}
		return ir.Integer(e.Type, arithmetic(e, x, y)).Int
	}
}

func orderOf(e *ir.Expr, x, y int64) int {
	if e.Args[0].Type.Kind == ir.Uint || e.Op == ir.NotBelow || e.Op == ir.Above {
		return cmp.Compare(uint64(x), uint64(y))
	}
	return cmp.Compare(x, y)
}

func holds(e *ir.Expr, x, y int64) bool {
	switch order := orderOf(e, x, y); e.Op {
	case ir.Not:
		return x == 0
	case ir.AndAlso:
		return x != 0 && y != 0
	case ir.OrElse:
		return x != 0 || y != 0
	case ir.Equal:
		return order == 0
	case ir.Less:
		return order < 0
	case ir.LessEqual:
		return order <= 0
	case ir.Greater, ir.Above:
		return order > 0
	case ir.GreaterEqual, ir.NotBelow:
		return order >= 0
	default:
		panic(e.Op)
	}
}

func arithmetic(e *ir.Expr, x, y int64) int64 {
	switch e.Op {
	case ir.Convert:
		return x
	case ir.Neg:
		return -x
	case ir.Add:
		return x + y
	case ir.Sub:
		return x - y
	case ir.Mul:
		return x * y
	case ir.And:
		return x & y
	case ir.Or:
		return x | y
	case ir.Shl:
		return x << y
	case ir.Min, ir.Max:
		if (orderOf(e, x, y) < 0) == (e.Op == ir.Min) {
			return x
		}
		return y
	default:
		if e.Type.Kind == ir.Uint {
			return int64(divided(e.Op, uint64(x), uint64(y)))
		}
		return divided(e.Op, x, y)
	}
}

func divided[T int64 | uint64](op ir.Op, x, y T) T {
	switch op {
	case ir.Div:
		return x / y
	case ir.Rem:
		return x % y
	default:
		return x >> y
	}
}

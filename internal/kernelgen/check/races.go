package check

import (
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// A plain write is a race if all the turns along some dimension of a parallel loop share its target and compute the
// same address. So each value is given the dimensions that it may vary along. The check errs towards accepting,
// since only running can tell whether two addresses that vary ever meet, and Config.Check does that.
//
// A test for equality with a loop's index pins that dimension: only one turn along it gets through.

// dims is a set of dimensions of the loops that a statement is in.
type dims uint8

const (
	// The outer loop's dimensions are the first three bits, and those of an Items loop the next three.
	firstItem dims = 1 << 3
	parallel  dims = 1<<6 - 1
	// serial stands for all ordinary loops.
	serial dims = 1 << 6
)

// context is what is known of the way to a statement.
type context struct {
	// loops has the enclosing dimensions that can have several turns.
	loops dims
	// control is what decides whether the statement runs.
	control, pinned dims
	// results are the variables that a Return sets.
	results []*ir.Var
}

type races struct {
	varies map[*ir.Var]dims
	// jumps is what decides whether a jump to a label is taken.
	jumps map[*ir.Label]dims
	// own is the loops whose turns each have their own copy of a variable.
	own map[*ir.Var]dims
	// follows is the dimensions whose index a variable is made from by arithmetic alone.
	follows map[*ir.Var]dims
	// pins is those that are pinned whenever a bool is true.
	pins map[*ir.Var]dims

	grew, refusing bool
}

func checkRaces(k *ir.Kernel) {
	r := &races{varies: map[*ir.Var]dims{}, jumps: map[*ir.Label]dims{}, own: map[*ir.Var]dims{}, follows: map[*ir.Var]dims{}, pins: map[*ir.Var]dims{}}
	for r.grew = true; r.grew; {
		r.grew = false
		r.body(k.Body, context{})
	}
	r.refusing = true
	r.body(k.Body, context{})
}

func (r *races) body(body ir.Body, c context) {
	for _, s := range body {
		for _, v := range s.Parts().Declares {
			r.own[v] = c.loops
		}
		r.stmt(s, c)
		if choice, is := s.(*ir.If); is && choice.Then.Ends() {
			c.pinned |= r.pinnedBy(choice.Cond, false)
		} else if is && choice.Else.Ends() {
			c.pinned |= r.pinnedBy(choice.Cond, true)
		}
	}
}

func (r *races) stmt(s ir.Stmt, c context) {
	c.control |= r.jumps[ir.LabelOf(s)]
	read := r.variesOf(ir.ReadsOf(s))
	if write := ir.WriteOf(s); len(write.Roots) > 0 {
		r.write(write, c)
		r.grow(write.Roots, read|c.control)
	}
	switch s := s.(type) {
	case *ir.Declare:
		r.define(s.Var, s.Value, c)
	case *ir.Assign:
		if s.To.Op == ir.Variable {
			r.pins[s.To.Var] &= r.pinnedBy(s.Value, true) | c.pinned
		}
	case *ir.Fold:
		r.grow([]*ir.Var{s.Result}, read)
	case *ir.Atomic:
		r.atomic(s)
	case *ir.Call:
		r.call(s, c, read)
	case *ir.Return:
		r.grow(c.results, read|c.control)
	case *ir.Jump:
		r.grew = r.grew || c.control&^r.jumps[s.Label] != 0
		r.jumps[s.Label] |= c.control
	default:
		r.compound(s, c, read)
	}
}

func (r *races) compound(s ir.Stmt, c context, read dims) {
	switch s := s.(type) {
	case *ir.If:
		c.control |= read
		otherwise := c
		c.pinned |= r.pinnedBy(s.Cond, true)
		otherwise.pinned |= r.pinnedBy(s.Cond, false)
		r.body(s.Then, c)
		r.body(s.Else, otherwise)
	case *ir.Block:
		r.body(s.Body, c)
	case *ir.Loop:
		c.control |= read | serial
		r.body(s.Body, c)
	case *ir.Count:
		r.grow([]*ir.Var{s.Index}, serial)
		c.control |= read | serial
		r.body(s.Body, c)
	case *ir.Parallel:
		dim := dims(1)
		if s.Level == ir.Items {
			dim = firstItem
		}
		for i, index := range s.Indices {
			r.varies[index], r.follows[index] = dim<<i, dim<<i
			if count := s.Counts[i]; count.Op != ir.Const || count.Int > 1 {
				c.loops |= dim << i
			}
		}
		c.control |= read
		r.body(s.Body, c)
	}
}

func (r *races) define(v *ir.Var, value *ir.Expr, c context) {
	r.own[v], r.follows[v] = c.loops, r.followed(value)
	r.pins[v] = r.pinnedBy(value, true)
	r.grow([]*ir.Var{v}, r.variesOf(value.Reads()))
}

// atomic gives each turn a result of its own, and lets one of them pass a test of it.
func (r *races) atomic(s *ir.Atomic) {
	if s.Result == nil {
		return
	}
	r.grow([]*ir.Var{s.Result}, parallel)
	if s.Name != "Load" {
		r.follows[s.Result], r.pins[s.Result] = parallel, parallel
	}
}

func (r *races) call(s *ir.Call, c context, read dims) {
	r.grow(s.Results, read)
	for _, result := range s.Results {
		r.follows[result] = 0
	}
	if !slices.ContainsFunc(s.Func.Params, func(v *ir.Var) bool { return v.Type.HasReferences() }) {
		return // it can write nothing of its caller's
	}
	for i, param := range s.Func.Params {
		r.define(param, s.Args[i], c)
	}
	c.results = s.Results
	r.body(s.Func.Body, c)
}

func (r *races) write(w ir.Write, c context) {
	if !r.refusing || w.Atomic {
		return
	}
	var address dims
	for _, operand := range w.Operands {
		address |= r.variesOf(operand.Reads())
	}
	apart := address | c.pinned
	if address&serial != 0 {
		apart |= c.control // each turn may pick its own turns of the ordinary loop
	}
	for _, root := range w.Roots {
		if c.loops&^r.own[root]&^apart != 0 {
			ir.Refuse(w.Pos, "several turns of the parallel loop write to the same place in %s: use par.Add, par.Min or par.Max (on an integer, for a flag), "+
				"give each turn its own variable or element, or let one turn write, as under if i == 0", root.Description())
		}
	}
}

func (r *races) variesOf(roots []*ir.Var) (varies dims) {
	for _, root := range roots {
		varies |= r.varies[root]
	}
	return varies
}

func (r *races) grow(roots []*ir.Var, by dims) {
	for _, root := range roots {
		r.grew = r.grew || by&^r.varies[root] != 0
		r.varies[root] |= by
	}
}

// followed returns the dimensions along which an expression usually has a different value in each turn.
func (r *races) followed(e *ir.Expr) (follows dims) {
	switch e.Op {
	case ir.Variable:
		return r.follows[e.Var]
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Or, ir.Xor, ir.Neg, ir.Convert, ir.Select, ir.Composite:
		for _, arg := range e.Args {
			if arg != nil {
				follows |= r.followed(arg)
			}
		}
	default:
	}
	return follows
}

// pinnedBy returns the dimensions that are pinned when a condition has some outcome.
func (r *races) pinnedBy(e *ir.Expr, outcome bool) dims {
	switch op := e.Op; {
	case e.Type.Kind != ir.Bool:
	case op == ir.Const && e.IsConst(1) != outcome:
		return parallel // no turn gets through
	case op == ir.Variable && outcome:
		return r.pins[e.Var]
	case op == ir.Not:
		return r.pinnedBy(e.Args[0], !outcome)
	case op == ir.AndAlso && outcome, op == ir.OrElse && !outcome:
		return r.pinnedBy(e.Args[0], outcome) | r.pinnedBy(e.Args[1], outcome)
	case op == ir.Equal && outcome, op == ir.NotEqual && !outcome:
		return r.followed(e.Args[0]) | r.followed(e.Args[1])
	case op == ir.Less && outcome, op == ir.GreaterEqual && !outcome:
		if e.Args[1].IsConst(1) {
			return r.followed(e.Args[0])
		}
	case op == ir.LessEqual && outcome, op == ir.Greater && !outcome:
		if e.Args[1].IsConst(0) {
			return r.followed(e.Args[0])
		}
	}
	return 0
}

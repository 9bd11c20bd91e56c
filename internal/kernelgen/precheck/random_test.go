package precheck

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// The random kernels cover the whole language, but run too few loops to meet the values at which a counter or an index wraps.
func TestALoopEndsAsItDidWithItsChecks(t *testing.T) {
	const loops, runsEach, turns = 12000, 40, 50
	copiedRuns := 0
	for seed := range uint64(loops) {
		d := newDrawing(seed)
		original := d.function()
		changing := newDrawing(seed)
		changing.inputs = d.inputs
		k := &ir.Kernel{Body: changing.function()}
		pass{onDevice: seed%4 != 0}.kernel(k)
		for range runsEach {
			values, length := d.values(), pick[int64](d, 0, 3, 8, 11, 12, 40, 300, 1<<31, 1<<33, 1<<58)
			want := run(original, values, length, turns)
			if want.outcome == tooLong {
				continue
			}
			got := run(k.Body, values, length, turns)
			if got.outcome == tooLong { // a postponed panic waits for the loop's end
				got = run(k.Body, values, length, turns+mostPostponedTurns)
			}
			if got.outcome != want.outcome {
				t.Fatalf("loop %d, with a length of %d: got %q, want %q", seed, length, got.outcome, want.outcome)
			}
			copiedRuns += min(got.copiedTurns, 1)
		}
	}
	if copiedRuns < loops {
		t.Errorf("only %d runs used a copy", copiedRuns)
	}
}

var types = []*ir.Type{
	ir.IntType, ir.Int32Type, ir.Uint64Type, ir.ByteType,
	{Kind: ir.Int, Name: "int8", Size: 1, Align: 1}, {Kind: ir.Uint, Name: "uint32", Size: 4, Align: 4},
}

// drawing makes a function of some loops, which returns a hash of the indices at which they read a slice.
type drawing struct {
	*rand.Rand
	inputs      []*ir.Var
	slice, hash *ir.Expr
	counters    []*ir.Var
	sites       int
}

func newDrawing(seed uint64) *drawing {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), hash: ir.Use(&ir.Var{Name: "hash", Type: ir.IntType})}
	d.slice = ir.Use(&ir.Var{Name: "slice", Type: ir.SliceOf(ir.IntType, ir.RegionOf(&ir.Var{Name: "X", Mode: "In"}))})
	for i := range 4 {
		d.inputs = append(d.inputs, &ir.Var{Name: fmt.Sprint("input", i), Type: ir.IntType})
	}
	return d
}

func pick[T any](d *drawing, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawing) number() int64 {
	if d.IntN(5) > 0 {
		return d.Int64N(14) - 3
	}
	return pick[int64](d, 0, 1<<7, 1<<8, 1<<31, -1<<31, 1<<32, 1<<61, 1<<62, math.MaxInt64/3, math.MinInt64) + d.Int64N(9) - 4
}

func (d *drawing) values() map[*ir.Var]int64 {
	values := map[*ir.Var]int64{}
	for _, v := range d.inputs {
		values[v] = d.number()
	}
	return values
}

func (d *drawing) integerType() *ir.Type { return pick(d, ir.IntType, pick(d, types...)) }

func (d *drawing) fixed(t *ir.Type) *ir.Expr {
	if d.IntN(3) == 0 {
		return ir.Integer(t, d.number())
	}
	return convert(ir.Use(pick(d, d.inputs...)), t)
}

func (d *drawing) varying(t *ir.Type, depth int) *ir.Expr {
	if depth == 0 {
		return convert(ir.Use(pick(d, d.counters...)), t)
	}
	x := d.varying(t, d.IntN(depth))
	switch op := pick(d, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max, ir.And, ir.Div, ir.Rem, ir.Shl, ir.Shr, ir.Neg, ir.Convert); op {
	case ir.Convert:
		return convert(d.varying(pick(d, types...), depth-1), t)
	case ir.Neg:
		return ir.New(op, t, x)
	case ir.Shl, ir.Shr:
		return ir.New(op, t, x, ir.Integer(ir.Uint64Type, pick[int64](d, 1, 2, 7, 30, 40)))
	case ir.Div, ir.Rem:
		return ir.New(op, t, x, pick(d, ir.Integer(t, 3), ir.New(ir.Or, t, d.fixed(t), ir.Integer(t, 1))))
	default:
		y := pick(d, d.fixed(t), d.fixed(t), d.varying(t, 0))
		return pick(d, ir.New(op, t, x, y), ir.New(op, t, y, x))
	}
}

func (d *drawing) function() ir.Body {
	body := append(ir.Body{&ir.Declare{Var: d.hash.Var, Value: zero}}, d.loop(d.IntN(2))...)
	return append(body, &ir.Return{Values: []*ir.Expr{d.hash}})
}

// loop returns a loop with so many levels inside it.
func (d *drawing) loop(levels int) ir.Body {
	t := d.integerType()
	counter, label := &ir.Var{Name: "i", Type: t}, &ir.Label{Name: "loop"}
	first, limit := d.fixed(t), d.fixed(t)
	if len(d.counters) > 0 && d.IntN(4) == 0 {
		limit = d.varying(t, 1)
	}
	d.counters = append(d.counters, counter)
	defer func() { d.counters = d.counters[:len(d.counters)-1] }()
	var body ir.Body
	if levels > 0 {
		body = d.loop(levels - 1)
		if inner, hasCounter := body[0].(*ir.Declare); hasCounter && d.IntN(3) == 0 { // which has left its range by now
			d.counters = append(d.counters, inner.Var)
			body = append(body, d.read(label)...)
			d.counters = d.counters[:len(d.counters)-1]
		}
	}
	for range d.IntN(2) + 1 - min(levels, 1) {
		body = append(body, d.read(label)...)
	}
	if d.IntN(3) == 0 {
		return ir.Body{&ir.Count{Label: label, Index: counter, From: ir.ZeroOf(t), To: limit, Body: body}}
	}
	i := ir.Use(counter)
	if d.IntN(20) == 0 {
		body = append(body, &ir.Assign{To: i, Value: ir.New(ir.Add, t, i, d.fixed(t))})
	}
	compare, step := pick(d, ir.Less, ir.LessEqual), ir.Add
	if d.IntN(3) == 0 {
		compare, step = pick(d, ir.Greater, ir.GreaterEqual), pick(d, ir.Sub, ir.Sub, ir.Add)
	}
	body = append(body, &ir.Assign{To: i, Value: ir.New(step, t, i, pick(d, ir.Integer(t, 1), d.fixed(t)))})
	return ir.Body{&ir.Declare{Var: counter, Value: first}, &ir.Loop{Label: label, Cond: ir.Test(compare, i, limit), Body: body}}
}

// read returns statements that add an element and its index to the hash, perhaps under a condition.
func (d *drawing) read(loop *ir.Label) ir.Body {
	at := d.varying(d.integerType(), d.IntN(4))
	index := convert(at, ir.IntType)
	body := ir.Body{d.check(index)}
	element := ir.ElementOf(d.slice, index)
	if d.IntN(3) == 0 {
		body = append(body, d.check(element))
		element = ir.ElementOf(d.slice, element)
	}
	mixed := ir.New(ir.Add, ir.IntType, ir.New(ir.Mul, ir.IntType, d.hash, ir.IntConst(31)), ir.New(ir.Add, ir.IntType, index, element))
	body = append(body, &ir.Assign{To: d.hash, Value: mixed})
	lower := ir.Test(pick(d, ir.GreaterEqual, ir.GreaterEqual, ir.Greater), at, ir.Integer(at.Type, pick[int64](d, 0, 0, 1)))
	upper := ir.Test(pick(d, ir.Less, ir.LessEqual, ir.Greater), at, d.fixed(at.Type))
	switch d.IntN(10) {
	case 4: // as for slice[before:hash]
		before := ir.Use(&ir.Var{Name: "before", Type: ir.IntType})
		inverted := &ir.Check{Fails: ir.Test(ir.Above, before, d.hash), Site: ir.Site{Text: "bounds"}}
		return slices.Concat(ir.Body{&ir.Declare{Var: before.Var, Value: d.hash}}, body, ir.Body{inverted})
	case 3:
		return d.clampedRead(at)
	case 0, 1:
		return ir.Body{&ir.If{Cond: ir.Test(pick(d, ir.AndAlso, ir.AndAlso, ir.OrElse), lower, upper), Then: body}}
	case 2:
		isOutside := ir.Test(ir.OrElse, ir.Simplify(ir.Test(ir.Not, lower)), ir.Simplify(ir.Test(ir.Not, upper)))
		return append(ir.Body{&ir.If{Cond: isOutside, Then: ir.Body{&ir.Jump{Label: loop, Next: d.IntN(2) == 0}}}}, body...)
	}
	return body
}

// clampedRead moves an index that is beyond a border, and now and then one that is not.
func (d *drawing) clampedRead(at *ir.Expr) ir.Body {
	moved := ir.Use(&ir.Var{Name: "moved", Type: at.Type})
	move := func() ir.Body {
		by := d.fixed(at.Type)
		return ir.Body{&ir.Assign{To: moved, Value: pick(d, by, ir.New(ir.Add, at.Type, moved, by))}}
	}
	perhapsMove := func() ir.Body {
		return pick(d, nil, nil, nil, nil, move(), ir.Body{&ir.If{Cond: ir.Test(ir.Equal, at, d.fixed(at.Type)), Then: move()}})
	}
	below := &ir.If{Cond: ir.Test(ir.Less, moved, ir.ZeroOf(at.Type)), Then: move()}
	above := &ir.If{Cond: ir.Test(pick(d, ir.Greater, ir.GreaterEqual), moved, d.fixed(at.Type)), Then: move()}
	index := convert(moved, ir.IntType)
	add := &ir.Assign{To: d.hash, Value: ir.New(ir.Add, ir.IntType, d.hash, ir.New(ir.Add, ir.IntType, index, ir.ElementOf(d.slice, index)))}
	return slices.Concat(ir.Body{&ir.Declare{Var: moved.Var, Value: at}}, perhapsMove(), ir.Body{below}, perhapsMove(), ir.Body{above, d.check(index), add})
}

func (d *drawing) check(index *ir.Expr) ir.Stmt {
	d.sites++
	return &ir.Check{Fails: ir.Test(ir.NotBelow, index, ir.New(ir.Len, ir.IntType, d.slice)), Site: ir.Site{Text: fmt.Sprint(d.sites)}}
}

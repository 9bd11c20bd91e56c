package main

import (
	"math"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/randomkernel/batch/lib"
	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

// These kernels have forms that package draw does not write.

type caseArgs struct {
	Seed int
	X    data.In[int32]
	F    data.In[float32]
	Log  data.InOut[lib.Log]
	Work data.Scratch[int32]
}

func caseDraw(d *trial.Draw) caseArgs {
	n := d.Shape(1, 8)[0]
	return caseArgs{
		trial.Value[int](d), trial.Data[int32](d, "X", n).In(), trial.Data[float32](d, "F", n).In(),
		trial.Zeros[lib.Log](d, "Log", n).InOut(), data.NewScratch[int32](n),
	}
}

func init() {
	trial.Add("cornersOfTypes", cornersOfTypes, cornersOfTypesKernel, caseDraw)
	trial.Add("cornersOfControl", cornersOfControl, cornersOfControlKernel, caseDraw)
	trial.Add("cornersOfGroups", cornersOfGroups, cornersOfGroupsKernel, caseDraw)
}

type (
	point struct{ X, Y int32 }
	pair  struct{ X, Y int32 }
	spot  = point
	label struct {
		point
		Mark uint8
	}
	link struct {
		*point
		Next *label
	}
	vector[T lib.Float] [2]T
	run                 []int32
	flag                bool
)

func (p point) sum() int32    { return p.X - p.Y }
func (p *point) move(d int32) { p.X, p.Y = p.Y+d, p.X }
func (point) seven(int) int32 { return 7 }

func (v vector[T]) dot(w vector[T]) T { return v[0]*w[0] + v[1]*w[1] }
func (r run) last() int32             { return r[len(r)-1] }
func (a *caseArgs) at(i int) int32    { return first(a.X, i) }

func first(x data.In[int32], i int) int32 { return x.Slice()[i:][0] }

func count(values ...int32) int { return len(values) + cap(values) }

func spoil(values [3]int32) [3]int32 {
	values[0]++
	return values
}

func pointsAt(p *point) (*int32, *int32) { return &p.Y, &p.X }

//starling:kernel
func cornersOfTypes(r par.Range, a caseArgs) {
	for i := range r.Each(a.X.Len()) {
		h, x, f := &a.Log.Slice()[i], a.at(i), a.F.Slice()[i]
		l := label{spot{x, 3}, 1}
		l.move(5)
		k := link{&l.point, &l}
		k.move(k.Next.sum())
		h[0] = uint64(k.X) + uint64(pair(l.point).Y)<<32 + uint64(k.seven(0))
		grid := [...][2]point{{{1, x}, {Y: 2}}, 2: {1: {x, x}}}
		h[1] = uint64(grid[i%3][i&1].sum()) + uint64(len(grid))
		h[2] = lib.Bits32(vector[float32]{f, 0.1}.dot(vector[float32]{3, f}))
		h[3] = uint64(run(a.X.Slice()[:i+1]).last()) + uint64(count()+count(x, x))
		values := [3]int32{x, 2, 3}
		h[4] = uint64(spoil(spoil(values))[0] + values[0])
		p, q := pointsAt(&l.point)
		*p, *q = *q, *p
		pp := &p
		**pp += 3
		h[5] = uint64(l.sum()) + lib.Bit(p == q) + lib.Bit(p == &l.Y)<<1 + lib.Bit(p != nil)<<2
		type local struct {
			none [0]int64
			on   flag
			z    complex64
		}
		u, v := local{on: x > 0, z: complex(f, 0)}, local{on: true, z: complex(f, float32(math.Copysign(0, -1)))}
		h[6] = lib.Bit(u == v) + lib.Bit(bool(!u.on))<<1
		var empty []int32
		h[7] = uint64(len(empty[:0]) + copy(empty, values[:]))
		bound := l.sum
		l.X++
		h[8] = uint64(bound()) + uint64(point.sum(l.point))<<32
		var text [4]byte
		text[i&3] = byte(rune('é') + x)
		h[9] = uint64(text[1]) + uint64(struct{ n int8 }{int8(x)}.n)
		h[10] = uint64(x/-1) + uint64(x%-1) + uint64(int8(x)/int8(i|-2))
		h[11] = lib.Bits32(-f) + lib.Bits32(0-f)<<32 + lib.Bits32(f*0) + lib.Bits32(f+0)<<16
	}
}

func twice(x int32) (low, high int32) {
	low, high = x&15, x>>4
	if low > 7 {
		return high, low
	}
	return
}

func find(s []int32, wanted func(int32) bool) int {
	for i, v := range s {
		switch {
		case wanted(v):
			return i
		case i > 5:
			return -2
		}
	}
	return -1
}

func increment(n *int) *[2]int {
	*n++
	return nil
}

//starling:kernel
func cornersOfControl(r par.Range, a caseArgs) {
	n := a.X.Len()
	for range r.Each(n) {
		par.Add(&a.Log.Slice()[0][15], 1)
	}
	for i := range r.Each(n) {
		a.Work.Slice()[i] = a.X.Slice()[i] + 1
	}
turns:
	for _, i := range r.Each2(1, n) {
		h, x := &a.Log.Slice()[i], a.Work.Slice()[n-1-i]
		low, high := twice(x)
		h[0] = uint64(low) + uint64(high)<<32
		calls := 0
		h[1] = uint64(find(a.X.Slice()[i:], func(v int32) bool {
			calls++
			return v > x
		}))
		for range increment(&calls) {
			h[2]++
		}
		var none *[3]int
		for j := range none {
			h[2] += uint64(j + len(none) + calls)
		}
		values := [3]int32{x, 2, 3}
		for j, v := range values {
			values[2] += v + int32(j)
		}
		s := values[:]
		for j := range s {
			s = s[:1]
			h[3] += uint64(values[j])
		}
		limit := 3
		for j := range limit {
			limit, j = 0, j+5
			h[4] += uint64(j)
		}
		var j int
		for j = range i % 3 {
		}
		for j := 0; j < 6; j++ {
			skip := func() { j++ }
			if x&1 == 0 {
				skip()
			}
			h[5] = h[5]*31 + uint64(j)
		}
		switch f := a.F.Slice()[i]; f {
		case 0, 1:
			h[6] = 1
		case f:
			h[6] = 2 + uint64(j)
		}
		switch (point{x & 1, 0}) {
		case point{1, 0}:
			h[7]++
		}
		switch calls++; {
		}
		func() { h[8] = uint64(calls) }()
		for range 2 {
			if x&4 == 0 {
				continue turns
			}
			h[9]++
		}
		i = -1
		h[10] = uint64(i)
	}
}

//starling:kernel
func cornersOfGroups(r par.Range, a caseArgs) {
	for g := range r.Groups(min(a.X.Len(), 3)) {
		h := &a.Log.Slice()[g]
		var wide [1500]int32
		for t := range par.Items(len(wide)) {
			wide[t] = a.X.Slice()[t%a.X.Len()] >> g
		}
		h[0] = uint64(par.Scan(wide[:]))
		var found, rounds int32
		for found == 0 {
			rounds++
			for y, x := range par.Items2(3, 50) {
				if wide[y*500+x]&7 == rounds&7 {
					par.Max(&found, int32(x+y+1))
				}
			}
		}
		h[1], h[2] = uint64(found), uint64(rounds)
		var turns int
		for range par.Items(g*700 - 1) {
			par.Add(&turns, 1)
		}
		for y := range par.Items2(5, 2) {
			par.Add(&turns, y)
		}
		h[3] = uint64(turns)
		each := func(n int, do func(int)) {
			for t := range par.Items(n) {
				do(t)
			}
		}
		each(10, func(t int) { h[4+t] = uint64(wide[t*100+g]) })
	}
}

package refused

import (
	"github.com/starling-go/starling/par"
)

func set(p *int, v int) {
	*p = v // refused: several turns of the parallel loop write to the same place in Y
}

func fill(s []int) {
	s[0] = 1 // refused: this writes X, which is a data.In
}

func escaping() *int {
	v := 1 // refused: a reference to v outlives it, which needs a heap: declare it further out
	v++
	return &v
}

//starling:kernel
func k45(r par.Range, a args) {
	for i := range r.Each(a.N) {
		a.X.Slice()[i] = 1 // refused: this writes X, which is a data.In: make that field a data.InOut
	}
}

//starling:kernel
func k46(r par.Range, a args) {
	par.Add(a.List[0].Value(), 1) // refused: this writes List, which is a data.In
}

//starling:kernel
func k47(r par.Range, a args) {
	fill(a.X.Slice()[1:])
}

//starling:kernel
func k48(r par.Range, a args) {
	sum := 0
	for i := range r.Each(a.N) {
		sum += i // refused: several turns of the parallel loop write to the same place in sum: use par.Add
	}
	_ = sum
}

//starling:kernel
func k49(r par.Range, a args) {
	for i := range r.Each(a.N) {
		*a.Y.Value() += i // refused: several turns of the parallel loop write to the same place in Y
	}
}

//starling:kernel
func k50(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if a.X.Slice()[i] == 3 {
			a.Y.Slice()[0] = i // refused: several turns of the parallel loop write to the same place in Y
		}
	}
}

//starling:kernel
func k51(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if i%2 == 0 {
			a.Y.Slice()[a.N] = i // refused: several turns of the parallel loop write to the same place in Y
		}
	}
}

//starling:kernel
func k52(r par.Range, a args) {
	for i := range r.Each(a.N) {
		for j := range 4 {
			a.Y.Slice()[j] = i // refused: several turns of the parallel loop write to the same place in Y
		}
	}
}

//starling:kernel
func k53(r par.Range, a args) {
	for i := range r.Each(a.N) {
		set(a.Y.Value(), i)
	}
}

//starling:kernel
func k54(r par.Range, a args) {
	for y, x := range r.Each2(a.N, a.N) {
		a.Y.Slice()[y] += x // refused: several turns of the parallel loop write to the same place in Y
	}
}

//starling:kernel
func k55(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		for t := range par.Items(8) {
			a.Y.Slice()[t] = g // refused: several turns of the parallel loop write to the same place in Y
		}
	}
}

//starling:kernel
func k56(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		most := g
		for t := range par.Items(8) {
			most = max(most, t) // refused: several turns of the parallel loop write to the same place in most
		}
	}
}

//starling:kernel
func k57(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		_ = g
		clear(a.Y.Slice()) // refused: several turns of the parallel loop write to the same place in Y
	}
}

//starling:kernel
func k58(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if i > 3 {
			break // refused: this break would stop other turns of the parallel loop, which may have run: end only this turn
		}
	}
}

//starling:kernel
func k59(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if i > 3 {
			return // refused: return would stop other turns of the parallel loop, which may have run: use continue
		}
	}
}

//starling:kernel
func k60(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if i > 3 {
			goto end // refused: this goto would stop other turns
		}
	}
end:
}

//starling:kernel
func k61(r par.Range, a args) {
groups:
	for range r.Groups(a.N) {
		for range par.Items(2) {
			continue groups // refused: this continue would stop other turns
		}
	}
}

//starling:kernel
func k62(r par.Range, a args) {
	var i int
	for i = range r.Each(a.N) { // refused: declare them with :=
	}
	_ = i
}

//starling:kernel
func k63(r par.Range, a args) {
	for i := range r.Each(a.N) {
		for range r.Each(i) { // refused: use r.Each2 for both
		}
	}
}

//starling:kernel
func k64(r par.Range, a args) {
	for i := range r.Each(a.N) {
		for range par.Items(i) { // refused: put this loop inside one over r.Groups
		}
	}
}

//starling:kernel
func k65(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		for range r.Each(g) { // refused: use par.Items
		}
	}
}

//starling:kernel
func k66(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		for range par.Items(g) {
			for range par.Items(g) { // refused: use par.Items2
			}
		}
	}
}

//starling:kernel
func k67(r par.Range, a args) {
	for range 3 {
		for range r.Each(a.N) { // refused: swap the two loops, or submit a task for each turn
		}
	}
}

//starling:kernel
func k68(r par.Range, a args) {
	*a.Y.Value() = *escaping()
}

//starling:kernel
func k69(r par.Range, a args) {
	var last *int
	for i := range a.N {
		v := i // refused: a reference to v outlives it
		last = &v
	}
	*a.Y.Value() = *last
}

//starling:kernel
func k70(r par.Range, a args) {
	for i := range r.Each(a.N) {
		var own [4]int // refused: may refer to both own and X, which a device keeps in different kinds of memory: use a variable for each
		s := own[:]
		if i > 2 {
			s = a.X.Slice()
		}
		a.Y.Slice()[i] = s[1]
	}
}

//starling:kernel
func k71(r par.Range, a args) {
	for i := range r.Each(a.N) {
		var big [5000]int // refused: arrays take 40000 bytes, and a device allows 16384: use a group's variable
		big[a.N] = i
		a.Y.Slice()[i] = big[i]
	}
}

//starling:kernel
func k72(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		var big [8000]int // refused: of shared memory: use smaller tiles
		for t := range par.Items(8) {
			big[t+g] = 1
		}
	}
}

//starling:kernel
func k73(r par.Range, a args) {
	var big [200000]int // refused: use a data.Scratch
	for i := range r.Each(a.N) {
		big[i] = 1
	}
}

//starling:kernel
func earlierTurn(r par.Range, a args) {
	first := new(int)
	for i := 0; i < a.N; i++ { // refused: a reference to i outlives it
		if i == 0 {
			first = &i
		}
	}
	*a.Y.Value() = *first
}

// Package accepted has kernels that come close to being refused.
package accepted

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

type args struct {
	N    int
	X    data.In[int]
	Y    data.InOut[int]
	List []data.In[int]
}

func setFirst(i int, p *int) {
	if i == 0 {
		*p = 1
	}
}

//starling:kernel
func k1(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if i == 0 {
			*a.Y.Value() = 1
		}
	}
}

//starling:kernel
func k2(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if a.X.Slice()[i] > 0 && i == a.N-1 {
			*a.Y.Value() = 1
		}
	}
}

//starling:kernel
func k3(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if i != 0 {
			continue
		}
		*a.Y.Value() = 1
	}
}

//starling:kernel
func k4(r par.Range, a args) {
	for i := range r.Each(a.N) {
		switch i {
		case 0:
			*a.Y.Value() = 1
		}
	}
}

//starling:kernel
func k5(r par.Range, a args) {
	for i := range r.Each(a.N) {
		setFirst(i, a.Y.Value())
	}
}

//starling:kernel
func k6(r par.Range, a args) {
	for i := range r.Each(a.N) {
		a.Y.Slice()[a.X.Slice()[i]] = i
	}
}

//starling:kernel
func k7(r par.Range, a args) {
	for i := range r.Each(a.N) {
		a.Y.Slice()[1+par.Add(a.Y.Value(), 1)] = i
	}
}

//starling:kernel
func k8(r par.Range, a args) {
	for i := range r.Each(a.N) {
		if par.CompareAndSwap(a.Y.Value(), 0, 1) {
			a.Y.Slice()[1] = i
		}
	}
}

//starling:kernel
func k9(r par.Range, a args) {
	for i := range r.Each(a.N) {
		for j := range a.N {
			if j >= 2*i && j < 2*i+2 {
				a.Y.Slice()[j] = i
			}
		}
	}
}

//starling:kernel
func k10(r par.Range, a args) {
	for i := range r.Each(a.N) {
		y := a.Y.Slice()
		s := a.X.Slice()
		if i > 2 {
			s = y
		}
		y[i] = s[i]
	}
}

//starling:kernel
func k11(r par.Range, a args) {
	for range r.Groups(1) {
		for t := range par.Items(8) {
			a.Y.Slice()[t] = t
		}
	}
}

//starling:kernel
func k12(r par.Range, a args) {
	for g := range r.Groups(a.N) {
		var first int
		for t := range par.Items(8) {
			if t < 1 {
				first = g
			}
			if at := g*8 + t; at == 5 {
				*a.Y.Value() = 1
			}
		}
		a.Y.Slice()[1+g] = first
	}
}

//starling:kernel
func k13(r par.Range, a args) {
	if a.N > 0 {
		for i := range r.Each(a.N) {
			a.Y.Slice()[i] = 1
		}
	} else {
		for g := range r.Groups(a.N) {
			a.Y.Slice()[g] = 2
		}
	}
}

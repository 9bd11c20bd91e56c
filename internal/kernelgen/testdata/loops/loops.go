// Package loops has inner loops whose copies could be large, look like mistakes, or assume too much.
package loops

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

type args struct {
	N    int
	X, M data.In[int32]
	Y    data.InOut[int32]
}

func inTable(m int32, i, j, one, other int) int32 {
	if i >= 16 || j >= 16 {
		return 0
	}
	if i == one && j == other {
		return 1
	}
	return m / int32(i+j)
}

//starling:kernel
func diagonal(r par.Range, a args) {
	y := a.Y.Slice()
	for i := range r.Each(len(y)) {
		for k := range a.N {
			y[i] += inTable(a.M.Row(k)[0], k, k, 1, 2)
		}
	}
}

//starling:kernel
func forever(r par.Range, a args) {
	y := a.Y.Slice()
	for i := range r.Each(len(y)) {
		for k := 0; ; k++ {
			y[i] += a.M.Row(k)[i]
		}
	}
}

//starling:kernel
func neverInside(r par.Range, a args) {
	y := a.Y.Slice()
	for i := range r.Each(len(y)) {
		t := [4]int32{int32(i)}
		for k := range a.N {
			for j := 9; j < a.N; j++ {
				if j >= 0 && j < 4 {
					y[i] = t[j] + y[j:4][0]
					break
				}
			}
			y[i] += a.M.Row(k)[0]
		}
	}
}

//starling:kernel
func columnSums(r par.Range, a args) {
	for x := range r.Each(a.Y.Size(1)) {
		for y := range a.Y.Size(0) - 1 {
			a.Y.Row(y + 1)[x] = a.Y.Row(y)[x] + a.M.Row(y)[x]
		}
	}
}

//starling:kernel
func doubling(r par.Range, a args) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		var sum int32
		for b := range a.N {
			c := max(min(b, a.N-b), -b)
			d := max(min(c, a.N-c), -c)
			e := max(min(d, a.N-d), -d)
			f := max(min(e, a.N-e), -e)
			sum += x[min(f+1, a.N)] + a.M.Row(f)[f+1]
			sum += x[min(f+2, a.N)] + a.M.Row(f)[f+2]
			sum += x[min(f+3, a.N)] + a.M.Row(f)[f+3]
			sum += x[min(f+4, a.N)] + a.M.Row(f)[f+4]
			sum += x[min(f+5, a.N)] + a.M.Row(f)[f+5]
			sum += x[min(f+6, a.N)] + a.M.Row(f)[f+6]
			sum += x[min(f+7, a.N)] + a.M.Row(f)[f+7]
			sum += x[min(f+8, a.N)] + a.M.Row(f)[f+8]
			sum += x[min(f+9, a.N)] + a.M.Row(f)[f+9]
			sum += x[min(f+10, a.N)] + a.M.Row(f)[f+10]
		}
		y[i] = sum
	}
}

// Package usual has inner loops as users write them.
package usual

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/par"
)

type args struct {
	N    int32
	X, W data.In[float32]
	S, C data.In[int32]
	Y    data.Out[float32]
}

func at(m data.In[float32], y, x int) float32 { return m.Row(y)[x] }

//starling:kernel
func matmul(r par.Range, a args) {
	for i, j := range r.Each2(a.Y.Size(0), a.Y.Size(1)) {
		var sum float32
		for k := range a.X.Size(1) {
			sum += a.X.Row(i)[k] * a.W.Row(k)[j]
		}
		a.Y.Row(i)[j] = sum
	}
}

//starling:kernel
func flat(r par.Range, a args) {
	x, w, y, n := a.X.Slice(), a.W.Slice(), a.Y.Slice(), int(a.N)
	for i, j := range r.Each2(n, n) {
		var sum float32
		for k := 0; k < n; k++ {
			sum += x[i*n+k] * w[k*n+j]
		}
		y[i*n+j] = sum
	}
}

//starling:kernel
func clamped(r par.Range, a args) {
	h, w, n := a.Y.Size(0), a.Y.Size(1), int(a.N)
	for y, x := range r.Each2(h, w) {
		var sum float32
		for dy := -n; dy <= n; dy++ {
			for dx := -n; dx <= n; dx++ {
				sum += a.X.Row(min(max(y+dy, 0), h-1))[min(max(x+dx, 0), w-1)] * a.W.Row(dy + n)[dx+n]
			}
		}
		a.Y.Row(y)[x] = sum
	}
}

//starling:kernel
func five(r par.Range, a args) {
	for y, x := range r.Each2(a.Y.Size(0), a.Y.Size(1)) {
		var sum float32
		for dy := range 5 {
			for dx := range 5 {
				sum += at(a.X, y+dy, x+dx) * at(a.W, dy, dx)
			}
		}
		a.Y.Row(y)[x] = sum
	}
}

//starling:kernel
func bordered(r par.Range, a args) {
	h, w := a.Y.Size(0), a.Y.Size(1)
	for y, x := range r.Each2(h, w) {
		var sum float32
		for dy := -1; dy <= 1; dy++ {
			for dx := -1; dx <= 1; dx++ {
				if y+dy >= 0 && y+dy < h && x+dx >= 0 && x+dx < w {
					sum += a.X.Row(y + dy)[x+dx]
				}
			}
		}
		a.Y.Row(y)[x] = sum
	}
}

//starling:kernel
func spmv(r par.Range, a args) {
	x, w, y, s, c := a.X.Slice(), a.W.Slice(), a.Y.Slice(), a.S.Slice(), a.C.Slice()
	for i := range r.Each(len(y)) {
		var sum float32
		for j := s[i]; j < s[i+1]; j++ {
			sum += w[j] * x[c[j]]
		}
		y[i] = sum
	}
}

//starling:kernel
func fir(r par.Range, a args) {
	x, w, y := a.X.Slice(), a.W.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		var sum float32
		for k, tap := range w {
			sum += tap * x[i+len(w)-1-k]
		}
		y[i] = sum
	}
}

//starling:kernel
func ring(r par.Range, a args) {
	x, y := a.X.Slice(), a.Y.Slice()
	for i := range r.Each(len(y)) {
		var sum float32
		for k := int(a.N); k >= 0; k -= 2 {
			sum += x[(i+k)%len(x)] * x[k/2]
		}
		y[i] = sum
	}
}

func mirror(i, n int) int {
	switch {
	case i < 0:
		return -i
	case i >= n:
		return 2*n - 2 - i
	}
	return i
}

func cell(y, x, width int) int { return y*width + x }

//starling:kernel
func mirrored(r par.Range, a args) {
	image, h, w := a.X.Slice(), a.Y.Size(0), a.Y.Size(1)
	for y, x := range r.Each2(h, w) {
		var sum float32
		for dy := -a.N; dy <= a.N; dy++ {
			row := y + int(dy)
			if row < 0 {
				row = 0
			} else if row > h-1 {
				row = h - 1
			}
			for dx := range 9 {
				sum += image[cell(row, mirror(x+dx-4, w), w)]
			}
		}
		a.Y.Row(y)[x] = sum
	}
}

package ungenerated

import "github.com/starling-go/starling/par"

type args struct{ N int }

//starling:kernel
func idle(r par.Range, a args) {
	for range r.Each(a.N) {
	}
}

package codelet

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// NewReducer defines a reduction of your own. Define it once: only tasks with the same
// reducer run side by side. fold must be associative and commutative, and must have a CPU
// implementation. A kernel lets a reduction that ran on one device stay there.
//
// Each private copy starts with every element assigned the identity. Copies must share nothing, so
// a task that uses the reducer fails if the identity holds a pointer, a map or a slice that is not nil.
func NewReducer[T any](identity T, fold *Codelet[data.Fold[T]]) data.Reducer[T] {
	return data.Reducer[T](spec.NewReducer(identity, (*spec.Typed[data.Fold[T]])(fold).Codelet(), ""))
}

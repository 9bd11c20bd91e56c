package blas

import (
	"errors"
	"testing"

	"github.com/starling-go/starling/internal/suites/testenv"
)

// Package ops would give the same results from its own loops, so its tests cannot tell.
func TestEachRoutineFindsOpenBLAS(t *testing.T) {
	if openBLAS() == nil {
		testenv.OpenBLAS.Missing(t, errors.New("it does not load"))
	}
	checkRoutines[float32](t)
	checkRoutines[float64](t)
}

func checkRoutines[T Float](t *testing.T) {
	if Product[T](false).OpenBLAS == nil || Factor[T]().OpenBLAS == nil || Solve[T](false).OpenBLAS == nil || Update[T](false).OpenBLAS == nil {
		t.Errorf("a routine for %T lacks it", T(0))
	}
}

// Package ops has ready-made operations: sums, extremes, scans, filters, histograms, sorts and matrix products.
//
// Each submits ordinary tasks to a group, for the cores, OpenCL or CUDA, and returns the last of them at once. Like
// runtime.Submit it takes options such as runtime.On, and leaves any error to Wait. Outputs come before inputs, as in Go's copy.
// A result is data too, so it stays on the device until something reads it.
//
// An operation on vectors takes data of any shape, and any view, as its elements in row-major order.
package ops

import (
	"math"
	"reflect"
	"unsafe" // a number's bits are taken without regard to its type

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/ops/internal/kernels"
)

// Number is an integer or a float of 32 or 64 bits.
type Number interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~float32 | ~float64
}

// as returns the same data as elements of another type, which has the same size.
func as[U, T any](h data.Handle[T]) data.Handle[U] {
	return data.Handle[U](access.TypedAs[U](untyped(h)))
}

func untyped[T any](h data.Handle[T]) *access.Handle { return access.Typed[T](h).Handle() }

// valueAs is as for one number.
func valueAs[U, T Number](value T) U { return *(*U)(unsafe.Pointer(&value)) }

func isNarrow[T Number]() bool { return reflect.TypeFor[T]().Size() == 4 }
func isFloat[T Number]() bool  { return T(1)/2 != 0 }
func isSigned[T Number]() bool { var zero T; return zero-1 < 0 }

// summandOf returns the kind of the kernels' type whose sums are those of T.
func summandOf[T Number]() reflect.Kind {
	switch {
	case isFloat[T]():
		return reflect.TypeFor[T]().Kind()
	case isNarrow[T]():
		return reflect.Uint32
	}
	return reflect.Uint64
}

// ascending returns the order of cmp.Compare, in which NaNs come first and the two zeros tie.
func ascending[B kernels.Bits, T Number]() kernels.Order[B] {
	order := kernels.Order[B]{Largest: ^B(0)}
	if isSigned[T]() {
		order.Sign = ^(^B(0) >> 1)
		order.Positive, order.Negative = order.Sign, order.Sign
	}
	if isFloat[T]() {
		order.Negative = ^B(0)
		order.Largest, order.MinusZero = valueAs[B](T(math.Inf(1))), order.Sign
	}
	return order
}

// descending returns the reverse of ascending.
func descending[B kernels.Bits, T Number]() kernels.Order[B] {
	order := ascending[B, T]()
	order.Positive, order.Negative = ^order.Positive, ^order.Negative
	order.NaN = ^B(0)
	return order
}

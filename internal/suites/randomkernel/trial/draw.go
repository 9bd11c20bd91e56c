package trial

import (
	"math"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/starling-go/starling/data"
)

// Draw makes the arguments of one run. Two with the same seed make equal arguments in different memory.
type Draw struct {
	random *rand.Rand
	// turns is about the most that a loop should have.
	turns   int
	buffers []buffer
}

// buffer is the slice behind an access, with whatever lies around its view.
type buffer struct {
	name     string
	elements reflect.Value
}

// Size returns a number from 1 to most.
func (d *Draw) Size(most int) int { return 1 + d.random.IntN(most) }

// Shape returns the counts of a loop, each of whose turns does the work of weight.
func (d *Draw) Shape(dims, weight int) []int {
	shape, left := make([]int, dims), max(3, d.turns/weight)
	for i := range dims - 1 {
		shape[i] = d.Size(int(math.Sqrt(float64(left))) + 1)
		left = max(1, left/shape[i])
	}
	shape[dims-1] = left/2 + d.Size(left-left/2)
	d.random.Shuffle(dims, func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
	return shape
}

// Count returns the number of elements in a shape.
func Count(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}

// Value returns a random value, which is often at a boundary of its type.
func Value[T any](d *Draw) (value T) {
	d.fill(reflect.ValueOf(&value).Elem())
	return value
}

// Data returns data with random elements. Half of the time it is a view of something larger.
func Data[T any](d *Draw, name string, shape ...int) data.Handle[T] {
	whole, spans := d.surround(shape)
	elements := make([]T, Count(whole))
	d.fill(d.keep(name, elements))
	return data.Wrap(elements, data.Shape(whole...)).Part(spans...)
}

// Zeros returns a vector of zeros.
func Zeros[T any](d *Draw, name string, length int) data.Handle[T] {
	elements := make([]T, length)
	d.keep(name, elements)
	return data.Wrap(elements)
}

// Totals returns a vector of small whole numbers, to which others can be added in any order.
func Totals[T data.Number](d *Draw, name string, length int) data.Handle[T] {
	elements := make([]T, length)
	for i := range elements {
		elements[i] = T(d.random.IntN(100))
	}
	d.keep(name, elements)
	return data.Wrap(elements)
}

// keep notes a slice of any type, to be compared after the run.
func (d *Draw) keep(name string, elements any) reflect.Value {
	d.buffers = append(d.buffers, buffer{name, reflect.ValueOf(elements)})
	return reflect.ValueOf(elements)
}

func (d *Draw) surround(shape []int) (whole []int, spans []data.Span) {
	margin := 1 + 2*d.random.IntN(2)
	for _, size := range shape {
		before := d.random.IntN(margin)
		whole = append(whole, before+size+d.random.IntN(margin))
		spans = append(spans, data.Span{From: before, To: before + size})
	}
	return whole, spans
}

func (d *Draw) fill(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(d.random.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(d.integer(v.Type().Bits())))
	case v.CanUint():
		v.SetUint(d.integer(v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(d.float())
	case v.CanComplex():
		v.SetComplex(complex(d.float(), d.float()))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			// Package reflect sets a field that is not exported only through its address.
			d.fill(reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem())
		}
	default:
		for i := range v.Len() {
			d.fill(v.Index(i))
		}
	}
}

func (d *Draw) integer(bits int) uint64 {
	near := uint64(d.random.IntN(3) - 1)
	switch d.random.IntN(8) {
	case 0:
		return near
	case 1:
		return 1<<(bits-1) + near
	case 2:
		return 1<<d.random.IntN(bits) + near
	case 3, 4:
		return uint64(d.random.IntN(40) - 10)
	}
	return d.random.Uint64()
}

var specialFloats = []float64{
	0, 1, 0.5, 1.5, 2.5, 0.49999999999999994, math.Inf(1), math.NaN(), 128, 256, 32768, 65536, 0x1p24, 0x1p31, 0x1p31 - 0.5, 0x1p32, 0x1p52 + 1, 0x1p63, 0x1p64,
	math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, 0x1p-126, 0x1p-1022, 1e-40, 1e-310,
}

func (d *Draw) float() float64 {
	switch d.random.IntN(10) {
	case 0, 1:
		return math.Copysign(specialFloats[d.random.IntN(len(specialFloats))], d.random.NormFloat64())
	case 2:
		return math.Ldexp(d.random.NormFloat64(), d.random.IntN(140)-70)
	case 3:
		return float64(d.random.IntN(40)-20) / 2
	}
	return d.random.NormFloat64() * 20
}

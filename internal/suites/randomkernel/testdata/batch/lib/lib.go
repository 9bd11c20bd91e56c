// Package lib has the types and helpers that random kernels share.
package lib

import (
	"math"

	"github.com/starling-go/starling/par"
)

// Log is one turn's hashes.
type Log [16]uint64

type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

type Float interface{ ~float32 | ~float64 }

type Pixel struct{ R, G, B uint8 }

type Body struct {
	Pixel
	Phase complex64
	Alive bool
	Mass  float64
	Cell  [3]int16
}

const (
	_ = iota
	Second
	_
	Fourth
)

const (
	Third = 1.0 / 3
	Text  = "a\x00\"\\?\n\xffé"
)

func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Bits gives all NaNs the same bits, since their signs and payloads are not promised.
func Bits(x float64) uint64 {
	if x != x {
		return 1
	}
	return math.Float64bits(x)
}

func Bits32(x float32) uint64 {
	if x != x {
		return 1
	}
	return uint64(math.Float32bits(x))
}

func ComplexBits(z complex128) uint64 { return Mix(Bits(real(z))) + Bits(imag(z)) }

func NotNaN(x float64) float64 {
	if math.IsNaN(x) {
		return -1
	}
	return x
}

// Mix makes each bit depend on all of h.
func Mix(h uint64) uint64 {
	h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// Next gives another number at each call, which shows the order of the calls.
func Next(state *uint32) uint32 {
	*state = *state*1664525 + 1013904223
	return *state >> 8
}

func Either[T any](first bool, x, y T) T {
	if first {
		return x
	}
	return y
}

func Swap[X, Y any](x X, y Y) (Y, X)   { return y, x }
func First[X, Y any](x X, _ Y) X       { return x }
func Twice[T any](f func(T) T, x T) T  { return f(f(x)) }
func Halve[T Integer | Float](x T) T   { return (x + x + 1) / 4 }
func Tail[T any](s []T, n int) []T     { return s[uint(n)%uint(len(s)):] }
func Add[T par.Number](total *T, by T) { par.Add(total, by) }

type Window[T any] struct {
	Steps int8
	Items []T
}

func (w *Window[T]) Advance(n int) {
	w.Items = Tail(w.Items, n)
	w.Steps++
}

func Xor[T par.Integer](p *T, mask T) {
	for {
		if old := par.Load(p); par.CompareAndSwap(p, old, old^mask) {
			return
		}
	}
}

// Reverse is for a group to call.
func Reverse[T any](s []T) {
	for t := range par.Items(len(s) / 2) {
		s[t], s[len(s)-1-t] = s[len(s)-1-t], s[t]
	}
}

// TreeSum is for a group to call. It leaves partial sums in s.
func TreeSum[T par.Integer](s []T) T {
	if len(s) == 0 {
		return 0
	}
	for n := len(s); n > 1; n = (n + 1) / 2 {
		for t := range par.Items(n / 2) {
			s[t] += s[t+(n+1)/2]
		}
	}
	return s[0]
}

func At[T any](s []T, i int) T { return s[i] }

func OrZero[T any](s []T, i int) (zero T) {
	if i < 0 || i >= len(s) {
		return zero
	}
	return s[i]
}

func Wrap(i, n int) int {
	if i < 0 {
		i = n - 1
	} else if i >= n {
		return 0
	}
	return i
}

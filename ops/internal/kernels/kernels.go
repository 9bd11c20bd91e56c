// Package kernels has the Go kernels of package ops.
//
// They are generated for few types. Sums wrap alike for signed and unsigned integers, and whatever only
// moves or compares numbers works on their bits, so each is generated for an unsigned type of each width.
package kernels

//go:generate go tool starling gen

// Bits stands for every number type of its width.
type Bits interface{ uint32 | uint64 }

// Summand stands for every type whose sums have the same bits.
type Summand interface{ Bits | float32 | float64 }

const (
	// items is the work-items in a group.
	items = 256
	// A tile is what a group has in shared memory at a time. Each work-item has an odd share of it, so that
	// work-items which go through their own shares in step use different banks. It is small enough for the 32 KiB that every device has.
	share = 13
	tile  = items * share
)

// Tiles returns how many tiles hold n elements.
func Tiles(n int) int { return (n + tile - 1) / tile }

// tileOf returns one of a slice's tiles. The last may be short.
func tileOf[T any](s []T, index int) []T { return s[index*tile : min((index+1)*tile, len(s))] }

// elementOrZero returns an element, or zero past the end. With no other work under the test, a GPU has all of a work-item's loads in flight at once.
func elementOrZero[T any](s []T, index int) (element T) {
	if uint(index) < uint(len(s)) {
		element = s[index]
	}
	return element
}

// Order turns a number's bits into a key, so that comparing keys as unsigned integers compares the numbers.
type Order[B Bits] struct {
	// Sign is the sign bit, or 0 for an unsigned type.
	Sign B
	// A key is the number with the bits of Positive or of Negative flipped, as its sign says.
	Positive, Negative B
	// Every magnitude above Largest is a NaN, and has the key NaN.
	Largest, NaN B
	// MinusZero is the number that takes the key of 0. It is 0 itself if no other does.
	MinusZero B
}

// PlainKey is Key but for NaNs, which it puts beyond the infinity of their sign, and -0, which it puts just before 0.
// It has no branch on the sign, at which a core would guess wrongly half the time.
func (o Order[B]) PlainKey(x B) B {
	allIfNegative := -(x / (^B(0)>>1 + 1))
	return x ^ o.Positive ^ (o.Positive^o.Negative)&allIfNegative
}

// Key returns a number's key.
func (o Order[B]) Key(x B) B {
	key := o.PlainKey(x)
	if x&^o.Sign > o.Largest {
		key = o.NaN
	}
	if x == o.MinusZero {
		key = o.Positive
	}
	return key
}

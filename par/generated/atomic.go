package generated

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/starling-go/starling/par"
)

// These are package par's functions for turns that run on several goroutines. They are unsafe
// because sync/atomic knows only the integers of a fixed size, and they need every number's bits.

// AtomicAdd is par.Add.
func AtomicAdd[T par.Number](p *T, v T) (old T) {
	switch {
	case isFloat[T]():
		return update(p, func(old T) T { return old + v })
	case unsafe.Sizeof(v) == 4:
		return T(atomic.AddUint32((*uint32)(unsafe.Pointer(p)), uint32(v))) - v
	}
	return T(atomic.AddUint64((*uint64)(unsafe.Pointer(p)), uint64(v))) - v
}

// AtomicMin is par.Min.
func AtomicMin[T par.Number](p *T, v T) (old T) {
	return update(p, func(old T) T { return min(old, v) })
}

// AtomicMax is par.Max.
func AtomicMax[T par.Number](p *T, v T) (old T) {
	return update(p, func(old T) T { return max(old, v) })
}

// AtomicCompareAndSwap is par.CompareAndSwap, and compares a float's bits.
func AtomicCompareAndSwap[T par.Number](p *T, old, next T) bool {
	if unsafe.Sizeof(old) == 4 {
		return atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(p)), uint32(bitsOf(old)), uint32(bitsOf(next)))
	}
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer(p)), bitsOf(old), bitsOf(next))
}

// AtomicLoad is par.Load.
func AtomicLoad[T par.Number](p *T) (value T) {
	if unsafe.Sizeof(value) == 4 {
		*(*uint32)(unsafe.Pointer(&value)) = atomic.LoadUint32((*uint32)(unsafe.Pointer(p)))
	} else {
		*(*uint64)(unsafe.Pointer(&value)) = atomic.LoadUint64((*uint64)(unsafe.Pointer(p)))
	}
	return value
}

func update[T par.Number](p *T, change func(old T) T) T {
	for {
		old := AtomicLoad(p)
		if next := change(old); bitsOf(next) == bitsOf(old) || AtomicCompareAndSwap(p, old, next) {
			return old
		}
	}
}

func bitsOf[T par.Number](v T) uint64 {
	if unsafe.Sizeof(v) == 4 {
		return uint64(*(*uint32)(unsafe.Pointer(&v)))
	}
	return *(*uint64)(unsafe.Pointer(&v))
}

func isFloat[T par.Number]() bool { return T(1)/2 != 0 }

// Update is one of par.Add, par.Min and par.Max.
type Update uint8

// The updates.
const (
	Add Update = iota
	Least
	Greatest
)

// Identity returns the value that an update changes nothing by.
func Identity[T par.Number](u Update) T {
	var zero T
	greatest := zero - 1
	switch {
	case u == Add:
		return -zero
	case isFloat[T]():
		greatest = T(math.Inf(1))
	case greatest < 0:
		greatest = T(uint64(1)<<(8*unsafe.Sizeof(zero)-1) - 1)
	case u == Greatest:
		return 0
	}
	if u == Greatest {
		return -greatest - 1
	}
	return greatest
}

// Changes reports whether an update by v can change anything.
func Changes[T par.Number](u Update, v T) bool { return bitsOf(v) != bitsOf(Identity[T](u)) }

// Apply makes an update, which is atomic if shared is true.
func Apply[T par.Number](u Update, shared bool, p *T, v T) {
	switch {
	case u == Add && shared:
		AtomicAdd(p, v)
	case u == Add:
		par.Add(p, v)
	case u == Least:
		AtomicMin(p, v)
	default:
		AtomicMax(p, v)
	}
}

// Bins returns where a stretch of turns makes its updates of a slice's elements, and whether those must be atomic.
// It is a private slice if the stretch is long enough to gain, because cores that update the same few elements hold each other up.
func Bins[T par.Number](u Update, whole []T, turns Turns) (bins []T, shared bool) {
	if !turns.Shared || len(whole) > turns.To-turns.From {
		return whole, turns.Shared
	}
	bins = make([]T, len(whole))
	identity := Identity[T](u)
	for i := range bins {
		bins[i] = identity
	}
	return bins, false
}

// Merge applies what Bins returned to the whole slice.
func Merge[T par.Number](u Update, whole, bins []T) {
	if unsafe.SliceData(whole) == unsafe.SliceData(bins) {
		return
	}
	identity := bitsOf(Identity[T](u))
	for i, v := range bins {
		if bitsOf(v) != identity {
			Apply(u, true, &whole[i], v)
		}
	}
}

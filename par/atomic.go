package par

// Integer is an integer type that several turns may update at once.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64
}

// Number is a type that several turns may update at once.
type Number interface{ Integer | ~float32 | ~float64 }

// Add adds v to *p, and returns what *p held before. Any number of turns may do so at once. Their order
// is not promised, so a sum of floats may round differently from run to run.
func Add[T Number](p *T, v T) (old T) {
	old = *p
	*p = old + v
	return old
}

// Min is [Add] for the lesser of *p and v. Like the built-in min, it keeps a NaN.
func Min[T Number](p *T, v T) (old T) {
	old = *p
	*p = min(old, v)
	return old
}

// Max is [Add] for the greater of *p and v. Like the built-in max, it keeps a NaN.
func Max[T Number](p *T, v T) (old T) {
	old = *p
	*p = max(old, v)
	return old
}

// CompareAndSwap sets *p to next if it holds old, and reports whether it did. Any number of turns may do so at once.
// It cannot make a lock, because a turn that waits for another may wait for ever.
func CompareAndSwap[T Integer](p *T, old, next T) (swapped bool) {
	if *p != old {
		return false
	}
	*p = next
	return true
}

// Load reads *p while other turns may be updating it.
func Load[T Number](p *T) T { return *p }

package par

// Sum returns the sum of s. Where a group calls it between its [Items] loops, the
// group's work-items share the work. The order in which floats are added is not promised.
func Sum[T Number](s []T) (total T) {
	for _, v := range s {
		total += v
	}
	return total
}

// Scan replaces each element of s with the sum of those before it, and returns the sum of them all.
// A group shares the work as it does for [Sum].
func Scan[T Number](s []T) (total T) {
	for i, v := range s {
		s[i] = total
		total += v
	}
	return total
}

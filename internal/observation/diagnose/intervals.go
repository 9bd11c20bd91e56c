package diagnose

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// intervalSet is a set of times, made of intervals.
type intervalSet []interval

// interval is part of an intervalSet. Once that is merged, earlier is the length of the parts before it.
type interval struct{ start, end, earlier time.Duration }

// merged sorts the intervals and joins those that overlap, in place.
func (c intervalSet) merged() intervalSet {
	slices.SortFunc(c, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	joined := c[:0]
	for _, s := range c {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if s.start <= last.end {
				last.end = max(last.end, s.end)
				continue
			}
			s.earlier = last.earlier + last.end - last.start
		}
		joined = append(joined, s)
	}
	return joined
}

// before returns how much of a merged set lies before a time.
func (c intervalSet) before(at time.Duration) time.Duration {
	n := sort.Search(len(c), func(i int) bool { return c[i].start >= at })
	if n == 0 {
		return 0
	}
	last := c[n-1]
	return last.earlier + min(at, last.end) - last.start
}

package loan

import "unsafe"

// node is a stretch [start, end) in an interval tree: a treap ordered by start,
// in which each node knows the greatest end beneath it. A nil node is an empty tree.
type node struct {
	start, end  uintptr
	reach       uintptr
	weight      uint32
	left, right *node
	// gaps is nil for a loan of the whole stretch. bands has the bands of the node and of all beneath it.
	gaps  *gaps
	bands band
}

// before breaks ties by address, which gives equal stretches distinct places.
func (n *node) before(other *node) bool {
	return n.start < other.start || n.start == other.start && uintptr(unsafe.Pointer(n)) < uintptr(unsafe.Pointer(other))
}

func (n *node) update() *node {
	n.reach, n.bands = n.end, n.ownBand()
	if n.left != nil {
		n.reach, n.bands = max(n.reach, n.left.reach), n.bands.with(n.left.bands)
	}
	if n.right != nil {
		n.reach, n.bands = max(n.reach, n.right.reach), n.bands.with(n.right.bands)
	}
	return n
}

func (n *node) overlaps(x *node) bool {
	for ; n != nil && n.reach > x.start && !n.bands.misses(x.ownBand()); n = n.right {
		switch {
		case n.left.overlaps(x):
			return true
		case n.start >= x.end: // as do all to the right
			return false
		case x.start < n.end && n.meets(x):
			return true
		}
	}
	return false
}

func (n *node) insert(x *node) *node {
	switch {
	case n == nil || x.weight > n.weight:
		x.left, x.right = n.split(x)
		return x.update()
	case x.before(n):
		n.left = n.left.insert(x)
	default:
		n.right = n.right.insert(x)
	}
	return n.update()
}

func (n *node) split(x *node) (before, after *node) {
	switch {
	case n == nil:
		return nil, nil
	case n.before(x):
		n.right, after = n.right.split(x)
		return n.update(), after
	default:
		before, n.left = n.left.split(x)
		return before, n.update()
	}
}

func (n *node) remove(x *node) *node {
	switch {
	case n == x:
		rest := join(x.left, x.right)
		x.left, x.right = nil, nil
		return rest
	case x.before(n):
		n.left = n.left.remove(x)
	default:
		n.right = n.right.remove(x)
	}
	return n.update()
}

func join(before, after *node) *node {
	switch {
	case before == nil:
		return after
	case after == nil:
		return before
	case before.weight > after.weight:
		before.right = join(before.right, after)
		return before.update()
	default:
		after.left = join(before, after.left)
		return after.update()
	}
}

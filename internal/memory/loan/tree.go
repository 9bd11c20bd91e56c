package loan

import "unsafe"

// node is a stretch [start, end) in an interval tree: a treap ordered by start,
// in which each node knows the greatest end beneath it. A nil node is an empty tree.
type node struct {
	start, end  uintptr
	reach       uintptr
	weight      uint32
	left, right *node
}

// before breaks ties by address, which gives equal stretches distinct places.
func (n *node) before(other *node) bool {
	return n.start < other.start || n.start == other.start && uintptr(unsafe.Pointer(n)) < uintptr(unsafe.Pointer(other))
}

func (n *node) update() *node {
	n.reach = n.end
	if n.left != nil {
		n.reach = max(n.reach, n.left.reach)
	}
	if n.right != nil {
		n.reach = max(n.reach, n.right.reach)
	}
	return n
}

func (n *node) overlaps(x *node) bool {
	for n != nil {
		switch {
		case n.start < x.end && x.start < n.end:
			return true
		case n.left != nil && n.left.reach > x.start:
			// If that stretch misses x, it starts after x, as does all to the right.
			n = n.left
		default:
			n = n.right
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

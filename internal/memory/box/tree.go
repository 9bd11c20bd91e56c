package box

import "math/bits"

// Tree keeps different boxes so that those which overlap another come as a few whole subtrees, however many they are.
// The zero value is empty.
//
// It is a crit-bit tree. A box's key is the rough length of each side, and then the bits of its corners, highest first.
// So a subtree has boxes that are alike and near each other, and the order in which they came does not matter.
type Tree[V any] struct{ root *Node[V] }

// Node is a leaf, which has one box, or has two children.
type Node[V any] struct {
	Value V
	// Parent is nil for the root, and Children are nil for a leaf.
	Parent   *Node[V]
	Children [2]*Node[V]
	// bounds is the least box around those beneath. core has their greatest Lo and their least Hi, and may be inside out.
	bounds, core Box
	// bit is the highest place at which the keys beneath differ.
	bit    int32
	leaves int32
}

// The places in a key. Below sidesAt, the six numbers of the corners take turns.
const (
	cornerNumbers = 6
	sidesAt       = cornerNumbers * 64
)

// roughSides packs the number of bits in the length of each side.
func (b *Box) roughSides() (sides uint) {
	for axis := range b.Lo {
		sides = sides<<8 | uint(bits.Len(uint(b.Hi[axis]-b.Lo[axis]-1)))
	}
	return sides
}

func (b *Box) cornerNumber(i int) uint {
	if i < len(b.Lo) {
		return uint(b.Lo[i])
	}
	return uint(b.Hi[i-len(b.Lo)])
}

func (b *Box) keyBit(place int32) uint {
	if place >= sidesAt {
		return b.roughSides() >> (place - sidesAt) & 1
	}
	return b.cornerNumber(int(place%cornerNumbers)) >> (place / cornerNumbers) & 1
}

// highestDifference returns the highest place at which the keys of two different boxes differ.
func highestDifference(a, b *Box) int32 {
	if sides := a.roughSides() ^ b.roughSides(); sides != 0 {
		return int32(sidesAt + bits.Len(sides) - 1)
	}
	place := 0
	for i := range cornerNumbers {
		place = max(place, (bits.Len(a.cornerNumber(i)^b.cornerNumber(i))-1)*cornerNumbers+i)
	}
	return int32(place)
}

// Leaves returns the number of boxes beneath a node, which is 1 for a leaf.
func (n *Node[V]) Leaves() int { return int(n.leaves) }

// Add returns a new leaf for a box that is not empty, and is not in the tree.
func (t *Tree[V]) Add(b Box) *Node[V] {
	leaf := &Node[V]{bounds: b, core: b, leaves: 1}
	if t.root == nil {
		t.root = leaf
		return leaf
	}
	sibling := t.root
	for sibling.leaves > 1 {
		sibling = sibling.Children[b.keyBit(sibling.bit)]
	}
	fork := &Node[V]{bit: highestDifference(&b, &sibling.bounds)}
	for sibling.Parent != nil && sibling.Parent.bit < fork.bit {
		sibling = sibling.Parent
	}
	t.replace(sibling, fork)
	side := b.keyBit(fork.bit)
	fork.Children[side], fork.Children[1-side] = leaf, sibling
	leaf.Parent, sibling.Parent = fork, fork
	fork.refit()
	return leaf
}

// Remove takes out a leaf, and its parent.
func (t *Tree[V]) Remove(leaf *Node[V]) {
	fork := leaf.Parent
	if fork == nil {
		t.root = nil
		return
	}
	sibling := fork.Children[0]
	if sibling == leaf {
		sibling = fork.Children[1]
	}
	t.replace(fork, sibling)
	sibling.Parent.refit()
}

func (t *Tree[V]) replace(old, with *Node[V]) {
	with.Parent = old.Parent
	switch {
	case old.Parent == nil:
		t.root = with
	case old.Parent.Children[0] == old:
		old.Parent.Children[0] = with
	default:
		old.Parent.Children[1] = with
	}
}

// refit works out again what a node and those above it know of their children. It does nothing to nil.
func (n *Node[V]) refit() {
	for ; n != nil; n = n.Parent {
		a, b := n.Children[0], n.Children[1]
		n.leaves = a.leaves + b.leaves
		for axis := range n.bounds.Lo {
			n.bounds.Lo[axis] = min(a.bounds.Lo[axis], b.bounds.Lo[axis])
			n.bounds.Hi[axis] = max(a.bounds.Hi[axis], b.bounds.Hi[axis])
			n.core.Lo[axis] = max(a.core.Lo[axis], b.core.Lo[axis])
			n.core.Hi[axis] = min(a.core.Hi[axis], b.core.Hi[axis])
		}
	}
}

// Overlapping appends subtrees whose leaves are exactly the other boxes that overlap a leaf's.
func (n *Node[V]) Overlapping(found []*Node[V]) []*Node[V] {
	for at := n; at.Parent != nil; at = at.Parent {
		for _, child := range at.Parent.Children {
			if child != at {
				found = child.search(&n.bounds, found)
			}
		}
	}
	return found
}

func (n *Node[V]) search(b *Box, found []*Node[V]) []*Node[V] {
	switch {
	case !n.bounds.straddles(b):
		return found
	case n.core.straddles(b):
		return append(found, n)
	}
	return n.Children[1].search(b, n.Children[0].search(b, found))
}

// straddles reports whether each box starts before the other ends, on every axis.
func (b *Box) straddles(other *Box) bool {
	return b.Lo[Columns] < other.Hi[Columns] && other.Lo[Columns] < b.Hi[Columns] &&
		b.Lo[Rows] < other.Hi[Rows] && other.Lo[Rows] < b.Hi[Rows] &&
		b.Lo[Planes] < other.Hi[Planes] && other.Lo[Planes] < b.Hi[Planes]
}

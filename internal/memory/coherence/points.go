package coherence

import "github.com/starling-go/starling/internal/memory/box"

// points is a set of points. It joins boxes that make up a larger one, so the tiles of
// a grid end as a single box, which is quick to search and takes one copy. The zero value is empty.
type points struct {
	boxes index[struct{}]
	// size counts the points.
	size int
	// spare is nil, or a piece that has been taken out. Most sets go back and forth between one piece and none.
	spare *piece
}

type piece = entry[struct{}]

func anyPiece(*piece) bool { return true }

func (p *points) empty() bool { return p.boxes.root == nil }

func (p *points) clear() { p.boxes.root, p.size = nil, 0 }

func (p *points) overlaps(b box.Box) bool { return p.boxes.find(b, anyPiece) != nil }

// count returns how many points of b are in the set.
func (p *points) count(b box.Box) (n int) {
	p.boxes.find(b, func(own *piece) bool {
		n += own.Intersect(b).Len()
		return false
	})
	return n
}

// is reports whether the set is known to be exactly b.
func (p *points) is(b box.Box) bool {
	return !p.empty() && p.boxes.root.Box == b && p.boxes.root.bounds == b
}

func (p *points) covers(b box.Box) bool {
	if root := p.boxes.root; root != nil && contains(&root.Box, &b) {
		return true
	}
	return p.count(b) == b.Len()
}

// inside reports whether b has every point of the set.
func (p *points) inside(b box.Box) bool { return p.empty() || boundsOf(p.boxes.root.bounds, b) == b }

// within returns the points of b that are in the set, in few boxes, because each may take a copy.
func (p *points) within(b box.Box) (found box.Region) {
	p.boxes.find(b, func(own *piece) bool {
		found = append(found, own.Intersect(b))
		return false
	})
	return found.Joined()
}

// lacks returns the points of b that are not in the set.
func (p *points) lacks(b box.Box) box.Region {
	if p.covers(b) {
		return nil
	}
	missing := box.Region{b}
	for _, has := range p.within(b) {
		missing.Remove(has)
	}
	return missing.Joined()
}

func (p *points) add(b box.Box) {
	if p.covers(b) {
		return
	}
	if !p.crossesMany(b) {
		p.remove(b)
		p.insert(b)
		return
	}
	for _, part := range p.lacks(b) { // rows and columns that cut each other would end as single points
		p.insert(part)
	}
}

// crossesMany reports whether b overlaps more than a tile's neighbours without containing them.
func (p *points) crossesMany(b box.Box) bool {
	const neighbours = 8
	crossed := 0
	p.boxes.find(b, func(own *piece) bool {
		if own.Intersect(b) != own.Box {
			crossed++
		}
		return crossed > neighbours
	})
	return crossed > neighbours
}

// insert adds a box that the set does not overlap.
func (p *points) insert(b box.Box) {
	for next := p.continuing(b); next != nil; next = p.continuing(b) {
		b = boundsOf(b, next.Box)
		p.takeOut(next)
	}
	p.put(b)
	if root := p.boxes.root; root.Box != root.bounds && p.size == root.bounds.Len() { // halos overlap, and leave pieces of which no two join
		all := root.bounds
		p.clear()
		p.put(all)
	}
}

// put adds a box that the set does not overlap, as a piece of its own.
func (p *points) put(b box.Box) {
	e := p.spare
	if e == nil {
		e = new(piece)
	}
	p.spare = nil
	p.boxes.add(e, b, struct{}{})
	p.size += b.Len()
}

func (p *points) takeOut(e *piece) {
	p.boxes.remove(e)
	p.size -= e.Len()
	p.spare = e
}

// continuing returns a piece that makes a box together with b, which overlaps none, or nil.
func (p *points) continuing(b box.Box) *piece {
	// Such a piece has the point just before or just after b, in line with the first of b.
	for axis := box.Columns; axis >= box.Planes; axis-- {
		for _, at := range [...]int{b.Lo[axis] - 1, b.Hi[axis]} {
			point := b.Lo
			point[axis] = at
			next := p.boxes.find(box.Box{Lo: point, Hi: [3]int{point[0] + 1, point[1] + 1, point[2] + 1}}, anyPiece)
			if next != nil && boundsOf(b, next.Box).Len() == b.Len()+next.Len() {
				return next
			}
		}
	}
	return nil
}

// remove takes out the points of a box, and reports whether the set had any.
func (p *points) remove(hole box.Box) (had bool) {
	for own := p.boxes.find(hole, anyPiece); own != nil; own = p.boxes.find(hole, anyPiece) {
		had = true
		p.takeOut(own)
		if own.Intersect(hole) == own.Box {
			continue
		}
		rest := box.Region{own.Box}
		rest.Remove(hole)
		for _, b := range rest {
			p.put(b)
		}
	}
	return had
}

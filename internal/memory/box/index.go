package box

import "math/bits"

// Index finds the boxes that overlap another, without looking at the rest. The zero value is empty.
//
// Boxes of about one size share a grid whose cells are at least that size, and
// each is filed under the cell of its first point. So what overlaps a box starts
// in one of its cells, or in one just before.
type Index[V any] struct{ grids []*grid[V] }

type grid[V any] struct {
	shifts [3]int
	cells  map[[3]int][]item[V]
	all    []item[V]
}

type item[V any] struct {
	Box
	value V
}

func (g *grid[V]) cell(point [3]int) [3]int {
	return [3]int{point[0] >> g.shifts[0], point[1] >> g.shifts[1], point[2] >> g.shifts[2]}
}

// Add files a value under a box that is not empty.
func (x *Index[V]) Add(b Box, value V) {
	var shifts [3]int
	for axis, side := range b.Size() {
		shifts[axis] = bits.Len(uint(side - 1))
	}
	at := 0
	for at < len(x.grids) && x.grids[at].shifts != shifts {
		at++
	}
	if at == len(x.grids) {
		x.grids = append(x.grids, &grid[V]{shifts: shifts, cells: map[[3]int][]item[V]{}})
	}
	g, added := x.grids[at], item[V]{b, value}
	g.cells[g.cell(b.Lo)] = append(g.cells[g.cell(b.Lo)], added)
	g.all = append(g.all, added)
}

// Overlapping returns the values whose boxes overlap b, and how many boxes and cells it had to look at.
func (x *Index[V]) Overlapping(b Box) (found []V, looks int) {
	search := func(items []item[V]) {
		looks += max(1, len(items))
		for _, it := range items {
			if it.Overlaps(b) {
				found = append(found, it.value)
			}
		}
	}
	for _, g := range x.grids {
		cells := Box{g.cell(b.Lo), g.cell([3]int{b.Hi[0] - 1, b.Hi[1] - 1, b.Hi[2] - 1})}
		for axis := range cells.Lo {
			cells.Lo[axis], cells.Hi[axis] = max(0, cells.Lo[axis]-1), cells.Hi[axis]+1
		}
		if cells.Len() > len(g.all) {
			search(g.all)
			continue
		}
		for plane := cells.Lo[Planes]; plane < cells.Hi[Planes]; plane++ {
			for row := cells.Lo[Rows]; row < cells.Hi[Rows]; row++ {
				for column := cells.Lo[Columns]; column < cells.Hi[Columns]; column++ {
					search(g.cells[[3]int{plane, row, column}])
				}
			}
		}
	}
	return found, looks
}

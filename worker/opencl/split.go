package opencl

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// plan is how a kernel runs over a range that has no group size. A range that no good group divides is
// split along one axis, into a bulk that one does divide, and a rest that is launched after it.
type plan struct {
	bulk piece
	// rest is zero unless the range is split.
	rest piece
	// pads says that the range wants the padded variant, and runs as planned only for want of that.
	pads bool
	// cramped counts the bulk's groups if they are far too small, and is otherwise 0. group is their size.
	cramped int
	group   [3]int
}

// piece is a part of a range. A group of zeros leaves the choice to the driver.
type piece struct{ offset, items, group [3]int }

func (p piece) of(whole driver.Grid) driver.Grid {
	grid := driver.Grid{Dims: whole.Dims, Range: p.items, Group: p.group}
	for axis, first := range whole.Offset {
		grid.Offset[axis] = first + p.offset[axis]
	}
	return grid
}

func (p piece) groups() int { return device.Volume(device.GroupsOver(p.items, p.group)) }

func (p piece) cost() float64 { return device.Cost(p.items, p.group) * float64(device.Volume(p.items)) }

// planner is what a kernel and its device allow.
type planner struct {
	threads int
	sides   [3]int
	cpu     bool
	// splits is the compile.Kernel's.
	splits [3]bool
}

const (
	// bulkThreads is the size of group that a bulk is cut for.
	bulkThreads = 256
	// briefItems is a range below which a second launch may cost a GPU a tenth of the first.
	briefItems = 1 << 24
	// cpuThreads is a group that is large enough for a CPU's vector instructions.
	cpuThreads = 64
)

func (p *planner) exact(items [3]int) piece {
	return piece{items: items, group: device.ChooseGroup(items, p.threads, p.sides, items)}
}

// plan chooses the groups even where it does not split, since NVIDIA's driver would take as long over that as over the launch.
func (p *planner) plan(items [3]int) plan {
	if p.threads < 1 { // the driver did not tell
		return plan{bulk: piece{items: items}}
	}
	whole := p.exact(items)
	best := plan{bulk: whole}
	// A CPU's driver knows its cores and vectors best, but PoCL chooses badly for a width such as twice a prime.
	if p.cpu && (items[0]%cpuThreads == 0 || device.Volume(items) < cpuThreads*device.ManyGroups) {
		best.bulk.group = [3]int{}
	}
	if whole.groups() < device.ManyGroups || p.cpu && device.Volume(whole.group) >= cpuThreads {
		return best
	}
	cover := device.CoverGroup(items, p.threads, p.sides, items)
	if !device.IsPoor(items, whole.group, cover) {
		return best
	}
	lowest, main := whole.cost(), whole
	for axis, allowed := range p.splits {
		for side := min(bulkThreads, p.threads); allowed && side > 1; side /= 2 {
			if items[axis] < side || items[axis]%side == 0 {
				continue
			}
			split := p.split(items, axis, side)
			saved := whole.groups() - split.bulk.groups() - split.rest.groups()
			if cost := split.bulk.cost() + split.rest.cost(); cost < lowest && saved >= device.ManyGroups/2 {
				best = split
				lowest, main = cost, split.bulk
			}
		}
	}
	poor := device.IsPoor(main.items, main.group, cover)
	if p.cpu { // a check of the index keeps a CPU from using its vectors
		best.pads = poor && p.splits != [3]bool{true, true, true}
	} else {
		best.pads = poor || device.Volume(items) < briefItems
	}
	if device.IsCramped(main.items, main.group, cover) {
		best.cramped, best.group = main.groups(), main.group
	}
	if p.cpu && best.rest != (piece{}) && device.Volume(best.rest.items) < bulkThreads {
		best.rest.group = [3]int{1, 1, 1} // PoCL compiles again for each size of group
	}
	return best
}

// split cuts a range where the most groups of some side end.
func (p *planner) split(items [3]int, axis, side int) plan {
	bulk, rest := items, items
	rest[axis] = items[axis] % side
	bulk[axis] -= rest[axis]
	split := plan{bulk: p.exact(bulk), rest: p.exact(rest)}
	split.rest.offset[axis] = bulk[axis]
	return split
}

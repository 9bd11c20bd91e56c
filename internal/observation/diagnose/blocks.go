package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

const (
	// blockShare is of the run.
	blockShare = 0.05
	// A GPU runs the work-items of a group in warps, of which a good group leaves at most a quarter idle.
	warp, fullWarps = 32, 0.75
	// manyBlocks is where a launch has enough work-items to fill larger groups.
	manyBlocks = 1024
)

// blocks returns a finding for each codelet and device whose kernels spent long in groups of a poor size.
func (a analyst) blocks() (found []finding) {
	type key struct {
		codelet int32
		device  string
		cramped bool
	}
	type sum struct {
		first *tracefile.Task
		tasks int
		run   time.Duration
	}
	var sums rows[key, sum]
	t := a.trace
	for i := range t.Tasks {
		task := &t.Tasks[i]
		if task.Details == nil || task.Cramped == "" && !hasPoorBlock(task, DeviceOf(t, task)) {
			continue
		}
		s := sums.at(key{task.Codelet, DeviceOf(t, task), task.Cramped != ""})
		if s.first == nil {
			s.first = task
		}
		s.tasks++
		s.run += task.End - task.Start
	}
	for _, s := range sums.list {
		if ratio(s.run, a.Span()) < blockShare {
			continue
		}
		codelet := t.Codelets[s.first.Codelet]
		text := fmt.Sprintf("%s on %s took %s for %s with ", codelet, DeviceOf(t, s.first), Brief(s.run), Counted(s.tasks, "task"))
		if s.first.Cramped != "" {
			text += fmt.Sprintf("an awkward range, such as %v: %s; set GroupSize in a launch hook, and check the index in the kernel", s.first.Range, Excerpt(s.first.Cramped))
		} else {
			text += fmt.Sprintf("a poor block size, %v for a range of %v; give GroupSize a multiple of %d work-items, such as 256, or leave it out", s.first.Block, s.first.Range, warp)
		}
		found = append(found, finding{text, s.run, Lead{"codelet", codelet}})
	}
	return found
}

// hasPoorBlock reports whether a hook has chosen many groups that are smaller than a warp or, on CUDA, leave much of their last one idle.
func hasPoorBlock(task *tracefile.Task, device string) bool {
	items := volume(task.Block)
	if task.Block == nil || items < 1 || volume(task.Range) < manyBlocks*items {
		return false
	}
	if items < warp {
		return true
	}
	return strings.Contains(device, "cuda") && items < fullWarps*float64((int(items)+warp-1)/warp*warp)
}

// volume is in floating point, which a file's sizes cannot overflow.
func volume(sides []int) float64 {
	product := 1.0
	for _, side := range sides {
		product *= float64(side)
	}
	return product
}

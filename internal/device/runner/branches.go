package runner

import (
	"math"
	"slices"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

const (
	// edgeCost is about what an edge between two branches adds to the time of a graph.
	edgeCost = 3 * time.Microsecond
	// Each branch costs the host about as much as a launch, so a capture grows until
	// each has branchLength jobs, or until it would keep the device busy for wideRun.
	branchLength = 8
	wideRun      = 2 * time.Millisecond
)

// branches covers the jobs of a capture with chains, and keeps only the edges that are needed between those.
// It looks at nothing outside the capture, so that the same jobs always get the same branches.
//
// Branch 0 is the trunk, and stands for the stream itself. A job may leave it only if it is one launch, and the clearing
// of its own outputs. So whatever jobs share because they are on one stream, such as a gather or a temporary block, stays in order.
type branches struct {
	order device.Branching
	jobs  []branchedJob
	all   [device.MaxBranches]branch
	// opened counts the branches beside the trunk.
	opened int
	// lastBound is the latest job that had to stay on the trunk, or none.
	lastBound int
	// serial and parallel are how long the jobs should take one after another, and on their branches.
	serial, parallel time.Duration
	// oldest is the least serial of any job's task, which spares the search for most other tasks.
	oldest uint64
	preds  []int
}

const (
	trunk = 0
	none  = -1
)

type branchedJob struct {
	ref    graph.Ref
	branch int
	// commands counts the capture's commands up to the job's last.
	commands int
	end      time.Duration
}

type branch struct {
	// last is its latest job, or none.
	last int
	// follows has, for each branch, how many of the capture's commands came up to the latest that this one waits for.
	follows [device.MaxBranches]int32
}

func (b *branches) reset() {
	b.order.Branches, b.order.Edges = b.order.Branches[:0], b.order.Edges[:0]
	b.jobs = b.jobs[:0]
	b.all[trunk] = branch{last: none}
	b.opened, b.lastBound = 0, none
	b.serial, b.parallel = 0, 0
	b.oldest = math.MaxUint64
}

// add places a job, with which the capture has some number of commands. It reports whether more jobs may follow.
func (b *branches) add(job *Job, commands int, sharesGather bool) bool {
	first := len(b.order.Branches)
	free := commands == first+1+job.claim.OwnClears() && job.width > 0 && job.selfContained
	b.preds = b.preds[:0]
	if b.opened > 0 || free && job.spreads() {
		b.findPreds(job, sharesGather)
	}
	chosen := trunk
	if free {
		chosen = b.choose(job)
	} else {
		b.lastBound = len(b.jobs)
	}
	on := &b.all[chosen]
	var start time.Duration
	if on.last != none {
		start = b.jobs[on.last].end
	}
	for _, i := range b.preds {
		pred := &b.jobs[i]
		start = max(start, pred.end)
		if pred.branch != chosen && int32(pred.commands) > on.follows[pred.branch] && commands > first {
			on.follows[pred.branch] = int32(pred.commands)
			b.order.Edges = append(b.order.Edges, device.Edge{From: pred.commands - 1, To: first})
		}
	}
	for range commands - first {
		b.order.Branches = append(b.order.Branches, uint8(chosen))
	}
	on.last = len(b.jobs)
	b.jobs = append(b.jobs, branchedJob{job.Task.Ref(), chosen, commands, start + job.Run})
	b.oldest = min(b.oldest, job.Task.Ref().Serial())
	b.serial += job.Run
	b.parallel = max(b.parallel, start+job.Run)
	// A job with no command has nowhere to keep its edges. The end of the capture orders its successors instead.
	return commands > first || b.opened == 0
}

// findPreds lists the jobs of the capture that a job must follow, the latest first.
func (b *branches) findPreds(job *Job, sharesGather bool) {
	for _, ref := range job.Task.LivePreds() {
		if ref.Serial() < b.oldest {
			continue
		}
		for i := range slices.Backward(b.jobs) {
			if b.jobs[i].ref == ref {
				b.preds = append(b.preds, i)
				break
			}
		}
	}
	if sharesGather && b.lastBound != none {
		b.preds = append(b.preds, b.lastBound)
	}
	slices.Sort(b.preds)
	slices.Reverse(b.preds)
}

// choose returns the branch for a job that may leave the trunk. One that spreads always does, or it would hold up all that cannot.
func (b *branches) choose(job *Job) int {
	if !job.spreads() {
		if len(b.preds) == 0 {
			return trunk
		}
		return b.jobs[b.preds[0]].branch
	}
	for _, i := range b.preds {
		if on := b.jobs[i].branch; on != trunk && b.all[on].last == i {
			return on
		}
	}
	if b.opened < min(job.width, device.MaxBranches-1) {
		b.opened++
		b.all[b.opened] = branch{last: none}
		return b.opened
	}
	if len(b.preds) > 0 {
		// There are more chains than branches. A chain keeps its branch, unless that has just been used.
		if on := b.jobs[b.preds[0]].branch; on != trunk && len(b.jobs)-b.all[on].last > b.opened/2 {
			return on
		}
	}
	idlest := 1
	for i := 2; i <= b.opened; i++ {
		if b.all[i].last < b.all[idlest].last {
			idlest = i
		}
	}
	return idlest
}

// saves reports whether the branches save more than their edges cost.
func (b *branches) saves() bool {
	return b.serial-b.parallel > time.Duration(len(b.order.Edges))*edgeCost
}

// wanted returns how many jobs the capture should have for the sake of its branches.
func (b *branches) wanted() int {
	if !b.saves() || b.parallel > wideRun {
		return 0
	}
	return branchLength * b.opened
}

// worthwhile returns the branching, or the zero value if that is as good.
func (b *branches) worthwhile() device.Branching {
	if !b.saves() {
		return device.Branching{}
	}
	return b.order
}

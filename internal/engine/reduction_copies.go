package engine

import (
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/scheduling/placement"
)

// privateCopy is where members of a reduction put their contributions, one member at a time.
//
// A CPU task has one to itself while it runs. A device has one, on which its members take
// turns as in commute.go, once they are committed to it. A member that is turned down after
// that gets a new copy on the next device, because a second turn could close a cycle.
type privateCopy struct {
	buffers coherence.Root
	ref     access.Ref
	// target is where the copy's first member runs. It is nil for the CPU.
	target *placement.Target
	// filled says that it has contents, and used that a member has run or been enqueued.
	filled, used bool
	// shared marks the copy that a device's members take turns on.
	shared bool
	// last is the member that had the latest turn. It changes under Runtime.turns.
	last graph.Ref
}

// newCopy adds a copy for a target, which is nil for the CPU. The caller holds x.mu.
func (x *reduction) newCopy(rt *Runtime, target *placement.Target) *privateCopy {
	p := &privateCopy{ref: access.Ref{Handle: x.shape}, target: target}
	p.buffers.Init(&rt.domain, x.shape.Elem, box.Packed(x.shape.Box.Size()), nil)
	if x.shape.Name != "" {
		p.buffers.SetName("a copy of " + x.shape.Name)
	}
	x.copies = append(x.copies, p)
	return p
}

// fillOnHost gives a copy the identity, unless it has contents.
func (x *reduction) fillOnHost(p *privateCopy) error {
	if p.filled {
		return nil
	}
	_, err := coherence.TakeHost([]coherence.Use{{Buffer: &p.buffers.Buffer, Mode: access.Write}}, coherence.Always)
	p.filled = err == nil
	if p.filled {
		x.reducer.Reset(p.buffers.View)
	}
	return err
}

func (s *share) bind(t *graph.Task) {
	use := &t.Uses[s.use]
	use.Buffer, use.Mode = &s.private.buffers.Buffer, access.Write|access.Reduces
	if s.private.filled {
		use.Mode |= access.Read
	}
}

// takeHostCopies binds a task that is about to run on the CPU.
func (r *route) takeHostCopies(t *graph.Task) error {
	r.returnCopies(t)
	for i := range r.shares {
		s := &r.shares[i]
		x := s.reduction
		x.mu.Lock()
		if last := len(x.idle) - 1; last >= 0 {
			s.private, x.idle = x.idle[last], x.idle[:last]
		} else {
			s.private = x.newCopy(callOf(t).round.group.rt, nil)
		}
		x.mu.Unlock()
		if err := x.fillOnHost(s.private); err != nil {
			return err
		}
		s.bind(t)
	}
	r.useCopies()
	return nil
}

// takeDeviceCopies reports whether it is the turn of a task that is committed to a device. If not, it is dispatched again when it is.
func (rt *Runtime) takeDeviceCopies(t *graph.Task) bool {
	r := routeOf(t)
	r.returnCopies(t)
	var storage [4]graph.Ref
	before := storage[:0]
	rt.turns.Lock()
	for i := range r.shares {
		s := &r.shares[i]
		x := s.reduction
		x.mu.Lock()
		at := slices.IndexFunc(x.copies, func(p *privateCopy) bool { return p.shared && p.target.Device == r.Target.Device })
		if at >= 0 && !s.tookTurn {
			s.private = x.copies[at]
		} else {
			s.private = x.newCopy(rt, r.Target)
			s.private.shared = !s.tookTurn
		}
		s.tookTurn = true
		x.mu.Unlock()
		before = append(before, s.private.last)
		s.private.last = t.Ref()
	}
	rt.turns.Unlock()
	return t.FollowLate(before)
}

// bindDeviceCopies binds a task whose turn has come. A device fills a new copy itself where it can.
func (r *route) bindDeviceCopies(t *graph.Task) error {
	for i := range r.shares {
		s := &r.shares[i]
		if pattern := device.Pattern(s.reduction.reducer.Identity); !s.private.filled && pattern != nil && s.private.buffers.Bytes > 0 {
			earlier := r.job.Prologue
			r.job.Prologue = func(stream device.Stream, places []device.Place) error {
				if earlier != nil {
					if err := earlier(stream, places); err != nil {
						return err
					}
				}
				return device.Fill(stream, places[s.use], pattern)
			}
		} else if err := s.reduction.fillOnHost(s.private); err != nil {
			return err
		}
		s.bind(t)
	}
	return nil
}

// useCopies records that the task's contributions are on their way.
func (r *route) useCopies() {
	for _, s := range r.shares {
		s.private.filled, s.private.used = true, true
	}
}

func (r *route) returnCopies(t *graph.Task) {
	for i := range r.shares {
		s := &r.shares[i]
		if x := s.reduction; s.private != nil && s.private.target == nil {
			x.mu.Lock()
			x.idle = append(x.idle, s.private)
			x.mu.Unlock()
		}
		s.private, t.Uses[s.use].Mode = nil, access.Reduces
	}
}

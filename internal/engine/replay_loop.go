package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/memory/access"
)

// ErrLimit is runtime.ErrLimit.
var ErrLimit = errors.New("the limit was reached")

// ReplayUntil replays a recording until stopped reports true, which reads the data in stop, but at most limit times.
//
// Each pass submits one turn as ordinary tasks, and then reads. A device may run those tasks' commands many
// times meanwhile: see runner.Loop. To the rest of the engine they are tasks that took long.
func (g *Group) ReplayUntil(recording *Recording, stop *access.Handle, limit int, stopped func() (bool, error)) (turns int, err error) {
	if err := checkLoop(recording, stop, limit); err != nil {
		return 0, fmt.Errorf("starling: runtime.ReplayUntil: %w", err)
	}
	stopView := recording.stopView(stop)
	for done := false; !done; turns++ {
		if turns >= limit {
			return turns, fmt.Errorf("starling: runtime.ReplayUntil: %w: data %v is still zero after %d turns", ErrLimit, stop, turns)
		}
		p := replay{Recording: recording, group: g, stopView: stopView}
		if stopView >= 0 && g.Live() && !g.rt.observer.watching.Load() { // an observer is told of every task
			p.loop = &runner.Loop{Most: limit - turns}
		}
		p.submit()
		done, err = stopped()
		if p.loop != nil {
			turns += int(p.loop.Extra.Load())
		}
		if err != nil {
			return turns, err
		}
	}
	return turns, nil
}

func checkLoop(recording *Recording, stop *access.Handle, limit int) error {
	switch {
	case !recording.made():
		return errNotRecorded
	case stop == nil:
		return errZeroHandle
	case stop.Err != nil:
		return stop.Err
	case stop.Len != 1:
		return fmt.Errorf("data %v is to say when to stop, so it must have one element", stop)
	case limit < 0:
		return fmt.Errorf("the limit is %d turns: give 0 or more", limit)
	}
	return nil
}

// stopView returns the index of a loop's stop among the views of the recording's one segment. It is -1 if no device may repeat the recording.
func (r *Recording) stopView(stop *access.Handle) int {
	if len(r.steps) > runner.MaxCapture || stop.Whole != nil {
		return -1
	}
	return slices.IndexFunc(r.segments[0].views, func(v segmentView) bool { return v.handle.Root() == stop && v.all.Writes() })
}

// beginTurn comes before a segment's first task is entered. It returns the length of the round's log.
func (p *replay) beginTurn(r *round) uint64 {
	if p.loop != nil {
		r.closeReductions() // or the turn would join a reduction whose fold is not its own
		p.loop.Stop = r.replays.views[p.stopView].buffer
	}
	return r.feed.Len()
}

// endTurn follows a segment's last task.
func (p *replay) endTurn(r *round, before uint64) {
	if p.loop != nil {
		p.loop.Jobs.Store(int64(r.feed.Len() - before))
		r.closeReductions()
	}
}

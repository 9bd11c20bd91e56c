package placement

import (
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// load is the tasks that are committed to a device or to the CPU, and their expected time.
// It leaves out CPU tasks that needed no choice, whose time is not known.
type load struct{ begun, ended total }

// total sums tasks and their expected time. It has a cache line to itself, because tasks begin on one core and end on another.
type total struct {
	_           [64]byte
	tasks, time atomic.Int64
	_           [48]byte
}

func (t *total) add(time int64) {
	t.tasks.Add(1)
	t.time.Add(time)
}

// now returns the unfinished tasks and their expected time. It reads ended first, so that neither result is negative.
func (l *load) now() (tasks int64, backlog time.Duration) {
	tasks = -l.ended.tasks.Load()
	backlog = -time.Duration(l.ended.time.Load())
	return tasks + l.begun.tasks.Load(), backlog + time.Duration(l.begun.time.Load())
}

// deviceWait returns how long a task would take to start on the device with a memory node.
func (pl *Placer) deviceWait(index int) time.Duration {
	_, backlog := pl.places[index].load.now()
	return backlog + cost.Launch
}

// expectedWait returns how long a task would take to start on a target. streams hold its predecessors in flight.
func (pl *Placer) expectedWait(t *Target, workerFree bool, streams []graph.Stream) (wait time.Duration) {
	workers := int64(pl.settings.Workers)
	if t.Device != nil {
		wait = pl.deviceWait(t.Index())
	} else if !workerFree && t.load != nil {
		if tasks, backlog := t.load.now(); tasks >= workers {
			wait = backlog / time.Duration(workers)
		}
	}
	for _, stream := range streams {
		wait = max(wait, pl.deviceWait(stream.Device()))
	}
	return wait
}

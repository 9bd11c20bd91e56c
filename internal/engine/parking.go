package engine

import (
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/graph"
)

// parking holds the tasks that wait for a build or a trial to end. Whoever changes
// what they wait for does so first, and then begins a new epoch and places them all
// again. A task parks only if the epoch is the one from before it looked.
type parking struct {
	epoch atomic.Uint64 // changes under mu
	mu    sync.Mutex
	// rounds has each that has parked tasks, and perhaps some that have none.
	rounds []*round
}

func (p *parking) park(t *graph.Task, epoch uint64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := callOf(t).round
	if p.epoch.Load() != epoch || r.group.cancelled() {
		return false
	}
	if len(r.parked) == 0 {
		p.rounds = append(p.rounds, r)
	}
	r.parked = append(r.parked, t)
	return true
}

func (rt *Runtime) unpark() {
	p := &rt.parking
	var tasks []*graph.Task
	p.mu.Lock()
	p.epoch.Add(1)
	for _, r := range p.rounds {
		tasks = append(tasks, r.parked...)
		r.parked = nil
	}
	p.rounds = nil
	p.mu.Unlock()
	rt.dispatchAll(tasks)
}

// unpark is for a round that is cancelled, whose tasks need not wait for their builds.
func (r *round) unpark() {
	rt := r.group.rt
	rt.parking.mu.Lock()
	tasks := r.parked
	r.parked = nil
	rt.parking.mu.Unlock()
	rt.dispatchAll(tasks)
}

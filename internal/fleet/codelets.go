package fleet

import (
	"runtime"
	"sync"
	"weak"

	"github.com/starling-go/starling/internal/cost"
	"github.com/starling-go/starling/internal/kernelcache"
	"github.com/starling-go/starling/internal/pipeline"
	"github.com/starling-go/starling/internal/spec"
)

// known is what a fleet knows of one codelet. Only the codelet points to it, so a
// codelet that is made at run time takes its plans and targets with it when it is dropped.
type known struct {
	plans sync.Map // by selector
	// targets is under Fleet.mu.
	targets map[targetKey]*Target
	remains *remains
}

// remains is what must be seen to when a codelet has become unreachable. Nothing in it leads back to the codelet.
type remains struct {
	codelet weak.Pointer[spec.Codelet]
	cleanup runtime.Cleanup
	// Under Fleet.mu.
	models   []*cost.Model
	programs []heldProgram
}

type heldProgram struct {
	device *pipeline.Device
	hold   kernelcache.Hold
}

func (f *Fleet) know(c *spec.Codelet) *known {
	if k, found := c.Fleets.Load(f); found {
		return k.(*known)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if k, found := c.Fleets.Load(f); found {
		return k.(*known)
	}
	k := &known{targets: map[targetKey]*Target{}, remains: &remains{codelet: weak.Make(c)}}
	if !f.closed { // or else the codelet would keep the fleet for good
		k.remains.cleanup = runtime.AddCleanup(c, f.forget, k.remains)
		f.codelets[k.remains] = struct{}{}
		c.Fleets.Store(f, k)
	}
	return k
}

// holdProgram keeps a target's program on its device for as long as the codelet lasts.
func (f *Fleet) holdProgram(t *Target, device *pipeline.Device) {
	if t.impl.Library != nil {
		return
	}
	held := heldProgram{device, device.HoldProgram(t.impl.Source)}
	f.mu.Lock()
	defer f.mu.Unlock()
	t.remains.programs = append(t.remains.programs, held)
}

// forget runs among the process's cleanups, so it leaves whatever may block to a goroutine, which Close waits for.
func (f *Fleet) forget(r *remains) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return
	}
	delete(f.codelets, r)
	if len(f.forgotten) == 0 {
		f.builders.Go(f.releaseForgotten)
	}
	f.forgotten = append(f.forgotten, r)
}

// releaseForgotten empties Fleet.forgotten. Each stays listed until it is done, so that only one goroutine is at work.
func (f *Fleet) releaseForgotten() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.forgotten) > 0 {
		batch := f.forgotten
		f.mu.Unlock()
		for _, r := range batch {
			f.archive.retire(r.models)
			for _, p := range r.programs {
				p.device.ReleaseProgram(p.hold)
			}
		}
		f.mu.Lock()
		f.forgotten = append([]*remains(nil), f.forgotten[len(batch):]...)
	}
}

// leaveCodelets takes a closed fleet out of the codelets that outlive it.
func (f *Fleet) leaveCodelets() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for r := range f.codelets {
		r.cleanup.Stop()
		if c := r.codelet.Value(); c != nil {
			c.Fleets.Delete(f)
		}
	}
	f.codelets = nil
}

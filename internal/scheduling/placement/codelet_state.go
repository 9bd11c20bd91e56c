package placement

import (
	"runtime"
	"sync"
	"weak"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/kernelcache"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/scheduling/cost"
)

// codeletState is a placer's plans and targets for one codelet. Only the codelet points to it, so a
// codelet that is made at run time takes its plans and targets with it when it is dropped.
type codeletState struct {
	plans sync.Map // by selector
	// targets is under Placer.mu.
	targets   map[targetKey]*Target
	resources *codeletResources
}

// codeletResources is what must be released when a codelet has become unreachable. Nothing in it leads back to the codelet.
type codeletResources struct {
	codelet weak.Pointer[spec.Codelet]
	cleanup runtime.Cleanup
	// Under Placer.mu.
	models   []*cost.Model
	programs []heldProgram
}

type heldProgram struct {
	device *runner.Device
	hold   kernelcache.Hold
}

// stateOf returns the placer's state for a codelet, which it makes the first time.
func (pl *Placer) stateOf(c *spec.Codelet) *codeletState {
	if k, found := c.Placers.Load(pl); found {
		return k.(*codeletState)
	}
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if k, found := c.Placers.Load(pl); found {
		return k.(*codeletState)
	}
	k := &codeletState{targets: map[targetKey]*Target{}, resources: &codeletResources{codelet: weak.Make(c)}}
	if !pl.closed { // or else the codelet would keep the placer for good
		k.resources.cleanup = runtime.AddCleanup(c, pl.forget, k.resources)
		pl.codelets[k.resources] = struct{}{}
		c.Placers.Store(pl, k)
	}
	return k
}

// holdProgram keeps a target's program on its device for as long as the codelet lasts.
func (pl *Placer) holdProgram(t *Target, device *runner.Device) {
	if t.impl.Library != nil {
		return
	}
	held := heldProgram{device, device.HoldProgram(t.impl.Source)}
	pl.mu.Lock()
	defer pl.mu.Unlock()
	t.resources.programs = append(t.resources.programs, held)
}

// forget queues an unreachable codelet's resources for release. It runs among the process's cleanups,
// so it leaves whatever may block to a goroutine, which Close waits for.
func (pl *Placer) forget(r *codeletResources) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if pl.closed {
		return
	}
	delete(pl.codelets, r)
	if len(pl.forgotten) == 0 {
		pl.builders.Go(pl.releaseForgotten)
	}
	pl.forgotten = append(pl.forgotten, r)
}

// releaseForgotten empties Placer.forgotten. An entry stays listed until it is done, so that only one goroutine is at work.
func (pl *Placer) releaseForgotten() {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	for len(pl.forgotten) > 0 {
		batch := pl.forgotten
		pl.mu.Unlock()
		for _, r := range batch {
			pl.modelStore.retire(r.models)
			for _, p := range r.programs {
				p.device.ReleaseProgram(p.hold)
			}
		}
		pl.mu.Lock()
		pl.forgotten = append([]*codeletResources(nil), pl.forgotten[len(batch):]...)
	}
}

// detachFromCodelets takes a closed placer out of the codelets that outlive it.
func (pl *Placer) detachFromCodelets() {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	for r := range pl.codelets {
		r.cleanup.Stop()
		if c := r.codelet.Value(); c != nil {
			c.Placers.Delete(pl)
		}
	}
	pl.codelets = nil
}

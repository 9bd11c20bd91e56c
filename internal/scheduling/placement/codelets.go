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

// known is what a placer knows of one codelet. Only the codelet points to it, so a
// codelet that is made at run time takes its plans and targets with it when it is dropped.
type known struct {
	plans sync.Map // by selector
	// targets is under Placer.mu.
	targets map[targetKey]*Target
	remains *remains
}

// remains is what must be seen to when a codelet has become unreachable. Nothing in it leads back to the codelet.
type remains struct {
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

func (pl *Placer) know(c *spec.Codelet) *known {
	if k, found := c.Placers.Load(pl); found {
		return k.(*known)
	}
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if k, found := c.Placers.Load(pl); found {
		return k.(*known)
	}
	k := &known{targets: map[targetKey]*Target{}, remains: &remains{codelet: weak.Make(c)}}
	if !pl.closed { // or else the codelet would keep the placer for good
		k.remains.cleanup = runtime.AddCleanup(c, pl.forget, k.remains)
		pl.codelets[k.remains] = struct{}{}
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
	t.remains.programs = append(t.remains.programs, held)
}

// forget runs among the process's cleanups, so it leaves whatever may block to a goroutine, which Close waits for.
func (pl *Placer) forget(r *remains) {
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

// releaseForgotten empties Placer.forgotten. Each stays listed until it is done, so that only one goroutine is at work.
func (pl *Placer) releaseForgotten() {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	for len(pl.forgotten) > 0 {
		batch := pl.forgotten
		pl.mu.Unlock()
		for _, r := range batch {
			pl.archive.retire(r.models)
			for _, p := range r.programs {
				p.device.ReleaseProgram(p.hold)
			}
		}
		pl.mu.Lock()
		pl.forgotten = append([]*remains(nil), pl.forgotten[len(batch):]...)
	}
}

// leaveCodelets takes a closed placer out of the codelets that outlive it.
func (pl *Placer) leaveCodelets() {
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

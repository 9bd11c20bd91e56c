package placement

import (
	"fmt"
	"sync/atomic"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/scheduling/devices"
)

type targetKey struct {
	codelet *spec.Codelet
	fn      *spec.Func
	impl    *spec.Kernel
	device  *devices.Device
}

// Target is one implementation of a codelet on one device.
type Target struct {
	// A target has a Device, or else a Func for the CPU.
	Device *devices.Device
	Func   *spec.Func

	codelet *spec.Codelet
	impl    *spec.Kernel
	// byFlops models the tasks that have a flops hint, and byBytes the rest. hinted is shared by every codelet in the place.
	byBytes, byFlops, hinted *cost.Model
	resources                *codeletResources

	// attempt is the latest build, nil before the first.
	attempt atomic.Pointer[buildAttempt]
	// ownBuild says that a task caused a compilation, and has not been charged with it yet.
	ownBuild atomic.Bool

	// load is nil for tasks that hold no core.
	load *load
	// trials counts the committed tasks that are trials or retrials, the last of which began at lastTrialAt.
	trials      atomic.Int32
	lastTrialAt atomic.Int64
	retrials    atomic.Uint32
}

func (pl *Placer) target(key targetKey) *Target {
	k := pl.stateOf(key.codelet)
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if k.targets[key] != nil {
		return k.targets[key]
	}
	t := &Target{
		Device: key.device, Func: key.fn, codelet: key.codelet, impl: key.impl,
		byBytes: new(cost.Model), byFlops: new(cost.Model), resources: k.resources,
	}
	k.resources.models = append(k.resources.models, t.byBytes, t.byFlops)
	place := &pl.places[t.Index()]
	t.hinted = &place.hinted
	if t.Device != nil || !t.Func.Blocking {
		t.load = &place.load
	}
	if t.Device == nil { // a function needs no build
		built := newAttempt()
		built.end(nil, nil)
		t.attempt.Store(built)
	}
	k.targets[key] = t
	return t
}

// Name returns the name of the target's device.
func (t *Target) Name() string {
	if t.Device == nil {
		return device.CPU
	}
	return t.Device.Name
}

// Index returns the target's memory node. 0 is the host.
func (t *Target) Index() int {
	if t.Device == nil {
		return coherence.Host
	}
	return t.Device.Index
}

// Kernel returns the kernel of a target that Choose has chosen.
func (t *Target) Kernel() *runner.Kernel { return t.attempt.Load().kernel }

// TakeCacheHit reports whether a task that ran here found its kernel built. It reports false once for each compilation that a task caused.
func (t *Target) TakeCacheHit() bool { return !t.ownBuild.Load() || !t.ownBuild.Swap(false) }

// broken returns why no task can run here, or nil.
func (t *Target) broken() error {
	if a := t.finishedBuild(); a != nil && a.err != nil {
		return a.err
	}
	if t.Device == nil {
		return nil
	}
	return t.Device.Lost()
}

// unfit returns why a task with these uses cannot run here, or nil.
func (t *Target) unfit(uses []coherence.Use, bytes int) error {
	if err := t.broken(); err != nil || t.Device == nil || int64(bytes) <= t.Device.Info.MaxAlloc {
		return err
	}
	info := &t.Device.Info
	for _, use := range uses {
		if int64(use.Buffer.Bytes) > info.MaxAlloc {
			return fmt.Errorf("%w: data %v takes %d bytes, and the device's largest buffer is %d: give the task smaller pieces",
				device.ErrOutOfMemory, use.Ref.Handle, use.Buffer.Bytes, info.MaxAlloc)
		}
	}
	if int64(bytes) > info.Memory {
		return fmt.Errorf("%w: the task's data takes %d bytes, and the device has %d: give the task smaller pieces", device.ErrOutOfMemory, bytes, info.Memory)
	}
	return nil
}

package cuda

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/cuda/ptx"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// function is a loaded kernel, and the state of its next launch. One goroutine at a time launches it.
type function struct {
	module      *module
	kernel      *compile.Kernel
	handle      driver.Function
	limits      limits
	cooperation compile.Cooperation
	// needsClusters says that the kernel can be launched only in clusters.
	needsClusters bool
	// padded marks the variant of another function, and anyGrid is its ptx.Padded.AnyGrid.
	padded, anyGrid bool
	// variant is nil until a range wants it.
	variant *device.Variant[*function]
	plans   device.Plans[plan]

	params paramBuffer
	// shape and cooperative are cached for request, which seldom changes.
	request     request
	shape       shape
	cooperative bool
}

func (f *function) Params() []abi.Param { return f.kernel.Params }

func (f *function) Cluster() [3]int { return f.limits.cluster }

func (f *function) Alignment() int {
	if text := f.module.artefact.PTX; text != "" {
		return ptx.WidestAccess(text, device.VectorBytes)
	}
	return device.VectorBytes
}

// Info reports the driver's figures, which exist even for PTX that the driver assembled itself.
func (f *function) Info() kernel.Info {
	info := f.kernel.Info()
	info.MaxGroup = kernel.Known(f.limits.threads)
	info.Registers = kernel.Known(f.handle.Registers)
	info.LocalMemory = kernel.Known(f.handle.Shared)
	info.PrivateMemory = kernel.Known(f.handle.Local)
	return info
}

// prepare checks a launch and sets its arguments. It enqueues only the uploads of symbols' values.
func (f *function) prepare(s *stream, l *device.Launch) error {
	err := f.setShape(l)
	if err == nil {
		err = f.module.constants.Prepare(s, l.Symbols)
	}
	if err == nil { // last, because an upload starts held launches, which may be of this kernel
		err = f.params.set(l.Args)
		f.params.setRange(l.Range)
	}
	return f.launchError(err)
}

var errOffset = errors.New("a CUDA launch has no offset: pass it as an argument")

func (f *function) setShape(l *device.Launch) error {
	if l.Offset != [3]int{} {
		return errOffset
	}
	r := request{items: l.Range, group: l.Group, cluster: l.Cluster, shared: l.Shared, gridStride: l.GridStride}
	if f.shape != (shape{}) && r == f.request {
		return nil
	}
	if err := f.allowShared(r.shared); err != nil {
		return err
	}
	fitted, cooperative, err := f.fit(r)
	if err == nil {
		f.request = r
		f.shape, f.cooperative = fitted, cooperative
	}
	return err
}

func (f *function) fit(r request) (s shape, cooperative bool, err error) {
	bounds, err := f.limitsFor(r.cluster)
	switch {
	case err != nil:
	case f.cooperation != compile.Independent:
		return bounds.fitCooperative(r, f.cooperation, func(block [3]int) (int, error) { return f.resident(block, bounds.cluster, r.shared) })
	case r.isPlain():
		p := f.plans.For(r.items, f.newPlan)
		s, err = p.shape, p.err
	default:
		s, err = bounds.fitRequest(r)
	}
	return s, false, err
}

// allowShared readies the kernel for some dynamic shared memory. It raises the kernel's limit to the maximum, so
// that no other user of the kernel finds it lowered.
func (f *function) allowShared(bytes int) error {
	if bytes <= f.handle.DynamicShared {
		return nil
	}
	limit := f.module.context.device.MaxShared
	if bytes > limit-f.handle.Shared {
		return fmt.Errorf("it asks for %d bytes of shared memory beside the %d that it declares, and the device gives a block at most %d",
			bytes, f.handle.Shared, limit)
	}
	return f.handle.AllowShared(limit - f.handle.Shared)
}

func (f *function) enqueue(queue *driver.Stream) error {
	s, shared := &f.shape, f.request.shared
	switch cluster := cmp.Or(f.request.cluster, f.limits.cluster); {
	case cluster != f.limits.cluster || cluster != [3]int{} && f.cooperative:
		clusters := driver.Clusters{Grid: s.grid, Block: s.block, Size: cluster, Shared: shared, Cooperative: f.cooperative}
		return f.launchError(queue.LaunchClusters(f.handle, clusters, f.params.pointers))
	case f.cooperative:
		return f.launchError(queue.LaunchCooperative(f.handle, s.grid, s.block, shared, f.params.pointers))
	}
	return f.launchError(queue.Launch(f.handle, s.grid, s.block, shared, f.params.pointers))
}

func (f *function) launchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("launching kernel %s: %w", f.kernel.Name, err)
}

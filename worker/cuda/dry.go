package cuda

import (
	"cmp"
	"fmt"
	"math"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/constants"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

const (
	// usualArch is the compute capability for a program that has neither a card nor a target. Every supported toolkit knows it.
	usualArch = 90
	// Every card gives a block leastShared bytes of shared memory, and none gives more than mostShared.
	leastShared, mostShared = 48 << 10, 227 << 10
	// No card has more than mostThreads in a block, or more than mostCluster blocks in a cluster.
	mostThreads, mostCluster = 1024, 16
)

// CheckLaunch makes f a device.LaunchChecker.
func (f *function) CheckLaunch(l *device.Launch) error {
	if err := constants.Check(f.module.artefact.Constants, l.Symbols); err != nil {
		return err
	}
	if err := f.allowShared(l.Shared); err != nil { // apart from the shape, because no padding cures it
		return err
	}
	err := f.setShape(l)
	if err != nil && f.mayPad(l) {
		return device.UncheckedError(fmt.Sprintf("its range %v runs only if the kernel can be padded, which a task finds out", l.Range))
	}
	return err
}

// mayPad reports whether the range of a launch is all that is wrong with it, and a padded variant would cover that.
func (f *function) mayPad(l *device.Launch) bool {
	r := request{group: l.Group, cluster: cmp.Or(l.Cluster, f.limits.cluster), gridStride: l.GridStride}
	p := f.newPlan(l.Range)
	return r.isPlain() && l.Offset == [3]int{} && !f.needsClusters && p.pads && p.err != nil
}

// buildDry builds a program with no card.
func buildDry(source device.Source) (device.DryProgram, error) {
	s := source.(*compile.Source)
	arch := usualArch
	if s.HasTarget() {
		arch = 0
	}
	artefact, err := s.Build(arch, compile.ToRun)
	if err != nil {
		return device.DryProgram{}, err
	}
	launches, err := artefact.Launches()
	if err != nil {
		return device.DryProgram{}, err
	}
	largest := driver.Device{
		Arch: cmp.Or(s.RealArch(), usualArch), MaxShared: mostShared,
		MaxBlock: [3]int{mostThreads, mostThreads, 64}, MaxGrid: [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16},
	}
	m := &module{context: &context{device: &physicalDevice{largest}}, artefact: artefact, launches: launches}
	program := device.DryProgram{Kernel: m.dryKernel}
	if artefact.Cubin == nil {
		program.Caveat = device.UncheckedError("its PTX was not assembled, which needs a card, or an nvJitLink that is as new as the PTX")
	}
	return program, nil
}

// dryKernel is a kernel that no driver has loaded. Its function has the limits of the largest card.
// That must never call the driver, so it is Independent, and already has all the shared memory that it could ask for.
type dryKernel struct {
	function    function
	cooperation compile.Cooperation
}

func (m *module) dryKernel(name string) (device.Kernel, error) {
	k, err := m.artefact.Kernel(name)
	if err != nil {
		return nil, err
	}
	gpu, launch := m.context.device, m.launches[k.Symbol]
	if launch.CountsClusters && device.Volume(launch.Cluster) > 1 {
		return nil, fmt.Errorf("kernel %s: %w", k.Name, errCountsClusters)
	}
	threads := k.Bound(cmp.Or(k.Info().MaxGroup.Value, mostThreads))
	return &dryKernel{cooperation: launch.Cooperation, function: function{
		module: m, kernel: k, needsClusters: launch.NeedsClusters,
		handle: driver.Function{Shared: k.Shared.Value, DynamicShared: gpu.MaxShared - k.Shared.Value},
		limits: limits{threads: threads, block: gpu.MaxBlock, grid: gpu.MaxGrid, required: k.RequiredBlock, cluster: launch.Cluster},
	}}, nil
}

func (k *dryKernel) Params() []abi.Param { return k.function.Params() }

func (k *dryKernel) Info() kernel.Info { return k.function.kernel.Info() }

func (k *dryKernel) Cluster() [3]int { return k.function.Cluster() }

func (k *dryKernel) CheckLaunch(l *device.Launch) error {
	f := k.function // a copy, which keeps nothing of this launch
	blocks := device.Volume(cmp.Or(f.limits.cluster, l.Cluster))
	if blocks > mostCluster {
		return fmt.Errorf("its clusters have %d blocks, and no card allows more than %d", blocks, mostCluster)
	}
	if blocks > portableCluster && f.module.context.device.Arch >= firstClusterArch { // as if declared, or it would ask the driver to allow them
		f.limits.cluster = cmp.Or(f.limits.cluster, l.Cluster)
	}
	if err := f.CheckLaunch(l); err != nil {
		return err
	}
	var open string
	switch shared := f.handle.Shared + l.Shared; {
	case k.cooperation == compile.Synchronised && !l.GridStride:
		open = "whether all the blocks of its cooperative launch fit at once"
	case shared > leastShared:
		open = fmt.Sprintf("whether a block can have %d bytes of shared memory", shared)
	case blocks > portableCluster:
		open = fmt.Sprintf("whether a cluster can have %d blocks", blocks)
	default:
		return nil
	}
	return device.UncheckedError("only a card can tell " + open)
}

package compile

import (
	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// The limits of every architecture since 7.0.
const (
	// WarpSize is how many threads run in step.
	WarpSize = 32
	// A multiprocessor has four register files, which give each thread a multiple of registerStep.
	registerFiles, registersPerFile, registerStep = 4, 16 << 10, 8
	maxBlock                                      = 1024
)

// Info describes the kernel as far as its code tells.
func (k *Kernel) Info() kernel.Info {
	return kernel.Info{
		Name: k.Name, Params: abi.Describe(k.Params),
		RequiredGroup: kernel.Known(k.RequiredBlock), HintedGroup: kernel.Known([3]int{}), VectorHint: kernel.Known(""),
		MaxGroup: k.maxGroup(), PreferredMultiple: kernel.Known(WarpSize),
		LocalMemory: k.Shared, PrivateMemory: k.Local, Registers: k.Registers,
	}
}

// Bound lowers a number of threads to what the kernel's declaration allows.
func (k *Kernel) Bound(threads int) int {
	for _, declared := range []int{k.MaxThreads, k.RequiredBlock[0] * k.RequiredBlock[1] * k.RequiredBlock[2]} {
		if declared > 0 {
			threads = min(threads, declared)
		}
	}
	return threads
}

func (k *Kernel) maxGroup() kernel.Maybe[int] {
	if k.Registers.Known {
		steps := max(1, (k.Registers.Value+registerStep-1)/registerStep)
		warps := registerFiles * (registersPerFile / (steps * registerStep * WarpSize))
		return kernel.Known(k.Bound(min(maxBlock, warps*WarpSize)))
	}
	if declared := k.Bound(maxBlock + 1); declared <= maxBlock { // the assembler will see to it
		return kernel.Known(declared)
	}
	return kernel.Maybe[int]{}
}

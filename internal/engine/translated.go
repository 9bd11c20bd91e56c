package engine

import "github.com/starling-go/starling/internal/kernel/gokernel"

// kernelTask returns what a kernel that was written in Go needs of the executor that is running it.
func (e *cpuExecutor) kernelTask() *gokernel.Task {
	t := &e.kernel
	t.Check = e.rt.config.Check
	if t.Spread == nil && e.rt.config.Workers > 1 {
		t.Spread = e.rt.workers.Spread
	}
	return t
}

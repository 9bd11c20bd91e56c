package child

import (
	"fmt"
	"strings"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

type incrementArgs struct{ P data.InOut[uint32] }

var increment = codelet.New("increment",
	opencl.Kernel[incrementArgs]{Name: "increment", Source: `kernel void increment(global uint *p) { ++*p; }`},
	cuda.Kernel[incrementArgs]{Name: "increment", Source: `extern "C" __global__ void increment(unsigned *p) { ++*p; }`},
)

// model names the device that -on chose.
func (b *bench) model(c codelet.Any) string {
	for _, d := range b.rt.Devices(c) {
		if strings.HasPrefix(d.Name, b.on) {
			return d.Model
		}
	}
	return ""
}

func (b *bench) increments(g *runtime.Group, counter data.Handle[uint32], kernels int) {
	for range kernels {
		runtime.Submit(g, increment, incrementArgs{counter.InOut()}, runtime.On(b.on))
	}
}

func chain(b *bench) error {
	counter := data.CloneValue(uint32(0))
	return b.timeChain(counter, func(g *runtime.Group, kernels int) { b.increments(g, counter, kernels) })
}

// replay is chain, from a recording of a thousand kernels.
func replay(b *bench) error {
	const recorded = 1000
	counter := data.CloneValue(uint32(0))
	recording, err := runtime.Record(func(g *runtime.Group) { b.increments(g, counter, recorded) })
	if err != nil {
		return err
	}
	return b.timeChain(counter, func(g *runtime.Group, kernels int) {
		for range kernels / recorded {
			runtime.Replay(g, recording)
		}
		b.increments(g, counter, kernels%recorded)
	})
}

// timeChain times dependent one-thread kernels, after a quarter as many to warm up. As in
// the peers, the counter is on the device before the clock starts and is read after it stops.
func (b *bench) timeChain(counter data.Handle[uint32], submit func(g *runtime.Group, kernels int)) error {
	g := b.rt.Group(b.ctx)
	defer g.Close()
	if err := b.rt.Prepare(b.ctx, increment, runtime.On(b.on)); err != nil {
		return err
	}
	submit(g, b.numbers[0]/4)
	if err := g.Wait(); err != nil {
		return err
	}
	cost, err := perTask(g, func() int { submit(g, b.numbers[0]); return b.numbers[0] })
	if err != nil {
		return err
	}
	got := make([]uint32, 1)
	if err := runtime.Read(g, counter, got); err != nil {
		return err
	}
	if want := uint32(b.numbers[0]/4 + b.numbers[0]); got[0] != want {
		return fmt.Errorf("%d kernels counted to %d", want, got[0])
	}
	return b.out.Encode(Sample{Figures: cost, Checksum: checksum(uint64(got[0])), Version: b.model(increment)})
}

// start times everything from runtime.New until one kernel's result is on the
// host: loading the driver, opening the device, and compiling or reading the cache.
func start(b *bench) error {
	g, counter := b.rt.Group(b.ctx), uint32(41)
	defer g.Close()
	runtime.Submit(g, increment, incrementArgs{data.WrapValue(&counter).InOut()}, runtime.On(b.on))
	if err := g.Wait(); err != nil {
		return err
	}
	took := time.Since(b.born)
	if counter != 42 {
		return fmt.Errorf("the kernel made %d of 41", counter)
	}
	return b.out.Encode(Sample{Figures: figures{"ms": took.Seconds() * 1e3}, Version: b.model(increment)})
}

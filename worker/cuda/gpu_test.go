package cuda

import (
	"encoding/binary"
	"errors"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/testenv"
)

// items is a multiple of the block that the PTX program requires, and not of the ideal one.
const items = 1000

func TestGPUInfo(t *testing.T) {
	info := firstGPU(t).Info()
	t.Logf("%+v, CUDA %s", info, driver.Version())
	if info.Model == "" || info.UUID == [16]byte{} || info.Memory < 1<<28 || info.HostCPU {
		t.Error("the description is incomplete")
	}
}

func TestGPURunsEveryForm(t *testing.T) {
	for language, source := range programs {
		t.Run(language, func(t *testing.T) {
			r := newRig(t)
			program, x := r.build(source), r.counting(items+1)
			launch := over(items, 7, x)
			must(t, r.stream.Launch(r.kernel(program, "add"), launch))
			clear(launch.Args[0].Value)
			r.expect(x, items+1, func(i int) int {
				if i == items {
					return i
				}
				return i + 7
			})
			_, err := program.Kernel("absent")
			wantError(t, err, `"absent"`, "add")
		})
	}
}

func TestGPUFallsBackToPTX(t *testing.T) {
	for name, cubin := range map[string]func(*testing.T, int) []byte{
		"no cubin": func(*testing.T, int) []byte { return nil },
		"another device's cubin": func(t *testing.T, arch int) []byte {
			t.Helper()
			other := 80
			if arch/10 == other/10 {
				other = 90
			}
			a, err := newSource(t, Program{PTX: ptxProgram}).Build(other, compile.ToRun)
			must(t, err)
			return a.Cubin
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c := r.context.(*context)
			a, err := newSource(t, Program{PTX: ptxProgram}).Build(c.device.Arch, compile.ToRun)
			must(t, err)
			a.Cubin = cubin(t, c.device.Arch)
			program, err := c.load(nil, a)
			must(t, err)
			defer program.Close()
			x := r.counting(items)
			must(t, r.stream.Launch(r.kernel(program, "add"), over(items, 3, x)))
			r.expect(x, items, plus(3))
		})
	}
}

func TestGPURefusesBadPTX(t *testing.T) {
	r := newRig(t)
	_, tooNew := r.context.Build(newSource(t, Program{PTX: strings.Replace(ptxProgram, "7.0", "99.0", 1)}))
	wantError(t, tooNew, "PTX version 99.0 is too new", "CUDA "+driver.Version())
	_, invalid := r.context.(*context).load(nil, &compile.Artefact{PTX: strings.Replace(ptxProgram, "ret;", "bogus;", 1)})
	wantError(t, invalid, "bogus")
	for _, err := range []error{tooNew, invalid} {
		if _, ok := errors.AsType[*codelet.BuildError](err); !ok {
			t.Errorf("%v is not a BuildError", err)
		}
	}
	r.expect(r.counting(1), 1, plus(0))
}

func TestGPUShapes(t *testing.T) {
	const width, height, depth = 60, 14, 6
	r := newRig(t)
	locate := r.kernel(r.build(Program{Source: cxxProgram}), "locate")
	launch := &device.Launch{Dims: 3, Range: [3]int{width, height, depth}}
	for _, launch.Group = range [][3]int{{}, {5, 7, 2}} {
		x := r.counting(width * height * depth)
		launch.Args = []device.Arg{{Mem: x}}
		must(t, r.stream.Launch(locate, launch))
		r.expect(x, width*height*depth, func(i int) int { return i%width | i/width%height<<10 | i/width/height<<20 })
	}
	launch.Group = [3]int{width, 2, 1}
	wantError(t, r.stream.Launch(locate, launch), "locate", "at most 96")
}

func TestGPUPassesValuesOfEveryWidth(t *testing.T) {
	type mixed struct {
		C int8
		_ [7]byte
		D float64
		S [3]int16
		_ [2]byte
	}
	r := newRig(t)
	x := r.counting(1)
	launch := &device.Launch{Dims: 1, Range: [3]int{1, 1, 1}}
	for _, value := range []any{int8(1), mixed{C: 2, D: 4, S: [3]int16{2: 8}}, float32(16), int64(32)} {
		encoded, err := binary.Append(nil, binary.LittleEndian, value)
		must(t, err)
		launch.Args = append(launch.Args, device.Arg{Value: encoded})
	}
	launch.Args = append(launch.Args, device.Arg{Mem: x})
	must(t, r.stream.Launch(r.kernel(r.build(Program{Source: cxxProgram}), "sum"), launch))
	r.expect(x, 1, plus(63))
}

func TestGPUCopiesAtOffsets(t *testing.T) {
	r := newRig(t)
	x, staged := r.counting(8), r.staging(2*wordSize)
	must(t, r.stream.Download(staged, x, 6*wordSize))
	must(t, r.stream.Upload(x, wordSize, staged))
	must(t, errors.Join(r.stream.Upload(x, 0, nil), r.stream.Download(nil, x, 0)))
	r.expect(x, 8, func(i int) int { return []int{0, 6, 7, 3, 4, 5, 6, 7}[i] })
}

func TestGPUEventOrdersStreamsAfterItsRelease(t *testing.T) {
	r := newRig(t)
	program, x, other := r.build(Program{Source: cxxProgram}), r.counting(1), r.newStream()
	slow, add := r.kernel(program, "slow"), r.kernel(program, "add")
	must(t, other.Launch(slow, over(1, 30e6, x)))
	event, err := other.Record()
	must(t, err)
	must(t, r.stream.Await(event))
	event.Release()
	reused, err := r.newStream().Record()
	must(t, err)
	defer reused.Release()
	if reused != event {
		t.Error("the event was not pooled")
	}
	must(t, r.stream.Launch(add, over(1, 1, x)))
	r.expect(x, 1, plus(101))
}

func TestGPUEventHasManyWaiters(t *testing.T) {
	r := newRig(t)
	must(t, r.stream.Launch(r.kernel(r.build(Program{Source: cxxProgram}), "slow"), over(1, 30e6, r.counting(1))))
	event, err := r.stream.Record()
	must(t, err)
	defer event.Release()
	var waiters sync.WaitGroup
	for range 4 {
		waiters.Go(func() {
			goruntime.LockOSThread()
			defer goruntime.UnlockOSThread()
			if err := r.context.Attach(); err != nil {
				t.Error(err)
				return
			}
			defer r.context.Detach()
			_, early := event.Done()
			waited := event.Wait()
			if done, err := event.Done(); !done || errors.Join(early, waited, err) != nil {
				t.Errorf("after Wait, Done is %t (%v, %v, %v)", done, early, waited, err)
			}
		})
	}
	waiters.Wait()
}

func TestGPUTimer(t *testing.T) {
	r := newRig(t)
	slow, x := r.kernel(r.build(Program{Source: cxxProgram}), "slow"), r.counting(1)
	for range 2 { // the second timer comes from the pool
		timer, err := r.stream.LaunchTimed(slow, over(1, 5e6, x))
		must(t, err)
		r.expect(x, 1, plus(100))
		elapsed, err := timer.Elapsed()
		timer.Release()
		t.Logf("a kernel of 5 ms took %v", elapsed)
		if err != nil || elapsed <= 0 {
			t.Errorf("the timer reads %v (%v)", elapsed, err)
		}
	}
}

func TestGPULaunchAllocatesNothing(t *testing.T) {
	const runs = 200
	r := newRig(t)
	add, x := r.kernel(r.build(Program{PTX: ptxProgram}), "add"), r.counting(items)
	launch := over(items, 1, x)
	// The average rounds down, which forgives the race detector for emptying purego's pool now and then.
	if n := testing.AllocsPerRun(runs, func() {
		if err := r.stream.Launch(add, launch); err != nil {
			t.Fatal(err)
		}
	}); n != 0 {
		t.Errorf("a launch allocates %v times", n)
	}
	r.expect(x, items, plus(runs+1))
}

func TestGPUOutOfMemoryIsNotFatal(t *testing.T) {
	r := newRig(t)
	if _, err := r.context.Alloc(int(2 * r.info.Memory)); !errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, device.ErrLost) {
		t.Errorf("got %v", err)
	}
	r.expect(r.counting(items), items, plus(0))
}

func TestGPUIsSharedByRuntimes(t *testing.T) {
	r := newRig(t)
	x := r.counting(items)
	t.Run("others", func(t *testing.T) {
		var others sync.WaitGroup
		for language, source := range programs {
			others.Go(func() {
				t.Run(language, func(t *testing.T) {
					other := newRig(t)
					y := other.counting(items)
					must(t, other.stream.Launch(other.kernel(other.build(source), "add"), over(items, 2, y)))
					other.expect(y, items, plus(2))
				})
			})
		}
		others.Wait()
	})
	// One that opens and closes on this very thread must leave it attached.
	brief, err := firstGPU(t).Open()
	must(t, err)
	must(t, brief.Attach())
	brief.Detach()
	brief.Close()
	r.expect(x, items, plus(0))
	r.expect(r.counting(1), 1, plus(0))
}

func TestGPUWildWriteLosesTheDevice(t *testing.T) {
	firstGPU(t)
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	const unmapped = 1 << 12
	r := newRig(t)
	add := r.kernel(r.build(Program{PTX: ptxProgram}), "add")
	must(t, r.stream.Launch(add, over(items, 1, unmapped)))
	event, waited := r.stream.Record()
	if waited == nil {
		defer event.Release()
		waited = event.Wait()
	}
	_, allocated := r.context.Alloc(wordSize)
	for call, err := range map[string]error{"Wait": waited, "Alloc": allocated} {
		if !errors.Is(err, device.ErrLost) {
			t.Errorf("%s gives %v", call, err)
		}
	}
}

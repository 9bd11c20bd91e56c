package codelettest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/codelettest"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cpu"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// launchCase is a launch, with a phrase of the failure or of the skip that Build gives it.
type launchCase struct {
	kernel           string
	launch           func(l *codelet.Launch)
	failure, skipped string
}

func (c launchCase) hook(_ scaleArgs, l *codelet.Launch) { c.launch(l) }

func (c launchCase) check(t *testing.T, impl codelet.Impl[scaleArgs], args scaleArgs) {
	t.Helper()
	r := &recorder{TB: t}
	skipped := strings.Join(codelettest.Build(r, codelet.New("c", impl), args), "")
	for _, got := range [][2]string{{strings.Join(r.failures, ""), c.failure}, {skipped, c.skipped}} {
		if (got[0] == "") != (got[1] == "") || !strings.Contains(got[0], got[1]) {
			t.Errorf("got %q, want %q", got[0], got[1])
		}
	}
}

func blocks(n int, more func(*codelet.Launch)) func(*codelet.Launch) {
	return func(l *codelet.Launch) {
		l.Range(n * 32)
		l.GroupSize(32)
		if more != nil {
			more(l)
		}
	}
}

// launchPTX is quicker to build than C++.
const launchPTX = `.version 8.0
.target sm_90
.address_size 64
.visible .const .f32 bias;
.visible .entry plain(.param .f32 a, .param .u64 x, .param .u64 y) { ret; }
.visible .entry fours(.param .f32 a, .param .u64 x, .param .u64 y) .explicitcluster .reqnctapercluster 4, 1, 1 { ret; }
.visible .entry any(.param .f32 a, .param .u64 x, .param .u64 y) .explicitcluster { ret; }`

func TestBuildChecksCUDALaunchesWithNoCard(t *testing.T) {
	if inChild, _ := testenv.Child(t, "CUDA_VISIBLE_DEVICES="); !inChild {
		return
	}
	plain := cuda.Kernel[scaleArgs]{Name: "plain", PTX: launchPTX}
	if skipped := codelettest.Build(t, codelet.New("c", plain), sample()); skipped != nil {
		testenv.CUDACompilers.Missing(t, fmt.Errorf("%s", skipped))
	}
	for _, c := range []launchCase{
		{"fours", blocks(8, nil), "", ""},
		{"fours", func(l *codelet.Launch) { l.GroupSize(32) }, "", ""},
		{"fours", blocks(5, nil), "whole number of the kernel's clusters", ""},
		{"fours", blocks(3, func(l *codelet.Launch) { l.ClusterSize(3) }), "the kernel declares [4 1 1]", ""},
		{"any", blocks(4, nil), "call ClusterSize", ""},
		{"any", blocks(16, func(l *codelet.Launch) { l.ClusterSize(16) }), "", "a cluster can have 16"},
		{"any", blocks(32, func(l *codelet.Launch) { l.ClusterSize(32) }), "no card allows", ""},
		{"plain", func(l *codelet.Launch) { l.GroupSize(2048) }, "outside the device's limits", ""},
		{"plain", func(l *codelet.Launch) { l.SharedBytes(1 << 20) }, "bytes of shared memory", ""},
		{"plain", func(l *codelet.Launch) { l.SharedBytes(96 << 10) }, "", "only a card can tell"},
		{"plain", func(l *codelet.Launch) { l.Offset(1) }, "no offset", ""},
		{"plain", func(l *codelet.Launch) { l.Range(1, 100_003) }, "", "can be padded"},
		{"plain", func(l *codelet.Launch) { l.Symbol("bias", float32(1)) }, "", ""},
		{"plain", func(l *codelet.Launch) { l.Symbol("bias", 1.0) }, "symbol bias", ""},
		{"plain", func(l *codelet.Launch) { l.SharedBytes(96 << 10); l.Then("fours"); l.Range(5) }, "kernel fours", ""},
	} {
		c.check(t, cuda.Kernel[scaleArgs]{Name: c.kernel, PTX: launchPTX, Launch: c.hook}, sample())
	}
	launchCase{failure: "differ in length"}.check(t, plain, scaleArgs{X: sample().X, Y: data.New[float32](5).Out()})
	launchCase{skipped: "field Y names no data"}.check(t, plain, scaleArgs{X: sample().X})
	plain.Launch = func(a scaleArgs, l *codelet.Launch) { l.Args(a.A, a.X, nil) }
	launchCase{failure: "which is an Out"}.check(t, plain, sample())
	plain.Launch = func(a scaleArgs, l *codelet.Launch) { l.Range(4); l.Args(a.A, nil, a.Y) }
	launchCase{}.check(t, plain, scaleArgs{X: data.Wrap([]float32{}).In(), Y: sample().Y})
}

func TestBuildChecksOpenCLLaunches(t *testing.T) {
	if inChild, _ := testenv.Child(t, testenv.OnlyICD(t, "libpocl.so.2")...); !inChild {
		return
	}
	if _, err := (&opencl.Program{Source: openCLKernels}).Build(""); err != nil {
		testenv.PoCL.Missing(t, err)
	}
	for _, c := range []launchCase{
		{"scale", func(l *codelet.Launch) { l.Offset(1) }, "", ""},
		{"scale", func(l *codelet.Launch) { l.GroupSize(1 << 16) }, "too large", ""},
		{"scale", func(l *codelet.Launch) { l.ClusterSize(2) }, "only a CUDA launch", ""},
	} {
		c.check(t, opencl.Kernel[scaleArgs]{Name: c.kernel, Source: openCLKernels, Launch: c.hook}, sample())
	}
}

type halfArgs struct {
	Half  data.Out[uint16]
	Brain []data.Out[[2]uint16]
	Plain data.Out[uint16]
}

func TestHalvesAreComparedAsFloats(t *testing.T) {
	if inChild, _ := testenv.Child(t, "CUDA_VISIBLE_DEVICES="); !inChild {
		return
	}
	write := func(half, brain, plain uint16) codelet.Impl[halfArgs] {
		return cpu.Func(func(_ context.Context, a halfArgs) error {
			a.Half.Slice()[0] = half
			a.Brain[0].Slice()[0] = [2]uint16{0, brain}
			a.Plain.Slice()[0] = plain
			return nil
		})
	}
	kernel := cuda.Kernel[halfArgs]{Name: "k", Source: `struct __half { unsigned short x; };
struct __nv_bfloat162 { unsigned short x, y; };
__global__ void k(__half *h, __nv_bfloat162 **b, unsigned short *p) {}`}
	if skipped := codelettest.Build(t, codelet.New("c", kernel)); skipped != nil {
		testenv.CUDACompilers.Missing(t, fmt.Errorf("%s", skipped))
	}
	r := &recorder{TB: t}
	c := codelet.New("c", write(0x3c00, 0x3f80, 1000), write(0x3c01, 0x3f81, 1000), write(0x8001, 0x4020, 1001), kernel)
	args := halfArgs{data.New[uint16](1).Out(), []data.Out[[2]uint16]{data.New[[2]uint16](1).Out()}, data.New[uint16](1).Out()}
	codelettest.Compare(r, c, args, codelettest.Tolerance{Relative: 0.01})
	wantLines(t, "failures", strings.Split(strings.Join(r.failures, "\n"), "\n"),
		"#3: Half[0] is -5.9604645e-08, but the CPU function #1 gives 1:", "Plain[0] is 1001", "Brain[0][0][1] is 2.5, but the CPU function #1 gives 1:")
}

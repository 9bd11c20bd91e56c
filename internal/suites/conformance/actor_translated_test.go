package conformance

import (
	"errors"
	"os"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/suites/conformance/translated"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// One kernel in Go stands in for some of the model's combines and breaks. A codelet that
// always panicked would never be timed, and so would never be captured or repeated.

const translatedName = "translated combine"

func realTranslated() *codelet.Codelet[translated.CombineArgs] {
	return codelet.New(translatedName, translated.Combine)
}

// fakeTranslated does nothing if its fault word is set already, as a later launch would.
func fakeTranslated(d *fakedevice.Driver) *codelet.Codelet[translated.CombineArgs] {
	k := fakedevice.Untyped(translated.Combine)
	k.Properties = gokernel.Len | gokernel.Size1 | gokernel.Size2 | gokernel.Stride0 | gokernel.Stride1
	k.Device = gokernel.Program{Launches: k.Device.Launches[:1]}
	site := 0
	for !strings.Contains(k.Panic(site).Error(), errBroken.Error()) {
		site++
	}
	const offset, length, size1, size2, stride0, stride1, wordsEach = 1, 2, 3, 4, 5, 6, 6
	body := func(fault fakedevice.Fault, args [][]byte) {
		block := args[0]
		at := func(access, i int) *uint32 {
			get := func(property int) int { return blockWord(block, wordsEach*access+property) }
			second, third := max(1, get(size1)), max(1, get(size2))
			index := get(offset) + i/third/second*get(stride0) + i/third%second*get(stride1) + i%third
			return &words(args[1+access], index+1)[index]
		}
		for i := 0; i < blockWord(block, length) && !fault.Set(); i++ {
			*at(2, i) = *at(0, i)*5 + *at(1, i)
			if block[0] != 0 {
				fault.Panic(site)
			}
		}
	}
	return codelet.New(translatedName, fakedevice.Translated[translated.CombineArgs](d, k, body))
}

// drawsGoKernels is false for a driver that cannot run them.
var drawsGoKernels = os.Getenv("STARLING_TEST_NO_GO_KERNELS") == ""

// isTranslated reports whether a call goes to the kernel in Go.
func (c *call) isTranslated() bool {
	return drawsGoKernels && (c.Op == combineOp && c.K%3 == 1 || c.Op == breakOp && c.K%4 >= 2)
}

func (a *actor) issueTranslated(g *runtime.Group, c *call, options []runtime.Option) runtime.Task {
	args := translated.CombineArgs{A: c.a.view.In(), B: c.b.view.In(), Out: c.c.view.Out()}
	if c.Op == breakOp {
		a.hasPanics = true
		args = translated.CombineArgs{Panics: true, A: c.c.view.In(), B: c.c.view.In(), Out: c.c.view.Out()}
	}
	return runtime.Submit(g, a.translated, args, options...)
}

// countLatePanics allows for the tasks that a device had enqueued, and so ran, before a panic spoiled their inputs.
func (a *actor) countLatePanics(g *party) {
	for _, f := range g.fates {
		if a.hasPanics && f.call != nil && f.call.counted() && f.runs.verdict == spoiled {
			g.ran.most++
		}
	}
}

// isBreak reports whether a task's error is that of a breakOp that ran.
func (a *actor) isBreak(cause *runtime.TaskError) bool {
	if cause.Codelet == translatedName {
		return strings.HasPrefix(cause.Err.Error(), "panic at ") && strings.HasSuffix(cause.Err.Error(), errBroken.Error())
	}
	return cause.Codelet == a.fail.Name() && errors.Is(cause, errBroken) && !errors.Is(cause, runtime.ErrSpoiled)
}

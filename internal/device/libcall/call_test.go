package libcall_test

import (
	"cmp"
	"errors"
	"fmt"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

const words = 64

var errLibrary = errors.New("the library said no")

func filled(word uint32) []uint32 { return slices.Repeat([]uint32{word}, words) }

// fresh returns arguments that order the task behind no other.
func fresh(do func(call, args) error) args {
	return args{data.Clone(filled(1)).In(), data.Clone(filled(2)).InOut(), do}
}

func (r rig) forward(c call, a args) error { return r.copy(c, c.Mem(a.To), c.Mem(a.From), a.To.Len()) }

func (r rig) want(got []uint32, word uint32) {
	r.Helper()
	if !slices.Equal(got, filled(word)) {
		r.Errorf("got %v, want all %d", got, word)
	}
}

func (r rig) wantError(err error, part string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		r.Errorf("got the error %v, want one with %q", err, part)
	}
}

// once runs one task to its end.
func (r rig) once(rt *runtime.Runtime, c *codelet.Codelet[args], do func(call, args) error) error {
	g := rt.Group(r.Context())
	defer g.Close()
	runtime.Submit(g, c, fresh(do), runtime.On(r.device))
	return g.Wait()
}

func TestAFuncNeedsRun(t *testing.T) {
	for name, impl := range map[string]codelet.Impl[args]{"cuda.Func": cuda.Func[args]{}, "opencl.Func": opencl.Func[args]{}} {
		rig{T: t}.wantError(codelet.New("empty", impl).Err(), name+" has no Run")
	}
}

func TestAChainOfCallsGetsItsData(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		for _, check := range []bool{false, true} {
			all := slices.Concat(filled(7), make([]uint32, 9*words))
			g, c, parts := r.runtime(runtime.Config{Check: check}).Group(r.Context()), r.codelet(nil), data.Wrap(all).Tiles(words)
			for i := range 9 {
				runtime.Submit(g, c, args{parts.At(i).In(), parts.At(i + 1).InOut(), r.forward})
			}
			r.ok(g.Wait())
			r.want(all[9*words:], 7)
		}
	})
}

func TestACallNamesItsStreamsOwners(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		compare := func(c call) error {
			context, device, err := r.owner(c)
			if err == nil && (context != c.Context() || device != c.Device()) {
				err = fmt.Errorf("the call has %x and %x, and the driver %x and %x", c.Context(), c.Device(), context, device)
			}
			return err
		}
		r.ok(r.once(r.runtime(runtime.Config{}), r.codelet(compare), func(c call, _ args) error { return compare(c) }))
	})
}

func TestMisuseFailsTheTask(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		rt, c := r.runtime(runtime.Config{}), r.codelet(nil)
		for _, stranger := range []codelet.Access{data.New[uint32](words).In(), data.In[uint32]{}, nil} {
			err := r.once(rt, c, func(c call, _ args) error { return r.fill(c, c.Mem(stranger), 0, words) })
			if r.wantError(err, "not one of the task's accesses"); !errors.Is(err, codelet.ErrArgument) {
				r.Errorf("%v is no ErrArgument", err)
			}
		}
		r.wantError(r.once(rt, c, func(c call, _ args) error { _, err := c.Workspace(-1); return err }), "-1 bytes")
		r.wantError(r.once(rt, c, func(c call, _ args) error { _, _ = c.Status(nil); _, err := c.Status(nil); return err }), "twice")
		if err := r.once(rt, c, func(c call, _ args) error { _, err := c.Workspace(1 << 50); return err }); !errors.Is(err, runtime.ErrOutOfMemory) {
			r.Errorf("a huge workspace gave %v", err)
		}
	})
}

func TestAFailureAfterAPartialEnqueueSpoilsOnlyWhatFollows(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		for says, fail := range map[string]func() error{
			errLibrary.Error():  func() error { return errLibrary },
			"panicked: halfway": func() error { panic("halfway") },
			"Goexit":            func() error { goruntime.Goexit(); return nil },
		} {
			for _, check := range []bool{false, true} {
				g, c := r.runtime(runtime.Config{Check: check}).Group(r.Context()), r.codelet(nil)
				spoiled, other, submitted := data.Clone(filled(2)), filled(0), make(chan struct{})
				runtime.Submit(g, c, args{data.Clone(filled(1)).In(), spoiled.InOut(), func(c call, a args) error {
					<-submitted
					return cmp.Or(r.forward(c, a), fail())
				}})
				runtime.Submit(g, c, args{spoiled.In(), data.Clone(filled(3)).InOut(), func(call, args) error {
					r.Error("a task ran on spoiled data")
					return nil
				}})
				runtime.Submit(g, c, args{data.Clone(filled(4)).In(), data.Wrap(other).InOut(), r.forward})
				close(submitted)
				r.wantError(g.Wait(), says)
				r.want(other, 4)
			}
		}
	})
}

// If the failed task gave up its block early, the next would be given it, and then be overwritten.
func TestAFailedCallKeepsItsBlocksUntilItsWorkHasRun(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		g, c, result := r.runtime(runtime.Config{}).Group(r.Context()), r.codelet(nil), filled(0)
		var release func()
		var blocks []uintptr
		failed := make(chan struct{})
		runtime.Submit(g, c, fresh(func(c call, a args) (err error) {
			defer close(failed)
			release, err = r.hold(c)
			blocks = []uintptr{c.Mem(a.From), c.Mem(a.To)}
			return cmp.Or(err, r.fill(c, c.Mem(a.To), 9, words), errLibrary)
		}))
		<-failed
		runtime.Submit(g, c, args{data.Clone(filled(4)).In(), data.Wrap(result).InOut(), func(c call, a args) error {
			if release != nil {
				defer release()
				if slices.Contains(blocks, c.Mem(a.From)) || slices.Contains(blocks, c.Mem(a.To)) {
					r.Error("a block was reused while the device could still write to it")
				}
			}
			return r.forward(c, a)
		}})
		r.wantError(g.Wait(), errLibrary.Error())
		r.want(result, 4)
	})
}

func TestCheckFindsAWriteToAnIn(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		g, c := r.runtime(runtime.Config{Check: true}).Group(r.Context()), r.codelet(nil)
		input, result := data.Clone(filled(1)), filled(0)
		runtime.Submit(g, c, args{input.In(), data.Clone(filled(2)).InOut(), func(c call, a args) error { return r.fill(c, c.Mem(a.From), 9, words) }})
		r.wantError(g.Wait(), "declares as In")
		runtime.Submit(g, c, args{input.In(), data.Wrap(result).InOut(), r.forward})
		r.ok(g.Wait())
		r.want(result, 1)
	})
}

func TestAWorkspaceGrowsUnderEarlierWork(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		const links = 12
		all := slices.Concat(filled(7), make([]uint32, links*words))
		g, c, parts := r.runtime(runtime.Config{}).Group(r.Context()), r.codelet(nil), data.Wrap(all).Tiles(words)
		for i := range links {
			runtime.Submit(g, c, args{parts.At(i).In(), parts.At(i + 1).InOut(), func(c call, a args) error {
				small, err := c.Workspace(4 * words << i)
				if err != nil {
					return err
				}
				large, err := c.Workspace(8 * words << i)
				return cmp.Or(err, r.fill(c, large, 9, 2*words<<i),
					r.copy(c, small, c.Mem(a.From), words), r.copy(c, c.Mem(a.To), small, words))
			}})
		}
		r.ok(g.Wait())
		r.want(all[links*words:], 7)
	})
}

func TestAWorkspaceShowsNothingOfAnotherGroup(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		rt, c := r.runtime(runtime.Config{}), r.codelet(nil)
		peekAndStain := func(c call, a args) error {
			_, err := c.Workspace(7) // only this much is cleared at first
			workspace, failed := c.Workspace(4 * words)
			return cmp.Or(err, failed, r.copy(c, c.Mem(a.To), workspace, words), r.fill(c, workspace, 9, words))
		}
		for range 3 {
			g, got := rt.Group(r.Context()), filled(2)
			runtime.Submit(g, c, args{data.Clone(filled(1)).In(), data.Wrap(got).InOut(), peekAndStain})
			r.ok(g.Wait())
			r.want(got, 0)
		}
	})
}

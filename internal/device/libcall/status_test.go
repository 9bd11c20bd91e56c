package libcall_test

import (
	"cmp"
	"errors"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// report leaves the word alone for a status of 0, so that it shows whether the word was cleared.
func (r rig) report(c call, status int32) error {
	word, err := c.Status(errLibrary)
	if err != nil || status == 0 {
		return err
	}
	return r.fill(c, word, uint32(status), 1)
}

func TestAStatusSpoilsTasksThatAreAlreadyEnqueued(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		rt, c := r.runtime(runtime.Config{}), r.codelet(nil)
		g, first, second := rt.Group(r.Context()), data.Clone(filled(2)), data.Clone(filled(3))
		var release func()
		runtime.Submit(g, c, args{data.Clone(filled(1)).In(), first.InOut(), func(c call, _ args) (err error) {
			failed := r.report(c, -3)
			release, err = r.hold(c)
			return cmp.Or(failed, err)
		}})
		// Only this lets the first end, so waiting for the status would hang.
		runtime.Submit(g, c, args{first.In(), second.InOut(), func(c call, a args) error {
			if release != nil {
				defer release()
			}
			return r.forward(c, a)
		}})
		err := g.Wait()
		if status, is := errors.AsType[*codelet.StatusError](err); !is || status.Status != -3 || !errors.Is(err, errLibrary) {
			r.Errorf("got %v, want status -3", err)
		}
		runtime.Submit(g, c, args{second.In(), data.Clone(filled(4)).InOut(), r.forward})
		if err := g.Wait(); !errors.Is(err, runtime.ErrSpoiled) {
			r.Errorf("reading the second task's output gave %v", err)
		}
	})
}

func TestEachTaskHasItsOwnStatus(t *testing.T) {
	onEachBackEnd(t, func(r rig) {
		rt, c := r.runtime(runtime.Config{}), r.codelet(nil)
		groups := make([]*runtime.Group, 600) // enough to go round a stream's ring
		for i := range groups {
			groups[i] = rt.Group(r.Context())
			runtime.Submit(groups[i], c, fresh(func(c call, _ args) error { return r.report(c, int32(i%3*i)) }))
		}
		for i, g := range groups {
			var got int32
			if err := g.Wait(); err != nil {
				status, is := errors.AsType[*codelet.StatusError](err)
				if !is {
					r.Fatal(err)
				}
				got = status.Status
			}
			if want := int32(i % 3 * i); got != want {
				r.Errorf("task %d has status %d, want %d", i, got, want)
			}
		}
	})
}

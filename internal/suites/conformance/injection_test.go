package conformance

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/internal/suites/seeded"
	"github.com/starling-go/starling/runtime"
)

// tour is a small program with every kind of device step: chains, views, two devices, both kinds of
// data, a reduction, a replay and a nested group. Its places are indices into those of a stage.
func tour() program {
	const cpu, first, second = 3, 5, 6
	lent, owned, temporary, table := pick{Cell: 0}, pick{Cell: 1}, pick{Cell: 2}, pick{Cell: 4}
	lastRows := pick{Cell: 1, Corner: corner{2, 1}}
	return program{Shape: []int{9, 12}, Sizes: [][]int{{9, 12}, {6, 8}}, Scripts: []script{{
		Groups: 1, Cells: []cellPlan{{Kind: lentCell, Gap: 3}, {Kind: copiedCell, First: 5}, {Kind: temporaryCell}},
		Steps: []step{
			{Op: updateOp, A: table, C: owned, Place: first},
			{Op: updateOp, A: lastRows, C: lent, Size: 1, Place: first},
			{Op: combineOp, A: lent, B: owned, C: temporary, Place: second},
			{Op: reduceOp, A: table, C: owned, Times: 1, Place: first},
			{Op: commuteOp, A: owned, C: temporary, Times: 1, Place: second},
			{Op: readOp, A: lastRows, Size: 1},
			{Op: recordOp, Times: 2, Body: []step{
				{Op: copyOp, A: temporary, C: lastRows, Size: 1, Place: first},
				{Op: fillOp, C: temporary, K: 1, Place: first},
				{Op: updateOp, A: owned, C: lent, Place: first},
			}},
			{Op: wontUseOp, A: owned},
			{Op: updateOp, A: lent, C: owned, Place: cpu},
			{Op: waitOp},
			{Op: nestOp, C: lent, Inner: &script{Groups: 1, Steps: []step{{Op: updateOp, A: owned, C: lent, Place: second}}}},
			{Op: updateOp, A: lent, C: owned, Place: first},
		},
	}}}
}

var injections = map[string]func() error{
	"fails":          func() error { return errInjected },
	"finds no room":  func() error { return fmt.Errorf("%w: %w", device.ErrOutOfMemory, errInjected) },
	"loses the card": func() error { return fmt.Errorf("%w: %w", device.ErrLost, errInjected) },
	"stalls":         func() error { time.Sleep(time.Millisecond); return nil }, //nolint:unparam // the others fail
}

// inject runs a program in which the n-th step of a kind goes wrong, and reports whether there was one.
// fakeRig checks that the driver gets everything back.
func inject(t *testing.T, p program, config runtime.Config, op fakedevice.Op, n int64, injection func() error) bool {
	var (
		count   atomic.Int64
		faulted atomic.Bool
	)
	r, _ := fakeRig(t, func(step fakedevice.Op, _ int) (err error) {
		if step == op && count.Add(1) == n {
			err = injection()
			faulted.Store(err != nil)
		}
		return err
	}, linked, linked)
	s := newStage(r.restart(t, config))
	s.faulted = &faulted
	succeed(t, s.run(t.Context(), p))
	return count.Load() >= n
}

func TestEachStepOfASmallProgramMayFailOrStall(t *testing.T) {
	for _, op := range []fakedevice.Op{
		fakedevice.Open, fakedevice.Build, fakedevice.Alloc, fakedevice.Stage, fakedevice.NewStream, fakedevice.Record,
		fakedevice.Upload, fakedevice.Download, fakedevice.Pull, fakedevice.Gather, fakedevice.Launch, fakedevice.Run, fakedevice.Clear,
	} {
		for name, injection := range injections {
			t.Run(fmt.Sprint(op, " ", name), func(t *testing.T) {
				t.Parallel()
				hits := 0
				for _, config := range []runtime.Config{{}, limited(3*108 + 2)} {
					for n, more := int64(1), true; more && !t.Failed(); n++ {
						more = false // for a run that leaves this subtest out
						t.Run(fmt.Sprint(n), func(t *testing.T) { more = inject(t, tour(), config, op, n, injection) })
						hits++
					}
				}
				if hits <= 2 {
					t.Error("the program has no such step")
				}
			})
		}
	}
}

// Unlike the tour, these have failures and cancellations of their own for the fault to meet.
func TestRandomProgramsSurviveAFault(t *testing.T) {
	ops := []fakedevice.Op{
		fakedevice.Alloc, fakedevice.Record, fakedevice.Upload, fakedevice.Download, fakedevice.Pull, fakedevice.Gather, fakedevice.Launch, fakedevice.Run,
	}
	seeded.Check(t, func(property *rapid.T) {
		p, op, n := programs(smallShapes, 40).Draw(property, "program"), oneOf(property, ops, "op"), 1+below(property, 30, "n")
		config := oneOf(property, []runtime.Config{{}, limited(3*108 + 2)}, "config")
		injection := injections[oneOf(property, slices.Sorted(maps.Keys(injections)), "injection")]
		if !t.Run("", func(t *testing.T) { inject(t, p, config, op, int64(n), injection) }) {
			property.FailNow()
		}
	})
}

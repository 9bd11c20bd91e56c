// Package ordinary holds small programs that are written as the manual teaches, and are not tuned.
// Each checks its own result. The peers' ordinary_by_hand.h does the same work under the same names,
// except for the programs that compare a Go kernel with a hand-written one, and those of package ops.
package ordinary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

// A program is timed in rounds, of which the first few only warm up.
const (
	warmRounds = 2
	rounds     = 7
)

type definition struct {
	parameters string
	run        func(t *trial, numbers []int)
}

var programs = map[string]definition{
	"axpy":            {"LENGTH:KERNELS", axpyChain},
	"box":             {"PLANES:ROWS:COLUMNS", box},
	"heat":            {"ROWS:COLUMNS:TILE", heat},
	"heat-replayed":   {"ROWS:COLUMNS:TILE", heatReplayed},
	"heat-strided":    {"ROWS:COLUMNS:TILE", heatStrided},
	"blocks":          {"LENGTH:BLOCKS", blocksThenWhole},
	"read":            {"LENGTH:TRIPS", launchAndRead},
	"requests":        {"LENGTH:CLIENTS:EACH", requests},
	"tiny":            {"CHAINS:KERNELS", tiny},
	"mixed":           {"PERIOD:KERNELS", mixed},
	"narrow":          {"CHAINS:KERNELS", narrow},
	"narrow-replayed": {"CHAINS:KERNELS", narrowReplayed},
	"loop":            {"TURNS", loop},
	"lu":              {"TILES:TILE", luMemory},
	"sliding":         {"STEPS", slidingWindow},
	"growing":         {"REQUESTS", growingViews},
	"crossing":        {"SIDE", rowsThenColumns},
	"readwhole":       {"TILES:TASKS", readWhole},
}

// Usage lists the programs, each with its numbers.
func Usage() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		lines = append(lines, name+":"+programs[name].parameters)
	}
	return lines
}

// A Program is one of those that Usage lists, with its numbers.
type Program struct {
	// Name is the text that was parsed.
	Name    string
	numbers []int
	run     func(*trial, []int)
}

// Parse reads a list with commas, such as "axpy:1000:10,tiny:1:100".
func Parse(list string) (parsed []Program, err error) {
	for name := range strings.SplitSeq(list, ",") {
		words := strings.Split(name, ":")
		known, found := programs[words[0]]
		if !found || len(words) != 2+strings.Count(known.parameters, ":") {
			return nil, fmt.Errorf("there is no program %q", name)
		}
		p := Program{Name: name, run: known.run}
		for _, word := range words[1:] {
			n, err := strconv.ParseInt(word, 10, 32)
			if err != nil || n < 1 {
				return nil, fmt.Errorf("%s has %q: give a number from 1 to %d", name, word, math.MaxInt32)
			}
			p.numbers = append(p.numbers, int(n))
		}
		parsed = append(parsed, p)
	}
	return parsed, nil
}

// Run runs the program's kernels on a device, and returns its samples.
// They are in microseconds, except that lu gives its peak device memory as a multiple of its matrix.
func (p Program) Run(ctx context.Context, rt *runtime.Runtime, device string) ([]float64, error) {
	debug.FreeOSMemory() // or the last program's memory would be returned to the system during this one
	t := &trial{ctx: ctx, rt: rt, on: runtime.On(device)}
	p.run(t, p.numbers)
	if first, is := errors.AsType[*runtime.TaskError](t.err); is { // its group's other tasks mostly repeat it
		return nil, first
	}
	return t.samples, t.err
}

// A trial is one run of a program. It keeps the first error, and times nothing after that.
type trial struct {
	ctx     context.Context
	rt      *runtime.Runtime
	on      runtime.Option
	samples []float64
	err     error
}

func (t *trial) check(err error) { t.err = cmp.Or(t.err, err) }

// once submits to a new group and waits. It returns the microseconds that this took.
func (t *trial) once(submit func(*runtime.Group)) float64 {
	if t.err != nil {
		return 0
	}
	g := t.rt.Group(t.ctx)
	defer g.Close()
	began := time.Now()
	submit(g)
	t.check(g.Wait())
	return float64(time.Since(began)) / 1e3
}

// timed samples the time of each round, divided by per.
func (t *trial) timed(per int, round func(*runtime.Group)) {
	for i := range rounds {
		took := t.once(round)
		if i >= warmRounds {
			t.samples = append(t.samples, took/float64(per))
		}
	}
}

// replayed records submit, and returns what replays it.
func (t *trial) replayed(submit func(*runtime.Group)) func(*runtime.Group) {
	recording, err := runtime.Record(submit)
	t.check(err)
	return func(g *runtime.Group) { runtime.Replay(g, recording) }
}

type vector = data.Handle[float32]

func filled(n int, value float32, options ...data.Option) vector {
	return data.Clone(slices.Repeat([]float32{value}, n), options...)
}

// take returns what h holds, and frees it.
func take[T any](t *trial, h data.Handle[T]) []T {
	got := make([]T, h.Len())
	t.once(func(g *runtime.Group) {
		t.check(runtime.Read(g, h, got))
		runtime.Free(g, h)
	})
	return got
}

func free[T any](t *trial, all ...data.Handle[T]) {
	t.once(func(g *runtime.Group) {
		for _, h := range all {
			runtime.Free(g, h)
		}
	})
}

func allEqual[T float32 | int32](got []T, want int) error {
	if i := slices.IndexFunc(got, func(v T) bool { return v != T(want) }); i >= 0 {
		return fmt.Errorf("element %d is %v, not %d", i, got[i], want)
	}
	return nil
}

// expect checks every element of h, and frees it.
func (t *trial) expect(h vector, want int) { t.check(allEqual(take(t, h), want)) }

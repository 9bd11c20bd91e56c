package conformance

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/suites/seeded"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/sched"
)

// PoCL compiles a kernel anew for each length, so there are few. The small ones are about equally long, to fit one limit.
var (
	smallShapes     = [][]int{{108}, {9, 12}, {3, 6, 6}, {107}, {1}}
	largeShapes     = [][]int{{1031}, {25, 41}, {8, 9, 14}, {1 << 16}, {200, 300}}
	simulatedShapes = [][]int{{11}, {2, 5}, {2, 2, 2}, {1}}
)

// limited returns a configuration whose devices have room for a number of elements.
func limited(elements int) runtime.Config {
	return runtime.Config{MemoryLimits: map[string]int{"opencl": 4 * elements, "cuda": 4 * elements}}
}

func (m machine) shapes() [][]int {
	if m.slow {
		return simulatedShapes
	}
	return smallShapes
}

// theatre is a machine's runtimes for random programs. They are kept from one program to the next, to spare the builds.
type theatre struct {
	stages  []*stage
	configs []runtime.Config
	// tiny has room for one task.
	tiny *stage
	// policy is that of the stages which do not have the default.
	policy atomic.Pointer[sched.Policy]
}

func newTheatre(t *testing.T, r rig) *theatre {
	th := new(theatre)
	switching := sched.Func(func(t *sched.Task) sched.Decision { return (*th.policy.Load()).Place(t) })
	room := r.shapes()[0][0]
	tiny, tight := limited(3*room+2), limited(5*room)
	tiny.Policy, tight.Workers, tight.Window = switching, 1, 2
	tiny.MemoryLimits["cpu"] = 1
	few := runtime.Config{Workers: 3, Window: 5, Policy: switching, MemoryLimits: map[string]int{"cpu": 10_000}}
	th.configs = []runtime.Config{{}, tiny, few, tight}
	for _, config := range th.configs {
		th.stages = append(th.stages, newStage(r.restart(t, config)))
	}
	th.tiny = th.stages[1]
	return th
}

type performance struct {
	Stage   int
	Policy  string
	Program program
	// Forgets has views forgotten as soon as they can be, and summarised from two up.
	Forgets bool
}

func (th *theatre) performances() *rapid.Generator[performance] {
	names := slices.Sorted(maps.Keys(policies))
	return rapid.Custom(func(t *rapid.T) performance {
		return performance{
			Stage: below(t, len(th.stages), "stage"), Policy: oneOf(t, names, "policy"),
			Program: programs(th.tiny.shapes(), 80).Draw(t, "program"), Forgets: below(t, 2, "forgets") == 1,
		}
	})
}

func (th *theatre) perform(t *testing.T, p performance) error {
	th.policy.Store(new(policies[p.Policy]))
	engine.ForgetEagerly.Store(p.Forgets)
	defer engine.ForgetEagerly.Store(false)
	s := th.stages[p.Stage]
	if p.Program.Shutdown != nil {
		s = newStage(s.restart(t, th.configs[p.Stage]))
	}
	return s.run(t.Context(), p.Program)
}

func (th *theatre) mustHaveEvicted(t *testing.T) {
	if stats := th.tiny.rt.Stats(); len(stats.Memories) == 0 && th.tiny.devices[0] != "cpu" {
		t.Errorf("no device had to evict anything:\n%v", stats)
	}
}

// TestTheSerialModel shrinks a program that fails. RAPID_CHECKS and RAPID_SEED set how many it tries, and which.
func TestTheSerialModel(t *testing.T) {
	check := func(t *testing.T, r rig) {
		th := newTheatre(t, r)
		seeded.Check(t, func(property *rapid.T) {
			p := th.performances().Draw(property, "performance")
			if below(property, 12, "shuts down") == 1 { // which takes a new runtime, and a tenth of a second
				drawShutdown(property, &p.Program)
			}
			if err := th.perform(t, p); err != nil {
				property.Fatal(err)
			}
		})
		th.mustHaveEvicted(t)
	}
	for _, m := range []machine{hostOnly, twoPoCL, bothOnNVIDIA} {
		m.run(t, check)
	}
	t.Run("stalling", func(t *testing.T) {
		r, _ := fakeRig(t, stallSometimes, linked, linked)
		check(t, r)
	})
	t.Run("branching", func(t *testing.T) { check(t, branchingRig(t, stallSometimes)) })
}

const fewPrograms = 16

// checkRandomPrograms is a short run of the model, with large data too.
func checkRandomPrograms(t *testing.T, r rig) {
	th := newTheatre(t, r)
	for seed := range fewPrograms {
		p := th.performances().Example(seed)
		p.Stage = seed % len(th.stages)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { succeed(t, th.perform(t, p)) })
	}
	if th.mustHaveEvicted(t); !r.slow {
		runPrograms(t, r, largeShapes)
	}
}

// runPrograms runs one on each shape.
func runPrograms(t *testing.T, r rig, shapes [][]int) {
	t.Helper()
	for seed, shape := range shapes {
		if err := newStage(r).run(t.Context(), programs([][]int{shape}, 40).Example(seed)); err != nil {
			t.Errorf("on shape %v: %v", shape, err)
		}
	}
}

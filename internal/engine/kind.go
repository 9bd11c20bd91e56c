package engine

import (
	"errors"
	"sync/atomic"

	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/scheduling/placement"
)

// kind is what a task does. Each kind knows how to place, run and finish its tasks, and has a file named kind_*.go.
type kind interface {
	// describe returns what is the same in every round.
	describe() traits
	// bind fills in a new call's plan, and any row or error.
	bind(c *call)

	// release and place are the steps of advance in stageReleased and stageChoosing. They report whether the caller still holds the task.
	release(t *graph.Task) bool
	place(t *graph.Task, by holder) bool
	// run is called by the CPU executor that has taken a task from its queue. It ends the task, or hands it on.
	run(e *cpuExecutor, t *graph.Task)
	// finish is called once for each task, wherever it ends, before its successors are released. mark is nil if it succeeded.
	finish(mark *coherence.Mark)
}

// traits are the facts about a kind that the rest of the engine needs.
type traits struct {
	name      string
	signature *spec.Signature
	queue     hostQueue
	// counted says that the statistics have a row for the tasks.
	counted bool
	// submitted says that the tasks are the program's own calls of a codelet, whose outcomes the statistics count.
	submitted bool
	// hint says that the tasks need no contents and change none, and so never fail.
	hint bool
	// uncancellable says that the tasks run even in a cancelled group.
	uncancellable bool
}

// hostQueue is where a task waits for a CPU executor.
type hostQueue uint8

const (
	forWorkers hostQueue = iota
	// forBlocking is for cpu.Blocking tasks.
	forBlocking
	// forOperations is for Free and the like, which must not wait for users' tasks to give up a place.
	forOperations
	// forCaller is for Read, Write and Salvage, whose caller runs them. Their kinds embed awaited.
	forCaller
)

// call is what a round's tasks share if they have one kind and one selector.
type call struct {
	kind kind
	traits
	round *round
	// selector is the argument of On.
	selector string
	// plan lists where the tasks may run. Only a fold's changes, while its one task is held.
	plan *placement.Plan
	// err says why no such task can run.
	err error
	// row counts the tasks that run on the CPU. It is nil unless they are counted.
	row *tally.Row
	// memberFailure is nil but for a fold, and then has the mark of any member that failed.
	memberFailure *atomic.Pointer[coherence.Mark]
	// fast says that commitFast may take the tasks.
	fast bool
}

func callOf(t *graph.Task) *call { return t.Call.(*call) }

func (r *round) newCall(k kind, selector string) *call {
	c := &call{kind: k, traits: k.describe(), round: r, selector: selector}
	k.bind(c)
	return c
}

// tracedLabel puts the group's name before a task's label. A message's label stays as it is, for it must match another rank's.
func (c *call) tracedLabel(label string) string {
	name := c.round.group.options.Name
	if _, isMessage := c.kind.(*Message); isMessage || name == "" {
		return label
	}
	if label == "" {
		return name
	}
	return name + ": " + label
}

// has reports whether some argument has a mode.
func (c *call) has(mode access.Mode) bool { return c.signature.Modes&mode != 0 }

var (
	// hostPlan is for tasks that only the CPU runs. It ignores Config.Devices, which is about users' codelets.
	hostPlan = new(placement.Plan)
	// openPlan is for tasks that may go to a device, and that their kind places without the policy.
	openPlan = &placement.Plan{Chooses: true, Offloads: true}
)

// onHost gives a kind the steps of a task that goes straight to the CPU. The kind embeds it, and replaces what differs.
type onHost struct{}

func (onHost) bind(c *call) { c.plan = hostPlan }

func (onHost) release(t *graph.Task) bool { return moveOn(t, stageChoosing) }

func (onHost) place(t *graph.Task, _ holder) bool { return moveOn(t, stageFetching) }

func (onHost) finish(*coherence.Mark) {}

// operand is an argument of one of the runtime's own tasks. It has the shape of one of package data's accesses.
type operand[M access.In | access.Out | access.Turn] struct {
	_ [0]M
	_ struct {
		_ [0]*byte
		_ access.Ref
	}
}

// The signatures of the runtime's own tasks. The arguments of each are nothing but an access.Ref for each operand.
var (
	readsOne, _    = spec.SignatureOf[struct{ Data operand[access.In] }]()
	writesOne, _   = spec.SignatureOf[struct{ Data operand[access.Out] }]()
	excludesOne, _ = spec.SignatureOf[struct{ Data operand[access.Turn] }]()
	copiesOne, _   = spec.SignatureOf[struct {
		From operand[access.In]
		To   operand[access.Out]
	}]()
	takesNone, _ = spec.SignatureOf[struct{}]()
)

var errZeroHandle = errors.New("the handle is the zero value: make one with package data")

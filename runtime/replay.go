package runtime

import (
	"errors"
	"unsafe" // the engine holds arguments untyped

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Recording is a series of submissions whose dependencies have been worked out. It
// never changes, and may be replayed in any group that could submit its tasks.
type Recording engine.Recording

// Record calls submit with a group that runs nothing, and returns what it was given:
// [Submit], [Fill], [Copy], [Prefetch], [WontUse] and [Replay]. It fails if submit calls
// [Read], [ReplayUntil], [Write], [Salvage], [Free] or [Group.Wait], or gives that group nothing. Whatever is wrong with a task, each replay reports.
func Record(submit func(*Group)) (*Recording, error) {
	if submit == nil {
		return nil, errors.New("starling: Record has no function to call")
	}
	recording, err := engine.Record(func(g *engine.Group) { submit((*Group)(g)) })
	return (*Recording)(recording), err
}

// Codelets returns the codelets that the recording submits, each once. Give them to [Runtime.Prepare], to build the
// kernels of code that does not show its codelets, such as package ops.
func (r *Recording) Codelets() (codelets []codelet.Any) {
	for _, c := range (*engine.Recording)(r).Codelets() {
		codelets = append(codelets, c.AsAny())
	}
	return codelets
}

// Replay has the effect of making a recording's submissions again, with the same results,
// errors and counts. It costs less, because the dependencies are known.
// Like [Submit], it leaves any error to Wait.
func Replay(g *Group, recording *Recording, changes ...Change) {
	opened := make([]engine.Change, len(changes))
	for i, c := range changes {
		opened[i] = c.engine
	}
	g.open().Replay((*engine.Recording)(recording), opened)
}

// ReplayUntil replays a recording until that leaves something other than zero in stop, which has one element.
// It looks at stop after each turn, and returns the number of turns. After limit turns it gives up, with [ErrLimit].
// It has the effect of calling [Replay] and [Read] in a loop, and so it waits, and returns
// Read's error with the turns before that one. A CUDA device runs a loop of short kernels by itself.
func ReplayUntil[T int32 | uint32](g *Group, recording *Recording, stop data.Handle[T], limit int) (turns int, err error) {
	return g.open().ReplayUntil((*engine.Recording)(recording), untyped(stop), limit, func() (bool, error) {
		word, err := ReadValue(g, stop)
		return word != 0, err
	})
}

// Change alters a recording for one [Replay].
type Change struct{ engine engine.Change }

// Vary has Replay call change on a copy of the arguments of each of c's tasks, with the number of
// those before it. Changing a value is cheap. Changing an access makes that replay an ordinary submission.
func Vary[A any](c *codelet.Codelet[A], change func(nth int, args *A)) Change {
	if change == nil {
		return Change{}
	}
	apply := func(nth int, args unsafe.Pointer) { change(nth, (*A)(args)) }
	return Change{engine.Change{Codelet: (*spec.Typed[A])(c).Codelet(), Apply: apply}}
}

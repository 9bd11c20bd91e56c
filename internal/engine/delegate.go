package engine

import (
	"errors"

	"github.com/starling-go/starling/trace"
)

// Delegate takes all that a program does to a group that runs no task itself. A recording is one, and a cluster's group another.
type Delegate interface {
	Submit(*Step) Task
	Do(Operation) error
	Wait() error
	Err() error
	Close()
	Stats() trace.Stats
}

// Delegated returns a group that passes everything to a delegate.
func Delegated(d Delegate) *Group { return &Group{delegate: d} }

// Live reports whether g is a runtime's own group. g may be nil.
func (g *Group) Live() bool { return g != nil && g.group != nil }

// Delegate returns the delegate of a group that is not live. For any other group, and for nil, it returns one that refuses everything.
func (g *Group) Delegate() Delegate {
	if g == nil || g.delegate == nil {
		return refusing{errNoRuntime}
	}
	return g.delegate
}

var errNoRuntime = errors.New("starling: the group was not made by Runtime.Group, on a runtime from New")

// OutsideTasks returns a group for a context that was to be a task's, and is not.
func OutsideTasks() *Group {
	return Delegated(refusing{errors.New("starling: runtime.Nested needs the context of a CPU task: use Runtime.Group elsewhere")})
}

// refusing is the delegate of a group that has no runtime.
type refusing struct{ err error }

func (r refusing) Submit(*Step) Task  { return Task{issuer: &Issuer{refusal: r.err}} }
func (r refusing) Do(Operation) error { return r.err }
func (r refusing) Wait() error        { return r.err }
func (r refusing) Err() error         { return r.err }
func (refusing) Close()               {}
func (refusing) Stats() trace.Stats   { return trace.Stats{} }

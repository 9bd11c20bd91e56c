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
		return noRuntime{}
	}
	return g.delegate
}

var errNoRuntime = errors.New("starling: the group was not made by Runtime.Group, on a runtime from New")

// noRuntime is the delegate of the zero Group.
type noRuntime struct{}

func (noRuntime) Submit(*Step) Task  { return Task{} }
func (noRuntime) Do(Operation) error { return errNoRuntime }
func (noRuntime) Wait() error        { return errNoRuntime }
func (noRuntime) Err() error         { return errNoRuntime }
func (noRuntime) Close()             {}
func (noRuntime) Stats() trace.Stats { return trace.Stats{} }

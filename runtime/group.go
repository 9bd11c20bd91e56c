package runtime

import (
	"cmp"
	"context"
	"fmt"

	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/trace"
)

// Group is the unit of waiting, failing and cancelling. It is safe for concurrent
// use. End it with [Group.Wait] or [Group.Close]: until then it holds the slices
// that it was lent.
type Group engine.Group

// GroupOption adjusts a group. The zero value changes nothing.
type GroupOption struct {
	_       [0]func()
	options engine.GroupOptions
}

// Window sets how many unfinished tasks the group holds before Submit waits. The default, for 0, is [Config.Window].
func Window(tasks int) GroupOption {
	if tasks < 0 || tasks > maxWindow {
		return GroupOption{options: engine.GroupOptions{Err: fmt.Errorf("the group's Window is %d: use 1 to %d, or 0 for the default", tasks, maxWindow)}}
	}
	return GroupOption{options: engine.GroupOptions{Window: tasks}}
}

// Name names the group's spans, and goes before its tasks' labels in a trace.
func Name(name string) GroupOption { return GroupOption{options: engine.GroupOptions{Name: name}} }

// FailFast cancels the group at its first failure, as errgroup.WithContext does. Wait then
// returns that failure, and not the cancellations that followed. The group stays cancelled.
func FailFast() GroupOption { return GroupOption{options: engine.GroupOptions{FailFast: true}} }

func combine(options []GroupOption) (all engine.GroupOptions) {
	for i := range options {
		o := &options[i].options
		all.Window = cmp.Or(o.Window, all.Window)
		all.Name = cmp.Or(o.Name, all.Name)
		all.FailFast = all.FailFast || o.FailFast
		all.Err = cmp.Or(all.Err, o.Err)
	}
	return all
}

// Group opens a group. Once ctx is cancelled, tasks that have not started fail.
// They spoil owned data only if the group has changed some part of it since its last Wait.
//
// With a task's context, the group is nested in that task, which ends only when
// the group's tasks have, and fails with any error that no Wait has collected. It may use
// data made inside the task and the task's own arguments, and may read any owned data.
func (rt *Runtime) Group(ctx context.Context, options ...GroupOption) *Group {
	g := new(Group)
	g.open().Open(ctx, rt.open(), combine(options))
	return g
}

// Nested is [Runtime.Group] on the runtime of the CPU task whose context this is, or is derived from.
func Nested(ctx context.Context, options ...GroupOption) *Group {
	rt := engine.RuntimeOf(ctx)
	if rt == nil {
		return (*Group)(engine.OutsideTasks())
	}
	g := new(Group)
	g.open().Open(ctx, rt, combine(options))
	return g
}

func (g *Group) open() *engine.Group { return (*engine.Group)(g) }

// Wait waits for the group's tasks, hands back its slices with their current
// contents, and frees its temporaries. It does so after a failure too. The group
// can then take more tasks.
//
// It returns up to 16 different root causes of failure since the last Wait, each a
// *[TaskError], joined for errors.Is and errors.As. The text counts those that repeat. Tasks that were
// skipped because of them are not listed. A cancelled or closed group always reports that.
//
// Once the group is cancelled, Wait waits only for those of its own tasks that are running,
// and for copies to and from its slices. It does not wait for other groups' tasks.
func (g *Group) Wait() error { return g.open().Wait() }

// Err returns the first failure since the last Wait, or the group's
// cancellation, without waiting. It tells a producer loop to stop.
func (g *Group) Err() error { return g.open().Err() }

// Close cancels the group, waits for the tasks that have started, and hands back
// its slices. It is safe to defer, and a later Wait still reports any failure.
func (g *Group) Close() { g.open().Close() }

// Stats returns the group's own counters, which leave out groups nested in its tasks.
func (g *Group) Stats() trace.Stats { return g.open().Stats() }

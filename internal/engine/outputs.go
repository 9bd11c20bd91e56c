package engine

import (
	goruntime "runtime"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/graph"
)

// A task that fails spoils its outputs, and so does one that is skipped. There is one exception.
// Groups share owned data, and a request that is merely cancelled must not take that from the others.
// So a cancelled group spoils only the owned data that it has changed some part of.

// beginChanges must come just before a task first touches its outputs. If it reports false, the task is cancelled.
func (g *group) beginChanges(uses []coherence.Use) bool {
	return g.author.Load().Known(uses) || g.enterAuthor(uses)
}

func (g *group) enterAuthor(uses []coherence.Use) bool {
	if g.author.Load() == nil {
		g.author.CompareAndSwap(nil, new(coherence.Author))
	}
	return g.author.Load().Begin(uses, g.cancelled)
}

// endChanges follows the end of a round. A cancelled group keeps its author, because the tasks
// that it is still given belong with those that ran.
func (g *group) endChanges() {
	switch author := g.author.Load(); {
	case author == nil || g.keepsAuthor:
	case g.cancelled():
		g.keepsAuthor = true
		goruntime.AddCleanup(g, (*coherence.Author).End, author)
	default:
		author.End()
		g.author.Store(nil)
	}
}

// markOutputs spoils or heals the outputs of a task that has run.
func (rt *Runtime) markOutputs(t *graph.Task, mark *coherence.Mark) {
	if mark == nil && rt.domain.Sound() {
		return
	}
	for _, use := range t.Uses {
		if isOutput(use) {
			use.Buffer.SetMark(mark)
		}
	}
	spoilReductions(t, mark)
}

// markSkipped spoils the outputs of a task that has not run.
func markSkipped(t *graph.Task, mark *coherence.Mark) {
	g := callOf(t).round.group
	cancelled := g.cancelled()
	touched := t.Route != nil && routeOf(t).touched
	for _, use := range t.Uses {
		switch {
		case !isOutput(use):
		case touched || use.Before == coherence.Blank:
			use.Buffer.SetMark(mark)
		case cancelled && use.Before == coherence.Written && g.author.Load().Spares(use.Buffer):
		default:
			use.Buffer.MarkUntouched(mark)
		}
	}
	spoilReductions(t, mark)
}

// isOutput leaves out a private copy, whose reduction gets the mark instead.
func isOutput(use coherence.Use) bool { return use.Mode&(access.Write|access.Reduces) == access.Write }

// markRefused spoils the outputs of a task that never enters the graph, as submitters see them.
// That takes effect in submission order just the same.
func (r *round) markRefused(t *graph.Task, mark *coherence.Mark) {
	cancelled := r.group.cancelled()
	for i, v := range r.views {
		if !t.Uses[i].Mode.Writes() {
			continue
		}
		spared := r.group.author.Load().Spares(v.buffer)
		switch {
		case spared && cancelled:
		case spared && r.retracted[mark] && v.datum.writer != r.id:
			r.spoilForItself(v, mark)
		default:
			v.datum.spoiled.Set(v.buffer.Extent(), mark)
		}
	}
}

// retract notes the mark of a Write that was refused for its slice. Like a cancellation, that spoils
// shared data for no other group. The round's own later tasks would read the wrong contents, so they fail.
func (r *round) retract(mark *coherence.Mark) {
	if r.retracted == nil {
		r.retracted = map[*coherence.Mark]bool{}
		r.spoiled = map[*datum]*box.Map[*coherence.Mark]{}
		r.calls = r.calls[:0] // none takes commitFast from now on
	}
	r.retracted[mark] = true
}

func (r *round) spoilForItself(v *view, mark *coherence.Mark) {
	if r.spoiled[v.datum] == nil {
		r.spoiled[v.datum] = new(box.Map[*coherence.Mark])
	}
	r.spoiled[v.datum].Set(v.buffer.Extent(), mark)
}

// refusalOn returns the mark of a refused task that was to write some of a view, or nil.
func (r *round) refusalOn(v *view) *coherence.Mark {
	if own := r.spoiled[v.datum]; own != nil {
		if mark := own.Any(v.buffer.Extent()); mark != nil {
			return mark
		}
	}
	return v.datum.spoiled.Any(v.buffer.Extent())
}

// forgetRefusals heals a view, as submitters see it.
func (r *round) forgetRefusals(v *view) {
	if own := r.spoiled[v.datum]; own != nil {
		own.Set(v.buffer.Extent(), nil)
	}
	v.datum.spoiled.Set(v.buffer.Extent(), nil)
}

// contents returns what a view holds, as submitters know it.
func (v *view) contents() coherence.Contents {
	switch {
	case !v.granted.Reads() && v.buffer.Bytes > 0 && v.datum.lent == 0 && !v.written():
		return coherence.Blank
	case v.datum.spoiled.Any(v.buffer.Extent()) != nil:
		return coherence.Refused
	}
	return coherence.Written
}

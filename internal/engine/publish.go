package engine

import (
	"github.com/starling-go/starling/internal/access"
)

// publish orders the draft by its views, and enters it.
func (s *Submission) publish() {
	t := s.task
	for i, v := range s.round.views {
		use := t.Uses[i]
		if use.Ref.View = s.call.hostView(v); use.Mode&access.Reduces != 0 {
			s.contribute(v, i)
		} else if use.Mode&^access.Private != 0 && s.skips>>i&1 == 0 {
			v.order(t, use.Mode)
		}
		if use.Mode.Writes() {
			t.Uses[i].Before = v.contents()
			v.granted, v.datum.writer = access.Read|access.Write, s.round.id
			s.round.forgetRefusals(v)
		}
	}
	s.enter()
}

// hostView is nil for a task that may go to a device, until a CPU worker takes it.
func (c *call) hostView(v *view) *access.View {
	if c.plan.Offloads {
		return nil
	}
	return &v.buffer.View
}

// enter publishes a draft that has its uses and predecessors.
func (s *Submission) enter() {
	r, c, t := s.round, s.call, s.task
	g := r.group
	t.Call, t.ID, t.Priority, t.Depth, t.Eager = c, r.feed.Len(), s.Priority, g.scope.depth(), c.plan.Offloads
	t.Plain = !c.plan.Chooses && !c.sidelined && t.Rank().Ordinary() && !c.has(access.Commutes|access.Reduces)
	if s.Label != "" {
		t.Label = s.Label
	}
	watched := g.rt.observer.watching.Load()
	if watched {
		s.watchSubmission()
	}
	if t.Plain {
		r.feed.Publish(t)
		g.rt.pool.Announce(&r.feed)
		return
	}
	if c.plan.Chooses {
		p := routeOf(t)
		p.Task, p.Book, p.Flops, p.Priority, p.replay = t, &g.book, s.Flops, s.Priority, s.replay
		p.Explains = watched && g.rt.observer.session.Load() != nil
		c.plan.Foresee(&p.Placement)
	}
	if r.ready = r.feed.PublishAndLink(t, r.ready); s.replay.Stretch == 0 {
		r.dispatchReady()
	}
}

func (r *round) dispatchReady() {
	r.group.rt.dispatchAll(r.ready)
	r.ready = r.ready[:0]
}

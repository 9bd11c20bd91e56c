package engine

import goruntime "runtime"

// admit returns, with g.mu held, a round that has room for a task or will refuse it. round.unlock undoes that.
func (g *Group) admit() *round {
	g.mu.Lock()
	r := g.round.Load()
	if r == nil || r.feed.Len() >= r.admitted {
		r = g.awaitRoom()
	}
	goruntime.KeepAlive(g) // or a sweep could end the round meanwhile
	return r
}

// awaitRoom is admit for a group that has no round, or whose window may be full. It needs g.mu, which it lets go of while it waits.
func (g *Group) awaitRoom() *round {
	for {
		r := g.start()
		if r == nil {
			return g.endedRound()
		}
		submitted := r.feed.Len()
		if submitted < r.admitted {
			return r
		}
		r.admitted = r.finished.Load() + r.window
		if submitted < r.admitted || g.cancelled() {
			return r
		}
		// Waiting for an eighth of the window spares a wake-up for every task.
		resumeAt := submitted - r.window + max(1, r.window/8)
		r.closeReductions()
		g.mu.Unlock()
		began := g.waitBegins()
		drained := r.await(resumeAt, g.cancelled)
		g.traceWait(began)
		g.mu.Lock()
		if !drained {
			r.window *= 2 // the window cannot drain while this task waits
		}
	}
}

// endedRound returns a round that serves only to refuse a task of a group that is shut, and to spoil the task's outputs.
func (g *group) endedRound() *round {
	r := &round{id: lastID.Add(1), group: g, groupID: g.id, ctx: g.ctx, ended: true, desk: new(desk)}
	r.renewIssuer(&r.firstIssuer)
	return r
}

// holdOwned locks the runtime's owned data until releaseOwned, which unlock calls.
func (r *round) holdOwned() {
	if !r.holdsOwned {
		r.group.rt.owned.Lock()
		r.holdsOwned = true
	}
}

func (r *round) releaseOwned() {
	if r.holdsOwned {
		r.holdsOwned = false
		r.group.rt.owned.Unlock()
	}
}

// unlock ends a submitter's turn.
func (r *round) unlock() {
	g := r.group
	if len(r.overfull) > 0 {
		r.forgetViews()
	}
	r.releaseOwned()
	g.mu.Unlock()
}

package flow

import (
	"fmt"
)

// Close gives the flow up if the group has tasks that have not been waited for.
func (g *Group) Close() {
	if g.open.Load() {
		g.flow.prepareToClose(func(open *Group) bool { return open == g })
	}
	g.local.Close()
}

// Interrupt readies every group for closing. Call it before closing the runtime.
func (f *Flow) Interrupt() {
	if f.transport != nil {
		f.prepareToClose(func(*Group) bool { return true })
	}
}

// prepareToClose readies some groups for closing. A group that has only read, written or freed since
// its Wait finishes its transfers, because a slower rank may still be waiting for them.
func (f *Flow) prepareToClose(closing func(*Group) bool) {
	if !f.mu.TryLock() { // another goroutine is using the flow, and may be waiting for what is being closed
		f.abandonUnwaited()
		return
	}
	defer f.mu.Unlock()
	for g := range f.open {
		if closing(g) && g.busy {
			f.abandonUnwaited()
		}
	}
	for g := range f.open {
		if !closing(g) {
			continue
		}
		if f.err() == nil {
			_ = g.local.Wait() // Close reports nothing
		}
		g.markWaited()
	}
}

func (f *Flow) abandonUnwaited() {
	f.abandon(fmt.Errorf("rank %d closed a group that it had not waited for", f.Rank))
}

// abandon gives the flow up, and returns once this rank's operations will say so.
func (f *Flow) abandon(cause error) {
	f.transport.Abort(cause)
	<-f.transport.Aborted
}

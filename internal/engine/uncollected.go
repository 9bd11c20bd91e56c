package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// unreported is the failures of rounds that ended with no Wait.
type unreported struct {
	// report is for the group's next Wait, and undelivered, which leaves out cancellations, for Runtime.Close until then.
	report      error
	undelivered []error
}

// uncollected is the failures that the program has not been given, for Runtime.Close to return.
type uncollected struct {
	mu sync.Mutex
	// kept has the first few, and count counts the undelivered of all.
	kept  []*unreported
	count int
}

func (u *uncollected) add(failures *unreported) {
	if len(failures.undelivered) == 0 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.count += len(failures.undelivered)
	if len(u.kept) < maxCauses {
		u.kept = append(u.kept, failures)
	}
}

// collect undoes add, if that has not been done yet.
func (u *uncollected) collect(failures *unreported) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.count -= len(failures.undelivered)
	failures.undelivered = nil
	u.kept = slices.DeleteFunc(u.kept, func(other *unreported) bool { return other == failures })
}

func (u *uncollected) report(rt *Runtime) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.count == 0 {
		return nil
	}
	var causes []error
	for _, failures := range u.kept {
		causes = append(causes, failures.undelivered...)
	}
	causes = causes[:min(len(causes), maxCauses)]
	all := &joined{causes: causes, digest: Digest{more: u.count - len(causes)}}
	for _, cause := range causes {
		all.digest.merge(rt.digestOf(cause))
	}
	return fmt.Errorf("starling: no Wait collected these failures:\n%w", all)
}

// keepUnreported keeps the failures of a round that has ended with no Wait. It needs g.mu.
func (g *group) keepUnreported(r *round) {
	if r.reported {
		return
	}
	r.reported = true
	if r.report == nil {
		return
	}
	kept := &unreported{report: r.report}
	if !r.awaited.Load() {
		kept.undelivered = g.withoutCancellations(r.undelivered)
	}
	if g.unreported.Load() == nil { // later rounds can only have been refused their tasks
		g.rt.uncollected.add(kept)
		g.unreported.Store(kept)
	}
}

// withoutCancellations drops the failures that only say that the group was cancelled.
func (g *group) withoutCancellations(causes []error) []error {
	if !g.cancelled() {
		return causes
	}
	cause := context.Cause(g.source)
	return slices.DeleteFunc(causes, func(err error) bool { return isCancellation(err) || errors.Is(err, cause) })
}

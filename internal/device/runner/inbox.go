package runner

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/support/spin"
)

// mail is all that has happened since the launcher last looked.
type mail struct {
	submitted, fetched []*Job
	uploads            []*transfer
	// ended and endedRun sum the jobs that the reaper has seen end.
	ended             int
	endedRun          time.Duration
	roomFreed, closed bool
}

// inbox carries mail from any goroutine to the launcher.
type inbox struct {
	// urgent says that the launcher should look. It changes under mu.
	urgent atomic.Bool

	mu      spin.Mutex
	arrived sync.Cond
	mail    mail
	// full says that the launcher waits for jobs to end. Otherwise their end does not wake it.
	full bool
}

func (b *inbox) init() { b.arrived.L = &b.mu }

func (b *inbox) post(write func(*mail) (urgent bool)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if write(&b.mail) && !b.urgent.Swap(true) {
		b.arrived.Signal()
	}
}

func (b *inbox) add(job *Job) {
	b.post(func(m *mail) bool { m.submitted = append(m.submitted, job); return true })
}

func (b *inbox) fetched(job *Job) {
	b.post(func(m *mail) bool { m.fetched = append(m.fetched, job); return true })
}

func (b *inbox) upload(t *transfer) {
	b.post(func(m *mail) bool { m.uploads = append(m.uploads, t); return true })
}

func (b *inbox) ended(n int, run time.Duration) {
	b.post(func(m *mail) bool { m.ended += n; m.endedRun += run; return b.full })
}

func (b *inbox) roomFreed() { b.post(func(m *mail) bool { m.roomFreed = true; return true }) }

// rouse wakes the launcher ahead of the mail that is expected.
func (b *inbox) rouse() { b.post(func(*mail) bool { return true }) }

func (b *inbox) close() { b.post(func(m *mail) bool { m.closed = true; return true }) }

// take swaps the mail for m, which must have been dealt with.
func (b *inbox) take(m *mail) {
	clear(m.submitted)
	clear(m.fetched)
	clear(m.uploads)
	b.mu.Lock()
	defer b.mu.Unlock()
	*m, b.mail = b.mail, mail{submitted: m.submitted[:0], fetched: m.fetched[:0], uploads: m.uploads[:0], closed: b.mail.closed}
	b.urgent.Store(false)
}

// wait returns when there is mail that the launcher can act on.
func (b *inbox) wait(full bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.full = full
	for !b.urgent.Load() && (!full || b.mail.ended == 0) {
		b.arrived.Wait()
	}
	b.full = false
}

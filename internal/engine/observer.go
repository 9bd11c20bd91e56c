package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/record"
	"github.com/starling-go/starling/internal/observation/tally"
	"github.com/starling-go/starling/internal/observation/telemetry"
	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/trace"
)

// observer passes a runtime's events to its trace and to OpenTelemetry.
type observer struct {
	// watching says that something wants each task's end. It is all that a task reads otherwise.
	watching atomic.Bool
	session  atomic.Pointer[record.Session]
	// spans and metrics may be nil.
	spans   *telemetry.Spans
	metrics *telemetry.Metrics
	// always says that watching does not depend on the session.
	always bool
	_      [64]byte

	// switching makes StartTrace and StopTrace take turns.
	switching sync.Mutex

	mu     sync.Mutex
	memory map[string]int
}

func (rt *Runtime) startObserver() (err error) {
	o, config := &rt.observer, &rt.config
	o.memory, o.spans = map[string]int{}, telemetry.NewSpans(config.Tracers, rt.Run, config.TaskSpans, rt.book.Warn)
	o.metrics, err = telemetry.NewMetrics(config.Meters, rt.Run, telemetry.Source{Stats: rt.Stats, Unfinished: rt.unfinished, Memory: o.deviceMemory}, rt.book.Warn)
	if err != nil {
		return fmt.Errorf("starling: Config.Telemetry.Meters: %w", err)
	}
	o.always = o.detailed() || o.metrics != nil || config.ProfileLabels
	o.watching.Store(o.always)
	if config.Trace.File == "" {
		return nil
	}
	if err = rt.StartTrace(config.Trace); err != nil {
		o.metrics.Close()
	}
	return err
}

func (o *observer) detailed() bool { return o.spans != nil && o.spans.Detailed }

// times reports whether every task on a device should be timed.
func (o *observer) times() bool { return o.session.Load() != nil || o.detailed() }

func (rt *Runtime) unfinished() (tasks int64) {
	for _, r := range rt.rounds.all() {
		finished := r.finished.Load()
		tasks += int64(r.feed.Published() - finished)
	}
	return tasks
}

// StartTrace begins a session.
func (rt *Runtime) StartTrace(options trace.Options) error {
	o := &rt.observer
	o.switching.Lock()
	defer o.switching.Unlock()
	switch {
	case rt.closed.Load():
		return fmt.Errorf("starling: %w", rt.whyClosed())
	case options.File == "":
		return errors.New("starling: the trace has no File")
	case o.session.Load() != nil:
		return errors.New("starling: a trace is being recorded already: call StopTrace first")
	}
	member := rt.config.Member
	if member.Ranks > 1 {
		options.File = record.Numbered(options.File, fmt.Sprint("rank", member.Rank))
	}
	session, err := record.Start(record.Settings{
		Path: options.File, Rank: member.Rank, Ranks: member.Ranks, Run: rt.Run, Workers: rt.config.Workers, Lines: options.Lines,
		Failed: func(err error) { rt.book.Warn(err.Error()) },
	})
	if err != nil {
		return fmt.Errorf("starling: the trace cannot be recorded: %w", err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for device, bytes := range o.memory {
		session.Memory(device, bytes, clock.Now())
	}
	o.session.Store(session)
	o.watching.Store(true)
	return nil
}

// StopTrace ends the session, if there is one.
func (rt *Runtime) StopTrace() error {
	o := &rt.observer
	o.switching.Lock()
	defer o.switching.Unlock()
	o.watching.Store(o.always)
	session := o.session.Swap(nil)
	if session == nil {
		return nil
	}
	dropped, err := session.Stop()
	if dropped > 0 {
		rt.book.Warn(fmt.Sprintf("the trace lacks %d events, which came faster than they could be written", dropped))
	}
	if err != nil {
		return fmt.Errorf("starling: %w", err)
	}
	return nil
}

// groupOf returns the ID and the span of the group that keeps a book, if one does.
func groupOf(book *tally.Book) (id uint64, ctx context.Context) {
	if book == nil || book.Keeper == nil {
		return 0, context.Background()
	}
	g := book.Keeper.(*group)
	if r := g.round.Load(); r != nil {
		return g.id, r.ctx
	}
	return g.id, g.ctx
}

func (o *observer) Copied(book *tally.Book, c coherence.Copy) {
	if !o.watching.Load() {
		return
	}
	group, ctx := groupOf(book)
	now := clock.Now()
	if c.From == c.To { // a copy within a device is not timed
		c.Asked = now
	}
	if session := o.session.Load(); session != nil {
		session.Transfer(record.Transfer{
			Data: c.Buffer, Group: group, Fingerprint: c.Fingerprint(), From: c.From, To: c.To, Bytes: c.Bytes, Asked: c.Asked, End: now,
		})
	}
	if o.detailed() {
		_, about := c.Buffer.Describe()
		o.spans.Transfer(ctx, cmp.Or(about.Name, about.Type)+about.Part, c.From, c.To, c.Bytes, c.Asked, now)
	}
}

func (o *observer) Evicted(device string, b *coherence.Buffer) {
	if session := o.session.Load(); session != nil {
		session.Eviction(b, device, b.Bytes, clock.Now())
	}
}

func (o *observer) Holds(device string, bytes int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.memory[device] = bytes
	if session := o.session.Load(); session != nil {
		session.Memory(device, bytes, clock.Now())
	}
}

func (o *observer) deviceMemory() map[string]int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.memory)
}

func (o *observer) built(book *tally.Book, device, codelet string, compiled bool, err error, start time.Duration) {
	now, failure := clock.Now(), ""
	if err != nil {
		failure = err.Error()
	}
	if session := o.session.Load(); session != nil {
		session.Build(codelet, device, compiled, failure, start, now)
	}
	if _, ctx := groupOf(book); o.detailed() {
		o.spans.Build(ctx, codelet, device, compiled, err, start, now)
	}
}

// Package telemetry reports a runtime's work through the application's OpenTelemetry providers.
package telemetry

import (
	"cmp"
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/starling-go/starling/internal/support/clock"
	"github.com/starling-go/starling/internal/support/fault"
)

const (
	scope = "github.com/starling-go/starling"
	// remembered is how many of the latest tasks' spans a successor can link to.
	remembered = 1 << 14
	maxLinks   = 32
)

const (
	runKey     = attribute.Key("starling.run")
	codeletKey = attribute.Key("starling.codelet")
	deviceKey  = attribute.Key("starling.device")
	fromKey    = attribute.Key("starling.from")
	toKey      = attribute.Key("starling.to")
)

// guard turns a provider's panic into a warning, which it is called with. A provider is called by workers and under locks, where a panic must stop.
// Stopping a Goexit too, with fault.Contain, would make each task cost four times as much.
type guard func(warning string)

func (warn guard) call(provider func()) {
	defer func() {
		if value := recover(); value != nil {
			warn(fault.Recovered("an OpenTelemetry provider", value).Error())
		}
	}()
	provider()
}

// Spans makes the spans of one runtime.
type Spans struct {
	// Detailed says that tasks, transfers and builds get spans too.
	Detailed bool

	tracer trace.Tracer
	run    string
	guard  guard

	mu    sync.Mutex
	tasks []taskSpan
}

type taskSpan struct {
	id      uint64
	context trace.SpanContext
}

// NewSpans returns the spans of a run, or nil for a nil provider.
func NewSpans(provider trace.TracerProvider, run string, detailed bool, warn func(string)) *Spans {
	if provider == nil {
		return nil
	}
	s := &Spans{Detailed: detailed, tracer: provider.Tracer(scope), run: run, guard: warn}
	if detailed {
		s.tasks = make([]taskSpan, remembered)
	}
	return s
}

// Span is a span that has begun. The zero value is none.
type Span struct {
	span  trace.Span
	guard guard
}

// End ends the span, if there is one, at a reading of package clock. err may be nil.
func (s Span) End(at time.Duration, err error) {
	if s.span == nil {
		return
	}
	s.guard.call(func() {
		if err != nil {
			s.span.SetStatus(codes.Error, err.Error())
		}
		s.span.End(trace.WithTimestamp(clock.Time(at)))
	})
}

// Begun reports whether s is a span, and not the zero value.
func (s Span) Begun() bool { return s.span != nil }

func (s *Spans) start(ctx context.Context, name string, at time.Duration, options ...trace.SpanStartOption) (context.Context, Span) {
	var span trace.Span = noop.Span{}
	s.guard.call(func() { ctx, span = s.tracer.Start(ctx, name, append(options, trace.WithTimestamp(clock.Time(at)))...) })
	return ctx, Span{span, s.guard}
}

// Group begins the span of a group's submissions up to its next Wait. name may be empty.
func (s *Spans) Group(ctx context.Context, id uint64, name string) (context.Context, Span) {
	return s.start(ctx, cmp.Or(name, "starling.group"), clock.Now(), trace.WithAttributes(runKey.String(s.run), attribute.Int64("starling.group", int64(id))))
}

// Task describes a task for its span.
type Task struct {
	ID                     uint64
	Codelet, Label, Device string
	After                  []uint64
}

// Task begins a task's span, linked to those of its predecessors.
func (s *Spans) Task(ctx context.Context, t Task, at time.Duration) (context.Context, Span) {
	attributes := []attribute.KeyValue{codeletKey.String(t.Codelet), deviceKey.String(t.Device), attribute.Int64("starling.task", int64(t.ID))}
	if t.Label != "" {
		attributes = append(attributes, attribute.String("starling.label", t.Label))
	}
	ctx, span := s.start(ctx, t.Codelet, at, trace.WithAttributes(attributes...), trace.WithLinks(s.links(t.After)...))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tasks[t.ID%remembered] = taskSpan{t.ID, span.span.SpanContext()}
	return ctx, span
}

func (s *Spans) links(ids []uint64) (links []trace.Link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if known := &s.tasks[id%remembered]; known.id == id && len(links) < maxLinks {
			links = append(links, trace.Link{SpanContext: known.context})
		}
	}
	return links
}

// Transfer reports a copy, from when it was asked for.
func (s *Spans) Transfer(ctx context.Context, data, from, to string, bytes int, asked, end time.Duration) {
	_, span := s.start(ctx, "starling.transfer", asked, trace.WithAttributes(
		attribute.String("starling.data", data), fromKey.String(from), toKey.String(to), attribute.Int("starling.bytes", bytes)))
	span.End(end, nil)
}

// Build reports a kernel's build.
func (s *Spans) Build(ctx context.Context, codelet, device string, compiled bool, err error, start, end time.Duration) {
	_, span := s.start(ctx, "starling.build", start, trace.WithAttributes(
		codeletKey.String(codelet), deviceKey.String(device), attribute.Bool("starling.compiled", compiled)))
	span.End(end, err)
}

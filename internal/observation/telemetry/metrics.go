package telemetry

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/starling-go/starling/trace"
)

// maxCodelets bounds the values of starling.codelet. Later ones are all "other".
const maxCodelets = 100

// Source is what the metrics are read from when they are collected.
type Source struct {
	Stats func() trace.Stats
	// Unfinished counts the tasks that have been submitted and have not ended.
	Unfinished func() int64
	// Memory gives the bytes that each open device holds.
	Memory func() map[string]int
}

// Metrics are the instruments of one runtime.
type Metrics struct {
	source Source
	// run is in every series, so that runtimes which share a provider share none.
	run          attribute.KeyValue
	guard        guard
	registration metric.Registration

	duration, queued                                     metric.Float64Histogram
	failures                                             metric.Int64Counter
	tasks, bytes, copies, builds, loads, hits, evictions metric.Int64ObservableCounter
	unfinished, memory                                   metric.Int64ObservableUpDownCounter

	// series maps a codelet and a device to their attributes, as a metric.MeasurementOption.
	series   sync.Map
	mu       sync.Mutex
	codelets map[string]bool
}

// NewMetrics registers a runtime's instruments. It returns nil for a nil provider.
func NewMetrics(provider metric.MeterProvider, run string, source Source, warn func(string)) (*Metrics, error) {
	if provider == nil {
		return nil, nil
	}
	m := &Metrics{source: source, run: runKey.String(run), guard: warn, codelets: map[string]bool{}}
	meter := provider.Meter(scope)
	var (
		failures [6]error
		observed []metric.Observable
	)
	for _, c := range []struct {
		counter           *metric.Int64ObservableCounter
		name, unit, about string
	}{
		{&m.tasks, "starling.tasks", "{task}", "Tasks that have run."},
		{&m.bytes, "starling.transfer.bytes", "By", "Bytes copied between memories."},
		{&m.copies, "starling.transfers", "{copy}", "Copies between memories."},
		{&m.builds, "starling.cache.misses", "{program}", "Programs that were compiled."},
		{&m.loads, "starling.cache.loads", "{program}", "Programs that came from the disk cache."},
		{&m.hits, "starling.cache.hits", "{task}", "Device tasks that needed no build of their own."},
		{&m.evictions, "starling.evictions", "{block}", "Blocks that a device gave up."},
	} {
		counter, err := meter.Int64ObservableCounter(c.name, metric.WithUnit(c.unit), metric.WithDescription(c.about))
		*c.counter = counter
		observed = append(observed, counter)
		failures[0] = errors.Join(failures[0], err)
	}
	decades := metric.WithExplicitBucketBoundaries(1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 100)
	m.duration, failures[1] = meter.Float64Histogram("starling.task.duration", metric.WithUnit("s"), metric.WithDescription("How long tasks run."), decades)
	m.failures, failures[2] = meter.Int64Counter("starling.task.failures", metric.WithUnit("{task}"), metric.WithDescription("Tasks that failed or were skipped."))
	m.queued, failures[3] = meter.Float64Histogram("starling.task.queue_time", metric.WithUnit("s"), metric.WithDescription("How long tasks are ready and waiting."), decades)
	m.unfinished, failures[4] = meter.Int64ObservableUpDownCounter("starling.queue.depth", metric.WithUnit("{task}"), metric.WithDescription("Tasks submitted and not ended."))
	m.memory, failures[5] = meter.Int64ObservableUpDownCounter("starling.device.memory", metric.WithUnit("By"), metric.WithDescription("Bytes of data on a device."))
	err := errors.Join(failures[:]...)
	if err == nil {
		m.registration, err = meter.RegisterCallback(m.observe, append(observed, m.unfinished, m.memory)...)
	}
	return m, err
}

// Close ends the collection of a runtime's figures. It does nothing to nil.
func (m *Metrics) Close() {
	if m != nil {
		m.guard.call(func() { _ = m.registration.Unregister() }) // there is nothing left to do about it
	}
}

func (m *Metrics) attributes(codelet, device string) metric.MeasurementOption {
	if known, found := m.series.Load([2]string{codelet, device}); found {
		return known.(metric.MeasurementOption)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.codelets[codelet] || len(m.codelets) < maxCodelets {
		m.codelets[codelet] = true
	} else {
		codelet = "other"
	}
	option := metric.WithAttributeSet(attribute.NewSet(m.run, codeletKey.String(codelet), deviceKey.String(device)))
	m.series.Store([2]string{codelet, device}, option)
	return option
}

// Ran counts a task's run, and its wait for that.
func (m *Metrics) Ran(ctx context.Context, codelet, device string, took, queued time.Duration) {
	m.guard.call(func() {
		series := m.attributes(codelet, device)
		m.duration.Record(ctx, took.Seconds(), series)
		m.queued.Record(ctx, queued.Seconds(), series)
	})
}

// Failed counts a task that failed or was skipped.
func (m *Metrics) Failed(ctx context.Context, codelet, device string) {
	m.guard.call(func() { m.failures.Add(ctx, 1, m.attributes(codelet, device)) })
}

func (m *Metrics) observe(_ context.Context, o metric.Observer) error {
	stats := m.source.Stats()
	on := func(device string) metric.ObserveOption {
		return metric.WithAttributes(m.run, deviceKey.String(device))
	}
	for _, row := range stats.Tasks {
		o.ObserveInt64(m.tasks, row.Count, m.attributes(row.Codelet, row.Device))
	}
	for _, link := range stats.Links {
		between := metric.WithAttributes(m.run, fromKey.String(link.From), toKey.String(link.To))
		o.ObserveInt64(m.bytes, link.Bytes, between)
		o.ObserveInt64(m.copies, link.Copies, between)
	}
	for _, row := range stats.Builds {
		o.ObserveInt64(m.builds, row.Builds, on(row.Device))
		o.ObserveInt64(m.loads, row.Loads, on(row.Device))
		o.ObserveInt64(m.hits, row.Hits, on(row.Device))
	}
	for _, row := range stats.Memories {
		o.ObserveInt64(m.evictions, row.Evictions, on(row.Device))
	}
	for device, bytes := range m.source.Memory() {
		o.ObserveInt64(m.memory, int64(bytes), on(device))
	}
	o.ObserveInt64(m.unfinished, m.source.Unfinished(), metric.WithAttributes(m.run))
	return nil
}

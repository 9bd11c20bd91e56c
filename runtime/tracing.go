package runtime

import (
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"go.opentelemetry.io/otel/metric"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/starling-go/starling/internal/observation/record"
	"github.com/starling-go/starling/trace"
)

// Telemetry reports to the application's own tools. The zero value reports nothing.
type Telemetry struct {
	_ [0]func()
	// Tracers gets a span for each group, from its first Submit to its Wait, under the span in its context.
	Tracers oteltrace.TracerProvider
	// TaskSpans adds one for each task, transfer and build. A CPU task's context then carries its own.
	TaskSpans bool
	// Meters gets the statistics, task durations, the queue's depth and the devices' memory.
	Meters metric.MeterProvider
	// Logger gets each warning in the statistics, once, as it arises. Its handler must not call the runtime.
	Logger *slog.Logger
	// ProfileLabels gives CPU tasks the pprof label "codelet".
	ProfileLabels bool
}

// ID returns the UUID of this run, which its traces and spans carry.
func (rt *Runtime) ID() string {
	if rt.open() == nil {
		return ""
	}
	return rt.engine.Run
}

// StartTrace begins to record to a file, until [Runtime.StopTrace] or [Runtime.Close].
// It fails if the file cannot be created, or a trace is being recorded already.
func (rt *Runtime) StartTrace(options trace.Options) error {
	if rt.open() == nil {
		return errNotMade
	}
	return rt.engine.StartTrace(options)
}

// StopTrace completes the file, if one is being recorded, with the tasks that have ended by now. It fails if
// some of it could not be written. That, and any event that was dropped, is also a warning in the statistics.
func (rt *Runtime) StopTrace() error {
	if rt.open() == nil {
		return errNotMade
	}
	return rt.engine.StopTrace()
}

var tracesFromEnvironment atomic.Int64

// traceFromEnvironment numbers the files of a process's later runtimes, so that none replaces the first.
func traceFromEnvironment() string {
	path := os.Getenv("STARLING_TRACE")
	if path == "" {
		return ""
	}
	if nth := tracesFromEnvironment.Add(1); nth > 1 {
		return record.Numbered(path, fmt.Sprint(nth))
	}
	return path
}

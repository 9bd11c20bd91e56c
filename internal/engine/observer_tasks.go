package engine

import (
	"cmp"
	"context"
	"fmt"
	goruntime "runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/observation/record"
	"github.com/starling-go/starling/internal/observation/telemetry"
	"github.com/starling-go/starling/internal/scheduling/cores"
	"github.com/starling-go/starling/internal/scheduling/graph"
	"github.com/starling-go/starling/internal/support/clock"
)

// The functions in this file report tasks to the observer, and are called only while it is watching.

// ending is how a task ended.
type ending struct {
	device     string
	start, end time.Duration
	ran        bool
	mark       *coherence.Mark
	// span is the task's, if it was begun before the task.
	span telemetry.Span
}

func (e *ending) err() error {
	if e.mark == nil {
		return nil
	}
	return e.mark.Cause
}

// submitted notes when and where a draft is submitted.
func (o *observer) submitted(t *graph.Task) {
	t.SetSubmitted(clock.Now())
	if session := o.session.Load(); session != nil && session.Lines {
		routeOf(t).line = submittingLine()
	}
}

// lines maps a stack to the first line in it that is the user's.
var lines sync.Map

func submittingLine() string {
	var stack [12]uintptr
	depth := goruntime.Callers(3, stack[:])
	if line, found := lines.Load(stack); found {
		return line.(string)
	}
	const module = "github.com/starling-go/starling/"
	frames := goruntime.CallersFrames(append([]uintptr(nil), stack[:depth]...))
	frame, more := frames.Next()
	for more && (strings.HasPrefix(frame.Function, module+"internal/engine.") || strings.HasPrefix(frame.Function, module+"runtime.")) {
		frame, more = frames.Next()
	}
	line := fmt.Sprint(frame.File, ":", frame.Line)
	lines.Store(stack, line)
	return line
}

// reportRefusal reports a draft that never enters the graph.
func reportRefusal(c *call, label string, mark *coherence.Mark) {
	r, now := c.round, clock.Now()
	o, id := &r.group.rt.observer, graph.UnusedSerial()
	if session := o.session.Load(); session != nil {
		details := &record.Details{Label: c.tracedLabel(label), Error: mark.Cause.Error(), Parent: r.group.tracedParent()}
		noteCause(details, id, mark, mark.Origin == r.id && !isCancellation(mark.Cause))
		if session.Lines {
			details.Line = submittingLine()
		}
		row := session.Beside(record.Refused, now, now)
		if entry, opened := session.Open(cores.NoSeat); opened {
			entry.Close(&record.Task{ID: id, Group: r.group.id, Codelet: c.name, Row: row, Submitted: now, Ready: now, Start: now, End: now, Details: details})
		}
	}
	if o.detailed() {
		_, span := o.spans.Task(r.ctx, telemetry.Task{ID: id, Codelet: c.name, Label: label}, now)
		span.End(now, mark.Cause)
	}
	if o.metrics != nil {
		o.metrics.Failed(r.group.ctx, c.name, "")
	}
}

func spanOf(t *graph.Task, device string) telemetry.Task {
	about := telemetry.Task{ID: t.Ref().Serial(), Codelet: callOf(t).name, Label: t.Label, Device: device}
	for _, pred := range t.Preds() {
		about.After = append(about.After, pred.Serial())
	}
	return about
}

// watchStart returns the context for a task that is about to run on the CPU.
func (e *cpuExecutor) watchStart(ctx context.Context, t *graph.Task) context.Context {
	o, c := &e.rt.observer, callOf(t)
	// The end of this worker's last task may be before that of a predecessor on another.
	e.now = clock.Now()
	if o.detailed() {
		ctx, e.span = o.spans.Task(ctx, spanOf(t, cpuName), e.now)
	}
	if e.rt.config.ProfileLabels {
		ctx = pprof.WithLabels(ctx, pprof.Labels("codelet", c.name))
		pprof.SetGoroutineLabels(ctx)
	}
	return ctx
}

// reportEnd reports a task that ends on the CPU. started is 0 if it did not run.
func (e *cpuExecutor) reportEnd(t *graph.Task, mark *coherence.Mark, started time.Duration) {
	o, seat := &e.rt.observer, cores.NoSeat
	if e.rt.config.ProfileLabels && e.task != nil { // the caller of a Read keeps its own
		pprof.SetGoroutineLabels(context.Background())
	}
	if started == 0 {
		e.now = clock.Now()
	}
	end := ending{device: cpuName, start: cmp.Or(started, e.now), end: e.now, ran: started != 0, mark: mark, span: e.span}
	if started == 0 && mark != nil {
		end.device = "" // it may have been meant for any
	}
	if session := o.session.Load(); session != nil {
		if e.worker != nil {
			seat = e.worker.Seat
		}
		row := record.WorkerRow(seat)
		if seat == cores.NoSeat {
			row = session.Beside(e.seatlessLane(), end.start, end.end)
		}
		recordTask(session, seat, row, t, &end, detailsOf(t, &end))
	}
	e.span = telemetry.Span{}
	if o.always {
		o.export(t, &end)
	}
}

// seatlessLane returns the lane for an executor that has no worker's seat.
func (e *cpuExecutor) seatlessLane() record.Lane {
	if e.worker != nil || e.asDeputy != nil {
		return record.StandIn
	}
	return record.Spare
}

// recentEnds has the reported ends of a device's latest tasks, by their serials.
type recentEnds [1024]struct {
	serial uint64
	end    time.Duration
}

// reportEnd reports a task that ends on the device. Its times are by the device's clock, and are
// moved as little as need be to agree with what the host knows: it came after its launch and its predecessors.
func (e *deviceExecutor) reportEnd(job *runner.Job, mark *coherence.Mark, now time.Duration) {
	t := job.Task
	if e.recent == nil {
		e.recent = new(recentEnds)
	}
	earliest := cmp.Or(job.Launched, t.Ready+max(0, routeOf(t).queued))
	for _, pred := range t.Preds() {
		if known := e.recent[pred.Serial()%uint64(len(e.recent))]; known.serial == pred.Serial() {
			earliest = max(earliest, known.end)
		}
	}
	end := ending{device: e.device.Name, start: min(max(earliest, min(job.Ended, now)-job.Run), now), ran: true, mark: mark}
	end.end = min(end.start+job.Run, now)
	if session := e.rt.observer.session.Load(); session != nil {
		details := detailsOf(t, &end)
		details.Range, details.Sampled = append([]int(nil), job.Range[:job.Dims]...), job.Ended == 0 || job.Captured
		details.Cramped = job.Cramped
		if job.Group[0] != 0 {
			details.Block = append([]int(nil), job.Group[:job.Dims]...)
		}
		var row int32
		row, end.start, end.end = session.Behind(record.Stream(e.device.Name, job.Stream), end.start, end.end)
		recordTask(session, cores.NoSeat, row, t, &end, details)
	}
	known := &e.recent[t.Ref().Serial()%uint64(len(e.recent))]
	known.serial, known.end = t.Ref().Serial(), end.end
	if e.rt.observer.always {
		e.rt.observer.export(t, &end)
	}
}

// detailsOf is nil for a task that has no route, label, parent or error.
func detailsOf(t *graph.Task, end *ending) *record.Details {
	label := callOf(t).tracedLabel(t.Label)
	parent := callOf(t).round.group.tracedParent()
	if t.Route == nil && label == "" && parent == 0 && end.mark == nil {
		return nil
	}
	details := &record.Details{Label: label, Parent: parent}
	if t.Route != nil {
		r := routeOf(t)
		details.Line = r.line
		details.Why, details.Predicted = r.Explanation()
	}
	if end.mark == nil {
		return details
	}
	details.Error = end.mark.Cause.Error()
	if !end.ran {
		details.Error = "did not run: " + details.Error
	}
	inherited := callOf(t).markOnInputs(t) == end.mark || !end.ran && isCancellation(end.mark.Cause)
	noteCause(details, t.Ref().Serial(), end.mark, !inherited)
	return details
}

// noteCause says whose failure a task's mark is. A task is reported before its outputs get the mark, so the first with it is the one that failed.
func noteCause(details *record.Details, id uint64, mark *coherence.Mark, mayBeOwn bool) {
	if mayBeOwn {
		mark.Traced.CompareAndSwap(0, id)
	}
	details.Cause = mark.Traced.Load()
	details.Skipped = details.Cause != id
}

func recordTask(session *record.Session, seat int, row int32, t *graph.Task, end *ending, details *record.Details) {
	entry, opened := session.Open(seat)
	if !opened {
		return
	}
	for _, pred := range t.Preds() {
		entry.After(pred.Serial())
	}
	for _, use := range t.Uses {
		if use.Mode&(access.Read|access.Write) != 0 {
			entry.Use(use.Buffer, use.Buffer.Tag(), use.Mode.Reads(), use.Mode.Writes())
		}
	}
	c := callOf(t)
	entry.Close(&record.Task{
		ID: t.Ref().Serial(), Group: c.round.group.id, Codelet: c.name, Row: row,
		Submitted: t.Submitted(), Ready: t.Ready, Start: end.start, End: end.end, Details: details,
	})
}

// export passes a task's end to OpenTelemetry.
func (o *observer) export(t *graph.Task, end *ending) {
	c := callOf(t)
	if o.detailed() && !end.span.Begun() {
		_, end.span = o.spans.Task(c.round.ctx, spanOf(t, end.device), end.start)
	}
	end.span.End(end.end, end.err())
	if o.metrics == nil {
		return
	}
	if end.ran && c.counted {
		o.metrics.Ran(c.round.ctx, c.name, end.device, end.end-end.start, queueTime(t, end.start))
	}
	if end.mark != nil {
		o.metrics.Failed(c.round.ctx, c.name, end.device)
	}
}

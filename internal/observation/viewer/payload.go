package viewer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/starling-go/starling/internal/observation/diagnose"
	"github.com/starling-go/starling/internal/observation/tracefile"
)

// The bits of a task's flags, as in page/model.js.
const (
	failedFlag = 1 << iota
	skippedFlag
	sampledFlag
)

// pack returns, gzipped, a line of JSON and then the columns that it lists. page/decode.js reads it.
func pack(name string, trace *tracefile.Trace) ([]byte, error) {
	var (
		report    *diagnose.Report
		analysing sync.WaitGroup
		all       columns
	)
	analysing.Go(func() { report = diagnose.Analyse(trace) })
	texts := newStringTable()
	addTasks(&all, texts, trace)
	addDependencies(&all, trace)
	addOtherEvents(&all, texts, trace)
	analysing.Wait()
	addOutcomes(&all, trace, report.Skips)
	addNesting(&all, trace, report.Parents)
	addAnalysis(&all, report)

	head := newHeader(name, trace, report)
	head.Strings, head.Columns = texts.all, all
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	if err := json.NewEncoder(zipper).Encode(head); err != nil {
		return nil, err
	}
	for _, c := range all {
		if _, err := zipper.Write(c.encoded); err != nil {
			return nil, err
		}
	}
	err = zipper.Close()
	return packed.Bytes(), err
}

func addTasks(all *columns, texts *stringTable, trace *tracefile.Trace) {
	var plain tracefile.Details
	names := strings.Fields("id rank group codelet device lane submitted start end predicted label error why line range block")
	addTable(all, "tasks", trace.Tasks, names, func(t *tracefile.Task, row []int64) []int64 {
		d := cmp.Or(t.Details, &plain)
		lane := int64(t.Lane)
		if !diagnose.Reached(trace, t) {
			lane = int64(len(trace.Lanes))
		}
		return append(row, int64(t.ID), int64(trace.Lanes[t.Lane].Rank), int64(t.Group), int64(t.Codelet), texts.number(diagnose.DeviceOf(trace, t)), lane,
			int64(t.Submitted), int64(t.Start), int64(t.End), int64(d.Predicted),
			texts.number(d.Label), texts.number(d.Error), texts.number(d.Why), texts.number(d.Line), texts.number(rangeText(d.Range)), texts.number(rangeText(d.Block)))
	})
}

// addOutcomes adds the columns that say what each task waited for, and how it ended.
func addOutcomes(all *columns, trace *tracefile.Trace, skips diagnose.Skips) {
	ready := all.column("tasks", "ready")
	awaited := all.column("tasks", "awaited") // how many rows back it is, which packs better than its index, or 0
	cause := all.column("tasks", "cause")
	flags := all.column("tasks", "flags")
	for i := range int32(len(trace.Tasks)) {
		task := &trace.Tasks[i]
		released, pred := diagnose.Release(trace, task)
		if diagnose.IsReceive(trace, task) {
			released = task.Start
		}
		if pred < 0 {
			pred = i
		}
		failure, skipped := skips[i]
		if !skipped {
			failure = -1
		}
		ready.add(int64(released))
		awaited.add(int64(i - pred))
		cause.add(int64(failure))
		d := task.Details
		flags.add(flagIf(d != nil && d.Error != "" && !skipped, failedFlag) | flagIf(skipped, skippedFlag) | flagIf(d != nil && d.Sampled, sampledFlag))
	}
}

// addNesting adds each task's parent, or -1, and the waits for nested groups, in order of their tasks.
func addNesting(all *columns, trace *tracefile.Trace, parents diagnose.Parents) {
	parentColumn := all.column("tasks", "parent")
	var waits []diagnose.Step
	for i := range int32(len(trace.Tasks)) {
		parent, nested := parents[i]
		if !nested {
			parent = -1
		}
		parentColumn.add(int64(parent))
		task := &trace.Tasks[i]
		for _, w := range task.NestedWaits() {
			waits = append(waits, diagnose.Step{Task: i, Start: task.Start + w.From, End: task.Start + w.To})
		}
	}
	addTable(all, "waits", waits, strings.Fields("task lane start end"), func(w *diagnose.Step, row []int64) []int64 {
		return append(row, int64(w.Task), int64(trace.Tasks[w.Task].Lane), int64(w.Start), int64(w.End))
	})
}

func addDependencies(all *columns, trace *tracefile.Trace) {
	reads := all.lists("reads")
	writes := all.lists("writes")
	after := all.lists("after")
	behind := all.lists("behind") // a row for each value of after
	conflicts := tracefile.NewConflicts(trace)
	for i := range trace.Tasks {
		task := &trace.Tasks[i]
		reads.add(task.Reads)
		writes.add(task.Writes)
		after.add(task.After)
		for _, pred := range task.After {
			behind.add(conflicts.Behind(pred, int32(i)))
		}
	}
}

func addOtherEvents(all *columns, texts *stringTable, trace *tracefile.Trace) {
	listedAs := all.column("data", "listedAs")
	for _, name := range diagnose.NamesOfData(trace) {
		listedAs.add(texts.number(name))
	}
	addTable(all, "data", trace.Data, strings.Fields("name whole bytes"), func(d *tracefile.Data, row []int64) []int64 {
		return append(row, texts.number(d.Name), int64(d.Whole), d.Bytes)
	})
	noMessage := tracefile.Message{Send: -1, Receive: -1}
	addTable(all, "transfers", trace.Transfers, strings.Fields("lane start end queued data bytes send receive estimated"), func(t *tracefile.Transfer, row []int64) []int64 {
		m := cmp.Or(t.Message, &noMessage)
		return append(row, int64(t.Lane), int64(t.Start), int64(t.End), int64(t.Queued), int64(t.Data), t.Bytes, int64(m.Send), int64(m.Receive), flagIf(m.Estimated, 1))
	})
	addTable(all, "builds", trace.Builds, strings.Fields("lane start end codelet compiled error"), func(b *tracefile.Build, row []int64) []int64 {
		return append(row, int64(b.Lane), int64(b.Start), int64(b.End), texts.number(b.Codelet), flagIf(b.Compiled, 1), texts.number(b.Error))
	})
	addTable(all, "evictions", trace.Evictions, strings.Fields("lane start end data bytes"), func(e *tracefile.Eviction, row []int64) []int64 {
		return append(row, int64(e.Lane), int64(e.At), int64(e.At), int64(e.Data), e.Bytes)
	})
	addTable(all, "memory", trace.Memory, strings.Fields("device at bytes"), func(m *tracefile.MemoryLevel, row []int64) []int64 {
		return append(row, texts.number(m.Device), int64(m.At), m.Bytes)
	})
}

func addAnalysis(all *columns, report *diagnose.Report) {
	addTable(all, "path", report.Steps, strings.Fields("task start end"), func(s *diagnose.Step, row []int64) []int64 {
		return append(row, int64(s.Task), int64(s.Start), int64(s.End))
	})
	addTable(all, "gaps", report.Gaps, strings.Fields("lane start end reason data task"), func(g *diagnose.Gap, row []int64) []int64 {
		return append(row, int64(g.Lane), int64(g.Start), int64(g.End), int64(g.Reason), int64(g.Data), int64(g.Task))
	})
}

func flagIf(set bool, flag int64) int64 {
	if set {
		return flag
	}
	return 0
}

func rangeText(sizes []int) string {
	parts := make([]string, len(sizes))
	for i, size := range sizes {
		parts[i] = strconv.Itoa(size)
	}
	return strings.Join(parts, " × ")
}

package tracefile

import (
	"strings"
	"time"
)

// collection gathers events in the file's order, in which an id may be used before it is described.
// Until link, a lane or data index is a place in the order of first mention.
type collection struct {
	trace Trace
	values
	lanes, data map[uint64]int32
	codelets    map[string]int32
	// described says which of trace.Data had an event.
	described []bool
	// tasks is in blocks, so that growing it copies nothing.
	tasks [][]unlinkedTask
	// references has each task's predecessors, reads and writes, by id.
	references []uint64
	// waits has those of each task, by its id.
	waits map[uint64][]Wait
	// closed and unfinished say that the file has the recorder's last ending, or an interim one.
	closed, unfinished bool
	invalid            int64
	// lengths, predictions and bytes are sums over all events so far.
	lengths, predictions, bytes total
}

// total keeps a sum far enough from overflowing for an analysis to add and subtract its parts.
type total int64

// take returns as much of n as there is room for.
func (t *total) take(n int64) int64 {
	n = min(n, 1<<61-int64(*t))
	*t += total(n)
	return n
}

// unlinkedTask is a Task whose lists are still in references.
type unlinkedTask struct {
	id, group                    uint64
	codelet, lane                int32
	submitted, ready, start, end time.Duration
	after, reads, writes, limit  int32
	details                      *Details
}

const blockTasks = 1 << 10

// unknownDevice has the lanes that the file uses and does not describe.
const unknownDevice = "unknown"

func newCollection() *collection {
	return &collection{lanes: map[uint64]int32{}, data: map[uint64]int32{}, codelets: map[string]int32{}, waits: map[uint64][]Wait{}}
}

func (c *collection) add(e *event) {
	switch c.text(e.phase) {
	case "M":
		c.addMetadata(e)
	case "X":
		c.addSpan(e)
	case "i", "I":
		if c.text(e.category) != "eviction" {
			return
		}
		if at, _, ok := c.times(e); ok {
			c.trace.Evictions = append(c.trace.Evictions,
				Eviction{Lane: c.lane(e, Evictor), Data: c.datum(natural(e.args.data)), At: at, Bytes: c.bytes.take(count(e.args.bytes))})
		}
	case "C":
		device, found := strings.CutSuffix(c.text(e.name), " memory")
		if !found || e.args.bytes == nil {
			return
		}
		if at, _, ok := c.times(e); ok {
			c.trace.Memory = append(c.trace.Memory, MemoryLevel{Device: device, At: at, Bytes: count(e.args.bytes)})
		}
	}
}

func (c *collection) addMetadata(e *event) {
	a := &e.args
	switch c.text(e.name) {
	case "thread_name":
		if kind := LaneKind(c.text(a.kind)); kind != "" {
			lane := c.lane(e, kind)
			c.trace.Lanes[lane] = Lane{Name: c.text(a.name), Kind: kind, Device: c.text(a.device), From: c.text(a.from)}
		}
	case "starling_data":
		d := Data{Name: c.text(a.name), Whole: c.datum(natural(a.whole)), Bytes: count(a.bytes)}
		copy(d.From[:], c.ints(a.from))
		copy(d.To[:], c.ints(a.to))
		i := c.datum(natural(a.id))
		c.trace.Data[i], c.described[i] = d, true
	case "starling_wait":
		from, _ := instant(a.from)
		to, _ := instant(a.to)
		id := natural(a.id)
		c.waits[id] = append(c.waits[id], Wait{from, to})
	case "starling_unfinished":
		c.unfinished = true
	case "starling_end":
		at, _ := instant(a.at)
		c.trace.End = max(c.trace.End, at)
		c.trace.Dropped = count(a.dropped)
		c.closed = true
	}
}

func (c *collection) addSpan(e *event) {
	category := c.text(e.category)
	if category != "task" && category != "transfer" && category != "build" {
		return
	}
	start, end, ok := c.times(e)
	switch a := &e.args; {
	case !ok:
	case category == "task":
		c.addTask(e, start, end)
	case category == "transfer":
		queued, _ := instant(a.queued)
		c.trace.Transfers = append(c.trace.Transfers, Transfer{
			Lane: c.lane(e, Link), Data: c.datum(natural(a.data)), Group: natural(a.group), Start: start, End: end,
			Bytes: c.bytes.take(count(a.bytes)), Queued: max(0, queued), Fingerprint: natural(a.fingerprint),
		})
	default:
		c.trace.Builds = append(c.trace.Builds, Build{
			Lane: c.lane(e, Compiler), Codelet: c.text(e.name), Start: start, End: end, Compiled: boolean(a.compiled), Error: c.text(a.err),
		})
	}
}

func (c *collection) addTask(e *event, start, end time.Duration) {
	a := &e.args
	t := unlinkedTask{
		id: natural(a.id), group: natural(a.group), codelet: c.codelet(c.text(e.name)), lane: c.lane(e, Spare),
		start: start, end: end, details: c.details(a),
	}
	var known bool
	t.ready, known = instant(a.ready)
	if !known {
		t.ready = start
	}
	t.submitted, known = instant(a.submitted)
	if !known {
		t.submitted = t.ready
	}
	t.after = int32(len(c.references))
	t.reads = c.refer(a.after)
	t.writes = c.refer(a.reads)
	t.limit = c.refer(a.writes)
	if n := len(c.tasks); n == 0 || len(c.tasks[n-1]) == blockTasks {
		c.tasks = append(c.tasks, make([]unlinkedTask, 0, blockTasks))
	}
	last := &c.tasks[len(c.tasks)-1]
	*last = append(*last, t)
}

// refer adds a list of ids to references, and returns where it ends.
func (c *collection) refer(list []byte) int32 {
	c.references = c.appendNaturals(c.references, list)
	return int32(len(c.references))
}

func (c *collection) details(a *arguments) *Details {
	d := Details{
		Label: c.text(a.label), Error: c.text(a.err), Why: c.text(a.why), Line: c.text(a.line),
		Range: c.ints(a.workItems), Block: c.ints(a.block), Cramped: c.text(a.cramped), Sampled: boolean(a.sampled),
		Cause: natural(a.cause), Skipped: boolean(a.skipped), Parent: natural(a.parent),
	}
	predicted, _ := instant(a.predicted)
	d.Predicted = time.Duration(c.predictions.take(max(0, int64(predicted))))
	if d.Label == "" && d.Error == "" && d.Why == "" && d.Line == "" && d.Range == nil && d.Cramped == "" && !d.Sampled && d.Predicted == 0 && d.Parent == 0 {
		return nil
	}
	return new(d)
}

func (c *collection) times(e *event) (start, end time.Duration, ok bool) {
	start, ok = instant(e.ts)
	length, measured := instant(e.dur)
	if !ok || length < 0 || !measured && e.dur != nil || c.lengths.take(int64(length)) < int64(length) {
		c.invalid++
		return 0, 0, false
	}
	c.trace.End = max(c.trace.End, start+length)
	return start, start + length, true
}

// lane returns the event's lane, which is of the given kind until the file says otherwise.
func (c *collection) lane(e *event, kind LaneKind) int32 {
	i, first := number(c.lanes, natural(e.tid))
	if first {
		lane := Lane{Name: "unknown lane", Kind: kind, Device: unknownDevice}
		if kind == Link {
			lane.From = unknownDevice
		}
		c.trace.Lanes = append(c.trace.Lanes, lane)
	}
	return i
}

func (c *collection) datum(id uint64) int32 {
	i, first := number(c.data, id)
	if first {
		c.trace.Data = append(c.trace.Data, Data{})
		c.described = append(c.described, false)
	}
	return i
}

func (c *collection) codelet(name string) int32 {
	i, first := number(c.codelets, name)
	if first {
		c.trace.Codelets = append(c.trace.Codelets, name)
	}
	return i
}

// number counts keys in the order that it first sees them.
func number[K comparable](numbers map[K]int32, key K) (n int32, first bool) {
	n, seen := numbers[key]
	if !seen {
		n = int32(len(numbers))
		numbers[key] = n
	}
	return n, !seen
}

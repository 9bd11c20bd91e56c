package record

import (
	"time"
)

// Task is a task that has ended. Its times are readings of package clock.
type Task struct {
	ID, Group                    uint64
	Codelet                      string
	Row                          int32
	Submitted, Ready, Start, End time.Duration
	// Details may be nil.
	Details *Details
}

// Details are the parts of a task's record that most CPU tasks lack.
type Details struct {
	Label, Error, Why, Line string
	Predicted               time.Duration
	Cramped                 string
	// Block is the size of a group of work-items, or nil if the back end chose that.
	Range, Block []int
	Sampled      bool
	// Cause is the ID of the task whose failure Error is, or 0. Skipped says that it is not this task's.
	Cause   uint64
	Skipped bool
	// Parent is the ID of the task that its group is nested in, or 0.
	Parent uint64
}

type taskEvent struct {
	Task
	preds, uses int32
}

// A use is a word: the data's number, and these two bits.
const (
	readBit, writeBit = 1, 2
	useShift          = 2
)

// Entry is a task being recorded: its predecessors, then its uses, and then Close.
type Entry struct {
	session     *Session
	shard       *shard
	preds, uses int32
}

// Open begins an entry, unless there is no room. worker is the calling worker's index, or -1.
func (s *Session) Open(worker int) (e Entry, opened bool) {
	sh := s.open(worker)
	return Entry{session: s, shard: sh}, sh != nil
}

// After adds a predecessor.
func (e *Entry) After(id uint64) {
	b := e.shard.block
	b.words = append(b.words, id)
	e.preds++
}

// Use adds some data, given with its tag.
func (e *Entry) Use(d Data, tag *Tag, reads, writes bool) {
	b := e.shard.block
	word := e.session.number(b, tag, d) << useShift
	if reads {
		word |= readBit
	}
	if writes {
		word |= writeBit
	}
	b.words = append(b.words, word)
	e.uses++
}

// Close ends the entry.
func (e *Entry) Close(t *Task) {
	b := e.shard.block
	b.tasks = append(b.tasks, taskEvent{*t, e.preds, e.uses})
	e.shard.mu.Unlock()
}

// event is any event other than a task.
type event struct {
	Phase    string  `json:"ph"`
	Category string  `json:"cat,omitempty"`
	Name     string  `json:"name"`
	Process  int     `json:"pid"`
	Row      int32   `json:"tid,omitempty"`
	At       *micros `json:"ts,omitempty"`
	Length   *micros `json:"dur,omitempty"`
	Scope    string  `json:"s,omitempty"`
	// Args has a struct of its own for each kind of event.
	Args any `json:"args"`
}

// addEvent adds an event. If the event is about some data, it takes the data's name, and args is called with the data's number.
func (s *Session) addEvent(e event, about Data, args func(data uint64) any) {
	sh := s.open(-1)
	if sh == nil {
		return
	}
	defer sh.mu.Unlock()
	if about != nil {
		id := s.number(sh.block, about.Tag(), about)
		e.Name, e.Args = s.describe(sh.block, about, id).Name, args(id)
	}
	sh.block.others = append(sh.block.others, e)
}

func (s *Session) since(at time.Duration) *micros { return new(micros(max(0, at-s.origin))) }

func (s *Session) span(category string, row int32, start, end time.Duration) event {
	at := s.since(start)
	return event{Phase: "X", Category: category, Row: row, At: at, Length: new(*s.since(end) - *at)}
}

type movedArgs struct {
	Data  uint64 `json:"data"`
	Group uint64 `json:"group,omitempty"`
	Bytes int    `json:"bytes"`

	Queued      micros `json:"queued,omitempty"`
	Fingerprint uint64 `json:"fingerprint,omitempty"`
}

// Transfer is a copy that has ended. Its Fingerprint may be 0.
type Transfer struct {
	Data               Data
	Group, Fingerprint uint64
	From, To           string
	Bytes              int
	Asked, End         time.Duration
}

// Transfer records a copy.
func (s *Session) Transfer(x Transfer) {
	row, start, end := s.Behind(Lane{Name: x.From + " → " + x.To, Kind: "link", Device: x.To, From: x.From}, x.Asked, x.End)
	queued := *s.since(start) - *s.since(x.Asked)
	s.addEvent(s.span("transfer", row, start, end), x.Data, func(id uint64) any {
		return movedArgs{Data: id, Group: x.Group, Bytes: x.Bytes, Queued: queued, Fingerprint: x.Fingerprint}
	})
}

// Wait records a time in which a task waited for a nested group. The task's row is not known until it ends.
func (s *Session) Wait(task uint64, start, end time.Duration) {
	s.addEvent(event{Phase: "M", Name: "starling_wait", Args: struct {
		ID   uint64  `json:"id"`
		From *micros `json:"from"`
		To   *micros `json:"to"`
	}{task, s.since(start), s.since(end)}}, nil, nil)
}

// Eviction records that a device gives up a block.
func (s *Session) Eviction(d Data, device string, bytes int, at time.Duration) {
	row, at, _ := s.Behind(Lane{Name: device + " evictions", Kind: "memory", Device: device}, at, at)
	e := event{Phase: "i", Category: "eviction", Row: row, At: s.since(at), Scope: "t"}
	s.addEvent(e, d, func(id uint64) any { return movedArgs{Data: id, Bytes: bytes} })
}

// Memory records the bytes that a device holds.
func (s *Session) Memory(device string, bytes int, at time.Duration) {
	s.addEvent(event{Phase: "C", Name: device + " memory", At: s.since(at), Args: struct {
		Bytes int `json:"bytes"`
	}{bytes}}, nil, nil)
}

// Build records a kernel's build. failure is empty if it succeeded.
func (s *Session) Build(codelet, device string, compiled bool, failure string, start, end time.Duration) {
	e := s.span("build", s.Beside(Lane{Name: device + " builds", Kind: "build", Device: device}, start, end), start, end)
	e.Name, e.Args = codelet, struct {
		Compiled bool   `json:"compiled"`
		Error    string `json:"error,omitempty"`
	}{compiled, failure}
	s.addEvent(e, nil, nil)
}

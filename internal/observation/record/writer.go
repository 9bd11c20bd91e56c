package record

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/starling-go/starling/internal/support/clock"
)

// Version is the version of the trace format.
const Version = 1

// writer is the goroutine that formats a session's events.
type writer struct {
	session *Session
	failed  func(error)
	out     *output
	err     error

	text      []byte
	namedRows int
	// heads has the start of a task's line, by codelet.
	heads  map[string][]byte
	arrows arrows
}

// Numbered puts a suffix before all of a file's extensions.
func Numbered(path, suffix string) string {
	folder, name := filepath.Split(path)
	stem, _, _ := strings.Cut(name, ".")
	return folder + stem + "-" + suffix + name[len(stem):]
}

func newWriter(s *Session, settings Settings) (*writer, error) {
	out, err := createOutput(settings.Path)
	if err != nil {
		return nil, err
	}
	w := &writer{session: s, failed: settings.Failed, out: out, heads: map[string][]byte{}}
	began := time.Now().Add(s.origin - clock.Now()) // creating the file took time, which would set the ranks' traces apart
	w.text = fmt.Appendf(nil, `{"displayTimeUnit":"ns","otherData":{"format":"starling","version":%d,"run":%q,"began":%q,"workers":%d,"rank":%d,"ranks":%d},"traceEvents":[`+"\n",
		Version, settings.Run, began.UTC().Format(time.RFC3339Nano), settings.Workers, settings.Rank, max(1, settings.Ranks))
	return w, nil
}

func (w *writer) run() error {
	s := w.session
	w.flush()
	var due <-chan time.Time
	for {
		select {
		case b := <-s.full:
			w.write(b)
		case <-s.unswept:
			if due == nil {
				due = time.After(sweepGap)
			}
		case <-due:
			due = nil
			w.catchUp(false)
			w.flush()
		case <-s.stop:
			w.catchUp(true)
			return w.close()
		}
	}
}

func (w *writer) catchUp(last bool) {
	w.session.sweep(last)
	for range len(w.session.full) {
		w.write(<-w.session.full)
	}
	w.text = w.arrows.appendResolved(w.text)
}

func (w *writer) write(b *block) {
	if w.err == nil {
		w.nameRows()
		for _, e := range b.others {
			w.arrows.noteData(e)
			w.appendEvent(e, ",\n")
		}
		w.appendTasks(b)
		w.send()
	}
	clear(b.tasks)
	clear(b.others)
	b.tasks = b.tasks[:0]
	b.words = b.words[:0]
	b.others = b.others[:0]
	w.session.spare <- b
}

func (w *writer) nameRows() {
	for _, lane := range w.session.lanes.after(w.namedRows) {
		w.namedRows++
		w.appendEvent(event{Phase: "M", Name: "thread_name", Row: int32(w.namedRows), Args: lane}, ",\n")
	}
}

func (w *writer) appendEvent(e event, end string) {
	e.Process = 1
	line, err := json.Marshal(e)
	w.fail(err)
	w.text = append(append(w.text, line...), end...)
}

func (w *writer) fail(err error) {
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("the trace is incomplete: %w", err)
		w.failed(w.err)
	}
}

func (w *writer) send() {
	if w.err == nil && len(w.text) > 0 {
		w.fail(w.out.write(w.text))
	}
	w.text = w.text[:0]
}

func (w *writer) flush() {
	w.nameRows()
	w.send()
}

func (w *writer) close() error {
	w.nameRows()
	w.appendEvent(event{Phase: "M", Name: "starling_end", Args: struct {
		At      *micros `json:"at"`
		Dropped int64   `json:"dropped"`
	}{w.session.since(clock.Now()), w.session.dropped.Load()}}, "\n]}\n")
	if w.err == nil {
		w.fail(w.out.finish(w.text))
	}
	w.fail(w.out.file.Close())
	return w.err
}

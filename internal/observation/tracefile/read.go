package tracefile

import (
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-faster/jx"
)

// version is the latest format that this package reads.
const version = 1

// opening is how the recorder starts a file. It identifies one that was cut within its header.
const opening = `{"displayTimeUnit":"ns","otherData":{"format":"starling"`

var errForeign = errors.New("not a Starling trace")

// Open reads the file at path, as Read does.
func Open(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if err := standardLimits.checkSize(info.Size()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a trace, gzipped or not. One that is cut short or damaged gives what comes before that, and a warning.
//
// Every index in the result is valid, nothing ends before it starts, and lengths and sizes can be summed. The times need not agree
// with the dependencies, which in a file that the recorder did not write may even form a cycle.
func Read(r io.Reader) (*Trace, error) { return read(r, standardLimits) }

func read(r io.Reader, l limits) (*Trace, error) {
	f := file{source: newSource(r, l), collected: newCollection()}
	err := f.parse()
	switch {
	case f.refusal != nil:
		return nil, f.refusal
	case f.source.ended != nil && !f.source.ranOut() && !badGzip(f.source.ended):
		return nil, f.source.ended
	case f.source.read == 0 && errors.Is(f.source.ended, io.EOF):
		return nil, fmt.Errorf("%w: the file is empty", errForeign)
	case !f.ours && (!f.source.ranOut() || !strings.HasPrefix(opening, string(f.source.start))):
		return nil, fmt.Errorf(`%w: it is not JSON with "format":"starling" in its "otherData"`, errForeign)
	}
	if err := l.checkLanes(f.collected.trace.Lanes); err != nil {
		return nil, err
	}
	t := f.collected.link()
	switch {
	case err != nil && !f.source.ranOut() && !f.collected.unfinished: // a recorder may have written past that ending meanwhile
		t.warn("the file is damaged: only its first " + humanize.Comma(f.events) + " events could be read")
	case err != nil || !f.collected.closed:
		t.warn("the file was cut short: the end of the run is missing, and so may be some earlier events")
	}
	if t.Dropped > 0 {
		t.warn("the recorder had no room for " + humanize.Comma(t.Dropped) + " events")
	}
	if n := f.collected.invalid; n > 0 {
		t.warn("events left out because their times are missing or impossible: " + humanize.Comma(n))
	}
	return t, nil
}

func (t *Trace) warn(text string) { t.Warnings = append(t.Warnings, text) }

func badGzip(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader)
}

// file parses the JSON around the events.
type file struct {
	source    *source
	collected *collection
	events    int64
	// ours is set once the header has named the format.
	ours bool
	// refusal is why a Starling trace cannot be read at all.
	refusal error
}

func (f *file) parse() error {
	d := jx.Decode(f.source, bufferSize)
	err := d.Obj(func(d *jx.Decoder, key string) error {
		switch key {
		case "otherData":
			return f.header(d)
		case "traceEvents":
			return f.eventList(d)
		}
		return d.Skip()
	})
	if err != nil {
		return err
	}
	// Reading on also checks gzip's checksum.
	d.Next()
	if !errors.Is(f.source.ended, io.EOF) {
		return errors.New("no clean end")
	}
	return nil
}

func (f *file) header(d *jx.Decoder) error {
	var (
		t       = &f.collected.trace
		scalars values
		found   uint64
	)
	err := d.Obj(func(d *jx.Decoder, key string) error {
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		switch key {
		case "format":
			f.ours = scalars.text(raw) == "starling"
		case "version":
			found = natural(raw)
		case "run":
			t.Run = scalars.text(raw)
		case "began":
			t.Began, _ = time.Parse(time.RFC3339Nano, scalars.text(raw)) // nothing depends on it
		case "rank":
			t.Rank = int(count(raw))
		case "ranks":
			t.Ranks = int(count(raw))
		case "workers":
			t.Workers = int(count(raw))
		}
		return nil
	})
	switch {
	case f.ours && found > version:
		f.refusal = fmt.Errorf("the trace has format version %d, and this Starling reads up to %d: use a later one", found, version)
	case f.ours && found == 0 && err == nil:
		f.refusal = fmt.Errorf("%w: its header has no version", errForeign)
	}
	return errors.Join(err, f.refusal)
}

func (f *file) eventList(d *jx.Decoder) error {
	events := newPipeline(f.collected)
	err := d.Arr(func(d *jx.Decoder) error {
		// An event is parsed only once it is whole, so that a cut never leaves half of one.
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		events.add(raw)
		f.source.lastEvent = f.source.read
		f.events++
		return f.source.limits.checkEvents(f.events, events.references.Load())
	})
	events.finish()
	f.refusal = f.source.limits.checkEvents(f.events, events.references.Load())
	return errors.Join(err, f.refusal)
}

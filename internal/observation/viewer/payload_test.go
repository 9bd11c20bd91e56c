package viewer

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/starling-go/starling/internal/observation/tracefile"
	"github.com/starling-go/starling/internal/observation/tracefile/tracetest"
)

// unpack does what page/decode.js does, and returns the columns by "table.name".
func unpack(t *testing.T, payload []byte) (values map[string][]int64, texts []string) {
	unzipper, err := gzip.NewReader(bytes.NewReader(payload))
	if err != nil {
		t.Fatal(err)
	}
	r := bufio.NewReader(unzipper)
	var head struct {
		Strings []string
		Columns columns
	}
	line, err := r.ReadBytes('\n')
	if err := errors.Join(err, json.Unmarshal(line, &head)); err != nil {
		t.Fatal(err)
	}
	values = map[string][]int64{}
	for _, c := range head.Columns {
		name, value := c.Table+"."+c.Name, int64(0)
		for range c.Length {
			step, err := binary.ReadVarint(r)
			if value += step; err != nil || !c.Wide && value != int64(int32(value)) {
				t.Fatalf("%s has %d, %v", name, value, err)
			}
			values[name] = append(values[name], value)
		}
	}
	if _, err := r.ReadByte(); !errors.Is(err, io.EOF) {
		t.Fatalf("after the last column: %v", err)
	}
	return values, head.Strings
}

func FuzzPayload(f *testing.F) {
	tracetest.Fuzz(f, func(t *testing.T, trace *tracefile.Trace) {
		payload, err := pack("name", trace)
		if err != nil {
			t.Fatal(err)
		}
		values, texts := unpack(t, payload)
		for name, field := range map[string]func(tracefile.Task) int64{
			"tasks.id":    func(task tracefile.Task) int64 { return int64(task.ID) },
			"tasks.start": func(task tracefile.Task) int64 { return int64(task.Start) },
			"tasks.end":   func(task tracefile.Task) int64 { return int64(task.End) },
		} {
			if !slices.EqualFunc(values[name], trace.Tasks, func(got int64, task tracefile.Task) bool { return got == field(task) }) {
				t.Errorf("%s came back as %v", name, values[name])
			}
		}
		// The page looks these up unchecked.
		for name, rows := range map[string]int{
			"tasks.lane": len(trace.Lanes) + 1, "tasks.codelet": len(trace.Codelets), "tasks.error": len(texts), "gaps.lane": len(trace.Lanes),
			"after.values": len(trace.Tasks), "path.task": len(trace.Tasks), "reads.values": len(trace.Data), "behind.values": len(trace.Data),
		} {
			if slices.ContainsFunc(values[name], func(i int64) bool { return i < 0 || i >= int64(rows) }) {
				t.Errorf("%s has %v, for %d rows", name, values[name], rows)
			}
		}
		if got, want := len(values["behind.end"]), len(values["after.values"]); got != want {
			t.Errorf("%d of %d dependencies have their data", got, want)
		}
	})
}

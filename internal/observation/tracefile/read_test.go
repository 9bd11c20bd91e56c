package tracefile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const header = opening + `,"version":1,"workers":2},"traceEvents":[` + "\n"

// example is the file in the format's page.
func example(tb testing.TB) string {
	page, err := os.ReadFile("../../../docs/trace-format.md")
	if err != nil {
		tb.Fatal(err)
	}
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "```json\n")
	text, _, _ := strings.Cut(rest, "\n```")
	return text
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // memory cannot fail
	_ = w.Close()
	return packed.String()
}

func mustRead(t *testing.T, text string) *Trace {
	t.Helper()
	trace, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return trace
}

func withEvents(events ...string) string {
	return header + strings.Join(events, ",\n") + `,{"ph":"M","name":"starling_end","args":{"at":99}}]}`
}

func TestTheDocumentedExample(t *testing.T) {
	const µs = time.Microsecond
	want := &Trace{
		Run: "0b0f3f0e-5d55-4b57-a7a2-1f4f6e1c9d10", Began: time.Date(2026, 1, 2, 3, 4, 5, 123456789, time.UTC), Workers: 2, End: 60 * µs,
		Lanes: []Lane{
			{"cpu 0", Worker, "cpu", "", 0}, {"cuda0 stream 0", Stream, "cuda0", "", 0}, {"host → cuda0", Link, "cuda0", "host", 0},
			{"cuda0 builds", Compiler, "cuda0", "", 0}, {"cuda0 evictions", Evictor, "cuda0", "", 0},
		},
		Codelets: []string{"fill", "scale"},
		Data:     []Data{{Name: "A", Bytes: 4096, To: [3]int{1, 32, 32}}},
		Tasks: []Task{{ID: 64, Group: 3, Submitted: 4 * µs, Ready: 4 * µs, Start: 10 * µs, End: 12500, Writes: []int32{0}}, {
			ID: 65, Group: 3, Codelet: 1, Lane: 1, Submitted: 5 * µs, Ready: 12500, Start: 41 * µs, End: 46 * µs,
			After: []int32{0}, Reads: []int32{0}, Writes: []int32{0},
			Details: &Details{Label: "first", Why: "the only device allowed", Predicted: 4800, Range: []int{1024}},
		}},
		Transfers: []Transfer{{Lane: 2, Group: 3, Start: 30 * µs, End: 39 * µs, Bytes: 4096}},
		Builds:    []Build{{Lane: 3, Codelet: "scale", Start: 6 * µs, End: 26 * µs, Compiled: true}},
		Evictions: []Eviction{{Lane: 4, At: 50 * µs, Bytes: 4096}},
		Memory:    []MemoryLevel{{"cuda0", 28 * µs, 4096}},
	}
	text := example(t)
	// Any JSON at all, so that encoding/json sorts the keys and rewrites the numbers.
	var tree map[string]any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	slices.Reverse(tree["traceEvents"].([]any))
	tidied, err1 := json.MarshalIndent(tree, " ", "\t")
	events, err2 := json.Marshal(tree["traceEvents"])
	other, err3 := json.Marshal(tree["otherData"])
	wide, err4 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		t.Fatal(err)
	}
	for name, variant := range map[string]string{
		"as it is":     text,
		"gzipped":      gzipped(text),
		"two members":  gzipped(text[:500]) + gzipped(text[500:]),
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(text+"\n", "\n", "\r\n"),
		"UTF-16":       wide,
		"reformatted":  string(tidied),
		"header last":  fmt.Sprintf(`{"traceEvents":%s,"otherData":%s}`, events, other),
		"exponents":    strings.NewReplacer(`"ts":10.000`, `"ts":1e1`, `[64]`, `[ 6.4e1 ]`, `"task"`, `"t\u0061sk"`).Replace(text),
		"unknown keys": strings.ReplaceAll(text, `"args":{`, `"new":[{"ts":1}],"args":{"more":{"id":null},`),
		"unknown events": strings.Replace(text, "[\n", `[7,null,{},{"ph":"X","cat":"message","ts":"soon","tid":"t","args":{"id":"0x1","after":3}},
			{"ph":"C","name":"ready","ts":1e6,"args":{"tasks":1}},{"ph":"M","name":"process_name","args":[]},`, 1),
	} {
		for _, r := range []io.Reader{strings.NewReader(variant), iotest.OneByteReader(strings.NewReader(variant))} {
			if got, err := Read(r); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	}
}

func TestACutAtAnyByteOpensWithAWarning(t *testing.T) {
	text := example(t)
	for _, whole := range []string{text, gzipped(text)} {
		tasks := 0
		for n := 1; n < len(whole); n++ {
			got := mustRead(t, whole[:n])
			if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "cut short") || len(got.Tasks) < tasks {
				t.Fatalf("%q gave %+v", whole[:n], got)
			}
			tasks = len(got.Tasks)
			checkInvariants(t, got)
		}
		if tasks != 2 {
			t.Errorf("the longest cut has %d tasks", tasks)
		}
	}
}

func TestWhatIsMissingIsWarnedOf(t *testing.T) {
	text := example(t)
	badSum := []byte(gzipped(text))
	badSum[len(badSum)-6]++
	for _, c := range []struct{ text, warning string }{
		{text[:len(text)-20] + strings.Repeat("\x00", 4096), "damaged"},
		{text + text, "damaged"},
		{string(badSum), "damaged"},
		{strings.Replace(text, `"dropped":0`, `"dropped":1234`, 1), "no room for 1,234"},
		{strings.Replace(text, `"dur":9.000`, `"dur":-9`, 1), "impossible"},
		{strings.Replace(text, `"ts":30.000`, `"ts":1e300`, 1), "impossible"},
		{strings.Replace(text, `{"ph":"s"`, strings.Repeat(`{"ph":"X","cat":"build","ts":0,"dur":5e14},`, 20)+`{"ph":"s"`, 1), "impossible: 16"},
		{strings.Replace(text, "starling_end", "other", 1), "cut short"},
	} {
		if got := mustRead(t, c.text); len(got.Tasks) != 2 || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], c.warning) {
			t.Errorf("got %d tasks and %q, want %q", len(got.Tasks), got.Warnings, c.warning)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	const foreign = "not a Starling trace"
	for text, want := range map[string]string{
		"":                                    "empty",
		"\x7fELF\x02\x01":                     foreign,
		"\x1f\x8bnot gzip at all":             foreign,
		"hello":                               foreign,
		`[{"ph":"X"}]`:                        foreign,
		`{}`:                                  foreign,
		`{"name":"a package`:                  foreign,
		`{"traceEvents":[{"ph":"X","ts":1}]}`: foreign,
		`{"otherData":{"format":"x","version":9}}`: foreign,
		opening + `},"traceEvents":[]}`:            "no version",
		opening + `,"version":2},"traceEvents":[`:  "version 2",
	} {
		for _, variant := range []string{text, gzipped(text)} {
			if _, err := Read(strings.NewReader(variant)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gave %v, want %q", variant, err, want)
			}
		}
	}
	if _, err := Read(io.MultiReader(strings.NewReader(header), iotest.ErrReader(os.ErrPermission))); !errors.Is(err, os.ErrPermission) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestDanglingIDs(t *testing.T) {
	got := mustRead(t, withEvents(
		`{"ph":"X","cat":"task","tid":9,"ts":1,"dur":1,"args":{"id":1,"after":[1,5],"reads":[8,2],"writes":[8]}}`,
		`{"ph":"X","cat":"transfer","tid":8,"ts":1,"dur":1,"args":{"data":8}}`,
		`{"ph":"M","name":"starling_data","args":{"id":2,"whole":7}}`,
		`{"ph":"M","name":"starling_data","args":{"id":3,"whole":7}}`))
	checkInvariants(t, got)
	task := got.Tasks[0]
	if task.After != nil || task.Writes != nil || !slices.Equal(task.Reads, []int32{0}) || got.Transfers[0].Data != -1 ||
		got.Lanes[task.Lane].Device != unknownDevice || got.Data[0].Whole != got.Data[1].Whole {
		t.Errorf("got %+v", got)
	}
}

func TestLanesAreGroupedByDevice(t *testing.T) {
	var events, names []string
	for tid, lane := range []string{"stream opencl0 -", "stream cuda10 -", "link host cuda2", "spare cpu -", "stream cuda2 -", "worker cpu -"} {
		f := strings.Fields(lane)
		events = append(events, fmt.Sprintf(`{"ph":"M","name":"thread_name","tid":%d,"args":{"name":"%[1]d","kind":%q,"device":%q,"from":%q}}`,
			tid, f[0], f[1], f[2]))
	}
	for _, lane := range mustRead(t, withEvents(events...)).Lanes {
		names = append(names, lane.Name)
	}
	if got := strings.Join(names, ""); got != "534210" {
		t.Errorf("the order is %s", got)
	}
}

func TestLimits(t *testing.T) {
	small := limits{bytes: 1 << 20, eventBytes: 1 << 16, events: 100_000, references: 1000, lanes: 3, devices: 2}
	for filler, want := range map[string]string{
		" ":                              "in one event",
		"{},":                            "100,000 events",
		strings.Repeat(" ", 999) + "{},": "1.0 MiB of JSON",
		`{"ph":"X","cat":"task","ts":1,"args":{"after":[1,2,3]}},`: "1,000 dependencies",
	} {
		bomb := gzipped(header + strings.Repeat(filler, 2<<20/len(filler)))
		if _, err := read(strings.NewReader(bomb), small); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	lane := func(tid int, kind, device string) string {
		return fmt.Sprintf(`{"ph":"M","name":"thread_name","tid":%d,"args":{"kind":%q,"device":%q}}`, tid, kind, device)
	}
	full := strings.Join([]string{lane(1, "worker", CPU), lane(2, "stream", "a"), lane(3, "link", Host), lane(4, "spare", CPU)}, ",")
	for events, want := range map[string]string{
		full:                               "<nil>",
		full + "," + lane(5, "link", "a"):  "4 lanes, which is past the limit of 3",
		full + "," + lane(5, "spare", "b"): "3 devices, which is past the limit of 2",
		strings.Repeat(`{"ph":"X","cat":"task","ts":1,"args":{"after":[1,2]}}],"traceEvents":[`, 501) + "{}": "1,000 dependencies",
	} {
		if _, err := read(strings.NewReader(withEvents(events)), small); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	path := filepath.Join(t.TempDir(), "sparse")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, standardLimits.bytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "2,147,483,649 bytes, which is past the limit of 2.0 GiB") {
		t.Errorf("a large file gave %v", err)
	}
}

func checkInvariants(t *testing.T, trace *Trace) {
	t.Helper()
	within := func(n int, indices ...int32) {
		for _, i := range indices {
			if i < 0 || int(i) >= n {
				t.Fatalf("index %d of %d in %+v", i, n, trace)
			}
		}
	}
	for i, task := range trace.Tasks {
		within(len(trace.Lanes), task.Lane)
		within(len(trace.Codelets), task.Codelet)
		within(len(trace.Tasks), task.After...)
		within(len(trace.Data), slices.Concat(task.Reads, task.Writes)...)
		if task.Details != nil && (len(task.Range) > 3 || task.Predicted < 0) {
			t.Fatalf("task %d has the details %+v", i, task.Details)
		}
		if task.End < task.Start || task.End > trace.End || i > 0 && task.Start < trace.Tasks[i-1].Start {
			t.Fatalf("task %d has impossible times in %+v", i, trace)
		}
	}
	for _, d := range trace.Data {
		within(len(trace.Data), d.Whole)
	}
	for _, x := range trace.Transfers {
		within(len(trace.Lanes), x.Lane)
		within(len(trace.Data)+1, x.Data+1)
	}
	for _, x := range trace.Evictions {
		within(len(trace.Lanes), x.Lane)
		within(len(trace.Data)+1, x.Data+1)
	}
	for _, b := range trace.Builds {
		within(len(trace.Lanes), b.Lane)
	}
}

func FuzzRead(f *testing.F) {
	text := example(f)
	for _, seed := range []string{
		text, gzipped(text), gzipped(text)[:400], text[:900], header, "\xff\xfe{\x00",
		withEvents(`{"ph":"X","cat":"task","ts":1,"args":{"after":[0],"range":[1,2,3,4]}}`),
		withEvents(`{"ph":"X","cat":"task","tid":18446744073709551615,"ts":-5e14,"dur":5e14,"args":{"id":1e18,"after":[1e18],"reads":[1e300]}}`),
		header + strings.Repeat("[", 20_000),
	} {
		f.Add(seed, uint16(700))
	}
	f.Fuzz(func(t *testing.T, text string, cut uint16) {
		// The standard limits allow more than a fuzzer has time for.
		small := standardLimits
		small.bytes = 1 << 20
		trace, err := read(strings.NewReader(text), small)
		if err != nil {
			return
		}
		checkInvariants(t, trace)
		if !strings.HasPrefix(text, gzipMagic[:1]) {
			if unpacked := mustRead(t, gzipped(text)); !reflect.DeepEqual(unpacked, trace) {
				t.Errorf("it gave %+v, and %+v once gzipped", trace, unpacked)
			}
		}
		if part, err := read(strings.NewReader(text[:int(cut)%len(text)]), small); err == nil {
			checkInvariants(t, part)
			if len(part.Tasks) > len(trace.Tasks) {
				t.Errorf("a part has %d tasks, and the whole %d", len(part.Tasks), len(trace.Tasks))
			}
		}
	})
}

func aMillionTasks() *bytes.Buffer {
	text := bytes.NewBufferString(header)
	for i := range 1_000_000 {
		at := float64(i%1000*16+i/16000*16000) + float64(i/1000%16)/16
		fmt.Fprintf(text, `{"ph":"X","cat":"task","name":"update","pid":1,"tid":%d,"ts":%.3f,"dur":2.517,`+
			`"args":{"id":%d,"group":3,"submitted":%.3f,"ready":%.3f,"after":[%d,%d],"reads":[%d,%d],"writes":[%[8]d]}},`+"\n",
			i/1000%16, at, i+64, at-9.1, at-1.3, i, i+63, i%512, i%300)
	}
	return text
}

func TestAMillionTasksOpenThoughCutShort(t *testing.T) {
	text := aMillionTasks()
	text.Truncate(text.Len() - 20)
	trace, err := Read(text)
	if err != nil {
		t.Fatal(err)
	}
	if len(trace.Tasks) != 999_999 || !strings.Contains(fmt.Sprint(trace.Warnings), "cut short") {
		t.Errorf("there are %d tasks, and the warnings %q", len(trace.Tasks), trace.Warnings)
	}
}

func BenchmarkAMillionTasks(b *testing.B) {
	text := aMillionTasks()
	for name, file := range map[string]string{"plain": text.String(), "gzip": gzipped(text.String())} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				if trace, err := Read(strings.NewReader(file)); err != nil || len(trace.Tasks) != 1_000_000 {
					b.Fatal(err)
				}
			}
		})
	}
}

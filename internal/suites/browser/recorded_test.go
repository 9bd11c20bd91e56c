package browser

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/starling-go/starling/internal/observation/tracefile"
)

var laptop = chromedp.EmulateViewport(1280, 720)

// The traces in testdata were recorded from examples/cluster, and from examples/pipeline on the CPU and on PoCL,
// by a recorder that did not yet name the causes of skipped tasks.
func TestRecordedRuns(t *testing.T) {
	browser := startBrowser(t)
	open := func(t *testing.T, paths ...string) tab {
		trace, err := tracefile.OpenRun(paths...)
		if err != nil {
			t.Fatal(err)
		}
		return openTab(browser, t, saved(t, pageOf(t, "run", trace)), laptop)
	}
	const rank0, rank1 = "testdata/cluster-rank0.json.gz", "testdata/cluster-rank1.json.gz"
	t.Run("two ranks", func(t *testing.T) {
		p := open(t, rank0, rank1)
		checkMessages(p)
		checkIDsAcrossRanks(p)
		checkCountsAgree(p)
	})
	for _, skew := range []time.Duration{-time.Minute, time.Second} {
		t.Run("a clock that is off by "+skew.String(), func(t *testing.T) { checkSkewed(open(t, rank0, skewed(t, rank1, skew))) })
	}
	t.Run("a truncated picture", func(t *testing.T) {
		p := open(t, "testdata/pipeline-truncated.json.gz")
		checkSkipped(p)
		checkCountsAgree(p)
	})
	t.Run("OpenCL, cold", func(t *testing.T) {
		p := open(t, "testdata/pipeline-cold.json.gz")
		p.says("#findings li", "opencl0 idle 57%: kernels were slow to start the first time", "launch each once beforehand")
		p.expect(`/workers|busy with other/.test(byId("findings").textContent)`, "false")
		checkCountsAgree(p)
		p.says("#details", "15 tasks, 9 off the workers")
		checkFits(p)
	})
	t.Run("OpenCL, warm", func(t *testing.T) {
		p := open(t, "testdata/pipeline-warm.json.gz")
		p.says("#findings li", "above all blur on opencl0", "make blur faster")
		p.press("#findings .link")
		p.says("#matches", "3 tasks, 24.3 ms")
	})
	t.Run("CUDA", func(t *testing.T) {
		checkGraphs(open(t, "testdata/cuda.json.gz"))
	})
}

// skewed copies a trace as a host with another clock would have recorded it.
func skewed(t *testing.T, path string, skew time.Duration) string {
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	text, err1 := io.ReadAll(unzipper)
	stamp := regexp.MustCompile(`"began":"(.*?)"`).FindSubmatch(text)[1]
	began, err2 := time.Parse(time.RFC3339Nano, string(stamp))
	copied := filepath.Join(t.TempDir(), "skewed.json")
	err3 := os.WriteFile(copied, bytes.Replace(text, stamp, began.Add(skew).AppendFormat(nil, time.RFC3339Nano), 1), 0o600)
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	return copied
}

// everyMessageIsTrue compares each message with its two tasks.
const everyMessageIsTrue = `Array.from(model.transfers.send).every((send, index) => {
	const { start, end } = boundsOf({ kind: "transfers", index }), { tasks } = model, receive = model.transfers.receive[index];
	return start === tasks.end[send] && end === tasks.start[receive] && start < end && tasks.ready[receive] >= start;
})`

func checkMessages(p tab) {
	p.expect(`model.transfers.send.length`, "29")
	p.expect(everyMessageIsTrue, "true")
	// This one arrived 9 µs after the one before it.
	p.click(p.at("rank0 → rank1 (3)", 46_000))
	p.says("#details", "A(0,7)", "Took9.89 ms", "earlier copies")
	p.says(".send", "cluster.Send", "id 86")
	p.says(".receive", "cluster.Receive", "id 76@1")
	p.press(".receive button")
	p.says(".predecessors", "cluster.Send", "waited for")
	p.says(".message", "A(0,7)", "9.89 ms")
	p.keys(kb.Escape)
}

func checkIDsAcrossRanks(p tab) {
	p.search("id:65" + kb.Enter)
	p.says("#matches", "1 of 1 task")
	p.says("#details", "id 65,", "rank0 cpu")
	p.press("#hint .link")
	p.expect(`byId("search").value`, "id:65@1")
	p.keys("n")
	p.says("#matches", "1 of 1 task")
	p.says("#details", "id 65@1", "rank1 cpu")
}

func checkSkewed(p tab) {
	p.says("#findings .warning", "clocks disagree")
	p.expect(everyMessageIsTrue, "true")
	// The true clocks give a run of 116 ms, in which no message took under 100 µs.
	p.expect(`Math.abs(model.end - 116e6) < 2e6`, "true")
	p.expect(`model.transfers.end.every((_, index) => { const { start, end } = boundsOf({ kind: "transfers", index }); return end - start > 50e3; })`, "true")
	evaluate[bool](p, `!select({ kind: "transfers", index: 0 })`)
	p.says("#details", "estimated")
	p.expect(`byId("details").textContent.includes("Rate")`, "false")
}

func checkSkipped(p tab) {
	p.says("header", "1 failed", "8 skipped")
	p.says("#findings li", "1 task failed, and 8 tasks skipped as a result, starting with decode")
	p.expect(`model.rows.filter(({ skipped }) => skipped?.rows.length).map(({ name, track }) => name + " " + track.rows.length)`, "never ran 8")
	p.search("is:skipped")
	for _, place := range "12345678" {
		p.keys(kb.Enter)
		p.says("#matches", string(place)+" of 8 tasks")
		p.says(".cause", "decode", "id 65", "failed")
	}
	p.press(".cause button")
	p.says("#details h2", "decode")
	p.expect(`document.querySelectorAll(".effects button").length`, "8")
	p.search("is:failed")
	p.says("#matches", "1 of 1 task")
}

// checkCountsAgree adds up the codelets' table by device, and compares that with the devices' table and the heading.
func checkCountsAgree(p tab) {
	p.expect(`(() => {
		const rows = (id) => Array.from(byId(id).querySelectorAll("tbody tr"), ({ cells }) => Array.from(cells, (cell) => cell.textContent.replaceAll(",", "")));
		const on = (device) => rows("codelets").reduce((sum, row) => sum + (row[1] === device ? Number(row[2]) : 0), 0);
		const all = rows("devices").reduce((sum, row) => sum + Number(row[1]), 0);
		return rows("devices").every((row) => on(row[0]) === Number(row[1])) && byId("totals").textContent.includes(plural(all, "task"));
	})()`, "true")
}

// checkFits takes a task with two predecessors and a successor.
func checkFits(p tab) {
	p.search("stretch" + kb.Enter)
	p.says(".predecessors button", "levels", "id ", "µs", "waited for")
	p.expect(`document.querySelectorAll(".predecessors em").length`, "1")
	p.expect(`Array.from(document.querySelectorAll(".jump"), (jump) => {
		const box = jump.getBoundingClientRect(), panel = byId("details").getBoundingClientRect();
		return box.right <= panel.right && box.bottom <= Math.min(panel.bottom, innerHeight);
	})`, "true,true,true")
}

// checkGraphs takes the trace that TestATraceOfADevice saves, in cmd/starling.
func checkGraphs(p tab) {
	checkCountsAgree(p)
	p.says("#findings", "cuda0 is bound by launches")
	p.says("#legend", "sampled")
	p.search("tick is:sampled" + kb.Enter + kb.Enter)
	p.says("#details", "sampled: worked out from other tasks", "cuda0 stream", "on the critical path")
	p.says(".predecessors", "tick")
}

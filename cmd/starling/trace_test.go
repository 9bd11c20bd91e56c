package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// smallTrace has four tasks, of which the second takes some microseconds. Every name in it is the given text.
func smallTrace(text string, micros int) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return fmt.Sprintf(`{"otherData":{"format":"starling","version":1,"run":%[1]s,"workers":1},"traceEvents":[
{"ph":"M","name":"thread_name","tid":1,"args":{"kind":"worker","device":"cpu"}},
{"ph":"M","name":"thread_name","tid":2,"args":{"kind":"stream","device":%[1]s}},
{"ph":"M","name":"thread_name","tid":3,"args":{"kind":"link","device":%[1]s,"from":"host"}},
{"ph":"M","name":"thread_name","tid":4,"args":{"kind":"build","device":%[1]s}},
{"ph":"M","name":"starling_data","args":{"id":1,"whole":1,"name":%[1]s,"bytes":4096}},
{"ph":"X","cat":"task","name":%[1]s,"tid":1,"ts":0,"dur":1000,"args":{"id":1,"group":1,"writes":[1],"label":%[1]s}},
{"ph":"X","cat":"build","name":%[1]s,"tid":4,"ts":0,"dur":500},
{"ph":"X","cat":"transfer","tid":3,"ts":1000,"dur":4000,"args":{"data":1,"bytes":4096}},
{"ph":"X","cat":"task","name":%[1]s,"tid":2,"ts":5000,"dur":%[2]d,"args":{"id":2,"group":1,"ready":0,"after":[1],"reads":[1],"predicted":500}},
{"ph":"X","cat":"task","name":"late","tid":1,"ts":5500,"dur":10,"args":{"id":3,"group":1,"after":[1],"error":%[1]s}},
{"ph":"X","cat":"task","name":"late","tid":1,"ts":5600,"dur":10,"args":{"id":4,"group":2}},
{"ph":"M","name":"starling_end","args":{"at":9000}}]}`, quoted, micros)
}

func TestTraceStats(t *testing.T) {
	whole := smallTrace("x", 1000)
	sh := newShell(t, map[string]string{"a": whole, "cut": whole[:len(whole)-9], "header": whole[:80], "other": `{"traceEvents":[]}`})
	sh.run("trace stats a", 0, "4 tasks in 6ms", "2. x idle 67%: waiting for transfers of x", "x x 1 1ms 1ms 1ms 1ms 2.00 0 0 0",
		"host x 1 4.0 KiB 4ms 1 MB/s", "x 1 4.0 KiB 1 4.0 KiB 4ms 4ms 0", "Critical path: 2 tasks over 6ms (running 33%, transfer 67%)")
	report := runJSON[struct {
		Devices []struct{ Idle map[string]time.Duration }
	}](sh, "trace stats a", 0)
	if got := report.Devices[1].Idle["transfer"]; got != 4*time.Millisecond {
		t.Errorf("the device waited %v", got)
	}
	for _, command := range []string{"stats", "dot", "diff a"} {
		sh.run("trace "+command+" cut", 0, "cut short")
		sh.run("trace "+command+" header", 0, "cut short")
		sh.run("trace "+command+" other", exitFailed, "other: not a Starling trace")
		sh.run("trace "+command+" absent", exitFailed, "absent")
		sh.run("trace "+command, exitUsage, "--help")
	}
	sh.run("trace stat a", exitUsage, "unknown command")
}

func TestTraceDiff(t *testing.T) {
	sh := newShell(t, map[string]string{"a": smallTrace("x", 1000), "b": smallTrace("x", 3000)})
	sh.run("trace diff a b", 0, "1. the run took 8ms, up from 6ms", "2. x on x: 3ms, up from 1ms", "x x 1ms 3ms +2ms (+200%) 1 → 1")
	sh.run("trace diff b a", 0, "Nothing got much slower", "-2ms (-67%)")
	if got := runJSON[traceDiff](sh, "trace diff a b", 0).Codelets[0]; got.Device != "x" || got.Growth() != 2*time.Millisecond {
		t.Errorf("the first row is %+v", got)
	}
}

func TestTraceDot(t *testing.T) {
	sh := newShell(t, map[string]string{"a": smallTrace("x", 1000)})
	sh.run("trace dot a", 0, `t0 -> t1 [label="x", penwidth=3]`, `t0 -> t2 [label="", style=dashed]`)
	for options, want := range map[string][2]int{
		"--group 2": {1, 0}, "--group 1,2 --max-tasks 4": {4, 2}, "--from 5ms": {3, 0}, "--to 5500us": {2, 1},
	} {
		graph := sh.run("trace dot a "+options, 0)
		if got := [2]int{strings.Count(graph, "fillcolor"), strings.Count(graph, "->")}; got != want {
			t.Errorf("%s drew %v tasks and edges", options, got)
		}
	}
	sh.run("trace dot a --max-tasks 3", exitFailed, "4 tasks are more than the limit of 3", "from 0s to 5.6ms, in groups 1, 2")
	sh.run("trace dot a --group 9", exitFailed, "no task matches")
	for _, options := range []string{"--json", "--max-tasks 0", "--from 2s --to 1s"} {
		sh.run("trace dot a "+options, exitUsage)
	}
}

func TestATracesTextCannotCommandATerminal(t *testing.T) {
	const controls = "\x1b\a\r\t\x7f\u009b\u202e\U000e0001"
	const text = "é" + controls + "\nforged"
	sh := newShell(t, map[string]string{"a": smallTrace(text, 1000), "b": smallTrace(text, 3000)})
	for _, line := range []string{"stats a", "stats a --json", "diff a b", "diff a b --json", "dot a"} {
		if printed := sh.run("trace "+line, 0, `é\`); strings.ContainsAny(printed, controls) || strings.Contains(printed, "\nforged") {
			t.Errorf("trace %s printed %q", line, printed)
		}
	}
	if got := runJSON[struct{ Run string }](sh, "trace stats a", 0).Run; got != text {
		t.Errorf("JSON turned the text into %q", got)
	}
}

func TestGraphvizShowsTextAsItIs(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is missing: install Debian's graphviz")
	}
	const text = `"]; evil [URL="x"] <b>&lt;</b> {a|b} \N \n 漢 \`
	sh := newShell(t, map[string]string{"a": smallTrace(text, 1000)})
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin = strings.NewReader(sh.run("trace dot a", 0))
	svg, err := dot.Output()
	var picture struct {
		Lines []string `xml:"g>g>text"`
	}
	if err != nil || xml.Unmarshal(svg, &picture) != nil {
		t.Fatalf("%v in %s", err, svg)
	}
	// Two codelets, a label, an error and an edge.
	if got := slices.DeleteFunc(picture.Lines, func(line string) bool { return line != text }); len(got) != 5 {
		t.Errorf("the text is whole %d times in %s", len(got), svg)
	}
}

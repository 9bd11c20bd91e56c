package mutation

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var plant = flag.Bool("plant", false, "compile and test the runtime with each fault, and not just check that it still applies")

var faults = []struct{ name, file, right, wrong string }{
	{"a writer overtakes readers", "scheduling/graph/history.go", "last := h.readers", "last := h.readers[:0]"},
	{"a writer overtakes another view's readers", "scheduling/graph/views.go", "t.followSince(&other.readers, since)", ""},
	{"a summary outlives a use", "scheduling/graph/views.go", "outdate(h.leaf.Parent, changed)", ""},
	{"a join lacks a member", "scheduling/graph/join.go", "j.initGate(&j.ended, members)", "j.initGate(&j.ended, members[1:])"},
	{"a view is forgotten while it is in use", "engine/data_forget.go", "|| !v.history.Idle()", ""},
	{"a handle keeps a forgotten view", "engine/data_forget.go", "v.granted = 0", ""},
	{"a replay skips every history", "engine/replay_segment.go", "before[i].meets(earlier) && followed.has(i)", "earlier != followed"},
	{"Shutdown cancels the groups that are open", "engine/shutdown.go", "err := rt.awaitQuiet(ctx)", "err := ctx.Err()"},
	{"streams are not ordered", "device/runner/streams.go", "return s.all[then].Await(event)", "return nil"},
	{"branches are not ordered", "device/runner/branches.go", "pred.branch != chosen && ", "pred.branch < 0 && "},
	{"a device repeats part of a turn", "device/runner/loop.go", "int64(jobs) == t.loop.Jobs.Load()", "t.stop != 0"},
	{"a device passes a loop's limit", "engine/replay_loop.go", "Most: limit - turns", "Most: limit"},
	{"a panic fails no task", "device/runner/reaper.go", "d.finishFault(job)", ""},
	{"a fault word is not zeroed", "device/runner/faults.go", "make([]byte, faultWordBytes))", "word)"},
	{"fault words are not downloaded", "device/runner/batch.go", "s.faults.download(d)", ""},
	{"captures in flight share fault words", "device/runner/faults.go", "r.lastJob <= ended", "r.lastJob >= 0"},
	{"a device repeats a turn that panicked", "device/runner/loop.go", "Halt: halt", "Halt: 0 * halt"},
	{"a kernel in Go gets no strides", "device/runner/translated_launch.go", "RowStride: layout.RowStride", "RowStride: layout.Size[2]"},
	{"a table's pieces overwrite each other", "device/runner/tables.go", "t.span[0][:], uint64(first)", "t.span[0][:], uint64(first%2)"},
	{"only a task's first launch is guarded", "device/runner/guard.go", "range l.sequence.running {", "range l.sequence.running[:1] {"},
	{"a write leaves other copies valid", "memory/coherence/replica.go", "!r.valid.remove(part)", "!r.valid.overlaps(part)"},
	{"a write leaves other copies dirty", "memory/coherence/replica.go", "r.dirty.remove(part)\n\tswitch", "switch"},
	{"a view trusts an old shortcut", "memory/coherence/shortcuts.go", "w.epoch.Add(1)", ""},
	{"a packed view is not scattered", "device/runner/launch.go", "l.scatter(job, stream)", ""},
	{"a view with gaps passes for packed", "memory/coherence/plan.go", "layout.Contiguous() && ", ""},
	{"a strided kernel gets no offset", "device/runner/views.go", "if !l.takesOffset(job, i) {", "if i >= 0 {"},
	{"a task's views share a temporary", "memory/coherence/packing.go", "at.position++", ""},
	{"eviction writes nothing back", "memory/coherence/store.go", "r.download(r.buffer, piece, f)", "r.dirty.remove(piece)"},
	{"a kernel overtakes a small upload", "device/runner/small_copies.go", "c.following&(1<<index) != 0", "c.following != 0"},
	{"a later task overtakes a parcel", "memory/coherence/store.go", "s.waited = c.awaitsParcel()", "s.waited = false"},
	{"a parcel keeps its leftovers", "memory/coherence/parcel.go", "clear(room)\n", "\n"},
	{"a parcel is unpacked after Wait", "memory/coherence/buffer.go", " || r.shared.parcelled.Load()", ""},
	{"a failure spoils nothing", "engine/outputs.go", "if isOutput(use) {", "if isOutput(use) && mark == nil {"},
	{"a failed contribution is folded", "engine/reduction.go", "s.reduction.mark.CompareAndSwap(nil, mark)", "_ = s"},
	{"After ignores a failure", "engine/skip.go", "range t.After()", "range t.After()[:0]"},
	{"Behind passes a failure on", "engine/submit.go", "case pred.OrderOnly:", "case pred.OrderOnly && false:"},
	{"Behind orders nothing", "engine/submit.go", "s.task.Follow(pred.ref)", ""},
	{"a task's Err forgets its failure", "engine/task.go", "if o.mark == nil {", "if o.mark == nil || !t.refused() {"},
	{"a group goes on past its first failure", "engine/failures.go", "g.options.FailFast && ", "g.options.FailFast && false && "},
	{"a skipped task counts as a success", "engine/counts.go", "c.skipped.Add(1)", "c.succeeded.Add(1)"},
	{"a nested group reads the wrong part of its task's input", "engine/scope_data.go", "h.Box.Moved(a.handle.Box.Lo, a.buffer.Box.Lo)", "h.Box.Moved(h.Box.Lo, a.buffer.Box.Lo)"},
	{"a nested group shares what its task may change", "engine/scope_data.go", "&& !a.writable && ", "&& "},
	{"a cancellation leaks into another group", "engine/failures.go", "!isCancellation(target) && ", ""},
	{"a cancelled task spoils unchanged data", "engine/outputs.go", "case cancelled && use.Before", "case cancelled && false && use.Before"},
	{"a cancelled Submit spoils unchanged data", "engine/outputs.go", "case spared && cancelled:", "case spared && cancelled && false:"},
	{"a cancellation spares data that is changed in part", "memory/coherence/authors.go", "return list.last != a && !list.earlier[a]", "return true"},
	{"Salvage heals what a failed task touched", "memory/coherence/mark.go", "w.marks.lost.Set(b.Extent(), mark)", ""},
	{"a device's block keeps its leftovers", "memory/pool/pool.go", "Size: blocks[0].Size,", "Size: blocks[0].Size, Safe: blocks[0].Safe,"},
	{"the host's scratch keeps its leftovers", "memory/coherence/scratch.go", "s.block.elements.Clear()", ""},
}

var caught = regexp.MustCompile(`\[rapid\] (failed after \d+ tests|flaky test)|panic: runtime error`)

// ownTests catch the faults that the model seldom or never meets. Its kernels panic in the first turn of a loop or not at all, and it does not submit during a Wait.
var ownTests = map[string]string{
	"a table's pieces overwrite each other": "TestHooksLaunchSequencesAndPassTables",
	"only a task's first launch is guarded": "TestHooksLaunchSequencesAndPassTables",
	"a later task overtakes a parcel":       "TestATaskSubmittedDuringWaitFindsTheParcelsResult",
	"a parcel keeps its leftovers":          "TestAParcelThatIsOnlyWrittenHoldsNoLeftovers",
	"a parcel is unpacked after Wait":       "TestACancelledRequestsParcelIsNotUnpacked",
	"captures in flight share fault words":  "TestEachPanicIsLaidToItsOwnTask",
	"a device repeats a turn that panicked": "TestAPanicEndsADevicesLoop",
}

func TestTheModelCatchesEachFault(t *testing.T) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			overlay := planted(t, f.file, f.right, f.wrong)
			if !*plant {
				return
			}
			name, caught := "TestTheSerialModel", caught
			if own := ownTests[f.name]; own != "" {
				name, caught = own, regexp.MustCompile("--- FAIL: "+own)
			}
			test := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-failfast", "-run", name, "../conformance")
			test.Env = append(os.Environ(), "RAPID_CHECKS=1000", "RAPID_SHRINKTIME=0s")
			output, _ := test.CombinedOutput() // the output tells
			if !caught.Match(output) {
				t.Fatalf("the model test did not catch it:\n%.2000s", output)
			}
			t.Logf("%s", caught.Find(output))
		})
	}
}

// planted returns an overlay, for the go command, in which a file under internal/ has a fault.
func planted(t *testing.T, file, right, wrong string) (overlay string) {
	original, err := filepath.Abs(filepath.Join("..", "..", file))
	must(t, err)
	source, err := os.ReadFile(original)
	must(t, err)
	if n := strings.Count(string(source), right); n != 1 {
		t.Fatalf("%s has %q %d times", file, right, n)
	}
	broken, overlay := filepath.Join(t.TempDir(), "broken"), filepath.Join(t.TempDir(), "overlay.json")
	must(t, os.WriteFile(broken, []byte(strings.Replace(string(source), right, wrong, 1)), 0o600))
	replacement, err := json.Marshal(map[string]map[string]string{"Replace": {original: broken}})
	must(t, err)
	must(t, os.WriteFile(overlay, replacement, 0o600))
	return overlay
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

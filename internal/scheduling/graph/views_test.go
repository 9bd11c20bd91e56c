package graph

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/suites/seeded"
)

const (
	update  = access.Read | access.Write
	commute = update | access.Commutes
)

// touch is a task with one use.
type touch struct {
	box.Box
	mode access.Mode
}

func rectangle(top, bottom, left, right int) box.Box {
	return box.Box{Lo: [3]int{0, top, left}, Hi: [3]int{1, bottom, right}}
}

// submit returns a task for each touch. None has been linked.
func submit(crowd int, touches []touch) []Task {
	tasks := DetachedTasks(len(touches))
	views, histories := Views{Crowd: crowd}, map[box.Box]*History{}
	for i, next := range touches {
		if histories[next.Box] == nil {
			histories[next.Box] = new(History)
			views.Add(histories[next.Box], next.Box)
		}
		views.Order(histories[next.Box], &tasks[i], next.mode, uint64(i+1))
	}
	return tasks
}

func TestATaskFollowsExactlyWhatItConflictsWith(t *testing.T) {
	anyBox := rapid.Custom(func(t *rapid.T) box.Box {
		top, left := rapid.IntRange(0, 5).Draw(t, "top"), rapid.IntRange(0, 5).Draw(t, "left")
		return rectangle(top, rapid.IntRange(top+1, 6).Draw(t, "bottom"), left, rapid.IntRange(left+1, 6).Draw(t, "right"))
	})
	seeded.Check(t, func(t *rapid.T) {
		boxes := rapid.SliceOfN(anyBox, 1, 60).Draw(t, "boxes")
		var touches []touch
		for len(touches) < 200 {
			next := touch{rapid.SampledFrom(boxes).Draw(t, "box"), rapid.SampledFrom([]access.Mode{access.Read, update, commute}).Draw(t, "mode")}
			touches = append(touches, slices.Repeat([]touch{next}, rapid.SampledFrom([]int{1, 1, 1, 3, 12}).Draw(t, "times"))...)
		}
		tasks := submit(rapid.IntRange(2, DefaultCrowd).Draw(t, "crowd"), touches)
		before := make([]big.Int, len(tasks))
		for i, later := range touches {
			for _, pred := range tasks[i].PredIDs() {
				if earlier := touches[pred]; pred >= i || !earlier.Overlaps(later.Box) || !(earlier.mode | later.mode).Writes() {
					t.Fatalf("task %d, %v, follows task %d, %v", i, later, pred, earlier)
				}
				before[i].Or(&before[i], &before[pred]).SetBit(&before[i], pred, 1)
			}
			for j, earlier := range touches[:i] {
				commutes := earlier == later && later.mode == commute
				if earlier.Overlaps(later.Box) && (earlier.mode | later.mode).Writes() && !commutes && before[i].Bit(j) == 0 {
					t.Fatalf("task %d, %v, may overtake task %d, %v", i, later, j, earlier)
				}
			}
		}
	})
}

// countEdges includes those of the joins.
func countEdges(preds []Ref, seen map[Ref]bool) int {
	edges := len(preds)
	for _, pred := range preds {
		if pred.isJoin() && !seen[pred] {
			seen[pred] = true
			edges += countEdges(pred.task.preds, seen)
		}
	}
	return edges
}

func TestEdgesDoNotGrowWithTheViewsThatOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	span := func(from, to int) box.Box { return rectangle(0, 1, from, to) }
	// Each pattern gives task i of 4n.
	for name, pattern := range map[string]func(i, n int) touch{
		"a window that is read":    func(i, n int) touch { return touch{span(i, i+n), access.Read} },
		"a window that is written": func(i, n int) touch { return touch{span(i, i+n), update} },
		"prefixes":                 func(_, n int) touch { return touch{span(0, 1+random.IntN(16*n)), update} },
		"rows and columns": func(i, n int) touch {
			return []touch{{rectangle(i%n, i%n+1, 0, n), update}, {rectangle(0, n, i%n, i%n+1), update}}[i/n%2]
		},
		"tiles and readers of the whole": func(i, n int) touch {
			return []touch{{span(i%n, i%n+1), update}, {span(0, n), access.Read}}[i/n%2]
		},
		"tiles between readers of the whole": func(i, n int) touch {
			return []touch{{span(i/2%n, i/2%n+1), update}, {span(0, n), access.Read}}[i%2]
		},
		"tiles and readers of prefixes": func(i, n int) touch {
			return []touch{{span(i%n, i%n+1), update}, {span(0, i%n+1), access.Read}}[i/n%2]
		},
		"tiles and commuters on the whole": func(i, n int) touch {
			return []touch{{span(i%n, i%n+1), access.Read}, {span(0, n), commute}}[i/n%2]
		},
	} {
		var each []int
		for _, n := range []int{301, 3001} {
			touches := make([]touch, 4*n)
			for i := range touches {
				touches[i] = pattern(i, n)
			}
			tasks, seen, edges := submit(DefaultCrowd, touches), map[Ref]bool{}, 0
			for i := range tasks {
				edges += countEdges(tasks[i].preds, seen)
			}
			each = append(each, edges/len(tasks))
		}
		t.Log(name, each)
		if each[1] > 2*each[0]+2 || each[1] > 100 {
			t.Errorf("%s: a task has %d edges, and %d at ten times the size", name, each[0], each[1])
		}
	}
}

func TestAJoinLetsADeviceRunAhead(t *testing.T) {
	const tiles, device, otherDevice = 100, 1, 2
	var touches []touch
	for i := range tiles {
		touches = append(touches, touch{rectangle(0, 1, i, i+1), update})
	}
	whole := touch{rectangle(0, 1, 0, tiles), access.Read}
	tasks := submit(DefaultCrowd, append(touches, whole, whole, whole))
	here, elsewhere, onHost := &tasks[tiles], &tasks[tiles+1], &tasks[tiles+2]
	here.Eager, elsewhere.Eager = true, true
	if here.Link() || elsewhere.Link() || onHost.Link() {
		t.Fatal("a reader is ready before the writers have begun")
	}
	if waiting := slices.Collect(Downstream([]*Task{&tasks[0]})); len(waiting) != 4 {
		t.Errorf("%d tasks are downstream of a writer, want itself and three readers", len(waiting))
	}
	var ready []*Task
	for i := range tiles {
		if len(ready) > 0 {
			t.Fatalf("a reader is released before writer %d is enqueued", i)
		}
		ready = tasks[i].Enqueue(NewStream(device, i%2), 0, ready)
	}
	streams := slices.Compact(slices.Sorted(slices.Values(here.Streams(nil))))
	if len(ready) != 2 || !slices.Equal(streams, []Stream{NewStream(device, 0), NewStream(device, 1)}) {
		t.Fatalf("%d readers are released, behind the streams %v", len(ready), streams)
	}
	if !here.Relink(device) || elsewhere.Relink(otherDevice) {
		t.Fatal("only the reader on the writers' device may go ahead")
	}
	ready = nil
	for i := range tiles {
		if len(ready) > 0 {
			t.Fatalf("a reader is released before writer %d has finished", i)
		}
		ready = tasks[i].Finish(0, ready)
	}
	if len(ready) != 2 || slices.Contains(ready, here) || len(here.Streams(nil)) > 0 {
		t.Errorf("the last writer releases %d readers, and leaves the streams %v", len(ready), here.Streams(nil))
	}
}

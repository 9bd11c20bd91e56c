package conformance

import (
	"slices"

	"pgregory.net/rapid"
)

// program is a random program. It is plain data, which rapid can shrink and print.
// Its indices wrap around, so that it stays valid whatever is cut from it.
type program struct {
	// Shape is every cell's, and Sizes are those of the views.
	Shape []int
	Sizes [][]int
	// Scripts run at the same time, and share only data that they read.
	Scripts []script
	// Shutdown is nil unless the program ends its runtime.
	Shutdown *shutdownPlan
}

// script is what one goroutine does, with groups that share its owned cells.
type script struct {
	Groups int
	Cells  []cellPlan
	Steps  []step
	// Sticky keeps most tasks on one device, whose streams then stay full.
	Sticky bool
	// Abandons leaves a nested script's first group for the end of its task to wait for.
	Abandons bool
	// Inherits has a nested script use the context and the handles of the enclosing task as they are.
	Inherits bool
	// Window is that of the first group, or 0 for the runtime's.
	Window int
}

type cellKind string

const (
	lentCell      cellKind = "lent"
	copiedCell    cellKind = "copied"
	newOwnedCell  cellKind = "new"
	temporaryCell cellKind = "temporary"
	lockedCell    cellKind = "page-locked"
)

type cellPlan struct {
	Kind cellKind
	// Group is the only one to use a cell that is not owned.
	Group, Gap int
	First      uint32
	// Unwritten leaves a new cell or a temporary so.
	Unwritten bool
}

func (p cellPlan) owned() bool { return p.Kind == copiedCell || p.Kind == newOwnedCell }

type op string

const (
	updateOp   op = "update"
	combineOp  op = "combine"
	refillOp   op = "refill"
	commuteOp  op = "commute"
	reduceOp   op = "reduce"
	fillOp     op = "Fill"
	copyOp     op = "Copy"
	prefetchOp op = "Prefetch"
	wontUseOp  op = "WontUse"
	nestOp     op = "nest"
	breakOp    op = "break"
	// misuseOp is an update that is refused.
	misuseOp op = "misuse"

	// These cannot be recorded.
	readOp    op = "Read"
	writeOp   op = "Write"
	renewOp   op = "renew"
	recordOp  op = "Record"
	replayOp  op = "Replay"
	repeatOp  op = "repeat"
	loopOp    op = "ReplayUntil"
	waitOp    op = "Wait"
	cancelOp  op = "cancel"
	salvageOp op = "Salvage"
	// awaitOp waits for one task, which Times counts back to.
	awaitOp op = "Done"
	// abortOp is a request on the shared cells that is cancelled, or fails fast, before its Body starts.
	abortOp op = "abort"
)

type step struct {
	Op          op
	Group, Size int
	// A and B are read, and C is written.
	A, B, C pick
	K       uint32
	Place   int
	Urgent  bool
	// After, if positive, counts back to an explicit predecessor.
	After int
	// Behind follows that for order alone.
	Behind bool
	// Times is for a run of commuting or reducing tasks, or of replays.
	Times int
	Body  []step
	Inner *script
}

type pick struct {
	Cell   int
	Corner corner
}

// below draws any number from 0 to n-1 as often as any other, which rapid's ranges do not. It shrinks to 0.
func below(t *rapid.T, n int, label string) int {
	return int(rapid.Uint32().Draw(t, label)*2654435761>>12) % n
}

func oneOf[T any](t *rapid.T, choices []T, label string) T {
	return choices[below(t, len(choices), label)]
}

// programs draws from shapes. A script has up to about steps.
func programs(shapes [][]int, steps int) *rapid.Generator[program] {
	return rapid.Custom(func(t *rapid.T) program {
		p := program{Shape: oneOf(t, shapes, "shape")}
		p.Sizes = [][]int{p.Shape}
		for range below(t, 4, "sizes") {
			size := slices.Clone(p.Shape)
			for dim, n := range size {
				size[dim] = max(1, n*(3-below(t, 3, "thirds"))/3)
			}
			p.Sizes = append(p.Sizes, size)
		}
		for range oneOf(t, []int{1, 1, 1, 2, 3}, "scripts") {
			p.Scripts = append(p.Scripts, drawScript(t, steps, 0))
		}
		return p
	})
}

const maxNesting = 2

func drawScript(t *rapid.T, steps, depth int) script {
	s := script{Groups: 1 + below(t, 3, "groups"), Sticky: below(t, 2, "sticky") == 1, Abandons: depth > 0 && below(t, 3, "abandons") == 1}
	s.Inherits = depth > 0 && below(t, 4, "inherits") != 0
	s.Window = oneOf(t, []int{0, 0, 0, 1, 3}, "window")
	fails := below(t, 2, "fails") == 1
	s.Cells = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) cellPlan {
		return cellPlan{
			Kind:  oneOf(t, []cellKind{lentCell, copiedCell, lentCell, newOwnedCell, temporaryCell, lockedCell}, "kind"),
			Group: below(t, s.Groups, "group"), Gap: 3 * below(t, 2, "gap"), First: rapid.Uint32().Draw(t, "first"),
			Unwritten: fails && below(t, 4, "unwritten") == 1,
		}
	}), 1, 9).Draw(t, "cells")
	least := steps * below(t, 5, "length") / 4
	s.Steps = rapid.SliceOfN(stepsOf(mix(fails, depth, false), fails, depth), least, least+steps/4+1).Draw(t, "steps")
	return s
}

// mix lists each operation as often as it should be drawn.
func mix(fails bool, depth int, recorded bool) (ops []op) {
	add := func(times int, some ...op) { ops = append(ops, slices.Repeat(some, times)...) }
	add(22, updateOp, combineOp)
	add(12, refillOp)
	add(4, commuteOp, reduceOp, fillOp, copyOp)
	add(2, prefetchOp, wontUseOp)
	if depth < maxNesting {
		add(2, nestOp)
	}
	if fails {
		add(1, breakOp, misuseOp)
	}
	if recorded {
		return ops
	}
	add(2, readOp, writeOp, waitOp, recordOp, repeatOp, loopOp, awaitOp)
	add(1, renewOp)
	if fails { // an old recording may name data that is gone
		add(1, cancelOp, replayOp)
		add(2, abortOp, salvageOp)
	}
	return ops
}

func stepsOf(ops []op, fails bool, depth int) *rapid.Generator[step] {
	return rapid.Custom(func(t *rapid.T) step {
		s := step{
			Op: oneOf(t, ops, "op"), Group: below(t, 6, "group"), Size: below(t, 12, "size"), A: drawPick(t), B: drawPick(t), C: drawPick(t),
			K: uint32(below(t, 1<<20, "k")), Place: below(t, 1000, "place"), Urgent: below(t, 8, "urgent") == 1,
			After: max(0, below(t, 32, "after")-25), Behind: below(t, 2, "behind") == 1, Times: 1 + below(t, 6, "times"),
		}
		switch s.Op {
		case recordOp:
			s.Body = rapid.SliceOfN(stepsOf(mix(fails, maxNesting, true), fails, depth), 4*below(t, 4, "length"), 24).Draw(t, "body")
		case repeatOp, loopOp:
			s.Body = rapid.SliceOfN(stepsOf(mix(fails, maxNesting, true), fails, depth), 2, 6).Draw(t, "body")
		case abortOp:
			s.Body = rapid.SliceOfN(stepsOf(mix(false, maxNesting, true), false, depth), 1, 4).Draw(t, "body")
		case nestOp:
			s.Inner = new(drawScript(t, 8, depth+1))
		default:
		}
		return s
	})
}

func drawPick(t *rapid.T) pick {
	n := below(t, 27*60, "pick")
	return pick{n % 60, corner{n / 60 % 3, n / 180 % 3, n / 540}}
}

// Package scratch makes the short lists that one goroutine rewrites for every task.
//
// Go packs small objects together, so a list that grew from nil would share its cache line with whatever was allocated
// beside it. If another core reads that for every task, the line moves twice a task, which adds a quarter to an empty one.
package scratch

// apart is two cache lines, because Intel's processors fetch them in pairs.
const apart = 128

type padded[T any] struct {
	_     [apart]byte
	items [8]T
	_     [apart]byte
}

// List returns an empty list that shares no cache line. By the time that it outgrows its storage, it fills lines of its own.
func List[T any]() []T { return new(padded[T]).items[:0] }

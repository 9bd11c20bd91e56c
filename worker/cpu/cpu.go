// Package cpu implements codelets as Go functions. A program that imports no
// other back end is a static, pure Go binary.
package cpu

import (
	"context"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// Func implements a codelet with a function that computes. It occupies one of
// the runtime's CPU workers while it runs.
//
// The context is the group's, and is also cancelled when the runtime closes. A
// group opened with it is nested in the task. An error or a panic fails the task.
func Func[A any](run func(context.Context, A) error) codelet.Impl[A] {
	return codelet.Definition[A](spec.FuncImpl(run, false))
}

// Recursive is [Func] for a function that submits its own codelet, which it is given as self.
// Go does not let the initializer of a package variable refer to that variable.
func Recursive[A any](run func(ctx context.Context, self *codelet.Codelet[A], args A) error) codelet.Impl[A] {
	if run == nil {
		return Func[A](nil)
	}
	return codelet.Definition[A](spec.RecursiveImpl(func(ctx context.Context, self *spec.Typed[A], args A) error {
		return run(ctx, (*codelet.Codelet[A])(self), args)
	}))
}

// Blocking is [Func] for a function that mostly waits, for a file or the
// network. It runs beside the CPU workers, and occupies none of them.
//
// Wait cannot return before it does, even past a deadline, so give what may block for ever
// a deadline of its own. While it waits for a group, it does not count against Config.MaxBlocking.
func Blocking[A any](run func(context.Context, A) error) codelet.Impl[A] {
	return codelet.Definition[A](spec.FuncImpl(run, true))
}

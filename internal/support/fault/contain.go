package fault

import (
	"errors"
	"fmt"
	"iter"
)

// Contain calls f, and returns nil unless that panics or calls runtime.Goexit.
//
// Only a goroutine of its own can keep a Goexit from the caller. A coroutine is one that
// borrows the caller's thread, so a locked thread need not sleep and be woken. For the same
// reason it cannot be kept for another call: Go ties it to the thread that was locked, or to none.
func Contain(who string, f func()) (abort *Abort) {
	next, _ := iter.Pull(func(func(struct{}) bool) {
		returned := false
		defer func() {
			if !returned {
				panic(Recovered(who, recover())) // Pull would pass on a Goexit, but a panic takes its place
			}
		}()
		f()
		returned = true
	})
	defer func() { abort, _ = recover().(*Abort) }()
	next()
	return nil
}

var errUnrelated = errors.New("no error wraps this")

// Safe returns a user's error, or a stand-in if errors.Is would abort on it, as on a nil *fs.PathError.
func Safe(err error) error {
	abort := Contain("the error's Is or Unwrap method", func() { _ = errors.Is(err, errUnrelated) })
	if abort == nil {
		return err
	}
	abort.Err = errors.New(fmt.Sprint(err, ", and ", abort))
	return abort
}

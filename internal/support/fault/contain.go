package fault

import (
	"errors"
	"fmt"
	"iter"
)

// Contain calls f, and returns nil unless that panics or calls runtime.Goexit.
//
// f needs a goroutine of its own, or a Goexit would end the caller's. The coroutine of iter.Pull
// runs on the caller's thread, so a locked thread need not sleep and be woken. The coroutine
// cannot be reused for another call, because Go ties it to the thread that was locked, or to none.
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

// Safe returns a user's error, or an Abort if errors.Is would panic on that error, as on a nil *fs.PathError.
func Safe(err error) error {
	abort := Contain("the error's Is or Unwrap method", func() { _ = errors.Is(err, errUnrelated) })
	if abort == nil {
		return err
	}
	abort.Err = errors.New(fmt.Sprint(err, ", and ", abort))
	return abort
}

// Package fault turns what goes wrong in users' code into errors.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Abort is the error for a panic or a call of runtime.Goexit.
type Abort struct {
	Err   error
	Stack string
}

func (a *Abort) Error() string { return a.Err.Error() }

func (a *Abort) Unwrap() error { return a.Err }

// Recovered turns the result of recover into an Abort. who names the function that did not
// return. Call Recovered from the deferred function, while the stack still shows the cause.
func Recovered(who string, value any) *Abort {
	abort := &Abort{Stack: string(debug.Stack())}
	switch v := value.(type) {
	case nil:
		abort.Err = errors.New(who + " called runtime.Goexit")
	case error:
		abort.Err = fmt.Errorf("%s panicked: %w", who, v)
	default:
		abort.Err = fmt.Errorf("%s panicked: %v", who, v)
	}
	return abort
}

// Poison is the byte that checking mode fills each Out with. It makes a NaN of
// every float, and -1 or the maximum of every integer.
const Poison = 0xff

// WroteInput reports a task that changed data which it declared as In.
func WroteInput(data fmt.Stringer) error {
	return fmt.Errorf("it changed data %v, which it declares as In: declare it as InOut", data)
}

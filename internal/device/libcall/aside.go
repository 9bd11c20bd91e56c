package libcall

import (
	goruntime "runtime"

	"github.com/starling-go/starling/internal/support/fault"
)

// Aside runs a user's function on an attached goroutine of its own and waits for it,
// so that neither a panic nor a Goexit reaches the caller.
func (c *Call) Aside(who string, f func() error) error {
	ended := make(chan error, 1)
	go func() {
		var err error
		defer func() { ended <- err }()
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		if err = c.context.Attach(); err != nil {
			return
		}
		defer c.context.Detach()
		returned := false
		defer func() {
			if !returned {
				err = fault.Recovered(who, recover())
			}
		}()
		err = f()
		returned = true
	}()
	return fault.Safe(<-ended)
}

package runtime

import (
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/memory/loan"
	"github.com/starling-go/starling/internal/scheduling/devices"
	"github.com/starling-go/starling/internal/scheduling/placement"
)

// Causes of failure that a program may want to tell apart, with errors.Is.
var (
	// ErrClosed means that the group or its runtime has been closed.
	ErrClosed = devices.ErrClosed
	// ErrNoDevice means that none of the devices allowed can run the codelet.
	ErrNoDevice = placement.ErrNoDevice
	// ErrDeviceLost means that a device has faulted. Its unconfirmed tasks, and
	// the data held only there, are lost with it.
	ErrDeviceLost = device.ErrLost
	// ErrOutOfMemory means that no device allowed has room for a task's data.
	ErrOutOfMemory = device.ErrOutOfMemory
	// ErrOverlap means that a slice for Wrap, Clone, Read or Write overlaps one that is lent, and one of them is written.
	ErrOverlap = loan.ErrOverlap
	// ErrSpoiled means that a task's input was spoiled by a failure in another
	// group, or before the last Wait. Of another group's failure, the error tells only what errors.Is asks.
	ErrSpoiled = engine.ErrSpoiled
	// ErrLimit means that [ReplayUntil] has made all its turns, and none said to stop. The data is sound.
	ErrLimit = engine.ErrLimit
)

// TaskError is why a task failed.
type TaskError struct {
	_ struct{}
	// Codelet and Label name the task. Device is empty if it never reached one.
	Codelet, Label, Device string
	// Err is the cause, which Unwrap returns.
	Err error
	// Stack is the stack trace, if the task panicked.
	Stack string

	nested *engine.Digest
}

// Error names the task, the device and the cause, and includes any stack. If the task
// returned the failures of a nested group, it gives their root causes and then names the task.
func (e *TaskError) Error() string { return failureOf(e).String() }

// failureOf returns nil unless err is itself a *TaskError.
func failureOf(err error) *engine.Failure {
	e, _ := err.(*TaskError) //nolint:errorlint // a wrapper has words of its own
	if e == nil {
		return nil
	}
	return &engine.Failure{Codelet: e.Codelet, Label: e.Label, Device: e.Device, Err: e.Err, Stack: e.Stack, Nested: e.nested}
}

// Unwrap returns the cause.
func (e *TaskError) Unwrap() error { return e.Err }

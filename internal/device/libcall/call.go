// Package libcall holds the insides of cuda.Call and opencl.Call: a stream that is
// handed to a Go function, and what stays with that stream from call to call.
package libcall

import (
	"fmt"
	"reflect"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// Call serves one stream's calls, one at a time, on attached goroutines.
type Call struct {
	context device.Context
	stream  device.Exposed

	workspace workspace
	status    status
	resources []resource

	// Of the call in hand. A Prepare has no group, so its tenant is 0.
	tenant  uint64
	blocks  []Block
	outcome Outcome
	// tables is nil in a Prepare, and stored counts those that the call has asked for.
	tables Tables
	stored int
}

// Block is where one of a task's accesses is.
type Block struct {
	Handle *access.Handle
	Mem    device.Mem
}

// Outcome is what a call leaves to be done once its commands have run.
type Outcome struct {
	// FirstUse says that the call made something that later ones reuse, so its time is not typical.
	FirstUse bool

	outgrown []device.Mem
	// word is where the status arrives, if one was asked for. meaning is what any but 0 stands for.
	word    []byte
	meaning error
}

// New allocates nothing on the device. At most depth calls may lie between End and Collect.
func New(context device.Context, stream device.Exposed, maxAlloc int64, depth int) *Call {
	return &Call{context: context, stream: stream, workspace: workspace{limit: int(maxAlloc)}, status: status{slots: depth}}
}

// Stream returns the stream.
func (c *Call) Stream() device.Exposed { return c.stream }

// SetTenant gives the ID of the group whose call is about to be made.
func (c *Call) SetTenant(tenant uint64) { c.tenant = tenant }

// Bind adds an access to the call that is about to be made.
func (c *Call) Bind(b Block) { c.blocks = append(c.blocks, b) }

// Mem returns the block of an access, of any of package data's types. It panics
// for one that is not the task's, before a library can be given a wrong address.
func (c *Call) Mem(argument any) device.Mem {
	if t := reflect.TypeOf(argument); t != nil {
		if mode, _ := access.Describe(t); mode != 0 {
			handle := access.HandleIn(reflect.ValueOf(argument))
			for _, b := range c.blocks {
				if access.Same(b.Handle, handle) {
					return b.Mem
				}
			}
		}
	}
	panic(fmt.Errorf("%w: the %v is not one of the task's accesses", abi.ErrArgument, reflect.TypeOf(argument)))
}

// End follows every call, however that ended. With report, it sends for the status.
func (c *Call) End(report bool) (outcome Outcome, err error) {
	if report && c.status.asked {
		c.outcome.word, err = c.status.fetch(c.stream)
	}
	outcome = c.outcome
	clear(c.blocks)
	c.blocks, c.outcome = c.blocks[:0], Outcome{}
	c.tenant, c.status.asked = 0, false
	c.tables, c.stored = nil, 0
	return outcome, err
}

// Collect frees what the call outgrew, and returns its status and what that means if it is not 0.
// The call's commands must have run. Any attached goroutine may call it.
func (o *Outcome) Collect(context device.Context) (status int32, meaning error) {
	for _, mem := range o.outgrown {
		context.Free(mem)
	}
	status, meaning = statusIn(o.word), o.meaning
	*o = Outcome{}
	return status, meaning
}

// Close releases all but the stream, which must be idle.
func (c *Call) Close() {
	c.closeResources()
	if c.workspace.mem != 0 {
		c.context.Free(c.workspace.mem)
	}
	c.status.close(c.context)
}

package libcall

import (
	"fmt"
	"reflect"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// Tables stores arrays of addresses on the stream of the call in hand.
type Tables interface {
	// StoreTable enqueues the storing of the addresses of a slice of accesses. Each position has memory of its own.
	// firstUse is as in Outcome.
	StoreTable(position int, accesses reflect.Value) (mem device.Mem, firstUse bool, err error)
}

// SetTables gives the means to store tables for the call that is about to be made.
func (c *Call) SetTables(tables Tables) { c.tables = tables }

// Table returns an array that has, for the commands enqueued from now on, the address of each of a slice of the task's accesses.
func (c *Call) Table(accesses reflect.Value) (device.Mem, error) {
	if mode, _ := access.Describe(accesses.Type().Elem()); mode == 0 || c.tables == nil {
		return 0, fmt.Errorf("%w: the %v is not a slice of the task's accesses", abi.ErrArgument, accesses.Type())
	}
	mem, firstUse, err := c.tables.StoreTable(c.stored, accesses)
	c.stored++
	c.outcome.FirstUse = c.outcome.FirstUse || firstUse
	return mem, err
}

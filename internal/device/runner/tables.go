package runner

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/memory/access"
)

// A slice of accesses goes to a kernel or a library as a table, which is an array of their addresses. The back end's
// Store kernel writes it just before, on the same stream. So a stream's jobs can share the memory, a capture
// can hold the commands, and the host need not know the addresses of OpenCL's buffers.

// table is one argument of a launch. Its uses are arguments.tableUses[first:end].
type table struct{ argument, first, end int }

// tables is what the launcher stores tables with.
type tables struct {
	// kernel is nil until the device's first table.
	kernel device.Kernel
	launch device.Launch
	// span has the kernel's first index and count.
	span [2][8]byte
	// blocks has, for each stream, the memory of a launch's or a call's first table, of its second, and so on.
	blocks [streamCount][]growingBlock
	// listed is the uses of a library function's table.
	listed []int
}

const addressBytes = 8

// bindTable adds a table as the launch's next argument.
func (a *arguments) bindTable(l *launcher, job *Job, name string, accesses reflect.Value) (err error) {
	t := table{argument: len(a.launch.Args), first: len(a.tableUses)}
	a.tableUses, err = l.appendUses(a.tableUses, job, accesses)
	if err != nil {
		return fmt.Errorf("%w: kernel %s: %s: %w", abi.ErrArgument, a.kernel.impl.Name, name, err)
	}
	t.end = len(a.tableUses)
	a.tables = append(a.tables, t)
	return l.buildStore(job)
}

// appendUses appends the use of each element of a slice of accesses.
func (l *launcher) appendUses(uses []int, job *Job, accesses reflect.Value) ([]int, error) {
	s := &l.sequence
	if s.uses == nil {
		s.uses = make(map[access.Identity]int, len(job.Task.Uses))
		for i, use := range slices.Backward(job.Task.Uses) {
			s.uses[use.Ref.Handle.Identity()] = i
		}
	}
	for i := range accesses.Len() {
		use, found := s.uses[access.HandleIn(accesses.Index(i)).Identity()]
		if !found {
			return uses, fmt.Errorf("element %d is not one of the task's accesses", i)
		}
		uses = append(uses, use)
	}
	return uses, nil
}

func (l *launcher) buildStore(job *Job) error {
	d, backend := l.device, job.Kernel.impl.Backend
	if l.tables.kernel != nil {
		return nil
	}
	if backend.Store == nil {
		return errors.New("its back end cannot pass a slice of accesses")
	}
	source, name, err := backend.Store()
	if err != nil {
		return err
	}
	d.kernels.Hold(source) // until the device closes
	found, err := d.kernels.Kernel(source, name, job.Book)
	if err != nil {
		return fmt.Errorf("building the kernel that stores arrays of pointers: %w", err)
	}
	l.tables.kernel = found.Kernel
	return nil
}

// storeTables enqueues the storing of a launch's tables, and points its arguments at them.
func (l *launcher) storeTables(a *arguments, stream int, mems []device.Mem) (err error) {
	for position, t := range a.tables {
		a.launch.Args[t.argument].Mem, err = l.storeTable(stream, position, a.tableUses[t.first:t.end], mems)
		if err != nil {
			return fmt.Errorf("kernel %s: %w", a.kernel.impl.Name, err)
		}
	}
	return nil
}

// storeTable enqueues the storing of some uses' addresses, and returns where they go. That is 0 if there are none.
func (l *launcher) storeTable(stream, position int, uses []int, mems []device.Mem) (device.Mem, error) {
	if len(uses) == 0 {
		return 0, nil
	}
	t := &l.tables
	for position >= len(t.blocks[stream]) {
		t.blocks[stream] = append(t.blocks[stream], growingBlock{})
	}
	block, err := t.blocks[stream][position].atLeast(l.device, addressBytes*len(uses))
	if err != nil {
		return 0, fmt.Errorf("making room for an array of %d pointers: %w", len(uses), err)
	}
	one, params := [3]int{1, 1, 1}, len(t.kernel.Params())
	for first := 0; first < len(uses); {
		args := t.launch.Args[:0]
		args = append(args, device.Arg{Mem: block}, device.Arg{Value: t.span[0][:]}, device.Arg{Value: t.span[1][:]})
		piece := uses[first:min(len(uses), first+params-len(args))]
		for _, use := range piece {
			args = append(args, device.Arg{Mem: mems[use]})
		}
		for len(args) < params {
			args = append(args, device.Arg{})
		}
		binary.LittleEndian.PutUint64(t.span[0][:], uint64(first))
		binary.LittleEndian.PutUint64(t.span[1][:], uint64(len(piece)))
		t.launch = device.Launch{Dims: 1, Range: one, Group: one, Args: args}
		if err := l.streams.all[stream].Launch(t.kernel, &t.launch); err != nil {
			return 0, fmt.Errorf("storing an array of pointers: %w", err)
		}
		first += len(piece)
	}
	return block, nil
}

// StoreTable makes the launcher the libcall.Tables of the function that it is running.
func (l *launcher) StoreTable(position int, accesses reflect.Value) (mem device.Mem, firstUse bool, err error) {
	job, t := l.calling.job, &l.tables
	firstUse = t.kernel == nil
	t.listed, err = l.appendUses(t.listed[:0], job, accesses)
	if err != nil {
		return 0, false, fmt.Errorf("%w: %w", abi.ErrArgument, err)
	}
	if err := l.buildStore(job); err != nil {
		return 0, firstUse, l.device.note(err)
	}
	mem, err = l.storeTable(l.calling.stream, position, t.listed, l.guardedMems(job))
	return mem, firstUse, l.device.note(err)
}

// Package constants gives each launch its own view of a module's __constant__
// variables, although a module has one copy of them and runs on several streams.
//
// The host knows what each variable will hold once all that is enqueued has run.
// A launch that wants just that costs nothing. One that wants something else
// enqueues a copy on its own stream, and two rules make that safe:
//
//   - The copy waits for every stream that has launched the module since the last copy.
//   - Before a stream next launches or copies, it waits for the last copy.
//
// So copies happen one after another, and each launch falls between the copy
// that it needs and the next. A stream only ever waits for what was enqueued
// earlier, so none can wait for ever. A module for each stream would avoid the
// waits, but would split the program's __device__ variables too.
package constants

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
)

// Module is what a Bank needs of a loaded program.
type Module interface {
	Address(symbol string) (device.Mem, error)
	AllocStaging(bytes int) (memory []byte, free func(), err error)
}

// Bank is the constant memory of one module. One goroutine at a time may use
// it, and the streams that it has seen must outlive its last launch.
type Bank struct {
	module   Module
	declared []compile.Constant
	// named holds the variables that launches have named, by each spelling. used has each once.
	named map[string]*variable
	used  []*variable

	users []user
	// copied is the end of the last copy, or nil before the first.
	copied  device.Event
	staging staging
}

// user is a stream that has launched the module.
type user struct {
	stream device.Stream
	// launched says that the stream has launched the module since the last copy, and so has waited for that copy.
	launched bool
}

// NewBank returns nil, which is a valid Bank, for a module that has no constants.
func NewBank(module Module, declared []compile.Constant) *Bank {
	if len(declared) == 0 {
		return nil
	}
	return &Bank{module: module, declared: declared, named: map[string]*variable{}, staging: staging{module: module}}
}

// Prepare makes the next launch on a stream see these symbols, and the initial
// value of every other. It keeps nothing of them.
func (b *Bank) Prepare(stream device.Stream, symbols []device.Symbol) error {
	if b == nil {
		if len(symbols) > 0 {
			return unknown(symbols[0].Name, nil)
		}
		return nil
	}
	defer b.clearRequests()
	for _, symbol := range symbols {
		if err := b.request(stream, symbol); err != nil {
			return err
		}
	}
	current := b.user(stream)
	if !current.launched && b.copied != nil {
		if err := stream.Await(b.copied); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(b.used, (*variable).mustChange) {
		if err := b.change(stream); err != nil {
			return err
		}
	}
	current.launched = true
	return nil
}

func (b *Bank) clearRequests() {
	for _, v := range b.used {
		v.wanted = nil
	}
}

func (b *Bank) user(stream device.Stream) *user {
	for i := range b.users {
		if b.users[i].stream == stream {
			return &b.users[i]
		}
	}
	b.users = append(b.users, user{stream: stream})
	return &b.users[len(b.users)-1]
}

func (b *Bank) change(stream device.Stream) error {
	for _, other := range b.users {
		if other.launched && other.stream != stream {
			if err := orderAfter(other.stream, stream); err != nil {
				return err
			}
		}
	}
	var failure error
	for _, v := range b.used {
		if failure == nil && v.mustChange() {
			failure = b.upload(stream, v)
		}
	}
	// The copies that came before a failure will still happen.
	copied, err := stream.Record()
	if err != nil {
		return cmp.Or(failure, err)
	}
	if b.copied != nil {
		b.copied.Release()
	}
	b.copied = copied
	for i := range b.users {
		b.users[i].launched = false
	}
	return failure
}

func orderAfter(first, then device.Stream) error {
	event, err := first.Record()
	if err != nil {
		return err
	}
	defer event.Release()
	return then.Await(event)
}

func (b *Bank) upload(stream device.Stream, v *variable) error {
	staged, err := b.staging.take(stream, len(v.initial))
	if err != nil {
		return err
	}
	n := copy(staged, v.wanted)
	copy(staged[n:], v.initial[n:])
	if err := stream.Upload(v.address, 0, staged); err != nil {
		return err
	}
	copy(v.current, staged)
	v.changed = !bytes.Equal(v.current, v.initial)
	return nil
}

// Close frees the staging memory, once no copy reads it.
func (b *Bank) Close() {
	if b == nil {
		return
	}
	if b.copied != nil {
		_ = b.copied.Wait() // on a lost device nothing runs
		b.copied.Release()
	}
	b.staging.close()
}

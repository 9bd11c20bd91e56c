package runner

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/libcall"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// warmUpStream is the index of a stream that runs no job. A library is prepared there
// first, so that the launcher need not wait while it loads, or fails to.
const warmUpStream = streamCount

// warmUp is the build of a library function: it prepares every stream that such a function may get.
func (d *Device) warmUp(library *spec.Library) error {
	if d.info.RefusesFuncs != "" {
		return errors.New(d.info.RefusesFuncs)
	}
	s := &d.launcher.streams
	err := d.prepare(library, warmUpStream, &s.warmingUp)
	for stream := 0; stream < baseStreams && err == nil && library.Prepare != nil; stream++ {
		err = d.prepare(library, stream, &s.enqueuing)
	}
	return err
}

// prepare holds the stream's lock while it enqueues, but not while the commands run.
func (d *Device) prepare(library *spec.Library, stream int, lock *sync.Mutex) error {
	lock.Lock()
	end, outcome, err := d.enqueuePreparation(library, stream)
	lock.Unlock()
	if end != nil {
		err = cmp.Or(d.await(end), err)
		end.Release()
	}
	_, _ = outcome.Collect(d.context) // no status was sent for
	return err
}

func (d *Device) enqueuePreparation(library *spec.Library, stream int) (end device.Event, outcome libcall.Outcome, err error) {
	s := &d.launcher.streams
	if err := s.open(d, stream); err != nil {
		return nil, outcome, err
	}
	if _, exposed := s.all[stream].(device.Exposed); !exposed {
		return nil, outcome, errors.New("its back end cannot hand a stream to a function")
	}
	if library.Prepare == nil {
		return nil, outcome, nil
	}
	call := s.call(d, stream)
	if err = call.Aside("the function", func() error { return library.Prepare(call) }); err != nil {
		err = fmt.Errorf("in Prepare: %w", err)
	}
	outcome, _ = call.End(false) // only a report can fail
	end, failed := call.Stream().Record()
	if failed != nil {
		d.lose(failed)
		return nil, outcome, d.Lost()
	}
	return end, outcome, err
}

package driver

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
)

// These tests need what the device seam hides. Package opencl tests the rest.

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openPoCL(t *testing.T) Context {
	t.Helper()
	devices, err := Devices()
	at := slices.IndexFunc(devices, func(d *Device) bool { return d.Platform == PoCL })
	if at < 0 {
		testenv.PoCL.Missing(t, errors.Join(err, errors.New("no PoCL device")))
	}
	c, err := devices[at].NewContext()
	ok(t, err)
	t.Cleanup(c.Release)
	return c
}

// userEvent returns an event that stays pending until end is called.
func userEvent(t *testing.T, c Context) (e Event, end func(status)) {
	t.Helper()
	library, err := clib.Open(loaderNames()...)
	ok(t, err)
	e = Event{c.sibling(library.Lookup("clCreateUserEvent").Call(c.id, 0))}
	t.Cleanup(e.Release)
	return e, func(outcome status) {
		ok(t, e.callByValue(library.Lookup("clSetUserEventStatus"), e.id, uintptr(outcome)).err("clSetUserEventStatus"))
	}
}

func TestBarrierHoldsLaterCommands(t *testing.T) {
	context := openPoCL(t)
	queue, err := context.NewQueue(true)
	ok(t, err)
	defer queue.Release()
	gate, end := userEvent(t, context)
	ok(t, queue.Barrier(gate))
	marker, err := queue.Marker()
	ok(t, err)
	defer marker.Release()
	ok(t, queue.Flush())
	if done, err := marker.Done(); done || err != nil {
		t.Errorf("behind the barrier, Done gives %v, %v", done, err)
	}
	end(success)
	ok(t, marker.Wait())
}

// Nothing is queued behind the event, because PoCL 3.1 aborts when it passes a failure on to a barrier.
func TestFailedEventLosesTheDevice(t *testing.T) {
	event, end := userEvent(t, openPoCL(t))
	end(outOfResources)
	done, polled := event.Done()
	_, timed := event.Elapsed()
	for call, err := range map[string]error{"Done": polled, "Wait": event.Wait(), "Elapsed": timed} {
		if !done || !errors.Is(err, device.ErrLost) || !strings.Contains(err.Error(), "CL_OUT_OF_RESOURCES") {
			t.Errorf("%s gives %v (done: %v), want ErrLost and its cause", call, err, done)
		}
	}
}

func TestUnknownOptionIsToldFromABadProgram(t *testing.T) {
	context := openPoCL(t)
	program, err := context.NewProgram("__kernel void k(void) {}")
	ok(t, err)
	defer program.Release()
	if err := program.Build("-no-such-option"); !errors.Is(err, ErrBuildOptions) {
		t.Errorf("got %v, want ErrBuildOptions", err)
	}
}

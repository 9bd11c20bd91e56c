// Package codelettest tests codelets, also on a machine that has no GPU.
//
// A runtime passes over an implementation that its machine cannot use, so a broken kernel goes unnoticed there.
// [Build] and [Compare] look at each implementation on its own. What they have to skip, they log and return.
// A test that must miss nothing fails if that list is not empty.
package codelettest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/runtime"
)

// report tells a test what became of each implementation of a codelet.
type report struct {
	tb      testing.TB
	codelet string
	skipped []string
}

// note records the outcome of checking a subject, which is nil if it passed. It reports whether the check was skipped.
func (r *report) note(subject string, err error) (skipped bool) {
	r.tb.Helper()
	if err == nil {
		return false
	}
	line := fmt.Sprintf("codelet %q: %s: %v", r.codelet, subject, err)
	if !isSkip(err) && !errors.Is(err, toolkit.ErrMissing) && !errors.Is(err, errors.ErrUnsupported) {
		r.tb.Error(line)
		return false
	}
	if !slices.Contains(r.skipped, line) {
		r.tb.Log("skipped: " + line)
		r.skipped = append(r.skipped, line)
	}
	return true
}

// skipf says why something cannot be checked here.
func skipf(format string, args ...any) error {
	return device.UncheckedError(fmt.Sprintf(format, args...))
}

func isSkip(err error) bool {
	_, is := errors.AsType[device.UncheckedError](err)
	return is
}

// nameOf names a device implementation. Its position tells it from another of that name.
func nameOf(c *spec.Codelet, impl *spec.Kernel) string {
	name := impl.Backend.Name + " kernel " + impl.Name
	if impl.Library != nil {
		name = impl.Backend.Name + ".Func"
	}
	namesakes := slices.DeleteFunc(slices.Clone(c.Kernels), func(k *spec.Kernel) bool { return k.Backend != impl.Backend || k.Name != impl.Name })
	return numbered(name, slices.Index(namesakes, impl), len(namesakes))
}

func numbered(name string, index, count int) string {
	if count == 1 {
		return name
	}
	return fmt.Sprintf("%s #%d", name, index+1)
}

// place is a device, and its name in a runtime.
type place struct {
	name string
	device.Device
}

// placesOf returns one device of each model that a back end has.
func placesOf(backend *device.Backend) ([]place, error) {
	all, err := backend.Devices()
	if err != nil {
		return nil, skipf("%v", err)
	}
	var places []place
	for i, d := range all {
		if !slices.ContainsFunc(places, func(p place) bool { return p.Info().Model == d.Info().Model }) {
			places = append(places, place{backend.Name + strconv.Itoa(i), d})
		}
	}
	return places, nil
}

// refusal returns why the device runs no implementation of this kind, or nil.
func (p place) refusal(impl *spec.Kernel) error {
	if why := p.Info().RefusesFuncs; why != "" && impl.Library != nil {
		return skipf("%s", why)
	}
	return nil
}

// alone returns a codelet that has only one of another's implementations, which is fn unless that is nil.
func alone[A any](name string, fn *spec.Func, impl *spec.Kernel) *codelet.Codelet[A] {
	var kernels []*spec.Kernel
	if fn == nil {
		kernels = append(kernels, impl)
	}
	return codelet.New(name, codelet.Definition[A](spec.TranslatedImpl[A](fn, kernels, nil)))
}

// withRuntime calls use with a runtime that checks its tasks. It keeps nothing in the user's cache.
func withRuntime(use func(*runtime.Runtime) error) error {
	rt, err := runtime.New(runtime.Config{Check: true, CacheDir: runtime.NoCache})
	if err != nil {
		return err
	}
	err = use(rt)
	return errors.Join(err, rt.Close())
}

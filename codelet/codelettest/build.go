package codelettest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"unsafe" // a launch hook takes untyped arguments below the public API

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/support/fault"
	"github.com/starling-go/starling/runtime"
)

// Build builds every implementation of c, and checks its kernel's parameters against A. It runs no task.
// Each problem fails the test. It returns a line for each check that it had to skip.
//
// CUDA needs only its compilers. With no card, a kernel is built for its Options.Target, or else for sm_90.
// OpenCL needs any one driver, such as PoCL.
//
// Each sample is checked as a task would be: its values and lengths, and the range, groups, shared memory and symbols of each launch.
// With no sample, only types are checked, and a launch hook is called with the zero A.
func Build[A any](tb testing.TB, c *codelet.Codelet[A], samples ...A) (skipped []string) {
	tb.Helper()
	if err := c.Err(); err != nil {
		tb.Error(err)
		return nil
	}
	definition := (*spec.Typed[A])(c).Codelet()
	r := report{tb: tb, codelet: c.Name()}
	for _, impl := range definition.Kernels {
		name := nameOf(definition, impl)
		check := func(with compiler) error { return checkKernel(with, impl, definition.Signature, samples) }
		places, err := placesOf(impl.Backend)
		if err != nil && impl.Backend.BuildDry != nil && impl.Library == nil {
			err = check(impl.Backend.BuildDry)
		}
		r.note(name, err)
		for _, p := range places {
			if impl.Library != nil {
				err = prepareFunc(tb.Context(), alone[A](c.Name(), nil, impl), impl, p)
			} else {
				err = onDevice(p, check)
			}
			r.note(name+" on "+p.name, err)
		}
	}
	return r.skipped
}

func prepareFunc(ctx context.Context, c codelet.Any, impl *spec.Kernel, p place) error {
	if err := p.refusal(impl); err != nil {
		return err
	}
	return withRuntime(func(rt *runtime.Runtime) error { return rt.Prepare(ctx, c, runtime.On(p.name)) })
}

func checkKernel[A any](build compiler, impl *spec.Kernel, signature *spec.Signature, samples []A) error {
	if t, is := impl.Source.(*gokernel.Translation); is {
		err := checkTranslation(build, t, &t.Device, t.DeviceSource)
		if err == nil && t.HasAliased() {
			err = checkTranslation(build, t, &t.Aliased, t.AliasedSource)
		}
		return err
	}
	built, err := build(impl.Source)
	if err != nil {
		return err
	}
	if len(samples) == 0 {
		return cmp.Or(checkWithoutSample[A](built, impl, signature), built.Caveat)
	}
	open := built.Caveat
	for i, sample := range samples {
		if _, err := checkSample(built, impl, signature, sample); isSkip(err) {
			open = errors.Join(open, fmt.Errorf("sample %d: %w", i+1, err))
		} else if err != nil {
			return fmt.Errorf("sample %d: %w", i+1, err)
		}
	}
	return open
}

func checkSample[A any](built device.DryProgram, impl *spec.Kernel, signature *spec.Signature, sample A) ([]runner.Passed, error) {
	answers, err := ask(impl, &sample)
	if err != nil {
		return nil, err
	}
	return runner.CheckTask(impl, signature, unsafe.Pointer(&sample), answers, built.Kernel)
}

// checkWithoutSample gives a hook the zero A. That is enough for most, because they pass the same types whatever the values.
func checkWithoutSample[A any](built device.DryProgram, impl *spec.Kernel, signature *spec.Signature) error {
	if _, err := built.Kernel(impl.Name); err != nil {
		return err
	}
	answers, err := ask(impl, new(A))
	if impl.Hook != nil && (err != nil || !isComplete(answers)) {
		return skipf("its arguments are not checked, because its launch hook needs real ones: give Build a sample")
	}
	return runner.CheckArguments(impl, signature, answers, built.Kernel)
}

// isComplete reports whether a hook has described a launch. It may have returned early, or made an image of no data.
func isComplete(answers *spec.Launch) bool {
	for _, launch := range append([]spec.Launch{*answers}, answers.Later...) {
		for _, arg := range launch.Args {
			if special, is := spec.OpenSpecial(arg); is && special.Err != nil {
				return false
			}
		}
	}
	return !reflect.ValueOf(*answers).IsZero()
}

// ask returns what a kernel's launch hook says, which is nothing if it has none.
func ask[A any](impl *spec.Kernel, args *A) (*spec.Launch, error) {
	answers := new(spec.OpaqueLaunch)
	if impl.Hook != nil {
		if abort := fault.Contain("the launch hook", func() { impl.Hook(unsafe.Pointer(args), answers) }); abort != nil {
			return nil, abort
		}
	}
	return answers.Open(), nil
}

func checkTranslation(build compiler, t *gokernel.Translation, code *gokernel.Program, makeSource func() (device.Source, error)) error {
	source, err := makeSource()
	if err != nil {
		return err
	}
	built, err := build(source)
	if err != nil {
		return err
	}
	for _, launch := range code.Launches {
		entry, err := built.Kernel(launch.Entry)
		if err == nil {
			err = t.CheckParams(code, launch.Entry, entry.Params())
		}
		if err != nil {
			return err
		}
	}
	return built.Caveat
}

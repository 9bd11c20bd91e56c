package pipeline

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/abi"
	"github.com/starling-go/starling/internal/access"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernelcache"
	"github.com/starling-go/starling/internal/spec"
	"github.com/starling-go/starling/internal/tally"
)

// Kernel is a codelet's implementation, built for one device. It remembers
// which arguments fit, so that checking them costs a task nothing.
type Kernel struct {
	impl      *spec.Kernel
	signature *spec.Signature
	compiled  device.Kernel // nil for a library function
	device    string
	log       string
	// fields and regrouped say how the fields fit, under the default range and under a hook's.
	fields, regrouped verdict

	// The launcher's: the last of a hook's lists that fitted.
	fitted        []abi.Argument
	fittedTypes   []reflect.Type
	fittedRegroup bool
	// overrun is the launcher's too.
	overrun overrun
}

type verdict struct {
	err error
	// warnings are cleared once they have been given. After newKernel they are the launcher's.
	warnings []string
}

// Build returns an implementation's kernel. It blocks while the program builds,
// which holds up no job, and reports whether this call had to do that.
func (d *Device) Build(impl *spec.Kernel, signature *spec.Signature, book *tally.Book) (k *Kernel, compiled bool, err error) {
	d.attached(func() {
		if err = d.Lost(); err != nil {
			return
		}
		if impl.Library != nil {
			if err = d.note(d.warmUp(impl.Library)); err == nil {
				k = &Kernel{impl: impl, signature: signature, device: d.settings.Name}
			}
			return
		}
		var found kernelcache.Found
		found, err = d.kernels.Kernel(impl.Source, impl.Name, book)
		if compiled = found.Compiled; d.note(err) == nil {
			k = d.newKernel(impl, signature, found.Kernel, found.Log, book)
		}
	})
	return k, compiled, err
}

func (d *Device) newKernel(impl *spec.Kernel, signature *spec.Signature, compiled device.Kernel, log string, book *tally.Book) *Kernel {
	k := &Kernel{impl: impl, signature: signature, compiled: compiled, device: d.settings.Name, log: log}
	fields := make([]abi.Argument, len(signature.Fields))
	for i, field := range signature.Fields {
		fields[i] = argument(field.Type, field.Mode)
		fields[i].Name, fields[i].Field = "field "+field.Path, field.Path
	}
	k.fields, k.regrouped = k.check(fields, false), k.check(fields, true)
	if impl.Hook == nil {
		_ = k.announce(&k.fields, book) // Err tells
	}
	return k
}

func argument(t reflect.Type, mode access.Mode) abi.Argument {
	if mode == 0 {
		return abi.Argument{Type: t}
	}
	return abi.Argument{Kind: abi.Pointer, Type: t, Writes: mode != access.Read}
}

func (k *Kernel) check(args []abi.Argument, regroup bool) (v verdict) {
	v.warnings, v.err = abi.Check(k.impl.Name, k.compiled.Params(), args, regroup)
	return v
}

func (k *Kernel) announce(v *verdict, book *tally.Book) error {
	for _, warning := range v.warnings {
		book.Warn("on " + k.device + ", " + warning)
	}
	v.warnings = nil
	return v.err
}

// Err returns the reason why no task can launch the kernel, if that is known
// without asking a hook.
func (k *Kernel) Err() error {
	if k.impl.Hook != nil {
		return nil
	}
	return k.fields.err
}

// Report describes the kernel and its build.
func (k *Kernel) Report() kernel.Report {
	if k.impl.Library != nil {
		return kernel.Report{Device: k.device}
	}
	info := k.compiled.Info()
	info.Params = slices.Clone(info.Params)
	return kernel.Report{Device: k.device, Log: k.log, Kernels: []kernel.Info{info}}
}

func (k *Kernel) checkFields(regroup bool, book *tally.Book) error {
	if regroup {
		return k.announce(&k.regrouped, book)
	}
	return k.announce(&k.fields, book)
}

// checkList checks a hook's arguments, and describes them.
func (k *Kernel) checkList(list []any, regroup bool, book *tally.Book) ([]abi.Argument, error) {
	if k.fitsAsBefore(list, regroup) {
		return k.fitted, nil
	}
	args, types := make([]abi.Argument, len(list)), make([]reflect.Type, len(list))
	for i, item := range list {
		var err error
		args[i], err = describe(item)
		args[i].Name, types[i] = fmt.Sprintf("the hook's argument %d", i+1), reflect.TypeOf(item)
		if err != nil {
			return nil, fmt.Errorf("%w: kernel %s: %s: %w", abi.ErrArgument, k.impl.Name, args[i].Name, err)
		}
	}
	v := k.check(args, regroup)
	if err := k.announce(&v, book); err != nil {
		return nil, err
	}
	k.fitted, k.fittedTypes, k.fittedRegroup = args, types, regroup
	return args, nil
}

func (k *Kernel) fitsAsBefore(list []any, regroup bool) bool {
	if k.fitted == nil || regroup != k.fittedRegroup || len(list) != len(k.fitted) {
		return false
	}
	for i, item := range list {
		if reflect.TypeOf(item) != k.fittedTypes[i] {
			return false
		}
		if before := k.fitted[i]; before.Kind != abi.Value && before.Kind != abi.Pointer {
			now, err := describe(item) // its type says too little
			if now.Name = before.Name; now != before || err != nil {
				return false
			}
		}
	}
	return true
}

func describe(item any) (abi.Argument, error) {
	t := reflect.TypeOf(item)
	if t == nil {
		return abi.Argument{}, errors.New("it is nil")
	}
	if mode, elem := access.Describe(t); mode != 0 {
		return argument(elem, mode), nil
	}
	if t.Kind() != reflect.Struct {
		return argument(t, 0), nil
	}
	special, isSpecial := spec.OpenSpecial(item)
	switch {
	case !isSpecial:
		return argument(t, 0), nil
	case special.Detail == nil && special.Err == nil:
		return abi.Argument{}, fmt.Errorf("it is the zero %v", t)
	}
	return special.Argument, special.Err
}

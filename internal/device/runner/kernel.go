package runner

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/kernelcache"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/observation/tally"
)

// Kernel is a codelet's implementation, built for one device. It remembers
// which arguments fit, so that checking them costs a task nothing.
type Kernel struct {
	impl      *spec.Kernel
	signature *spec.Signature
	// compiled is nil for a library function, and for a kernel that was written in Go, which has translated instead.
	compiled   device.Kernel
	translated *translated
	device     string
	log        string
	// fields and regrouped say how the fields fit, under the default range and under a hook's.
	fields, regrouped argumentCheck

	// alignment is what the kernel needs of a packed view, or 0 if that is not known.
	alignment int

	// inputs decides which Ins are guarded.
	inputs inputWatch

	// fitted is the last of a hook's lists that fitted. Only the launcher uses these fields.
	fitted        argumentCheck
	fittedTypes   []reflect.Type
	fittedRegroup bool
	overrun       overrun
	// siblings are the program's other kernels that the hook has launched, by name. adopted marks one that is under the first's guard.
	siblings map[string]*Kernel
	adopted  bool
}

// argumentCheck is how a list of arguments fits the kernel.
type argumentCheck struct {
	args       []abi.Argument
	conditions []abi.Condition
	// suspects are the positions of the Ins that the kernel is not known to leave alone.
	suspects []int
	examined bool // whether suspects has been filled in
	err      error
}

// Build returns an implementation's kernel. It blocks while the program builds,
// which holds up no job, and reports whether this call had to do that.
func (d *Device) Build(impl *spec.Kernel, signature *spec.Signature, book *tally.Book) (k *Kernel, compiled bool, err error) {
	d.attached(func() {
		if err = d.Lost(); err != nil {
			return
		}
		if impl.Translated { // it cannot write an In, so it needs no guard
			k, compiled, err = d.buildTranslated(impl, signature, book)
			return
		}
		if impl.Library != nil {
			if err = d.note(d.warmUp(impl.Library)); err == nil {
				k = &Kernel{impl: impl, signature: signature, device: d.settings.Name}
			}
		} else {
			var found kernelcache.Found
			found, err = d.kernels.Kernel(impl.Source, impl.Name, book)
			compiled = found.Compiled
			if d.note(err) == nil {
				k = d.newKernel(impl, signature, found.Kernel, found.Log)
			}
		}
		if err == nil {
			err = d.note(d.prepareGuard(k, book))
		}
		if err != nil {
			k = nil
		}
	})
	return k, compiled, err
}

func (d *Device) newKernel(impl *spec.Kernel, signature *spec.Signature, compiled device.Kernel, log string) *Kernel {
	k := &Kernel{impl: impl, signature: signature, compiled: compiled, device: d.settings.Name, log: log}
	if narrow, is := compiled.(device.Narrow); is && !d.settings.Check {
		k.alignment = narrow.Alignment()
	}
	fields := make([]abi.Argument, len(signature.Fields))
	for i, field := range signature.Fields {
		fields[i] = spec.Argument(field.Type, field.Mode)
		fields[i].Name, fields[i].Field = "field "+field.Path, field.Path
		fields[i].Hooked = impl.Hook != nil
	}
	k.fields, k.regrouped = k.check(fields, false), k.check(fields, true)
	return k
}

func (k *Kernel) check(args []abi.Argument, regroup bool) argumentCheck {
	v := argumentCheck{args: args}
	v.conditions, v.err = abi.Check(k.impl.Name, k.compiled.Params(), args, regroup)
	return v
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
	report := kernel.Report{Device: k.device, Log: k.log}
	if k.translated == nil {
		report.Kernels = append(report.Kernels, infoOf(k.compiled))
		return report
	}
	for i := range k.translated.usual.entries {
		report.Kernels = append(report.Kernels, infoOf(k.translated.usual.entries[i].kernel))
	}
	return report
}

func infoOf(compiled device.Kernel) kernel.Info {
	info := compiled.Info()
	info.Params = slices.Clone(info.Params)
	return info
}

func (k *Kernel) checkFields(regroup bool) *argumentCheck {
	if regroup {
		return &k.regrouped
	}
	return &k.fields
}

// checkList checks a hook's arguments, and describes them.
func (d *Device) checkList(k *Kernel, list []any, regroup bool, book *tally.Book) (*argumentCheck, error) {
	if k.fitsAsBefore(list, regroup) {
		return &k.fitted, nil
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
	if v.err != nil {
		return nil, v.err
	}
	if err := d.findSuspects(k, &v, book); err != nil {
		return nil, err
	}
	k.fitted = v
	k.fittedTypes, k.fittedRegroup = types, regroup
	return &k.fitted, nil
}

func (k *Kernel) fitsAsBefore(list []any, regroup bool) bool {
	if k.fittedTypes == nil || regroup != k.fittedRegroup || len(list) != len(k.fittedTypes) {
		return false
	}
	for i, item := range list {
		if reflect.TypeOf(item) != k.fittedTypes[i] {
			return false
		}
		if before := k.fitted.args[i]; isSpecial(before) {
			now, err := describe(item) // its type says too little
			now.Name = before.Name
			if now != before || err != nil {
				return false
			}
		}
	}
	return true
}

func isSpecial(a abi.Argument) bool {
	return a.Kind != abi.Value && a.Kind != abi.Pointer || a.Stored != nil
}

func describe(item any) (abi.Argument, error) {
	t := reflect.TypeOf(item)
	if t == nil {
		return abi.Argument{Kind: abi.Pointer, Null: true}, nil
	}
	if mode, elem := access.Describe(t); mode != 0 {
		return spec.Argument(elem, mode), nil
	}
	if t.Kind() != reflect.Struct {
		return spec.Argument(t, 0), nil
	}
	special, sealed := spec.OpenSpecial(item)
	switch {
	case !sealed:
		return spec.Argument(t, 0), nil
	case special.Detail == nil && special.Argument.Stored == nil && special.Err == nil:
		return abi.Argument{}, fmt.Errorf("it is the zero %v", t)
	}
	return special.Argument, special.Err
}

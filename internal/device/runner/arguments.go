package runner

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
)

// arguments turns a job into a launch, reusing its storage from job to job.
type arguments struct {
	answers spec.OpaqueLaunch
	// asked says that a hook has filled in answers, perhaps one that panicked, so that they need a reset.
	asked  bool
	launch device.Launch
	values []uint64 // copies of a hook's values, aligned for any of them
	// suspects are the positions of the launch's Ins that the kernel may write.
	suspects []int
	// uses has, for each argument, the first of the task's uses that names its data, or noUse.
	uses []int
}

const noUse = -1

// ask runs the job's launch hook, if it has one.
func (a *arguments) ask(job *Job) {
	if hook := job.Kernel.impl.Hook; hook != nil {
		a.answers.Open().Reset()
		a.asked = true
		hook(job.Task.Args, &a.answers)
	} else if answers := a.answers.Open(); a.asked {
		answers.Reset()
		a.asked = false
	} else {
		answers.Range = answers.Range[:0]
	}
}

// bind returns the launch, or nil for an empty range. Its buffers have no Mem yet.
func (a *arguments) bind(d *Device, job *Job) (*device.Launch, error) {
	answers := a.answers.Open()
	if job.Kernel.impl.Hook != nil {
		defer answers.Reset()
	}
	a.launch.Args, a.values = a.launch.Args[:0], a.values[:0]
	a.uses = a.uses[:0]
	var (
		v   *argumentCheck
		err error
	)
	if regroup := len(answers.Range) > 0; answers.HasArgs {
		v, err = a.bindList(d, job, answers.Args, regroup)
	} else {
		v, err = a.bindFields(d, job, regroup)
	}
	if err == nil && len(v.conditions) > 0 {
		err = a.meet(job, v.conditions)
	}
	if err != nil {
		return nil, err
	}
	a.suspects = v.suspects
	if len(answers.Range) == 0 {
		n, err := commonLength(job.Task.Uses)
		if err != nil {
			return nil, fmt.Errorf("kernel %s needs a Launch hook that gives its range: %w", job.Kernel.impl.Name, err)
		}
		answers.Range = append(answers.Range, n)
	}
	if err := cmp.Or(setRange(&a.launch, answers), a.setMemory(answers)); err != nil {
		return nil, fmt.Errorf("kernel %s: %w", job.Kernel.impl.Name, err)
	}
	if slices.Contains(answers.Range, 0) {
		return nil, nil
	}
	if answers.HasArgs {
		if err := a.checkOuts(job); err != nil {
			return nil, err
		}
	}
	return &a.launch, nil
}

func (a *arguments) bindFields(d *Device, job *Job, regroup bool) (*argumentCheck, error) {
	v := job.Kernel.checkFields(regroup)
	if v.err != nil {
		return nil, v.err
	}
	if !v.examined { // a hook that was expected to give the arguments
		if err := d.findSuspects(job.Kernel, v, job.Book); err != nil {
			return nil, err
		}
	}
	next := 0
	for _, field := range job.Kernel.signature.Fields {
		var arg device.Arg
		use := noUse
		if field.Mode != 0 {
			use = job.claim.First(next)
			next++
		} else {
			arg.Value = unsafe.Slice((*byte)(unsafe.Add(job.Task.Args, field.Offset)), field.Type.Size())
		}
		a.launch.Args, a.uses = append(a.launch.Args, arg), append(a.uses, use)
	}
	return v, nil
}

func (a *arguments) bindList(d *Device, job *Job, list []any, regroup bool) (*argumentCheck, error) {
	v, err := d.checkList(job.Kernel, list, regroup, job.Book)
	if err != nil {
		return nil, err
	}
	args := v.args
	for i, item := range list {
		var (
			arg    device.Arg
			handle *access.Handle
		)
		switch {
		case args[i].Kind == abi.Value:
			arg.Value = a.bytesOf(reflect.ValueOf(item))
		case isSpecial(args[i]):
			special, _ := spec.OpenSpecial(item)
			arg.Detail, handle = special.Detail, special.Handle
		default:
			handle = access.HandleIn(reflect.ValueOf(item))
		}
		if args[i].Kind == abi.Image && job.Kernel.impl.Strided {
			return nil, fmt.Errorf("%w: kernel %s: %s is an image, which has no strides: do not set Strided", abi.ErrArgument, job.Kernel.impl.Name, args[i].Name)
		}
		at := noUse
		if args[i].Kind == abi.Pointer || args[i].Kind == abi.Image {
			at = slices.IndexFunc(job.Task.Uses, func(use coherence.Use) bool { return access.Same(use.Ref.Handle, handle) })
			if at < 0 {
				return nil, fmt.Errorf("%w: kernel %s: %s is not one of the task's accesses", abi.ErrArgument, job.Kernel.impl.Name, args[i].Name)
			}
		}
		a.launch.Args, a.uses = append(a.launch.Args, arg), append(a.uses, at)
	}
	return v, nil
}

// meet checks what depends on a launch's own values and data.
func (a *arguments) meet(job *Job, conditions []abi.Condition) error {
	for i := range conditions {
		c := &conditions[i]
		var err error
		switch arg, use := a.launch.Args[c.Index], a.uses[c.Index]; {
		case arg.Value != nil:
			err = c.CheckValue(arg.Value)
		case c.Unwritten != nil && !a.mayWrite(job, use):
			err = c.Unwritten
		case use != noUse && job.Task.Uses[use].Buffer.Bytes != 0:
			err = c.CheckLength(job.Task.Uses[use].Buffer.Bytes)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", abi.ErrArgument, err)
		}
	}
	return nil
}

// checkOuts finds an Out that a hook has left out, which no kernel can then write.
func (a *arguments) checkOuts(job *Job) error {
	for i, use := range job.Task.Uses {
		if use.Mode == access.Write && use.Buffer.Bytes != 0 && !a.mayWrite(job, i) {
			return fmt.Errorf("%w: kernel %s cannot write data %v, which is an Out: pass it in the hook's Args", abi.ErrArgument, job.Kernel.impl.Name, use.Ref.Handle)
		}
	}
	return nil
}

// mayWrite reports whether a use goes to some parameter that is not read-only.
func (a *arguments) mayWrite(job *Job, use int) bool {
	for i, passed := range a.uses {
		if passed == use && !job.Kernel.compiled.Params()[i].ReadOnly() {
			return true
		}
	}
	return false
}

// setMemory passes on the shared memory and the symbols.
func (a *arguments) setMemory(answers *spec.Launch) error {
	l := &a.launch
	l.Shared, l.Symbols = answers.Shared, l.Symbols[:0]
	if l.Shared < 0 {
		return fmt.Errorf("the shared memory is %d bytes", l.Shared)
	}
	for _, s := range answers.Symbols {
		if s.Value == nil {
			return fmt.Errorf("%w: the value for symbol %s is nil", abi.ErrArgument, s.Name)
		}
		value := reflect.ValueOf(s.Value)
		symbol := device.Symbol{Name: s.Name, Type: value.Type(), Slice: value.Kind() == reflect.Slice}
		if symbol.Slice {
			symbol.Type = symbol.Type.Elem()
		}
		switch inner := abi.PointerIn(symbol.Type); {
		case inner != nil:
			return fmt.Errorf("%w: the value for symbol %s holds %v, which refers to host memory", abi.ErrArgument, s.Name, inner)
		case symbol.Slice:
			symbol.Value = unsafe.Slice((*byte)(value.UnsafePointer()), uintptr(value.Len())*symbol.Type.Size())
		default:
			symbol.Value = a.bytesOf(value)
		}
		l.Symbols = append(l.Symbols, symbol)
	}
	return nil
}

// bytesOf copies a value that is known to hold no pointer.
func (a *arguments) bytesOf(value reflect.Value) []byte {
	size, at := value.Type().Size(), len(a.values)
	a.values = append(a.values, make([]uint64, size/8+1)...)
	base := unsafe.Pointer(&a.values[at])
	reflect.NewAt(value.Type(), base).Elem().Set(value)
	return unsafe.Slice((*byte)(base), size)
}

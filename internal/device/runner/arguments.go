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
	kernel *Kernel
	launch device.Launch
	values []uint64 // copies of a hook's values, aligned for any of them
	// suspects are the positions of the launch's Ins that the kernel may write.
	suspects []int
	// uses has, for each argument, the first of the task's uses that names its data, or noUse.
	uses []int
	// tables are the arguments that are slices of accesses. Their uses lie end to end in tableUses.
	tables    []table
	tableUses []int
	// conditions are those of the launch's arguments, and overrun is how it goes past the default range.
	conditions []abi.Condition
	overrun    overrun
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

// bind describes one launch of a.kernel, and reports whether its range has any work-item. Its buffers have no Mem yet.
func (a *arguments) bind(l *launcher, job *Job, answers *spec.Launch) (runs bool, err error) {
	a.launch.Tenant = job.Tenant
	a.launch.Args, a.values = a.launch.Args[:0], a.values[:0]
	a.uses = a.uses[:0]
	a.tables, a.tableUses = a.tables[:0], a.tableUses[:0]
	var v *argumentCheck
	byDefault := len(answers.Range) == 0
	if answers.HasArgs {
		v, err = a.bindList(l, job, answers.Args, !byDefault)
	} else {
		v, err = a.bindFields(l, job, !byDefault)
	}
	if err == nil && len(v.conditions) > 0 {
		err = a.meet(job, v.conditions)
	}
	if err != nil {
		return false, err
	}
	a.suspects, a.conditions = v.suspects, v.conditions
	if byDefault {
		n, err := commonLength(job.Task.Uses)
		if err != nil {
			return false, fmt.Errorf("kernel %s needs a Launch hook that gives its range: %w", a.kernel.impl.Name, err)
		}
		answers.Range = append(answers.Range, n)
	}
	err = cmp.Or(setRange(&a.launch, answers), a.setMemory(answers))
	if err == nil && job.Kernel.impl.Hook != nil {
		err = a.setGrid(answers, byDefault)
	}
	if err != nil {
		return false, fmt.Errorf("kernel %s: %w", a.kernel.impl.Name, err)
	}
	return !slices.Contains(answers.Range, 0), nil
}

func (a *arguments) bindFields(l *launcher, job *Job, regroup bool) (*argumentCheck, error) {
	v := a.kernel.checkFields(regroup)
	if v.err != nil {
		return nil, v.err
	}
	if !v.examined { // a hook that was expected to give the arguments
		if err := l.device.findSuspects(a.kernel, v, job.Book); err != nil {
			return nil, err
		}
	}
	next := 0
	for i, field := range a.kernel.signature.Fields {
		var arg device.Arg
		use := noUse
		switch {
		case field.Mode != 0:
			use = job.claim.First(next)
			next++
		case v.args[i].Table:
			if err := a.bindTable(l, job, v.args[i].Name, reflect.NewAt(field.Type, unsafe.Add(job.Task.Args, field.Offset)).Elem()); err != nil {
				return nil, err
			}
		default:
			arg.Value = unsafe.Slice((*byte)(unsafe.Add(job.Task.Args, field.Offset)), field.Type.Size())
		}
		a.launch.Args, a.uses = append(a.launch.Args, arg), append(a.uses, use)
	}
	return v, nil
}

func (a *arguments) bindList(l *launcher, job *Job, list []any, regroup bool) (*argumentCheck, error) {
	v, err := l.device.checkList(a.kernel, list, regroup, job.Book)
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
		case args[i].Null:
		case args[i].Table:
			if err := a.bindTable(l, job, args[i].Name, reflect.ValueOf(item)); err != nil {
				return nil, err
			}
		case isSpecial(args[i]):
			special, _ := spec.OpenSpecial(item)
			arg.Detail, handle = special.Detail, special.Handle
		default:
			handle = access.HandleIn(reflect.ValueOf(item))
		}
		if args[i].Kind == abi.Image && a.kernel.impl.Strided {
			return nil, fmt.Errorf("%w: kernel %s: %s is an image, which has no strides: do not set Strided", abi.ErrArgument, a.kernel.impl.Name, args[i].Name)
		}
		at := noUse
		if args[i].Kind == abi.Pointer && !args[i].Null && !args[i].Table || args[i].Kind == abi.Image {
			at = slices.IndexFunc(job.Task.Uses, func(use coherence.Use) bool { return access.Same(use.Ref.Handle, handle) })
			if at < 0 {
				return nil, fmt.Errorf("%w: kernel %s: %s is not one of the task's accesses", abi.ErrArgument, a.kernel.impl.Name, args[i].Name)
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
		if value := a.launch.Args[c.Index].Value; value != nil {
			err = c.CheckValue(value)
		}
		for _, use := range a.usesOf(c.Index) {
			err = cmp.Or(err, c.CheckLength(job.Task.Uses[use].Buffer.Bytes))
		}
		if err != nil {
			return fmt.Errorf("%w: %w", abi.ErrArgument, err)
		}
	}
	return nil
}

// usesOf returns the uses that an argument passes: none, one, or those of its table.
func (a *arguments) usesOf(index int) []int {
	if a.uses[index] != noUse {
		return a.uses[index : index+1]
	}
	for _, t := range a.tables {
		if t.argument == index {
			return a.tableUses[t.first:t.end]
		}
	}
	return nil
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

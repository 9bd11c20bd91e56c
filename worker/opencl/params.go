package opencl

import (
	"bytes"
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// cachedArg is the argument that the driver already holds for a parameter. An equal one need not be set again.
type cachedArg struct {
	valid bool
	value []byte
	mem   device.Mem
	// frees is the context's count when mem was set. After a Free, the same address may be another buffer.
	frees uint64
}

func (f *function) setArgs(args []device.Arg) error {
	if len(args) != len(f.kernel.Parameters) {
		return fmt.Errorf("%w: it takes %d, and was given %d", abi.ErrArgument, len(f.kernel.Parameters), len(args))
	}
	frees := f.context.frees.Load()
	for i, arg := range args {
		err := checkArg(&f.kernel.Parameters[i], arg)
		switch {
		case err != nil:
		case arg.Detail != nil:
			err = f.setSpecial(i, arg.Detail)
		case arg.Value == nil:
			err = f.setMem(i, arg.Mem, frees)
		default:
			err = f.setValue(i, arg.Value)
		}
		if err != nil {
			return f.paramError(i, err)
		}
	}
	return f.checkLocalMemory(args)
}

func (f *function) paramError(index int, err error) error {
	return fmt.Errorf("parameter %d (%s): %w", index+1, f.kernel.Parameters[index].Name, err)
}

// checkArg checks an argument again after abi.Check, because PoCL follows an integer that
// is given for a pointer, and reads past a value that is too short.
func checkArg(p *abi.Param, arg device.Arg) error {
	switch {
	case p.Kind == abi.Unsupported:
		return fmt.Errorf("%w: Starling cannot pass %s", abi.ErrArgument, p.Type.Name)
	case !matchesKind(arg.Detail, p):
		return fmt.Errorf("%w: it is not of the kind that %s needs", abi.ErrArgument, p.Type.Name)
	case p.Kind == abi.Pointer && arg.Value != nil:
		return fmt.Errorf("%w: a value for a pointer to %v", abi.ErrArgument, p.Type)
	case p.Kind == abi.Value && arg.Value == nil:
		return fmt.Errorf("%w: a buffer for %v", abi.ErrArgument, p.Type)
	case p.Kind == abi.Value && p.Type.Size != 0 && len(arg.Value) != p.Type.Size: // only a generated program's is 0
		return fmt.Errorf("%w: %d bytes for %v", abi.ErrArgument, len(arg.Value), p.Type)
	}
	return nil
}

func (f *function) setMem(index int, mem device.Mem, frees uint64) error {
	cached := &f.args[index]
	if cached.valid && cached.mem == mem && cached.frees == frees {
		return nil
	}
	err := f.handle.SetBuffer(index, driver.Buffer(mem))
	cached.valid = err == nil
	cached.mem = mem
	cached.frees = frees
	return err
}

func (f *function) setValue(index int, value []byte) error {
	cached := &f.args[index]
	if cached.valid && bytes.Equal(cached.value, value) {
		return nil
	}
	// The copy is also aligned, as a driver that loads a vector from it may assume.
	cached.value = append(cached.value[:0], value...)
	err := f.handle.SetValue(index, cached.value)
	cached.valid = err == nil
	return err
}

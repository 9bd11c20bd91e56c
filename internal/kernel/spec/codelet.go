// Package spec holds the untyped insides of package codelet: a signature and
// its implementations, as the engine and the back ends see them.
package spec

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// Codelet is a checked definition. Only Placers changes.
type Codelet struct {
	Name      string
	Signature *Signature
	// Funcs are the CPU implementations. Either all or none are Blocking.
	Funcs   []*Func
	Kernels []*Kernel
	Err     error
	// Placers has each runtime's plans for the codelet, keyed by its placer. Their types cannot be named here.
	// The plans point back to the codelet, so they must be stored in it, or it would never become unreachable.
	Placers sync.Map
}

// Func is a CPU implementation.
type Func struct {
	Run      func(ctx context.Context, args unsafe.Pointer) error
	Blocking bool
}

// Kernel is a device implementation.
type Kernel struct {
	Backend *device.Backend
	Name    string
	Source  device.Source
	// Hook is nil for the default launch.
	Hook func(args unsafe.Pointer, l *OpaqueLaunch)
	// Library, if not nil, is also the Source, and runs instead of a compiled kernel.
	Library *Library
	// Strided says that the hook or the library asks each access where its elements lie.
	Strided bool
	// Translated says that the Source is a gokernel.Translation, which finds its own arguments and ranges.
	Translated bool
	// Fallback says that it runs only on a device where the codelet's other implementations cannot.
	Fallback bool
}

// Impl is implementations for arguments A, or the reason why there are none. Only a translated kernel has several.
// It is the underlying type of codelet.Definition.
type Impl[A any] struct {
	_  [0]*A
	fn *Func
	// recursive stands for fn until the codelet is known.
	recursive *recursiveFunc[A]
	// kernels is a pointer, which may be nil, so that an Impl is comparable.
	kernels *[]*Kernel
	err     error
}

// TranslatedImpl returns the implementations of a kernel that was written in Go, or err.
func TranslatedImpl[A any](fn *Func, kernels []*Kernel, err error) Impl[A] {
	return Impl[A]{fn: fn, kernels: &kernels, err: err}
}

// Kernels returns the device implementations.
func (i Impl[A]) Kernels() []*Kernel {
	if i.kernels == nil {
		return nil
	}
	return *i.kernels
}

// AsFallback returns the implementations, of which that for one back end is a Fallback.
func (i Impl[A]) AsFallback(backend string) Impl[A] {
	var kernels []*Kernel
	for _, k := range i.Kernels() {
		changed := *k
		changed.Fallback = k.Backend.Name == backend
		kernels = append(kernels, &changed)
	}
	i.kernels = &kernels
	return i
}

// FuncImpl returns a CPU implementation.
func FuncImpl[A any](run func(context.Context, A) error, blocking bool) Impl[A] {
	if run == nil {
		return Impl[A]{err: errors.New("the CPU function is nil")}
	}
	return Impl[A]{fn: &Func{
		Run:      func(ctx context.Context, args unsafe.Pointer) error { return run(ctx, *(*A)(args)) },
		Blocking: blocking,
	}}
}

// recursiveFunc is a CPU function that is given its own codelet.
type recursiveFunc[A any] struct {
	run func(context.Context, *Typed[A], A) error
}

func (f *recursiveFunc[A]) of(self *Typed[A]) *Func {
	return &Func{Run: func(ctx context.Context, args unsafe.Pointer) error { return f.run(ctx, self, *(*A)(args)) }}
}

// RecursiveImpl returns a CPU implementation that is given its own codelet.
func RecursiveImpl[A any](run func(context.Context, *Typed[A], A) error) Impl[A] {
	return Impl[A]{recursive: &recursiveFunc[A]{run}}
}

// KernelImpl returns a device implementation, given the outcome of checking its source.
// L is codelet.Launch, which cannot be named from here.
func KernelImpl[A any, L ~struct{ launch Launch }](k Kernel, hook func(A, *L), err error) Impl[A] {
	if err == nil && k.Name == "" {
		err = errors.New("it has no Name")
	}
	if err == nil && k.Strided && hook == nil {
		err = errors.New("it is Strided, so it needs a Launch hook that passes the strides")
	}
	if err != nil {
		return Impl[A]{err: fmt.Errorf("%s kernel: %w", k.Backend.Name, err)}
	}
	if hook != nil {
		k.Hook = func(args unsafe.Pointer, l *OpaqueLaunch) { hook(*(*A)(args), (*L)(unsafe.Pointer(l))) }
	}
	return Impl[A]{kernels: &[]*Kernel{&k}}
}

// Typed is the underlying type of codelet.Codelet.
type Typed[A any] struct {
	_ [0]*A
	holder
}

// Any is a pointer to a codelet of any argument type.
type Any interface{ held() *Codelet }

type holder struct{ codelet *Codelet }

func (h *holder) held() *Codelet { return h.codelet }

// AsAny is the inverse of Open.
func (c *Codelet) AsAny() Any { return &holder{c} }

// undefined stands in for a nil or zero codelet. Its signature lets the engine
// spoil what the task would have written.
func undefined[A any]() *Codelet {
	c := Define[A]("(nil)", nil).codelet
	c.Err = errors.New("it was not made by codelet.New")
	return c
}

// Codelet returns the definition. That of a nil or zero codelet has an error.
func (t *Typed[A]) Codelet() *Codelet {
	if t == nil || t.codelet == nil {
		return undefined[A]()
	}
	return t.codelet
}

// Open is Typed.Codelet for a codelet of any type.
func Open(c Any) *Codelet {
	if v := reflect.ValueOf(c); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() || c.held() == nil {
		return undefined[struct{}]()
	}
	return c.held()
}

// Define checks a signature and its implementations.
func Define[A any](name string, impls []Impl[A]) *Typed[A] {
	c := &Codelet{Name: name}
	c.Signature, c.Err = SignatureOf[A]()
	if c.Err == nil && name == "" {
		c.Err = errors.New("it has no name")
	}
	if c.Err == nil && len(impls) == 0 {
		c.Err = errors.New("it has no implementation: give codelet.New a cpu.Func or a kernel")
	}
	typed := &Typed[A]{holder: holder{c}}
	for _, impl := range impls {
		if impl.recursive != nil {
			impl.fn = impl.recursive.of(typed)
		}
		if c.Err == nil {
			c.Err = impl.err
		}
		if c.Err == nil {
			c.Err = c.add(impl.fn, impl.Kernels())
		}
	}
	return typed
}

func (c *Codelet) add(fn *Func, kernels []*Kernel) error {
	switch {
	case fn != nil && len(c.Funcs) > 0 && fn.Blocking != c.Funcs[0].Blocking:
		return errors.New("it has both a cpu.Func and a cpu.Blocking, whose times cannot be compared")
	case fn != nil:
		c.Funcs = append(c.Funcs, fn)
	case len(kernels) == 0:
		return errors.New("an implementation is nil")
	}
	for _, kernel := range kernels {
		if err := c.addKernel(kernel); err != nil {
			return err
		}
	}
	return nil
}

func (c *Codelet) addKernel(kernel *Kernel) error {
	for _, field := range slices.Concat(c.Signature.Fields, c.Signature.listed) {
		// A hook, a function or a translation may leave values out, but every buffer goes to the device.
		if field.Mode == 0 && (kernel.Hook != nil || kernel.Library != nil || kernel.Translated) {
			continue
		}
		if _, err := abi.Layout(Argument(field.Type, field.Mode).Type); err != nil {
			return fmt.Errorf("%s kernel %s cannot take field %s: %w", kernel.Backend.Name, kernel.Name, field.Path, err)
		}
	}
	c.Kernels = append(c.Kernels, kernel)
	return nil
}

// Package codelet defines what tasks run: a signature, which is a struct, and
// one implementation of it for each kind of device.
//
// Fields of type data.In, Out, InOut, Commute and Reduce are the accesses from which
// dependencies are inferred. They count inside nested structs, arrays and slices
// too. All other fields are passed by value, and those that hold pointers make
// sense only on the CPU.
package codelet

import (
	"fmt"

	"github.com/starling-go/starling/internal/kernel/spec"
)

// Codelet is a computation on arguments A. Define it once, usually in a package
// variable: any number of runtimes and goroutines may share it.
type Codelet[A any] spec.Typed[A]

// Any is a *[Codelet] of any argument type.
type Any interface{ spec.Any }

// Impl is an implementation from package cpu, opencl or cuda.
type Impl[A any] interface {
	// Definition is how a back end hands the implementation to [New].
	Definition() Definition[A]
}

// Definition is an implementation in the form that the runtime uses. Only
// Starling's back ends can make one.
type Definition[A any] spec.Impl[A]

// Definition returns d, which makes it an [Impl].
func (d Definition[A]) Definition() Definition[A] { return d }

// New defines a codelet. Several implementations for one back end compete, and
// the fastest for each size gets the tasks. New loads no driver and compiles nothing.
// A bad definition is reported by [Codelet.Err], and by the Wait of any group that submits it.
func New[A any](name string, impls ...Impl[A]) *Codelet[A] {
	opened := make([]spec.Impl[A], len(impls))
	for i, impl := range impls {
		if impl != nil {
			opened[i] = spec.Impl[A](impl.Definition())
		}
	}
	return (*Codelet[A])(spec.Define(name, opened))
}

// Name returns the name that errors and statistics use.
func (c *Codelet[A]) Name() string { return (*spec.Typed[A])(c).Codelet().Name }

// Err returns what is wrong with the definition, or nil.
func (c *Codelet[A]) Err() error {
	if err := (*spec.Typed[A])(c).Codelet().Err; err != nil {
		return fmt.Errorf("starling: codelet %q: %w", c.Name(), err)
	}
	return nil
}

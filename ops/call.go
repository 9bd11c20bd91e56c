package ops

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/engine"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/runtime"
)

// call is one call of an operation.
type call struct {
	g       *runtime.Group
	name    string
	options []runtime.Option
	// outputs are all that it writes, and err is the first thing that is wrong with it.
	outputs []*access.Handle
	err     error

	last runtime.Task
	// copies and then frees are submitted after the operation's own tasks.
	copies, frees []func()
}

func begin(g *runtime.Group, name string, options []runtime.Option, outputs ...*access.Handle) *call {
	c := &call{g: g, name: "ops." + name, options: options, outputs: outputs}
	for i, output := range outputs {
		c.needApart(output, outputs[:i]...)
	}
	return c
}

// need refuses the call unless something holds. If one of the values is a handle that cannot be
// used, that is the cause instead, because such a handle does not have the shape that it was given.
func (c *call) need(holds bool, format string, values ...any) {
	if holds || c.err != nil {
		return
	}
	for _, value := range values {
		if h, ok := value.(*access.Handle); ok && h != nil && h.Err != nil {
			c.err = h.Err
			return
		}
	}
	c.err = fmt.Errorf(format, values...)
}

func (c *call) needOneElement(h *access.Handle) {
	c.need(h == nil || h.Len == 1, "the result %v must have one element", h)
}

func (c *call) needSameLength(x, y *access.Handle) {
	c.need(x == nil || y == nil || x.Len == y.Len, "data %v and data %v must have the same number of elements", x, y)
}

// needApart refuses an output that shares an element with any of some others.
func (c *call) needApart(output *access.Handle, others ...*access.Handle) {
	for _, other := range others {
		overlaps := output != nil && other != nil && output.Root() == other.Root() && output.Box.Overlaps(other.Box)
		c.need(!overlaps, "it cannot write data %v while it uses data %v, which overlaps it: give it new data to write", output, other)
	}
}

// run submits the operation's tasks, or else one that is refused. That spoils the outputs and leaves their contents alone.
func (c *call) run(tasks func()) runtime.Task {
	if c.err != nil {
		var args struct{ Outputs []data.Out[byte] }
		for _, output := range c.outputs {
			args.Outputs = append(args.Outputs, data.Handle[byte](access.TypedAs[byte](output)).Out())
		}
		return runtime.Submit(c.g, refusal(c.name, args, c.err), args, c.options...)
	}
	tasks()
	for _, submit := range slices.Concat(c.copies, c.frees) {
		submit()
	}
	return c.last
}

func refusal[A any](name string, _ A, err error) *codelet.Codelet[A] {
	return codelet.New(name, codelet.Definition[A](spec.TranslatedImpl[A](nil, nil, err)))
}

type codeletKey struct {
	name string
	args reflect.Type
}

// codelets has each under its codeletKey. They are defined when first used, so that a program links only the operations that it calls.
var codelets sync.Map

// codeletOf returns a codelet. Its name has those of its kernel's types, because cost models go by name.
func codeletOf[A any](name string, define func() []codelet.Impl[A]) *codelet.Codelet[A] {
	key := codeletKey{name, reflect.TypeFor[A]()}
	c, defined := codelets.Load(key)
	if !defined {
		_, typeArgs, _ := strings.Cut(key.args.Name(), "[")
		c, _ = codelets.LoadOrStore(key, codelet.New(name+"["+typeArgs, define()...))
	}
	return c.(*codelet.Codelet[A])
}

// submit submits one of the call's tasks. step tells it from the operation's others, and may be empty.
// It has one kernel that runs everywhere, or one for devices and one for the cores.
func submit[A any](c *call, step string, args A, kernels ...func() codelet.Impl[A]) {
	c.last = runtime.Submit(c.g, codeletFor(c, step, kernels), args, c.options...)
}

func codeletFor[A any](c *call, step string, kernels []func() codelet.Impl[A]) *codelet.Codelet[A] {
	return codeletOf(c.name+step, func() (impls []codelet.Impl[A]) {
		for _, kernel := range kernels {
			impls = append(impls, kernel())
		}
		return impls
	})
}

// keepsToCores reports whether one of the call's steps, given as for submit, is sure to run on the CPU.
func keepsToCores[A any](c *call, step string, kernels ...func() codelet.Impl[A]) bool {
	var selector string
	for i := range c.options {
		selector = (*engine.Option)(&c.options[i]).Selector(selector)
	}
	return (*engine.Group)(c.g).KeepsToCores(spec.Open(codeletFor(c, step, kernels)), selector)
}

// hintFlops gives the call's tasks a hint, which its options may override.
func (c *call) hintFlops(flops float64) {
	c.options = slices.Concat([]runtime.Option{runtime.Flops(flops)}, c.options)
}

// temporary returns data that lasts until the end of the call. A recording may be replayed after a Wait, so it owns its data instead.
func temporary[T any](c *call, n int) data.Handle[T] {
	if !(*engine.Group)(c.g).Live() {
		return data.New[T](n, data.Name(c.name))
	}
	h := data.Temp[T](n, data.Name(c.name))
	c.frees = append(c.frees, func() { runtime.Free(c.g, h) })
	return h
}

// none returns data with no elements, for an argument that a kernel is to do without.
func none[T any]() data.Handle[T] { return data.Wrap([]T(nil)) }

func hasGaps(h *access.Handle) bool {
	return h != nil && h.Err == nil && !h.Root().Layout.Part([3]int{}, h.Box).Contiguous()
}

// input returns the elements of h with no gaps between them, as a type U of the same size.
func input[U, T any](c *call, h data.Handle[T]) data.Handle[U] {
	if !hasGaps(untyped(h)) {
		return as[U](h)
	}
	packed := temporary[T](c, h.Len())
	runtime.Copy(c.g, packed, h, c.options...)
	return as[U](packed)
}

// output is input for data that the call writes whole.
func output[U, T any](c *call, h data.Handle[T]) data.Handle[U] {
	if !hasGaps(untyped(h)) {
		return as[U](h)
	}
	packed := temporary[T](c, h.Len())
	copyBack(c, h, packed)
	return as[U](packed)
}

// inOut is input for data that the call changes.
func inOut[U, T any](c *call, h data.Handle[T]) data.Handle[U] {
	packed := input[T](c, h)
	if hasGaps(untyped(h)) {
		copyBack(c, h, packed)
	}
	return as[U](packed)
}

func copyBack[T any](c *call, h, packed data.Handle[T]) {
	c.copies = append(c.copies, func() { c.last = runtime.Copy(c.g, h, packed, c.options...) })
}

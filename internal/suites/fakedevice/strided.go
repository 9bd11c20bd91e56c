package fakedevice

import (
	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
)

// StridedKernel is HookedKernel for a kernel that takes strides. Its hook passes A's fields, and then one value of so many bytes.
func StridedKernel[A any](d *Driver, name string, body Body, hook func(A, *codelet.Launch), bytes int) codelet.Impl[A] {
	k := newEntry[A](name, body)
	k.params = append(k.params, abi.Param{Kind: abi.Value, Type: abi.Type{Size: bytes}})
	return codelet.Definition[A](spec.KernelImpl(spec.Kernel{Backend: d.backend, Name: name, Source: k, Strided: true}, hook, nil))
}

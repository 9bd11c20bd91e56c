package generated

import (
	"fmt"
	"reflect"
	"unsafe" // arguments are untyped below the public API, and M has their layout

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/worker/cuda"
	"github.com/starling-go/starling/worker/opencl"
)

// Definition makes k a [codelet.Impl] for the cores, OpenCL and CUDA. If k is stale, the codelet has an error that says so.
// Definition loads no driver and compiles nothing.
func (k *Kernel[A, M]) Definition() codelet.Definition[A] {
	untyped, err := k.untyped()
	if err != nil {
		return codelet.Definition[A](spec.TranslatedImpl[A](nil, nil, err))
	}
	var kernels []*spec.Kernel
	if untyped.RunsOnDevices() {
		for _, backend := range backends() {
			kernels = append(kernels, untyped.On(backend))
		}
	}
	var onCPU *spec.Func
	if k.CPU != nil {
		onCPU = &spec.Func{Run: untyped.Run}
	} else if kernels == nil {
		err = fmt.Errorf("kernel %s is only for devices, and its data holds pointers: take devices out of its directive", k.Name)
	}
	return codelet.Definition[A](spec.TranslatedImpl[A](onCPU, kernels, err))
}

func (k *Kernel[A, M]) untyped() (*gokernel.Kernel, error) {
	signature, err := spec.SignatureOf[A]()
	if err != nil {
		return nil, err
	}
	current, err := checkDeclarations(k.Files, k.Declarations)
	if err == nil {
		err = checkAbsent(k.Files, k.Declarations[0].Package, k.Absent)
	}
	if err != nil {
		return nil, stale(k.Name, err)
	}
	mirror, err := gokernel.MirrorOf(signature, reflect.TypeFor[M]())
	if err != nil {
		return nil, stale(k.Name, err)
	}
	sites := &siteTable{kernel: k.Name, sites: k.Sites, recorded: k.Declarations, current: current}
	return &gokernel.Kernel{
		Name: k.Name, Mirror: mirror, Panic: sites.describe,
		CPU: onCores(k.CPU, sites), Reversed: onCores(k.Reversed, sites), Unordered: k.Unordered,
		FastMath: k.FastMath, Properties: gokernel.Property(k.Properties), Device: k.Device.untyped(), Aliased: k.Aliased.untyped(),
	}, nil
}

func stale(kernel string, why error) error {
	return fmt.Errorf("the translation of kernel %s is stale, because %w: %s", kernel, why, gokernel.GenerateAgain)
}

// onCores turns a [Panic] into an error. Any other panic goes on, and fails the task with its stack.
func onCores[M any](run func(*Task, *M), sites *siteTable) func(*gokernel.Task, unsafe.Pointer) error {
	if run == nil {
		return nil
	}
	return func(t *gokernel.Task, args unsafe.Pointer) (err error) {
		returned := false
		defer func() {
			if !returned {
				err = sites.recovered(recover())
			}
		}()
		run((*Task)(t), (*M)(args))
		returned = true
		return nil
	}
}

func (p *Program[M]) untyped() gokernel.Program {
	program := gokernel.Program{Text: p.Text, FrameBytes: p.FrameBytes}
	for _, l := range p.Launches {
		launch := gokernel.Launch{Entry: l.Entry, Dims: l.Dims, GroupSize: l.GroupSize, Accumulates: l.Accumulates, HasInnerLoop: l.HasInnerLoop}
		if turns := l.Turns; turns != nil {
			launch.Turns = func(args unsafe.Pointer) [3]int { return turns((*M)(args)) }
		}
		program.Launches = append(program.Launches, launch)
	}
	return program
}

// backends finds each back end through an implementation of its own, which spares it an exported name.
func backends() (found []*device.Backend) {
	type none struct{}
	for _, impl := range []codelet.Impl[none]{
		opencl.Func[none]{Run: func(*opencl.Call, none) error { return nil }},
		cuda.Func[none]{Run: func(*cuda.Call, none) error { return nil }},
	} {
		found = append(found, spec.Impl[none](impl.Definition()).Kernels()[0].Backend)
	}
	return found
}

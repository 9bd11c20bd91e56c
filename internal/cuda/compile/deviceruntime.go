package compile

import (
	"os"
	"regexp"
	"slices"

	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/toolkit"
)

// runtimeSymbol matches the functions of the device runtime, through which kernels launch kernels.
var runtimeSymbol = regexp.MustCompile(`^(__cudaCDP\w+|cuda(Launch|GetParameterBuffer|CG|Graph)\w*)$`)

func (o object) callsRuntime() bool {
	if o.module != nil {
		return slices.ContainsFunc(o.module.Linkages, func(l cubin.Linkage) bool { return !l.Defined && runtimeSymbol.MatchString(l.Symbol) })
	}
	return slices.ContainsFunc(o.ptx.Undefined, runtimeSymbol.MatchString)
}

// linkWithRuntime links the parts and the device runtime, and leaves that library's own kernels out of the description.
func (b *build) linkWithRuntime() (object, error) {
	linker, err := nvjitlink.Load()
	if err != nil {
		return object{}, err
	}
	path, err := toolkit.DeviceRuntime(linker.Path)
	if err != nil {
		return object{}, err
	}
	code, err := os.ReadFile(path)
	if err != nil {
		return object{}, err
	}
	library := object{Input: nvjitlink.Input{Name: "the device runtime", Form: nvjitlink.Archive, Code: code}}
	whole, err := b.runLinker(append(slices.Clip(b.objects), library))
	if err != nil {
		return object{}, err
	}
	own := b.symbols()
	whole.module.Kernels = slices.DeleteFunc(whole.module.Kernels, func(k cubin.Kernel) bool { return !slices.Contains(own, k.Symbol) })
	return whole, nil
}

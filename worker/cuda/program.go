package cuda

import (
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/kernel/source"
)

// Program is the code that kernels come from, and how to build it. All that it
// lists is linked into one. Equal programs share one build on each device.
type Program struct {
	_ struct{}
	// Source is CUDA C++, NVVM is NVVM IR 2.0 as text, and PTX is PTX. Logs call
	// them kernel.cu, kernel.ll and kernel.ptx.
	Source, NVVM, PTX string
	// Files has more sources, and the headers of CUDA C++. A name's extension, in
	// any letter case, tells its language: .cu, .ll, .bc, .ptx, .cubin, .fatbin or .ltoir.
	Files kernel.Files
	// Binaries are cubins, fatbins, LTO-IR, bitcode, or the Binary of an [Output].
	Binaries [][]byte
	// Instances are template kernels to compile, such as "ns::scale<float, 4>". A
	// [Kernel] may name one that is not listed, and then has a build of its own.
	Instances []string
	// Options apply to all the sources.
	Options Options
}

func (p *Program) hasCXX() bool {
	return p.Source != "" || slices.ContainsFunc(p.Files.Names, compile.IsCXX)
}

// read reads the files and checks the options.
func (p *Program) read() (*compile.Source, error) {
	r := compile.Request{Binaries: p.Binaries, Instances: p.Instances}
	if err := p.Options.apply(&r); err != nil {
		return nil, err
	}
	r.Files = p.Files
	for name, text := range map[string]string{"kernel.cu": p.Source, "kernel.ll": p.NVVM, "kernel.ptx": p.PTX} {
		if text != "" { // each language has a list of its own, so their order does not matter
			r.Units = append(r.Units, source.File{Name: name, Content: text})
		}
	}
	return compile.NewSource(r)
}

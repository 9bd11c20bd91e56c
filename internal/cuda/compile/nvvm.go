package compile

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/ir"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/cuda/nvvm"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/kernel/bitcode"
	"github.com/starling-go/starling/internal/kernel/source"
)

const (
	// oldestArch is the oldest that any supported toolkit compiles for.
	oldestArch = 50
	// recentLLVMArch is the oldest for which libNVVM reads the IR of a recent LLVM.
	recentLLVMArch = 100
)

// irProgram is the modules of a program, whose headers are sound.
type irProgram struct {
	modules                        []nvvm.Module
	outlines                       []ir.Module
	needsLibdevice, opaquePointers bool
}

func (s *Source) readIR() (irProgram, error) {
	var p irProgram
	for _, f := range s.ir {
		outline, err := outlineOf(f)
		if err != nil {
			return p, refuse(checker, fmt.Sprintf("%s: %v", f.Name, err))
		}
		p.modules = append(p.modules, nvvm.Module{Name: f.Name, Code: f.Content})
		p.outlines = append(p.outlines, outline)
		p.needsLibdevice = p.needsLibdevice || outline.NeedsLibdevice()
		p.opaquePointers = p.opaquePointers || outline.HasOpaquePointers()
	}
	return p, nil
}

func outlineOf(f source.File) (ir.Module, error) {
	text := f.Content
	if code := []byte(text); bitcode.Is(code) {
		var err error
		if text, err = bitcode.Outline(code); err != nil {
			return ir.Module{}, fmt.Errorf("the bitcode is damaged: %w", err)
		}
	}
	outline := ir.Parse(text)
	return outline, outline.CheckHeader()
}

func (b *build) compileIR() error {
	if len(b.ir) == 0 {
		return nil
	}
	program, err := b.readIR()
	if err != nil {
		return err
	}
	library, err := nvvm.Load()
	if err != nil {
		return err
	}
	if program.needsLibdevice {
		libdevice, err := readLibdevice(library)
		if err != nil {
			return err
		}
		program.modules = append(program.modules, libdevice)
	}
	output, err := b.runLibNVVM(library, program.modules)
	if program.isRefusedForSpelling(err) { // the first module's layout becomes the program's
		output, err = b.runLibNVVM(library, slices.Insert(program.modules, 0, nvvm.Module{Name: "header", Code: ir.FullHeader}))
	}
	if err != nil {
		return asBuildError(library, editLog(err, func(log string) string { return log + b.irAdvice(program, log) }))
	}
	o := fromPTX("the PTX of "+b.ir[0].Name, output)
	// libNVVM reports success in this case too.
	if undefined := o.ptx.Undefined; len(undefined) > 0 && !b.needsLinking() {
		return refuse(library.String(), "used but not defined: "+strings.Join(undefined, ", "))
	}
	for _, outline := range program.outlines {
		for symbol, params := range outline.Signatures() {
			b.facts.signatures[mangled.Signature(symbol)] = params
		}
	}
	b.add(o)
	return nil
}

// isRefusedForSpelling reports whether libNVVM wants the program's data layout spelt in full, as it does up to CUDA 12.6.
func (p irProgram) isRefusedForSpelling(err error) bool {
	return err != nil && strings.Contains(err.Error(), "data layout") && !slices.ContainsFunc(p.outlines, func(m ir.Module) bool { return !m.HasUsualLayout() })
}

func (b *build) irAdvice(p irProgram, log string) string {
	switch {
	case b.flags.NVVM.On("g") && strings.Contains(log, "incompatible IR"):
		return "\nfor debug information, !nvvmir.version needs the version of that too: !{i32 2, i32 0, i32 3, i32 1}"
	case b.code.number >= recentLLVMArch:
	case strings.Contains(log, "Producer: 'LLVM"):
		return "\nbefore compute capability 10.0, bitcode must come from LLVM 7, with typed pointers"
	case p.opaquePointers:
		return "\nbefore compute capability 10.0, pointers must be typed: write float*, not ptr"
	}
	return ""
}

func readLibdevice(library *nvvm.Library) (nvvm.Module, error) {
	path, err := toolkit.Libdevice(library.Path)
	if err != nil {
		return nvvm.Module{}, err
	}
	code, err := os.ReadFile(path)
	return nvvm.Module{Name: "libdevice", Code: string(code), Lazy: true}, err
}

// runLibNVVM targets, for a device, the newest architecture up to its own that
// the library knows. It has no list of them, but refuses the others at once.
func (b *build) runLibNVVM(library *nvvm.Library, modules []nvvm.Module) (string, error) {
	for target := b.code.asVirtual(); target.number >= oldestArch; target.number-- {
		output, log, err := library.Compile(modules, append(b.flags.NVVM.Strings("-"), "-arch="+target.String()))
		if !errors.Is(err, nvvm.ErrArch) {
			b.note(log)
			return output, err
		}
		if b.target != (arch{}) {
			return "", fmt.Errorf("%w %v", err, target)
		}
	}
	return "", tooOld(library, b.code)
}

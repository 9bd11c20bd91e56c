package compile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/mangled"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/kernel/source"
)

// cxxCompiler compiles the units of one build.
type cxxCompiler struct {
	library *nvrtc.Library
	headers headers
	target  arch
	options flags.List
	// host is nil unless the compiler stands for nvcc.
	host *hostCompiler
}

func (b *build) compileCXX() error {
	if len(b.cxx.Units) == 0 {
		return nil
	}
	c, err := b.newCXXCompiler()
	if err != nil {
		return err
	}
	others := len(b.objects)
	err = b.compileUnits(c)
	if err == nil && b.host.Identity != "" && slices.ContainsFunc(b.objects[others:], object.isLTO) {
		// The linker would drop the functions in LTO-IR that only nvcc's code calls.
		b.objects = b.objects[:others]
		b.log.Reset()
		b.note("warning: the program has no link-time optimisation, because nvcc builds some of it")
		c.options = withoutLTO(c.options)
		err = b.compileUnits(c)
	}
	if err != nil {
		return err
	}
	for _, name := range b.instances {
		if _, found := b.facts.aliases[name]; !found && !b.SyntaxOnly() {
			return refuse(c.library.String(), "no source declares a kernel that can be named "+name)
		}
	}
	return nil
}

func (b *build) compileUnits(c *cxxCompiler) error {
	for _, unit := range b.cxx.Units {
		err := b.compileUnit(c, unit)
		if refusal, refused := errors.AsType[*ccall.Refusal](err); refused {
			err = b.compileWithNVCC(*c, unit, refusal.Log)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutLTO returns options that ask for plain relocatable code in place of LTO-IR.
func withoutLTO(options flags.List) flags.List {
	if !options.On(flags.LTO) {
		return options
	}
	return append(options.Without(flags.LTO, flags.Relocatable, "gen-opt-lto"), flags.Flag{Name: flags.Relocatable, Value: "true"})
}

func (b *build) newCXXCompiler() (*cxxCompiler, error) {
	library, err := nvrtc.Load()
	if err != nil {
		return nil, err
	}
	c := &cxxCompiler{library: library, headers: newHeaders(&b.cxx, library), target: b.code, options: b.flags.CXX.Without(flags.NoSourceFolder)}
	// For a device newer than NVRTC, make PTX for the newest architecture before it.
	if at, known := slices.BinarySearch(library.Archs, b.code.number); !known && at == 0 {
		return nil, tooOld(library, b.code)
	} else if !known && b.target == (arch{}) {
		c.target = arch{number: library.Archs[at-1], virtual: true}
	}
	c.target.virtual = c.target.virtual || b.entries() != nil // the linker selects them
	if b.needsLinking() && !c.options.On(flags.Relocatable, flags.LTO) {
		if _, refused := c.options.Get(flags.Relocatable); refused || c.options.On(flags.WholeProgram) {
			return nil, errors.New("the options ask for a whole program, but code that is to be linked must be relocatable")
		}
		c.options = append(c.options, flags.Flag{Name: flags.Relocatable, Value: "true"})
	}
	return c, nil
}

// makesWholeCubin reports whether NVRTC alone finishes the program.
func (c *cxxCompiler) makesWholeCubin() bool {
	return !c.target.virtual && !c.options.On(flags.Relocatable, flags.LTO)
}

func (c *cxxCompiler) run(unit source.File, names, options []string) (nvrtc.Result, error) {
	if c.host != nil {
		return c.host.run(unit, names, options)
	}
	result, err := c.library.Compile(nvrtc.Job{
		Unit: c.headers.place(unit), Headers: c.headers.files, Names: names, Options: slices.Concat(options, c.headers.options),
	})
	result.Log = c.tidy(result.Log)
	return result, editLog(err, c.tidy)
}

var inliningRemark = regexp.MustCompile(`(?m)^remark: .* inlined into .*\n?`)

// tidy drops remarks that nobody asked for: once asked, NVRTC makes them for every later program.
func (c *cxxCompiler) tidy(log string) string {
	if !c.options.On(flags.Remarks) {
		log = inliningRemark.ReplaceAllString(log, "")
	}
	return c.headers.tidy(log)
}

func (c *cxxCompiler) spell(options flags.List, target arch) []string {
	return append(options.Strings("--"), "--gpu-architecture="+target.String())
}

func (b *build) compileUnit(c *cxxCompiler, unit source.File) error {
	options := append(c.spell(c.options, c.target), b.assemblerOptions()...)
	names := b.instances
	result, err := c.run(unit, names, options)
	if known := declared(names, err); len(known) < len(names) && len(b.cxx.Units) > 1 { // another unit may declare the rest
		names = known
		result, err = c.run(unit, names, options)
	}
	if err != nil {
		return err
	}
	b.note(result.Log)
	if b.SyntaxOnly() {
		return nil
	}
	maps.Copy(b.facts.aliases, result.Symbols)

	o := fromPTX("the PTX of "+unit.Name, result.PTX)
	optimised := o.ptx
	if result.LTO != nil {
		o.Input = nvjitlink.Input{Name: unit.Name, Form: nvjitlink.LTO, Code: result.LTO}
	} else if result.Cubin != nil {
		if o, err = b.fromCubin(unit.Name, result.Cubin); err != nil {
			return fmt.Errorf("what the compiler made of %s cannot be used: %w", unit.Name, err)
		}
		o.ptx = optimised
	}
	b.add(o)
	if b.generated {
		return nil
	}
	// The program is sound, so trouble with its debug build only weakens the checks.
	if err := c.describe(&b.facts, unit, names, optimised); err != nil {
		b.note(fmt.Sprintf("warning: the arguments of the kernels in %s are checked only in part, because its debug build failed: %v", unit.Name, err))
	}
	return nil
}

var unparsedName = regexp.MustCompile(`Input name expression was: "(.*)"`)

// declared returns the names that a compilation did not fail to understand.
func declared(names []string, err error) []string {
	refusal, ok := errors.AsType[*ccall.Refusal](err)
	if !ok {
		return names
	}
	for _, match := range unparsedName.FindAllStringSubmatch(refusal.Log, -1) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return mangled.Same(name, match[1]) })
	}
	return names
}

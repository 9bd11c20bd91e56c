package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/ptx"
)

// Goal says what a build is for.
type Goal uint8

// The goals.
const (
	// ToRun is for a driver, which can finish the job if the toolkit stops at PTX.
	ToRun Goal = iota
	// ToKeep is a whole program, in the form that its target names.
	ToKeep
	// ToLink is a relocatable part of a program.
	ToLink
)

// build is one Source on its way to an Artefact.
type build struct {
	*Source
	goal          Goal
	code, machine arch
	objects       []object
	facts         facts
	host          HostBuild
	log           strings.Builder
}

// object is a part of the program, ready to be linked.
type object struct {
	nvjitlink.Input
	// ptx is the same part as PTX, if there is any. module is set for a cubin.
	ptx    listing
	module *cubin.Module
}

// listing is PTX, and what it declares.
type listing struct {
	text string
	ptx.Module
}

func newListing(text string) listing { return listing{text, ptx.Parse(text)} }

func (o object) isLinked() bool { return o.module != nil && !o.module.Relocatable }

func (o object) isLTO() bool { return o.Form == nvjitlink.LTO || o.Form == nvjitlink.Fatbin }

// Build compiles for a device of some compute capability, such as 90 for 9.0,
// which may be 0 if the source has a target. It loads only the compilers that it
// needs. A refused program gives a *codelet.BuildError.
func (s *Source) Build(device int, goal Goal) (*Artefact, error) {
	b, err := s.newBuild(device, goal)
	if err != nil {
		return nil, err
	}
	a, err := b.run()
	if refusal, ok := errors.AsType[*codelet.BuildError](err); ok {
		refusal.Log = b.log.String() + refusal.Log // an earlier part's warning may be the cause
	} else if err == nil {
		a.Log = b.log.String()
		a.Host = b.host
	}
	return a, err
}

func (s *Source) newBuild(device int, goal Goal) (*build, error) {
	code, machine, err := s.targets(device)
	return &build{Source: s, goal: goal, code: code, machine: machine, facts: newFacts()}, err
}

func (b *build) run() (*Artefact, error) {
	for _, step := range []func() error{b.takePrebuilt, b.compileCXX, b.compileIR} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	b.warnOfUnusedOptions()
	if b.SyntaxOnly() {
		return new(Artefact), nil
	}
	if b.generated {
		b.mendNegations()
	}
	whole, err := b.link()
	if err != nil {
		return nil, b.nameUndefined(err)
	}
	a := b.facts.describe(whole, b.objects)
	if len(a.Kernels) == 0 && b.goal != ToLink {
		return nil, refuse(checker, NoKernel+b.kernelAdvice())
	}
	return a, b.keepEntries(a)
}

// mendNegations has the linker assemble anew each part that the compiler's own assembler may have got wrong.
func (b *build) mendNegations() {
	for i, o := range b.objects {
		if mended := ptx.MendNegations(o.ptx.text); mended != o.ptx.text {
			b.objects[i] = fromPTX(o.Name, mended)
		}
	}
}

// warnOfUnusedOptions warns of options for a language that the program lacks. They are no error,
// because one set may serve several programs.
func (b *build) warnOfUnusedOptions() {
	if len(b.flags.CXX) > 0 && !b.usesCXXOptions() {
		b.note("warning: the options for CUDA C++ have no effect, because the program has none")
	}
	if len(b.flags.NVVM) > 0 && len(b.ir) == 0 {
		b.note("warning: the options for NVVM IR have no effect, because the program has none")
	}
}

// usesCXXOptions reports whether the program has CUDA C++, or LTO-IR, whose code is made when it is linked.
func (b *build) usesCXXOptions() bool {
	return len(b.cxx.Units) > 0 || slices.ContainsFunc(b.objects, object.isLTO)
}

func (b *build) kernelAdvice() string {
	switch {
	case len(b.cxx.Units) > 0:
		return "mark one __global__, and name an instance if it is a template"
	case len(b.ir) > 0:
		return `list one in !nvvm.annotations, as in !{void (float*)* @name, !"kernel", i32 1}`
	}
	return "in PTX, declare one with .entry"
}

// note adds whole lines to the log.
func (b *build) note(text string) {
	text = strings.Trim(text, "\n")
	if text != "" {
		b.log.WriteString(text + "\n")
	}
}

// wantsPTX reports whether the result must be PTX.
func (b *build) wantsPTX() bool { return b.code.virtual && b.goal == ToKeep }

// needsLinking reports whether each part must be relocatable.
func (b *build) needsLinking() bool { return b.goal == ToLink || b.modules() > 1 }

// NoKernel starts the log of a program that compiles, and has nothing to launch.
const NoKernel = "the program has no kernel: "

// checker is the Compiler of a BuildError that Starling itself raises.
const checker = "Starling's checks"

func refuse(compiler, log string) error { return &codelet.BuildError{Compiler: compiler, Log: log} }

// asBuildError turns a compiler's refusal into a BuildError, and leaves other errors as they are.
func asBuildError(compiler fmt.Stringer, err error) error {
	if refusal, ok := errors.AsType[*ccall.Refusal](err); ok {
		return refuse(compiler.String(), refusal.Log)
	}
	return err
}

// editLog rewrites the log of a refusal, and leaves other errors as they are.
func editLog(err error, edit func(string) string) error {
	if refusal, ok := errors.AsType[*ccall.Refusal](err); ok {
		refusal.Log = edit(refusal.Log)
	}
	return err
}

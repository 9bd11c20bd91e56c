package compile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/toolkit"
)

// link returns the whole program as one object.
func (b *build) link() (object, error) {
	if at := slices.IndexFunc(b.objects, object.isLinked); at >= 0 && b.needsLinking() {
		// The linker would silently drop a part that is already linked.
		return object{}, refuse(checker, b.objects[at].Name+" is already linked, so it cannot be part of another program: "+
			"compile it as relocatable code instead")
	}
	first, alone := b.objects[0], len(b.objects) == 1
	switch {
	case b.goal == ToLink:
		return b.keepRelocatable()
	case b.wantsPTX():
		return b.linkAsPTX()
	case alone && first.Form == nvjitlink.PTX && !first.callsRuntime():
		return b.assemble(first)
	case first.isLinked():
		if len(b.assemblerOptions()) > 0 && len(b.cxx.Units) == 0 {
			b.note("warning: the options for PTX have no effect, because the program is already assembled")
		}
		return first, nil
	}
	if err := b.checkAgreement(); err != nil {
		return object{}, err
	}
	if slices.ContainsFunc(b.objects, object.callsRuntime) {
		return b.linkWithRuntime()
	}
	return b.runLinker(b.objects, b.kernelsUsed()...)
}

func (b *build) linkAsPTX() (whole object, err error) {
	whole = b.objects[0]
	switch {
	case !slices.ContainsFunc(b.objects, func(o object) bool { return !o.isLTO() }):
		if whole, err = b.runLinker(b.objects, append(b.kernelsUsed(), "-ptx")...); err != nil {
			return whole, err
		}
	case len(b.objects) > 1 || whole.ptx.text == "":
		return whole, fmt.Errorf("the target %v asks for PTX, which linking gives only with link-time optimisation, and a cubin never: "+
			"name the target %v", b.code, b.machine)
	}
	whole = fromPTX(whole.Name, whole.ptx.text)
	_, err = b.assemble(whole) // only the assembler finds mistakes in PTX
	return whole, err
}

// assemble makes a cubin, which even a driver older than the PTX can load. If
// nvJitLink is absent, or older than the device or the PTX, the driver may get its turn.
func (b *build) assemble(o object) (object, error) {
	whole, err := b.runLinker([]object{o}, b.kernelsUsed()...)
	unable := errors.Is(err, toolkit.ErrMissing) || errors.Is(err, nvjitlink.ErrArch) || err != nil && RefusesVersion(err.Error())
	if unable && (b.goal == ToRun && len(b.flags.PTX) == 0 || b.wantsPTX()) { // the driver would ignore the options
		return o, nil
	}
	return whole, err
}

// RefusesVersion reports whether an assembler's log says that the PTX is too new for it.
func RefusesVersion(log string) bool { return strings.Contains(log, "Unsupported .version") }

func (b *build) runLinker(objects []object, more ...string) (object, error) {
	linker, err := nvjitlink.Load()
	if err != nil {
		return object{}, err
	}
	inputs := make([]nvjitlink.Input, len(objects))
	for i, o := range objects {
		inputs[i] = o.Input
	}
	result, err := linker.Link(inputs, append(b.linkerOptions(objects), more...))
	if errors.Is(err, nvjitlink.ErrArch) {
		return object{}, fmt.Errorf("%w %v: it is version %s", err, b.machine, linker.Version())
	} else if err != nil {
		return object{}, asBuildError(linker, editLog(err, func(log string) string { return b.linkerLog(log, objects) }))
	}
	b.note(b.linkerLog(result.Log, objects))

	const name = "the linked program"
	if result.PTX != "" {
		return fromPTX(name, result.PTX), nil
	}
	whole, err := b.fromCubin(name, result.Cubin)
	if err != nil {
		return object{}, refuse(linker.String(), "what it made cannot be used: "+err.Error())
	}
	if linker.Major < assemblesApart && slices.ContainsFunc(whole.module.Linkages, isUnresolved) { // it may still report success
		return object{}, refuse(linker.String(), nvjitlink.NoReason)
	}
	if linker.IgnoresCacheModes() && slices.ContainsFunc(b.flags.PTX, isCacheMode) {
		b.note("warning: " + linker.String() + " ignores the options for caching loads and stores: use 12.6 or later")
	}
	if len(objects) == 1 {
		whole.ptx = objects[0].ptx
	}
	return whole, nil
}

func isCacheMode(f flags.Flag) bool { return strings.HasSuffix(f.Name, "-cache") }

var stackSizeWarning = regexp.MustCompile(`(?m)^warning\s*: Stack size for entry function .* cannot be statically determined\n?`)

// linkerLog names the PTX that the assembler speaks of, where that is clear.
func (b *build) linkerLog(log string, objects []object) string {
	if b.flags.PTX.On(flags.NoStackSizeWarning) { // here the linker gives that warning, and has no such option
		log = stackSizeWarning.ReplaceAllString(log, "")
	}
	texts := slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return o.Form == nvjitlink.Cubin })
	if len(texts) == 1 && !texts[0].isLTO() {
		log = strings.ReplaceAll(log, "ptxas application ptx input", texts[0].Name)
	}
	return log
}

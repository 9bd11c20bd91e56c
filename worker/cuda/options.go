package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/kernel/source"
)

// Options says how to build a program. The zero value of each field is its compiler's default.
//
// Each Raw holds more options as the compiler spells them, one to a string.
// They follow the fields, and must not repeat one.
type Options struct {
	_ struct{}
	// Target is a real architecture such as "sm_90" or "sm_90a", a virtual one such as
	// "compute_90", whose PTX later devices run too, or empty for the device's.
	Target string
	// CXX and NVVM are for sources in those languages, and PTX for every source.
	CXX  CXXOptions
	NVVM NVVMOptions
	PTX  PTXOptions
}

// Switch turns something on or off. Its zero value leaves that to the compiler.
type Switch uint8

// The settings of a Switch.
const (
	On Switch = 1 + iota
	Off
)

// Level says how hard a compiler optimises. Its zero value leaves that to the compiler, which takes O3.
type Level uint8

// The levels, from no optimisation to all.
const (
	O0 Level = 1 + iota
	O1
	O2
	O3
)

// maxRegisters is the most that a thread can have.
const maxRegisters = 255

func (o *Options) apply(r *compile.Request) error {
	if err := flags.CheckOneEach(flags.Raw{CXX: o.CXX.Raw, NVVM: o.NVVM.Raw, PTX: o.PTX.Raw}); err != nil {
		return err
	}
	raw, folders, preIncludes, err := source.LiftIncludes(o.CXX.Raw)
	cxx := o.CXX.render()
	ir := o.NVVM.render()
	assembler := o.PTX.render()
	if err := cmp.Or(err, cxx.err, ir.err, assembler.err); err != nil {
		return err
	}
	r.Target = o.Target
	r.Folders = slices.Concat(o.CXX.IncludePaths, folders)
	r.PreIncludes = slices.Concat(o.CXX.PreIncludes, preIncludes)
	typed := flags.Set{CXX: cxx.list, NVVM: ir.list, PTX: assembler.list}
	r.Flags, err = typed.With(flags.Raw{CXX: raw, NVVM: o.NVVM.Raw, PTX: o.PTX.Raw})
	return err
}

// rendering turns the fields of one compiler's options into flags, and keeps the first mistake.
type rendering struct {
	// owner is the field of Options, and on and off are how its compiler spells a Switch.
	owner, on, off string

	list flags.List
	err  error
}

func (r *rendering) add(name, value string) {
	r.list = append(r.list, flags.Flag{Name: name, Value: value})
}

func (r *rendering) refuse(field, format string, values ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf("the option %s.%s: %s", r.owner, field, fmt.Sprintf(format, values...)))
}

// flag adds an option if set is true. spelt is its name, and any value after "=".
func (r *rendering) flag(set bool, spelt string) {
	if set {
		name, value, _ := strings.Cut(spelt, "=")
		r.add(name, value)
	}
}

func (r *rendering) toggle(field string, s Switch, name string) {
	switch s {
	case 0:
	case On:
		r.add(name, r.on)
	case Off:
		r.add(name, r.off)
	default:
		r.refuse(field, "%d is neither On nor Off", s)
	}
}

func (r *rendering) level(l Level, name string) {
	if l > O3 {
		r.refuse("Optimize", "%d is none of O0, O1, O2 and O3", l)
	} else if l != 0 {
		r.add(name, strconv.Itoa(int(l-O0)))
	}
}

func (r *rendering) registers(field string, limit int, name string) {
	if limit < 0 || limit > maxRegisters {
		r.refuse(field, "a thread can have 1 to %d registers, not %d", maxRegisters, limit)
	} else if limit != 0 {
		r.add(name, strconv.Itoa(limit))
	}
}

func (r *rendering) choice(field, value, name string, allowed ...string) {
	if slices.Contains(allowed, value) {
		r.add(name, value)
	} else if value != "" {
		r.refuse(field, "%q is none of %s", value, strings.Join(allowed, ", "))
	}
}

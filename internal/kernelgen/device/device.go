// Package device prints a kernel as C, which follows package prelude. generated.Program describes how that is launched.
package device

import (
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// Program is what becomes a generated.Program.
type Program struct {
	Text       string
	FrameBytes int
	Launches   []Launch
	// NeedsAliased says that the program is wrong for a task that passes an In's data as an output too.
	NeedsAliased bool
}

// Launch is what becomes a generated.Launch.
type Launch struct {
	Entry           string
	Dims, GroupSize int
	Accumulates     bool
	HasInnerLoop    bool
	// Loop is the index among the kernel's OuterLoops, unless Dims is 0.
	Loop int
}

// printer prints one Program. The text has three sections, so that each thing comes before its first use.
type printer struct {
	kernel     *ir.Kernel
	sites      *ir.Sites
	properties []string

	types, definitions, entries strings.Builder
	names                       spell.Names
	// named has the name that each definition was given, under a text that tells it from the others.
	named map[string]string
	funcs map[*ir.Func]printedFunc

	// spaces has the variables that are not private, and frame the names of those that are in the frame.
	spaces map[*ir.Var]space
	frame  map[*ir.Var]string
	groups map[*ir.Parallel]*group
	block  *block
	// frameType is empty in the single form.
	frameType string
	// arraysOverlap says that two arrays may share some of their elements.
	arraysOverlap bool
	// unaliased has the Ins whose pointers may be declared restrict.
	unaliased ir.Roots
}

// Variant chooses one of a kernel's programs.
type Variant struct {
	// Staged is explained in form.go, and Aliased in restrict.go.
	Staged, Aliased bool
}

// Print prints a kernel, and changes it.
func Print(k *ir.Kernel, variant Variant, sites *ir.Sites, properties []string) Program {
	p := &printer{
		kernel: k, sites: sites, properties: properties, named: map[string]string{}, funcs: map[*ir.Func]printedFunc{},
		spaces: map[*ir.Var]space{}, frame: map[*ir.Var]string{}, groups: map[*ir.Parallel]*group{},
	}
	ir.VisitExprs(k.Body.Reached(), func(e *ir.Expr) { p.arraysOverlap = p.arraysOverlap || e.Op == ir.AsArray })
	narrowFloats(k)
	if !variant.Aliased {
		p.unaliased = inputsBesideStores(k)
	}
	var inFrame []*ir.Var
	if variant.Staged {
		inFrame = p.placeInFrame()
	}
	for _, loop := range k.Body.OuterLoops() {
		if loop.Level == ir.Groups {
			p.groups[loop] = p.arrange(loop)
		}
	}
	p.block = p.argumentsBlock()
	program := Program{NeedsAliased: slices.ContainsFunc(p.block.pointers, func(d dataPointer) bool { return d.restricted })}
	if variant.Staged {
		program.FrameBytes, program.Launches = p.defineFrame(inFrame), p.stagedEntries()
	} else {
		program.Launches = []Launch{p.singleEntry()}
	}
	program.Text = p.types.String() + p.definitions.String() + p.entries.String()
	return program
}

// define returns the name of a definition, and adds it to a section unless the same has been. text gives it under a name.
func (p *printer) define(section *strings.Builder, suggested string, text func(name string) string) string {
	key := text("@")
	if p.named[key] == "" {
		p.named[key] = p.names.New(suggested)
		section.WriteString(text(p.named[key]))
	}
	return p.named[key]
}

// plain returns a name with only letters and digits. Every name of the user's gets a prefix or a suffix as well,
// since the compilers reserve hundreds: a variable or a field ends in an underscore, with perhaps a number after that.
func plain(name string) string {
	kept := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, name)
	if kept == "" || kept[0] <= '9' {
		return "v" + kept
	}
	return kept
}

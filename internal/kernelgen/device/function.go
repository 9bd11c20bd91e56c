package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// function prints one C function.
type function struct {
	*printer
	lines []string
	// outermost has the declarations that must be at the function's start.
	outermost []string
	locals    spell.Names
	variables map[*ir.Var]string
	targets   []*target

	// A Check that fails stores its number in fault, and then runs what abandon returns.
	fault   string
	abandon func() string
	// leave returns the statement for a Return.
	leave func(values []*ir.Expr) string
	// parallel prints an Each or a Groups loop.
	parallel func(*ir.Parallel)

	// accumulated has the variable that stands in for the target of an update.
	accumulated map[*ir.Atomic]string
	// group is that of the Groups loop in hand, or nil.
	group *group
	// mayBeReading says that some work-item may still be reading memory which the group's next write could change.
	mayBeReading bool
	// leading is the section in hand that only the first work-item runs, or nil.
	leading *leading

	ownBytes, calleeBytes int
}

func (p *printer) newFunction() *function {
	return &function{printer: p, variables: map[*ir.Var]string{}, accumulated: map[*ir.Atomic]string{}}
}

func (f *function) line(format string, values ...any) {
	f.lines = append(f.lines, fmt.Sprintf(format, values...))
}

// captured returns the lines that write adds.
func (f *function) captured(write func()) []string {
	before := f.lines
	f.lines = nil
	write()
	lines := f.lines
	f.lines = before
	return lines
}

func (f *function) indented(lines []string) {
	for _, line := range lines {
		f.lines = append(f.lines, "\t"+line)
	}
}

// braced prints a statement with a header, which may be empty, and a body.
func (f *function) braced(header string, write func()) {
	f.line("%s", strings.TrimSpace(header+" {"))
	f.indented(f.captured(write))
	f.line("}")
}

func (f *function) text(header string) string {
	body := slices.Concat(f.outermost, f.lines)
	return "\n" + header + " {\n\t" + strings.Join(body, "\n\t") + "\n}\n"
}

// label is a C label, which is printed only if something jumps to it.
type label struct{ suggested, name string }

func (f *function) goTo(l *label) string {
	if l.name == "" {
		l.name = f.locals.New(l.suggested)
	}
	return "goto " + l.name + ";"
}

// upTo prints some code, and after it a label. C++ lets no jump pass a declaration, so the code then gets braces.
func (f *function) upTo(l *label, write func()) {
	lines := f.captured(write)
	if l.name == "" {
		f.lines = append(f.lines, lines...)
		return
	}
	f.braced("", func() { f.lines = lines })
	f.line("%s:;", l.name)
}

func (f *function) nameOf(v *ir.Var) string {
	if f.variables[v] == "" && f.frame[v] != "" {
		return "frame->" + f.frame[v]
	}
	if f.variables[v] == "" {
		f.variables[v] = f.locals.New(plain(v.Name) + "_")
	}
	return f.variables[v]
}

// declare prints what gives a new variable its value.
func (f *function) declare(v *ir.Var, value string) {
	if f.spaceOf(v) != private {
		f.line("%s = %s;", f.nameOf(v), value)
		return
	}
	f.charge(v, v.Type.Size)
	f.line("%s %s = %s;", f.typeName(v.Type), f.nameOf(v), value)
}

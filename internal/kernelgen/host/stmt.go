package host

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// target is a statement that jumps can name. A Block is a switch in Go.
type target struct {
	label *ir.Label
	// name is empty until a jump needs it.
	name string
}

func (f *function) line(format string, values ...any) {
	f.lines = append(f.lines, fmt.Sprintf(format, values...))
}

func (f *function) body(body ir.Body) {
	for _, s := range body {
		f.stmt(s)
	}
}

func (f *function) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Declare:
		f.declaration(s)
	case *ir.Assign:
		f.assign(s)
	case *ir.Check:
		f.check(s)
	case *ir.Call:
		f.call(s)
	case *ir.Atomic:
		f.atomic(s)
	case *ir.Fold:
		name := map[bool]string{false: "Sum", true: "Scan"}[s.Scan]
		f.results([]*ir.Var{s.Result}, call(f.Qualified(load.Par, name), f.expr(s.Slice)).Text)
	case *ir.Copy:
		f.keepUsed(s.Count)
		f.line("%s(%s, %s)", f.Support("Copy"), f.expr(s.To), f.expr(s.From))
	case *ir.Jump:
		f.jump(s)
	case *ir.Return:
		f.line("return %s", strings.Join(f.arguments(s.Values), ", "))
	case *ir.Parallel:
		f.runLoop(s)
	case *watchStmt:
		f.watch(s)
	default:
		f.control(s)
	}
}

func (f *function) control(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.If:
		f.ifStmt("", s)
		f.line("}")
	case *ir.Block:
		f.labelled(s.Label, "switch {\ndefault:", s.Body)
	case *ir.Loop:
		if s.Cond.IsConst(1) {
			f.labelled(s.Label, "for {", s.Body)
		} else {
			f.labelled(s.Label, "for "+f.expr(s.Cond)+" {", s.Body)
		}
	case *ir.Count:
		f.labelled(s.Label, f.countHeader(s), s.Body)
	}
}

func (f *function) ifStmt(before string, s *ir.If) {
	f.line("%sif %s {", before, f.expr(s.Cond))
	f.body(s.Then)
	if len(s.Else) == 0 {
		return
	}
	if next, chains := s.Else[0].(*ir.If); chains && len(s.Else) == 1 {
		f.ifStmt("} else ", next)
		return
	}
	f.line("} else {")
	f.body(s.Else)
}

func (f *function) countHeader(s *ir.Count) string {
	index := f.nameOf(s.Index)
	switch {
	case s.Backwards:
		return fmt.Sprintf("for %s := %s(%s, 0) - 1; %[1]s >= 0; %[1]s-- {", index, f.Support("Max"), f.expr(s.To))
	case s.From.IsConst(0) && f.mentions[s.Index] == 0:
		return fmt.Sprintf("for range %s {", f.expr(s.To))
	case s.From.IsConst(0):
		return fmt.Sprintf("for %s := range %s {", index, f.expr(s.To))
	}
	return fmt.Sprintf("for %s, %s := %s, %s; %[1]s < %[2]s; %[1]s++ {", index, f.locals.New("end"), f.expr(s.From), f.expr(s.To))
}

func (f *function) labelled(label *ir.Label, header string, body ir.Body) {
	t, at := &target{label: label}, len(f.lines)
	f.targets = append(f.targets, t)
	f.line("%s", header)
	f.body(body)
	f.line("}")
	f.targets = f.targets[:len(f.targets)-1]
	if t.name != "" {
		f.lines[at] = t.name + ":\n" + header
	}
}

func (f *function) jump(s *ir.Jump) {
	keyword := map[bool]string{false: "break", true: "continue"}[s.Next]
	at := slices.IndexFunc(f.targets, func(t *target) bool { return t.label == s.Label })
	if at == len(f.targets)-1 {
		f.line("%s", keyword)
		return
	}
	t := f.targets[at]
	if t.name == "" {
		t.name = f.labels.New(strings.TrimLeft(s.Label.Name, "_") + "Label")
	}
	f.line("%s %s", keyword, t.name)
}

func (f *function) declaration(s *ir.Declare) {
	if s.Value.Op == ir.Zero {
		f.line("var %s %s", f.nameOf(s.Var), f.TypeName(s.Var.Type))
	} else {
		f.line("%s := %s", f.nameOf(s.Var), f.expr(s.Value))
	}
	if !f.read[s.Var] {
		f.line("_ = %s", f.nameOf(s.Var))
	}
}

func (f *function) assign(s *ir.Assign) {
	to, value := f.expr(s.To), f.beside(s.Value).Text
	switch op := s.Value.Op; {
	case to == value:
		f.line("_ = %s", to)
	case (op == ir.Add || op == ir.Sub) && f.expr(s.Value.Args[0]) == to:
		f.line("%s %s= %s", to, ir.Symbols[op], f.beside(s.Value.Args[1]).Text)
	default:
		f.line("%s = %s", to, value)
	}
}

func (f *function) check(s *ir.Check) {
	fail := fmt.Sprintf("panic(%s(%d))", f.Support("Panic"), f.sites.Index(s.Site))
	if s.Fails.IsConst(1) {
		f.line("%s", fail)
	} else {
		f.line("if %s {\n%s\n}", f.expr(s.Fails), fail)
	}
}

// results prints a call, and declares those of its results that are used.
func (f *function) results(results []*ir.Var, value string) {
	names, operator := make([]string, len(results)), " = "
	for i, v := range results {
		names[i] = "_"
		if f.read[v] {
			names[i], operator = f.nameOf(v), " := "
		}
	}
	if operator == " = " {
		f.line("%s", value)
	} else {
		f.line("%s", strings.Join(names, ", ")+operator+value)
	}
}

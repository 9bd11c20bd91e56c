package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// target is a statement that jumps can name.
type target struct {
	label *ir.Label
	// isLoop says that it is one in C, so that break and continue reach it.
	isLoop     bool
	next, exit label
}

func (f *function) body(body ir.Body) {
	for len(body) > 0 {
		length := f.sharedChecks(body)
		if length > 0 {
			f.checkTogether(body[:length])
		} else {
			f.stmt(body[0])
		}
		body = body[max(1, length):]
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
		f.fold(s)
	case *ir.Copy:
		f.copyElements(s)
	case *ir.Jump:
		f.jump(s)
	case *ir.Return:
		f.line("%s", f.leave(s.Values))
	case *ir.Parallel:
		f.parallel(s)
	default:
		f.control(s, f.body)
	}
}

// control prints a statement that has bodies, each with write.
func (f *function) control(s ir.Stmt, write func(ir.Body)) {
	switch s := s.(type) {
	case *ir.If:
		f.ifStmt(s, write)
	case *ir.Block:
		f.within(s.Label, false, func(*target) { write(s.Body) })
	case *ir.Loop:
		f.loop(s.Label, unrolling(s)+fmt.Sprintf("while (%s)", f.expr(s.Cond)), func() { write(s.Body) })
	case *ir.Count:
		t, index := f.typeName(s.Index.Type), f.nameOf(s.Index)
		header := fmt.Sprintf("for (%s %s = 0; %[2]s < %s; %[2]s++)", t, index, f.count(s.To))
		if s.To.Op != ir.Const {
			header = fmt.Sprintf("for (%s %s = 0, %s = %s; %[2]s < %[3]s; %[2]s++)", t, index, f.locals.New("end"), f.count(s.To))
		}
		f.loop(s.Label, unrolling(s)+header, func() { write(s.Body) })
	}
}

// count returns the number of turns of a loop.
func (f *function) count(e *ir.Expr) string {
	if e.Type.Kind == ir.Int && e.Op != ir.Len && e.Op != ir.Property {
		e = ir.Simplify(ir.New(ir.Max, e.Type, e, ir.ZeroOf(e.Type)))
	}
	return f.expr(e)
}

func (f *function) ifStmt(s *ir.If, write func(ir.Body)) {
	f.braced("if ("+f.expr(s.Cond)+")", func() { write(s.Then) })
	if len(s.Else) == 0 {
		return
	}
	otherwise, last := f.captured(func() { write(s.Else) }), len(f.lines)-1
	if _, chains := s.Else[0].(*ir.If); chains && len(s.Else) == 1 && strings.HasPrefix(otherwise[0], "if (") {
		f.lines[last] = "} else " + otherwise[0]
		f.lines = append(f.lines, otherwise[1:]...)
		return
	}
	f.lines[last] = "} else {"
	f.indented(otherwise)
	f.line("}")
}

// within prints a statement that jumps can name.
func (f *function) within(name *ir.Label, isLoop bool, write func(*target)) {
	t := &target{label: name, isLoop: isLoop, next: label{suggested: "next"}, exit: label{suggested: "after"}}
	f.targets = append(f.targets, t)
	f.upTo(&t.exit, func() { write(t) })
	f.targets = f.targets[:len(f.targets)-1]
}

func (f *function) loop(name *ir.Label, header string, turn func()) {
	f.within(name, true, func(t *target) {
		f.braced(header, func() { f.upTo(&t.next, turn) })
	})
}

func (f *function) jump(s *ir.Jump) {
	at := slices.IndexFunc(f.targets, func(t *target) bool { return t.label == s.Label })
	if f.leading != nil && at < f.leading.outerTargets {
		f.leading.jumpOut(f, s)
		return
	}
	t := f.targets[at]
	isInnermost := t.isLoop && !slices.ContainsFunc(f.targets[at+1:], func(inner *target) bool { return inner.isLoop })
	switch {
	case isInnermost && s.Next:
		f.line("continue;")
	case isInnermost:
		f.line("break;")
	case s.Next:
		f.line("%s", f.goTo(&t.next))
	default:
		f.line("%s", f.goTo(&t.exit))
	}
}

func (f *function) declaration(s *ir.Declare) {
	switch v := s.Var; {
	case f.spaceOf(v) == private:
		f.declare(v, f.initialiser(s.Value))
	case f.spaceOf(v) == global && s.Value.Op == ir.Zero && v.Type.Holds(ir.Array):
		f.line("go_zero_global((GLOBAL u8 *)&%s, sizeof %[1]s);", f.nameOf(v)) // with no copy on the stack
	default:
		f.declare(v, f.expr(s.Value))
	}
}

func (f *function) assign(s *ir.Assign) {
	if s.NeverWraps && s.Value.Op == ir.Add {
		// A compiler assumes that of a signed sum, and only then can count a loop's turns and overlap their loads.
		f.line("%s = %s;", f.expr(s.To), cast("u64", spell.Infix(f.signed(s.Value.Args[0]), "+", f.signed(s.Value.Args[1]))).Text)
		return
	}
	if !f.arraysOverlap || !s.To.Type.Holds(ir.Array) {
		f.line("%s = %s;", f.expr(s.To), f.expr(s.Value))
		return
	}
	whole := f.locals.New("whole")
	f.line("{ %s %s = %s; %s = %[2]s; }", f.typeName(s.To.Type), whole, f.expr(s.Value), f.expr(s.To))
}

func (f *function) check(s *ir.Check) {
	fail := fmt.Sprintf("{ %s = %d; %s }", f.fault, f.sites.Index(s.Site)+1, f.abandon())
	if s.Fails.IsConst(1) {
		f.line("%s", fail)
	} else {
		f.line("if (%s) %s", f.expr(s.Fails), fail)
	}
}

func (f *function) copyElements(s *ir.Copy) {
	f.braced("", func() {
		f.line("%s to = %s;", f.typeName(s.To.Type), f.initialiser(s.To))
		f.line("%s from = %s;", f.typeName(s.From.Type), f.initialiser(s.From))
		f.line("u64 elements = %s;", f.expr(s.Count))
		if f.spaceIn(s.To.Type) == f.spaceIn(s.From.Type) {
			f.line("if (to.at > from.at) for (u64 i = elements; i-- > 0;) to.at[i] = from.at[i];")
			f.line("else for (u64 i = 0; i < elements; i++) to.at[i] = from.at[i];")
		} else {
			f.line("for (u64 i = 0; i < elements; i++) to.at[i] = from.at[i];")
		}
	})
}

// fold prints a Fold that one work-item does alone.
func (f *function) fold(s *ir.Fold) {
	name := f.serialFold(s.Scan, s.Result.Type, f.spaceIn(s.Slice.Type))
	f.declare(s.Result, call(name, f.address(s.Slice), f.length(s.Slice), literal("0")).Text)
}

package host

import (
	"fmt"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/load"
)

// redirect is where an update goes in place of its own target.
type redirect struct {
	// own is a variable, or a slice if the update is of an element. shared says whether updates of that slice must be atomic.
	own, shared string
}

func (f *function) atomic(s *ir.Atomic) {
	var pointer, shared string
	switch to, isRedirected := f.redirects[s]; {
	case isRedirected && to.shared == "":
		f.keepUsed(s.Pointer)
		f.accumulateInto(to.own, s)
		return
	case isRedirected:
		f.keepUsed(s.Pointer.Args[0].Args[0])
		pointer, shared = fmt.Sprintf("&%s[%s]", to.own, f.expr(s.Pointer.Args[0].Args[1])), to.shared
	case f.contended[s]:
		pointer, shared = f.expr(s.Pointer), f.shared
	default:
		pointer = f.expr(s.Pointer)
	}
	args := append([]string{pointer}, f.arguments(s.Args)...)
	plain := call(f.Qualified(load.Par, s.Name), args...).Text
	if shared == "" {
		f.results(s.Parts().Declares, plain)
		return
	}
	result := ""
	if s.Result != nil {
		f.line("var %s %s", f.nameOf(s.Result), f.TypeName(s.Result.Type))
		result = f.nameOf(s.Result) + " = "
	}
	f.line("if %s {\n%s%s\n} else {\n%[2]s%[4]s\n}", shared, result, call(f.Support("Atomic"+s.Name), args...).Text, plain)
}

// keepUsed gives Go a use for each variable that is named only in an expression which is not printed.
func (f *function) keepUsed(e *ir.Expr) {
	e.Visit(func(part *ir.Expr) {
		if part.Op == ir.Variable && !f.captured[part.Var] {
			f.line("_ = %s", f.nameOf(part.Var))
		}
	})
}

func (f *function) accumulateInto(own string, s *ir.Atomic) {
	if s.Name == "Add" {
		f.line("%s += %s", own, f.beside(s.Args[0]).Text)
	} else {
		f.line("%s = %s(%[1]s, %[3]s)", own, f.Support(s.Name), f.beside(s.Args[0]).Text)
	}
}

func (f *function) updateName(a *ir.Accumulator) string {
	return f.Support(map[string]string{"Add": "Add", "Min": "Least", "Max": "Greatest"}[a.Name])
}

// accumulatePlace gives a stretch of turns a variable for a place that it only updates, and returns the statement that applies that.
func (f *function) accumulatePlace(a *ir.Accumulator) (finish string) {
	own, update := f.locals.New("own"), f.updateName(a)
	f.line("%s := %s[%s](%s)", own, f.Support("Identity"), a.Target.Type.Elem.Name, update)
	for _, s := range a.Updates {
		f.redirects[s] = redirect{own: own}
	}
	return fmt.Sprintf("if %s(%s, %s) {\n%s(%[2]s, %[5]s, %[6]s, %[3]s)\n}", f.Support("Changes"), update, own, f.Support("Apply"), f.shared, f.expr(a.Target))
}

// accumulateElements is accumulatePlace for a slice.
func (f *function) accumulateElements(a *ir.Accumulator, turns string) (finish string) {
	to, update := redirect{own: f.locals.New("bins"), shared: f.locals.New("binsShared")}, f.updateName(a)
	f.line("%s, %s := %s(%s, %s, %s)", to.own, to.shared, f.Support("Bins"), update, f.expr(a.Target), turns)
	for _, s := range a.Updates {
		f.redirects[s] = to
	}
	return call(f.Support("Merge"), update, f.expr(a.Target), to.own).Text
}

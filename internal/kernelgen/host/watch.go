package host

import (
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// watchStmt is a use of a loop's generated.Watch: one of its methods, its making, or a write that it must see.
type watchStmt struct {
	// name is that of the method or of the function in package generated.
	name string
	// args start with the watch, except for NewWatch, which declares it.
	args     []*ir.Expr
	declares []*ir.Var
	site     ir.Site
	outside  bool
}

// Parts makes s an ir.Stmt.
func (s *watchStmt) Parts() ir.Parts {
	parts := ir.Parts{Declares: s.declares}
	for i := range s.args {
		parts.Exprs = append(parts.Exprs, &s.args[i])
	}
	return parts
}

func (f *function) watch(s *watchStmt) {
	switch args := f.arguments(s.args); {
	case s.declares != nil:
		f.line("%s := %s()", f.nameOf(s.declares[0]), f.Support(s.name))
	case len(args) == 1:
		f.line("%s.%s()", args[0], s.name)
	default:
		args = slices.Insert(args, 1, fmt.Sprint(f.sites.Index(s.site)), fmt.Sprint(s.outside))
		f.line("%s", call(f.Support(s.name), args...).Text)
	}
}

// watcher adds a watch to one outer loop.
type watcher struct {
	// inLoop has the variables of the loop's own turns, and inTurn those of the innermost parallel loop's.
	inLoop, inTurn map[*ir.Var]bool
	watchType      *ir.Type
}

// watched returns a kernel's body with a watch on each of its outer loops.
func (p *printer) watched(body ir.Body) (watched ir.Body) {
	for _, s := range body {
		loop, isLoop := s.(*ir.Parallel)
		if !isLoop {
			for _, inner := range s.Parts().Bodies {
				*inner = p.watched(*inner)
			}
			watched = append(watched, s)
			continue
		}
		own := loop.Body.Declared()
		// The passes here treat the watch like any number that they know nothing of.
		w := watcher{inLoop: own, inTurn: own, watchType: &ir.Type{Kind: ir.Uint, Name: "*" + p.Support("Watch"), Size: 8}}
		v := w.newVariable()
		loop.Body = append(ir.Body{method("NextTurn", v)}, w.body(loop.Body, v)...)
		watched = append(watched, &watchStmt{name: "NewWatch", declares: []*ir.Var{v}}, loop)
	}
	return watched
}

func (w watcher) newVariable() *ir.Var { return &ir.Var{Name: "watch", Type: w.watchType} }

func method(name string, watch *ir.Var) ir.Stmt {
	return &watchStmt{name: name, args: []*ir.Expr{ir.Use(watch)}}
}

func (w watcher) body(body ir.Body, watch *ir.Var) (watched ir.Body) {
	for _, s := range body {
		switch s := s.(type) {
		case *ir.Parallel:
			items := w
			items.inTurn = s.Body.Declared()
			s.Body = append(ir.Body{method("NextItem", watch)}, items.body(s.Body, watch)...)
			watched = append(watched, s, method("EndItems", watch))
			continue
		case *ir.Call:
			w.call(s, watch)
		default:
			for _, inner := range s.Parts().Bodies {
				*inner = w.body(*inner, watch)
			}
		}
		if w.isShared(s) {
			watched = append(watched, w.write(s, watch))
		}
		watched = append(watched, s)
	}
	return watched
}

// isShared reports whether a statement makes a plain write to something that other turns can reach.
func (w watcher) isShared(s ir.Stmt) bool {
	write := ir.WriteOf(s)
	return !write.Atomic && write.Pos.IsValid() && slices.ContainsFunc(write.Roots, func(root *ir.Var) bool { return !w.inTurn[root] })
}

// call passes the watch to a function that needs it. That has references, and so has no other call.
func (w watcher) call(s *ir.Call, watch *ir.Var) {
	if slices.ContainsFunc(slices.Collect(s.Func.Body.Reached()), w.isShared) {
		param := w.newVariable()
		s.Func.Params, s.Args = append(s.Func.Params, param), append(s.Args, ir.Use(watch))
		s.Func.Body = w.body(s.Func.Body, param)
	}
}

func (w watcher) write(s ir.Stmt, watch *ir.Var) ir.Stmt {
	write := ir.WriteOf(s)
	seen := &watchStmt{name: "WritesAll", site: ir.Site{Pos: write.Pos, Text: "another turn has written the same element"}}
	seen.outside = slices.ContainsFunc(write.Roots, func(root *ir.Var) bool { return !w.inLoop[root] })
	switch s := s.(type) {
	case *ir.Assign:
		seen.name, seen.args = "Writes", []*ir.Expr{ir.Use(watch), ir.AddressOf(s.To)}
	case *ir.Copy:
		seen.args = []*ir.Expr{ir.Use(watch), s.To, s.Count}
	case *ir.Fold:
		seen.args = []*ir.Expr{ir.Use(watch), s.Slice, ir.New(ir.Len, ir.IntType, s.Slice)}
	}
	return seen
}

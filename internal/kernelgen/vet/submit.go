package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// callStarling follows a call of one of Starling's functions.
func (f *flow) callStarling(call *ast.CallExpr, name string) {
	switch {
	case closesRuntime(name):
		f.now.loans = nil
	case name == "runtime.Group.Wait" || name == "runtime.Group.Close":
		f.end(f.variableOf(receiver(call)))
	case len(call.Args) == 0 || !isGroup(f.info.TypeOf(call.Args[0])):
	case submits(name):
		f.submit(call, name)
	default:
		// Read and its like may have waited for every task, and leave only the loans.
		f.now.forgetLoans(func(l loan) bool { return l.plain != nil || !l.memory.known() })
	}
}

func receiver(call *ast.CallExpr) ast.Expr {
	if method, is := ast.Unparen(call.Fun).(*ast.SelectorExpr); is {
		return method.X
	}
	return nil
}

// followedGroup returns the variable that e names, if every Wait for its group can be seen, or else nil.
func (f *flow) followedGroup(e ast.Expr) *types.Var {
	if group := f.variableOf(e); f.useOf(group)&escapes == 0 {
		return group
	}
	return nil
}

func (f *flow) submit(call *ast.CallExpr, name string) {
	group := f.followedGroup(call.Args[0])
	if group == nil || name != "runtime.Submit" || !f.orderFree(call.Args[3:]) {
		f.forgetPlain()
	}
	if group == nil {
		return
	}
	var data []datum
	var plain []plainTouch
	if name == "runtime.Submit" {
		data, plain = f.dataIn(call.Args[2]), f.plainTouches(call.Args[1], call.Args[2])
	} else {
		data = f.handlesIn(call.Args[1:], outputsOf(name))
	}
	f.now.forgetLoans(func(l loan) bool { return l.plain != nil && mayOrder(l.task, data) })
	f.now.lend(loan{group: group, at: call.Pos()})
	for _, d := range data {
		if d.memory.known() {
			f.checkAgainstPlain(call, d)
			f.now.lend(loan{group: group, memory: d.memory, write: d.write, at: call.Pos()})
		}
	}
	plain = slices.DeleteFunc(plain, func(t plainTouch) bool { return !f.canFollow(t.place) })
	for _, t := range plain {
		f.checkPlain(call, t)
	}
	for _, t := range plain {
		if oneSlice := strings.Count(t.path, some) == 1; oneSlice && !t.guarded {
			f.now.lend(loan{group: group, memory: t.place, write: t.write, at: call.Pos(), plain: &t, task: data})
		}
	}
}

// handlesIn returns the data of those arguments that are handles. The first few arguments are written.
func (f *flow) handlesIn(arguments []ast.Expr, written int) (data []datum) {
	for i, argument := range arguments {
		switch {
		case !isHandle(f.info.TypeOf(argument)):
		case i < written:
			data = append(data, f.dataIn(argument)...)
		default:
			data = append(data, readOnly(f.dataIn(argument))...)
		}
	}
	return data
}

// orderFree reports whether none of some options can be an After.
func (f *flow) orderFree(options []ast.Expr) bool {
	return !slices.ContainsFunc(options, func(option ast.Expr) bool {
		_, name := f.asCall(f.onlyValue(option))
		return name == "" || name == "runtime.After"
	})
}

// checkPlain reports a task's plain slice that another task may be using.
func (f *flow) checkPlain(call *ast.CallExpr, t plainTouch) {
	l, found := f.conflict(t.touch)
	switch {
	case !found:
	case l.plain == nil:
		f.report(slicesCheck, call.Pos(), "this task %s %s %s, past the handle that has lent it to group %s since line %d: %s",
			verb(t.write), t, t.route(), l.group.Name(), f.line(l.at), t.cure())
	case !t.guarded && strings.Count(t.path, some) == 1:
		f.report(slicesCheck, call.Pos(), "this task %s %s %s, so nothing orders it after %s, which %s it: %s",
			verb(t.write), t, t.route(), f.otherTask(l, call.Pos()), verb(l.write), t.cure())
	}
}

// checkAgainstPlain reports an access to a slice that an earlier task uses with none.
func (f *flow) checkAgainstPlain(call *ast.CallExpr, d datum) {
	for _, l := range f.now.loans {
		if l.plain != nil && l.memory.overlaps(d.memory) && (l.write || d.write) && f.certain(l) {
			f.report(slicesCheck, l.at, "this task %s %s %s, so nothing orders it before the task on line %d, which %s it: %s",
				verb(l.write), l.memory, l.plain.route(), f.line(call.Pos()), verb(d.write), l.plain.cure())
		}
	}
}

func (f *flow) otherTask(l loan, at token.Pos) string {
	if l.at == at {
		return "the task of the loop's last turn"
	}
	return fmt.Sprintf("the task on line %d", f.line(l.at))
}

// lendAsCallee makes the loans that a function leaves standing.
func (f *flow) lendAsCallee(call *ast.CallExpr, s *summary, arguments []ast.Expr) {
	for _, standing := range s.Loans {
		l := loan{group: f.followedGroup(arguments[standing.Group]), write: standing.Of.Write, at: call.Pos(), assumed: f.conditions + 1}
		lender := arguments[standing.Of.Parameter]
		switch standing.Of.Path {
		case "":
		case wrapped:
			if data := f.dataIn(lender); len(data) == 1 {
				l.memory = data[0].memory
			}
		default:
			l.memory = f.followed(f.through(lender, standing.Of.Path))
		}
		if l.group != nil {
			f.now.lend(l)
		}
	}
}

// followed returns p if it stays the same memory unless this function is seen to change it, and otherwise the zero place.
func (f *flow) followed(p place) place {
	if p.exact() && f.canFollow(p) {
		return p
	}
	return place{}
}

// dataIn returns what the handles and accesses in the value of e name. Those that are not known are one datum that says nothing.
func (f *flow) dataIn(e ast.Expr) (data []datum) {
	if !namesData(f.info.TypeOf(e)) {
		return nil
	}
	if known, is := f.now.values[f.placeOf(e)]; is {
		return known
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			if pair, keyed := element.(*ast.KeyValueExpr); keyed {
				element = pair.Value
			}
			data = append(data, f.dataIn(element)...)
		}
		return data
	case *ast.CallExpr:
		switch name := f.called(e); {
		case name == "data.Handle.In":
			return readOnly(f.dataIn(receiver(e)))
		case strings.HasPrefix(name, "data.Handle.") || strings.HasPrefix(name, "data.Grid."):
			return f.dataIn(receiver(e))
		case (name == "data.Wrap" || name == "data.WrapValue") && f.leaveNoGaps(e.Args[1:]):
			return []datum{{made: e.Pos(), memory: f.followed(f.behind(e.Args[0])), write: true}}
		case strings.HasPrefix(name, "data."):
			return []datum{{made: e.Pos(), write: true}}
		}
	}
	return []datum{{write: true}}
}

// leaveNoGaps reports whether none of some options can be a Strides, whose gaps are not lent.
func (f *flow) leaveNoGaps(options []ast.Expr) bool {
	return !slices.ContainsFunc(options, func(option ast.Expr) bool {
		_, name := f.asCall(f.onlyValue(option))
		return name != "data.Shape" && name != "data.Name"
	})
}

func readOnly(data []datum) []datum {
	data = slices.Clone(data)
	for i := range data {
		data[i].write = false
	}
	return data
}

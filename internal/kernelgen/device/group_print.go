package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// Whatever writes a group's memory ends with a barrier. It starts with one too, if replicated code may have read such
// memory since the last. If it can panic, its barrier is a vote, and the whole group leaves the loop: to go on with
// what the work-item left undone could take for ever.

// prepareGroup declares what a Groups loop needs.
func (f *function) prepareGroup(loop *ir.Parallel) {
	for _, v := range f.group.shared {
		f.outermost = append(f.outermost, fmt.Sprintf("SHARED %s %s;", f.typeName(v.Type), f.nameOf(v)))
	}
	for section := range ir.Find[*led](loop.Body.Stmts()) {
		if section.body.JumpsOut() {
			f.outermost = append(f.outermost, "SHARED u32 jumped;")
			break
		}
	}
	if loop.Body.MayPanic() {
		f.outermost = append(f.outermost, "GO_PREPARE_VOTES();")
	}
	f.line("u32 item = GO_LOCAL(0, x) %% %d;", f.group.size) // which tells the compiler its range
	f.line("u64 failed = 0;")
}

// groupBody prints a group's own code.
func (f *function) groupBody(body ir.Body) {
	for i := 0; i < len(body); i++ {
		switch s := body[i].(type) {
		case *led:
			f.beforeWriting()
			f.ledSection(s)
		case *ir.Parallel:
			f.beforeWriting()
			f.items(s)
		case *ir.Fold:
			f.beforeWriting()
			f.groupFold(s)
		default:
			switch {
			case isClearing(s):
				i += f.clearings(body[i:]) - 1
			case isCollective(s):
				f.groupControl(s)
			default:
				f.mayBeReading = f.mayBeReading || f.group.readsAnywhere(ir.Body{s})
				f.stmt(s)
			}
		}
	}
}

func (f *function) groupControl(s ir.Stmt) {
	after := f.mayBeReading || f.group.readsAnywhere(ir.Body{s})
	before := after // a loop's body also follows its own end
	switch s.(type) {
	case *ir.If, *ir.Block:
		before = f.mayBeReading || f.group.readsItself(s)
	}
	f.control(s, func(body ir.Body) {
		f.mayBeReading = before
		f.groupBody(body)
	})
	f.mayBeReading = after
}

func (f *function) beforeWriting() {
	if f.mayBeReading {
		f.line("GO_BARRIER();")
	}
	f.mayBeReading = false
}

// afterWriting ends code that only some work-items may have panicked in.
func (f *function) afterWriting(body ir.Body) {
	if body.MayPanic() {
		f.line("if (GO_ANY(fault)) %s", f.abandon())
	} else {
		f.line("GO_BARRIER();")
	}
}

// clearings prints the declarations of zeroed arrays with which a body starts, and returns how many there are.
func (f *function) clearings(body ir.Body) (count int) {
	wrote := false
	for ; count < len(body) && isClearing(body[count]); count++ {
		v := body[count].(*ir.Declare).Var
		if counts := f.group.slotted[v]; counts != nil {
			f.declareSlots(v, counts)
			continue
		}
		f.beforeWriting()
		f.clearTogether(f.nameOf(v), v.Type)
		wrote = true
	}
	if wrote {
		f.line("GO_BARRIER();")
	}
	return count
}

// clearTogether prints the clearing of a shared place, in which each work-item takes some elements.
func (f *function) clearTogether(place string, t *ir.Type) {
	if t.Kind == ir.Struct && t.Holds(ir.Array) {
		for i, name := range fieldNames(t) {
			f.clearTogether(place+"."+name, t.Fields[i].Type)
		}
		return
	}
	var lengths []int
	for ; t.Kind == ir.Array; t = t.Elem {
		lengths = append(lengths, t.Len)
	}
	count, indices := 1, ""
	for _, length := range slices.Backward(lengths) {
		indices, count = fmt.Sprintf(".at[at / %d %% %d]", count, length)+indices, count*length
	}
	if len(lengths) == 1 {
		indices = ".at[at]"
	}
	f.line("for (u32 at = item; at < %d; at += GO_SIZE(%d)) %s%s = %s;", count, f.group.size, place, indices, f.expr(ir.Unset(t)))
}

func (f *function) declareSlots(v *ir.Var, counts []*ir.Expr) {
	elem, turns := v.Type, 1
	for _, count := range counts {
		elem, turns = elem.Elem, turns*int(count.Int)
	}
	f.charge(v, (turns+f.group.size-1)/f.group.size*elem.Size)
	f.line("%s %s[GO_SLOTS(%d, %d)] = {0};", f.typeName(elem), f.nameOf(v), turns, f.group.size)
}

// leading is the state of printing a section that is led.
type leading struct {
	// outerTargets counts the function's targets that are outside the section.
	outerTargets int
	end          *label
	// jumps are those that leave the section. The first work-item stores the number of the one that it takes, and then all take that.
	jumps []*ir.Jump
}

func (l *leading) jumpOut(f *function, s *ir.Jump) {
	l.jumps = append(l.jumps, s)
	f.line("jumped = %d;", len(l.jumps))
	f.line("%s", f.goTo(l.end))
}

func (f *function) ledSection(s *led) {
	section := &leading{outerTargets: len(f.targets), end: &label{suggested: "led"}}
	f.leading = section
	f.braced("if (item == 0)", func() {
		if s.body.JumpsOut() {
			f.line("jumped = 0;")
		}
		f.abandoning(section.end, func() { f.body(s.body) })
	})
	f.leading = nil
	f.afterWriting(s.body)
	for i, jump := range section.jumps {
		f.braced(fmt.Sprintf("if (jumped == %d)", i+1), func() { f.jump(jump) })
		f.mayBeReading = true
	}
}

func (f *function) items(loop *ir.Parallel) {
	f.braced("", func() {
		counts, turns := f.itemCounts(loop)
		finish, _ := f.accumulate(loop)
		ended := &label{suggested: "ended"}
		f.declareFirstTurn(loop)
		f.abandoning(ended, func() { f.itemTurns(loop, counts, turns) })
		if ended.name != "" {
			f.line("failed = at;")
		}
		finish()
	})
	f.afterWriting(loop.Body)
}

// declareFirstTurn declares a work-item's turn in a loop.
func (f *function) declareFirstTurn(loop *ir.Parallel) {
	const manySlots = 8
	switch turns, isConstant := constantTurns(loop); {
	case !isConstant:
		f.line("u64 at = item;")
	case turns >= manySlots*f.group.size:
		f.line("u32 at = GO_ITEM_AFRESH() %% %d;", f.group.size)
	default:
		f.line("u32 at = item;")
	}
}

// itemCounts returns expressions for each dimension's count, and for their product.
func (f *function) itemCounts(loop *ir.Parallel) (counts []string, turns string) {
	if all, known := constantTurns(loop); known {
		for _, count := range loop.Counts {
			counts = append(counts, fmt.Sprint(count.Int))
		}
		return counts, fmt.Sprint(all)
	}
	for _, count := range loop.Counts {
		counts = append(counts, f.locals.New("count"))
		f.line("u64 %s = %s;", counts[len(counts)-1], f.count(count))
	}
	if f.group.readsItself(loop) {
		f.line("GO_BARRIER();")
	}
	return counts, strings.Join(counts, " * ")
}

func (f *function) itemTurns(loop *ir.Parallel, counts []string, turns string) {
	turn := func() {
		rest := "at"
		for i, index := range slices.Backward(loop.Indices) {
			if i == 0 {
				f.line("u64 %s = %s;", f.nameOf(index), rest)
			} else {
				f.line("u64 %s = %s %% %s;", f.nameOf(index), rest, counts[i])
			}
			rest += " / " + counts[i]
		}
		f.body(loop.Body)
	}
	size := f.group.size
	all, known := constantTurns(loop)
	if !known || all > maxSlots*size {
		f.loop(loop.Label, fmt.Sprintf("for (; at < %s; at += GO_SIZE(%d))", turns, size), turn)
		return
	}
	header := fmt.Sprintf("GO_UNROLL for (u32 slot = 0; slot < GO_SLOTS(%d, %d); slot++, at += GO_SIZE(%[2]d))", all, size)
	f.loop(loop.Label, header, func() {
		if all%size != 0 {
			f.line("if (at >= %d) break;", all)
		}
		turn()
	})
}

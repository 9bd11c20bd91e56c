package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
)

// entry prints an entry point, whose body write gives. loop is the parallel loop in it, or nil.
func (p *printer) entry(suffix string, loop *ir.Parallel, write func(*function, *Launch)) Launch {
	f, done := p.newFunction(), &label{suggested: "done"}
	launch := Launch{Entry: p.names.New("go_" + plain(p.kernel.Name) + "_" + suffix)}
	groups := "ANY_GROUP"
	if loop != nil {
		launch.Dims, launch.Loop = len(loop.Counts), slices.Index(p.kernel.Body.OuterLoops(), loop)
		launch.HasInnerLoop = loop.Body.HasLoop()
	}
	if g := p.groups[loop]; g != nil {
		launch.GroupSize, groups = g.size, fmt.Sprintf("GROUP_OF(%d)", g.size)
	} else if loop != nil && wantsMoreRegisters(loop.Body) {
		groups = "ROOMY_GROUP"
	}
	f.endAt(done)
	f.line("%s %s = %s;", p.typeName(p.kernel.Args.Type), f.nameOf(p.kernel.Args), p.block.unpacked)
	f.line("u32 fault = 0;")
	f.line("u64 turn = 0;")
	f.upTo(done, func() { write(f, &launch) })
	f.braced("if (fault)", func() {
		f.line("go_report(GO_FAULT, turn, fault);")
		f.line("GO_RAISE();")
	})
	params, args := []string{"GO_RUNTIME_PARAMS", p.block.name + " block"}, []string{"GO_RUNTIME_ARGS", "block"}
	for _, pointer := range p.block.pointers {
		params, args = append(params, pointer.declaration()), append(args, pointer.name)
	}
	p.entries.WriteString(f.text(fmt.Sprintf("ENTRY(%s, %s, (%s), (%s))", launch.Entry, groups, strings.Join(params, ", "), strings.Join(args, ", "))))
	return launch
}

// endAt makes a panic and a return in the kernel's own code go to a label.
func (f *function) endAt(done *label) {
	f.fault = "fault"
	f.abandon = func() string { return f.goTo(done) }
	f.leave = func([]*ir.Expr) string { return f.goTo(done) }
}

func (p *printer) singleEntry() Launch {
	var loop *ir.Parallel
	if loops := p.kernel.Body.OuterLoops(); len(loops) > 0 {
		loop = loops[0]
	}
	return p.entry("kernel", loop, func(f *function, launch *Launch) {
		f.parallel = func(loop *ir.Parallel) {
			var counts []string
			for _, count := range loop.Counts {
				counts = append(counts, f.count(count))
			}
			f.braced("", func() { launch.Accumulates = f.outerLoop(loop, counts) })
		}
		f.body(p.kernel.Body)
	})
}

// The axes of a launch, as the prelude's macros take them. A loop's last dimension is the first.
var axes = []string{"0, x", "1, y", "2, z"}

// outerLoop prints an Each or a Groups loop. A work-item that panics leaves it, and notes the turn.
func (f *function) outerLoop(loop *ir.Parallel, counts []string) (accumulates bool) {
	header := "for (%[1]s = GO_FIRST(%[2]s, %[3]s); %[1]s < GO_END(%[2]s, %[3]s); %[1]s += GO_STEP(%[3]s))"
	f.group = f.groups[loop]
	if f.group != nil {
		header = "for (%[1]s = GO_GROUP(%[3]s); %[1]s < %[2]s; %[1]s += GO_GROUPS(%[3]s))"
		f.prepareGroup(loop)
	}
	var headers []string
	turn := ""
	for i, v := range loop.Indices {
		index, count := f.nameOf(v), f.locals.New("count")
		f.line("u64 %s = 0, %s = %s;", index, count, counts[i])
		headers = append(headers, fmt.Sprintf(header, index, count, axes[len(counts)-1-i]))
		if turn == "" {
			turn = index
		} else {
			turn = fmt.Sprintf("(%s * %s + %s)", turn, count, index)
		}
	}
	finish, accumulates := f.accumulate(loop)
	ended := &label{suggested: "ended"}
	f.abandoning(ended, func() {
		last := len(headers) - 1
		f.lines = append(f.lines, headers[:last]...)
		f.loop(loop.Label, headers[last], func() { f.turn(loop) })
	})
	if f.group != nil {
		turn = fmt.Sprintf("go_item_turn(%s, failed)", turn)
	}
	if ended.name != "" {
		f.line("turn = %s;", turn)
	}
	finish()
	f.group = nil
	return accumulates
}

func (f *function) turn(loop *ir.Parallel) {
	if f.group == nil {
		f.body(loop.Body)
		return
	}
	f.mayBeReading = f.group.readsAnywhere(loop.Body)
	f.groupBody(loop.Body)
}

// abandoning prints code in which a panic goes to a label after it.
func (f *function) abandoning(l *label, write func()) {
	outside := f.abandon
	f.abandon = func() string { return f.goTo(l) }
	f.upTo(l, write)
	f.abandon = outside
}

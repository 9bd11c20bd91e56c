package device

import (
	"fmt"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// The frame's loop is the number of the parallel loop that the serial code is waiting for, or 0 once the kernel
// has ended. Every launch is made, and does nothing unless it is the one that is due: a loop's if the frame has its
// number, and the serial code's if that loop has run, has code after it, and no turn has panicked.

// maxFrameBytes bounds what one work-item has to clear.
const maxFrameBytes = 1 << 20

// placeInFrame returns the variables that last from one launch to the next.
func (p *printer) placeInFrame() []*ir.Var {
	var names spell.Names
	variables := variablesAround(p.kernel.Body)
	for _, v := range variables {
		p.spaces[v] = global
	}
	variables = append(variables, p.mixedWith(global, p.kernel.Body)...)
	for _, v := range variables {
		p.spaces[v], p.frame[v] = global, names.New(plain(v.Name)+"_")
	}
	return variables
}

// defineFrame returns a size that is enough for the frame.
func (p *printer) defineFrame(variables []*ir.Var) (bytes int) {
	members := []string{"u64 counts[3];", "u32 loop, ran;"}
	bytes = 32
	for _, v := range variables {
		members = append(members, fmt.Sprintf("%s %s;", p.typeName(v.Type), p.frame[v]))
		bytes += roomFor(v.Type)
		if bytes > maxFrameBytes {
			ir.Refuse(max(v.Pos, p.kernel.Pos), "the kernel's variables take more than %d bytes: use a data.Scratch", maxFrameBytes)
		}
	}
	p.frameType = p.structure("kernel_frame", members...)
	return bytes
}

// roomFor returns at least a type's size on a device, as a multiple of 8.
func roomFor(t *ir.Type) (bytes int) {
	switch {
	case !t.HasReferences():
		return max(8, t.Size+-t.Size&7)
	case t.Kind == ir.Access:
		return 8 + 8*len(allProperties)
	case t.Kind == ir.Array:
		return t.Len * roomFor(t.Elem)
	case t.Kind != ir.Struct:
		return 24
	}
	for _, field := range t.Fields {
		bytes += roomFor(field.Type)
	}
	return bytes
}

func (p *printer) stagedEntries() []Launch {
	loops, serial := p.kernel.Body.OuterLoops(), p.serialCode()
	serialEntry := func(name, condition, resumes string) Launch {
		return p.entry(name, nil, func(f *function, _ *Launch) {
			f.findFrame()
			f.line("%sfault = %s(frame, block, %s, %s);", condition, serial, f.nameOf(p.kernel.Args), resumes)
		})
	}
	launches := []Launch{serialEntry("start", "", "0")}
	var resume Launch
	for i, loop := range loops {
		launches = append(launches, p.loopEntry(loop, i+1))
		if isLast(p.kernel.Body, loop, true) {
			continue
		}
		if resume.Entry == "" {
			resume = serialEntry("resume", "if (frame->ran && *GO_FAULT == 0) ", "frame->loop")
		}
		launches = append(launches, resume)
	}
	return launches
}

func (f *function) findFrame() { f.line("GLOBAL %s *frame = (GLOBAL %[1]s *)GO_FRAME;", f.frameType) }

// serialCode prints the function that runs the kernel from its start, or from the end of a loop, to the next loop.
func (p *printer) serialCode() string {
	f, done := p.newFunction(), &label{suggested: "done"}
	f.endAt(done)
	args := f.nameOf(p.kernel.Args)
	f.outermost = []string{"u32 fault = 0;", "frame->loop = frame->ran = 0;"}
	number := 0
	f.parallel = func(loop *ir.Parallel) {
		number++
		for i, count := range loop.Counts {
			f.line("frame->counts[%d] = %s;", i, f.count(count))
		}
		f.line("frame->loop = %d;", number)
		f.line("return 0;")
		if !isLast(p.kernel.Body, loop, true) {
			f.line("resume%d:;", number)
			f.outermost = append(f.outermost, fmt.Sprintf("if (after == %d) goto resume%[1]d;", number))
		}
	}
	f.locals.Taken = func(name string) bool { return name == "after" }
	f.upTo(done, func() { f.body(p.kernel.Body) })
	f.line("return fault;")
	argsType := p.typeName(p.kernel.Args.Type)
	return p.define(&p.definitions, "serial_code", func(name string) string {
		return f.text(fmt.Sprintf("FUNC u32 %s(GLOBAL %s *frame, %s block, %s %s, u32 after)", name, p.frameType, p.block.name, argsType, args))
	})
}

func (p *printer) loopEntry(loop *ir.Parallel, number int) Launch {
	addressed, written := ir.Addressed(p.kernel.Body.Stmts()), ir.Written(loop.Body.Reached())
	return p.entry(fmt.Sprint("loop", number), loop, func(f *function, launch *Launch) {
		f.findFrame()
		f.line("if (frame->loop != %d) return;", number)
		if !isLast(p.kernel.Body, loop, true) {
			f.line("if (GO_INDEX(0, x) + GO_INDEX(1, y) + GO_INDEX(2, z) == 0) frame->ran = 1;")
		}
		for _, v := range loop.Body.Free() {
			if p.frame[v] != "" && !addressed[v] && !written[v] && !v.Type.Holds(ir.Array) { // a copy can stay in registers
				f.variables[v] = f.locals.New(plain(v.Name) + "_")
				f.line("%s %s = frame->%s;", p.typeName(v.Type), f.variables[v], p.frame[v])
				f.tellSpaces(f.variables[v], v.Type)
			}
		}
		counts := []string{"frame->counts[0]", "frame->counts[1]", "frame->counts[2]"}
		launch.Accumulates = f.outerLoop(loop, counts[:len(loop.Counts)])
	})
}

// tellSpaces says which of the pointers in a copy from the frame are to global memory. CUDA's compiler cannot know that of
// a pointer that it has loaded, and would then keep each read of the data behind the last write to shared memory.
func (f *function) tellSpaces(place string, t *ir.Type) {
	switch t.Kind {
	case ir.Access, ir.List:
		f.line("GO_IS_GLOBAL(%s.at);", place)
	case ir.Slice, ir.Pointer:
		if f.spaceIn(t) == global {
			f.line("GO_IS_GLOBAL(%s.at);", place)
		}
	case ir.Struct:
		for i, name := range fieldNames(t) {
			f.tellSpaces(place+"."+name, t.Fields[i].Type)
		}
	default:
	}
}

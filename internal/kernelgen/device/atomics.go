package device

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernelgen/ir"
	"github.com/starling-go/starling/internal/kernelgen/spell"
)

// instantiate returns the function that one of the prelude's macros defines.
func (p *printer) instantiate(suggested, macro string, args ...string) string {
	return p.define(&p.definitions, suggested, func(name string) string {
		return fmt.Sprintf("\n%s(%s, %s)\n", macro, name, strings.Join(args, ", "))
	})
}

func combiner(update string, t *ir.Type) string {
	return "go_" + strings.ToLower(update) + "_" + numberName(t)
}

// atomicFunc returns the function for an Atomic's Name, on what some type of pointer points to.
func (p *printer) atomicFunc(name string, pointer *ir.Type) string {
	t, in := pointer.Elem, p.spaceIn(pointer)
	value, bits := p.typeName(t), fmt.Sprint("u", t.Bits())
	suggested := fmt.Sprintf("par_%s_%s_%s", name, in.name(), numberName(t))
	switch {
	case name == "Load" && in == private:
		return p.instantiate(suggested, "GO_LOAD_PRIVATE", value)
	case name == "Load":
		return p.instantiate(suggested, "GO_LOAD", value, bits, in.qualifier())
	case name == "CompareAndSwap" && in == private:
		return p.instantiate(suggested, "GO_COMPARE_AND_SWAP_PRIVATE", value)
	case name == "CompareAndSwap":
		return p.instantiate(suggested, "GO_COMPARE_AND_SWAP", value, in.qualifier())
	case in == private:
		return p.instantiate(suggested, "GO_UPDATE_PRIVATE", combiner(name, t), value)
	case name == "Add" && t.Kind == ir.Float:
		return p.instantiate(suggested, "GO_ADD_FLOAT", combiner(name, t), value, bits, in.qualifier())
	case name == "Add":
		return p.instantiate(suggested, "GO_UPDATE_NATIVE", fmt.Sprint("GO_ADD", t.Bits()), value, value, in.qualifier())
	case t.IsInteger() && t.Size == 4:
		return p.instantiate(suggested, "GO_UPDATE_NATIVE", "GO_"+strings.ToUpper(name)+"32", value, numberName(t), in.qualifier())
	}
	return p.instantiate(suggested, "GO_UPDATE_BY_SWAP", combiner(name, t), value, bits, in.qualifier())
}

func (f *function) atomic(s *ir.Atomic) {
	if own := f.accumulated[s]; own != "" {
		f.line("%s = %s(%[1]s, %[3]s);", own, combiner(s.Name, s.Pointer.Type.Elem), f.expr(s.Args[0]))
		return
	}
	text := call(f.atomicFunc(s.Name, s.Pointer.Type), append([]spell.Term{f.address(s.Pointer)}, f.arguments(s.Args)...)...).Text
	if s.Result == nil {
		f.line("%s;", text)
	} else {
		f.declare(s.Result, text)
	}
}

// identity returns the value that an update changes nothing by.
func identity(update string, t *ir.Type) string {
	signBit := uint64(1) << (t.Bits() - 1)
	infinity := uint64(math.Float32bits(float32(math.Inf(1))))
	if t.Size == 8 {
		infinity = math.Float64bits(math.Inf(1))
	}
	bits := map[ir.Kind]map[string]uint64{
		ir.Int:   {"Min": signBit - 1, "Max": signBit},
		ir.Uint:  {"Min": signBit<<1 - 1},
		ir.Float: {"Add": signBit, "Min": infinity, "Max": signBit | infinity},
	}[t.Kind][update]
	text := fmt.Sprintf("(u%d)%#x", t.Bits(), bits)
	if t.Kind == ir.Float {
		return fmt.Sprintf("GO_FROM_BITS_%s(%s)", numberName(t), text)
	}
	return text
}

// groupCombiner returns the function that combines a value from each work-item, and makes sure of the scratch memory that it takes.
func (f *function) groupCombiner(update string, t *ir.Type) string {
	const scratch = "SHARED u64 scratch[GO_SCRATCH_WORDS];"
	if !slices.Contains(f.outermost, scratch) {
		f.outermost = append(f.outermost, scratch)
	}
	return f.instantiate(fmt.Sprintf("group_%s_%s", update, numberName(t)), "GO_COMBINE", combiner(update, t), f.typeName(t), identity(update, t))
}

// accumulate gives each work-item a variable for each place that a loop only updates, and returns what prints the group's updates.
func (f *function) accumulate(loop *ir.Parallel) (finish func(), accumulates bool) {
	places, _ := ir.Accumulators(loop)
	places = slices.DeleteFunc(places, func(a *ir.Accumulator) bool { return f.accumulated[a.Updates[0]] != "" })
	for _, a := range places {
		t, own := a.Target.Type.Elem, f.locals.New("own")
		f.line("%s %s = %s;", f.typeName(t), own, identity(a.Name, t))
		for _, update := range a.Updates {
			f.accumulated[update] = own
		}
	}
	return func() {
		for _, a := range places {
			f.braced("", func() { f.finishAccumulating(a) })
		}
	}, len(places) > 0
}

func (f *function) finishAccumulating(a *ir.Accumulator) {
	t := a.Target.Type.Elem
	name := f.typeName(t)
	f.line("%s before, all = %s(scratch, %s, &before);", name, f.groupCombiner(a.Name, t), f.accumulated[a.Updates[0]])
	f.line("if (GO_ITEM == 0 && GO_BITS_%s(all) != GO_BITS_%[1]s(%s))", name, identity(a.Name, t))
	f.line("\t%s(%s, all);", f.atomicFunc(a.Name, a.Updates[0].Pointer.Type), f.address(a.Target).Text)
}

func (p *printer) serialFold(scans bool, t *ir.Type, in space) string {
	suffix := in.name() + "_" + p.typeName(t)
	if scans {
		return p.instantiate("par_Scan_"+suffix, "GO_FOLD", "1", p.typeName(t), in.qualifier())
	}
	return p.instantiate("par_Sum_"+suffix, "GO_FOLD", "0", p.typeName(t), in.qualifier())
}

// groupFold prints a Fold that a group's work-items share.
func (f *function) groupFold(s *ir.Fold) {
	t, in := s.Result.Type, f.spaceIn(s.Slice.Type)
	combineAll, suffix := f.groupCombiner("Add", t), in.name()+"_"+f.typeName(t)
	size := fmt.Sprint(f.group.size)
	var name string
	if s.Scan {
		name = f.instantiate("group_Scan_"+suffix, "GO_GROUP_SCAN", size, combineAll, f.serialFold(false, t, in), f.serialFold(true, t, in), f.typeName(t), in.qualifier())
	} else {
		name = f.instantiate("group_Sum_"+suffix, "GO_GROUP_SUM", size, combineAll, f.typeName(t), in.qualifier())
	}
	f.declare(s.Result, call(name, spell.Atom("scratch"), f.address(s.Slice), f.length(s.Slice)).Text)
}

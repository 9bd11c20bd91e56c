package ptx

import (
	"slices"
	"strconv"
	"strings"
)

// Reach says how a kernel's parameter can become the address of a store.
type Reach uint8

// The answers. Each but Unseen takes all of the code into account.
const (
	Unseen   Reach = iota // the kernel has no PTX, or passes the parameter to a function that has none
	None                  // it never can
	Indirect              // only by way of memory, or of arithmetic that is not a pointer's
	Direct                // by moving it, adding to it and passing it to functions
)

// Stores is a graph of where values can flow in a program, whatever the order of its instructions and
// whichever branches are taken. So it may find a store that never happens, but misses none.
type Stores struct {
	flows map[place][]flow
	// loads has, for each place that is used as an address, the places that are loaded from there.
	loads map[place][]place
	// params has the number of parameters of each function that has a body.
	params map[string]int
	calls  []call
}

// place is a register or a parameter of a function, or one of the three below.
type place struct{ function, name string }

var (
	stored = place{name: "the address of a store"}
	memory = place{name: "all of memory"}
	unseen = place{name: "a function with no PTX"}
)

func parameter(function string, index int) place {
	return place{function, "parameter " + strconv.Itoa(index)}
}

func result(function string) place { return place{function, "the result"} }

type flow struct {
	to     place
	direct bool
}

type call struct {
	callee        string
	results, args []place
}

// TraceStores reads the parts of one program.
func TraceStores(texts []string) *Stores {
	s := &Stores{flows: map[place][]flow{}, loads: map[place][]place{}, params: map[string]int{}}
	for _, text := range texts {
		for f := range functions(text) {
			s.read(f)
		}
	}
	for _, c := range s.calls {
		s.connect(c)
	}
	return s
}

// Through tells whether a kernel can store through one of its parameters.
func (s *Stores) Through(kernel string, index int) Reach {
	if index >= s.params[kernel] {
		return Unseen
	}
	return s.reach([]place{parameter(kernel, index)})
}

// ThroughEach is Through for the pointers that the kernel loads from where the parameter points.
func (s *Stores) ThroughEach(kernel string, index int) Reach {
	if index >= s.params[kernel] {
		return Unseen
	}
	table := []place{parameter(kernel, index)}
	if reach := s.reach(s.loadedVia(s.reachable(table, true))); reach == Direct {
		return Direct
	}
	reached := s.reachable(table, false)
	if reached[stored] { // the search has stopped early
		return Indirect
	}
	switch reach := s.reach(s.loadedVia(reached)); {
	case reach == Direct || reach == Indirect:
		return Indirect
	case reach == Unseen || reached[unseen]:
		return Unseen
	}
	return None
}

func (s *Stores) loadedVia(addresses map[place]bool) (loaded []place) {
	for address := range addresses {
		loaded = append(loaded, s.loads[address]...)
	}
	return loaded
}

func (s *Stores) reach(from []place) Reach {
	if s.reachable(from, true)[stored] {
		return Direct
	}
	switch reached := s.reachable(from, false); {
	case reached[stored]:
		return Indirect
	case reached[unseen]:
		return Unseen
	}
	return None
}

func (s *Stores) reachable(from []place, directly bool) map[place]bool {
	reached := map[place]bool{}
	for _, p := range from {
		reached[p] = true
	}
	for pending := slices.Clone(from); len(pending) > 0 && !reached[stored]; pending = pending[1:] {
		for _, f := range s.flows[pending[0]] {
			if !reached[f.to] && (f.direct || !directly) {
				reached[f.to] = true
				pending = append(pending, f.to)
			}
		}
	}
	return reached
}

func (s *Stores) link(from, to []place, direct bool) {
	for _, source := range from {
		for _, target := range to {
			s.flows[source] = append(s.flows[source], flow{target, direct})
		}
	}
}

// read adds a function's own flows.
func (s *Stores) read(f function) {
	s.params[f.name] = len(f.params)
	// A compiler declares the same names again for each call, and they are new variables each time.
	declared := map[string]place{}
	for i, name := range f.params {
		declared[name] = parameter(f.name, i)
	}
	for _, name := range f.results {
		declared[name] = result(f.name)
	}
	places := func(operand string) (found []place) {
		for name := range names(operand) {
			if p, isParam := declared[name]; isParam {
				found = append(found, p)
			} else {
				found = append(found, place{f.name, name})
			}
		}
		return found
	}
	serial := 0
	for opcode, operands := range instructions(f.body) {
		switch {
		case opcode == ".param" || strings.HasPrefix(opcode, ".param."):
			for name := range names(strings.Join(operands, ",")) {
				serial++
				declared[name] = place{f.name, name + " " + strconv.Itoa(serial)}
			}
		case opcode[0] == '.' || len(operands) == 0:
		case family(opcode) == "call":
			s.readCall(operands, places)
		case slices.ContainsFunc(operands, isAddress):
			s.readAccess(opcode, operands, places)
		default:
			target := places(operands[0])
			for i := 1; i < len(operands) && family(opcode) != "setp"; i++ {
				s.link(places(operands[i]), target, keepsPointer(opcode, i))
				if _, isParam := declared[operands[i]]; isParam { // its address, through which any load may fetch it
					s.link(places(operands[i]), []place{memory}, false)
					s.link([]place{memory}, places(operands[i]), false)
				}
			}
		}
	}
}

// family returns an opcode without its modifiers.
func family(opcode string) string {
	name, _, _ := strings.Cut(opcode, ".")
	return name
}

func isAddress(operand string) bool { return strings.Contains(operand, "[") }

// keepsPointer reports whether an instruction's result points into the same buffer as an operand.
func keepsPointer(opcode string, operand int) bool {
	switch family(opcode) {
	case "mov", "cvta", "add", "selp", "slct":
		return true
	case "sub":
		return operand == 1
	case "mad":
		return operand == 3
	}
	return false
}

// onlyReads reports whether an instruction is known to write no memory. Any other instruction that takes an address is taken to write through the first.
func onlyReads(opcode string) bool {
	readers := []string{"ld", "ldu", "ldmatrix", "prefetch", "prefetchu", "tex", "tld4", "txq", "suld", "suq", "createpolicy", "applypriority", "fence"}
	return slices.Contains(readers, family(opcode)) || strings.Contains(opcode, ".prefetch") ||
		strings.HasPrefix(opcode, "wmma.load") || strings.HasPrefix(opcode, "multimem.ld_reduce")
}

func (s *Stores) readAccess(opcode string, operands []string, places func(string) []place) {
	first := slices.IndexFunc(operands, isAddress)
	address := places(operands[first])
	loaded := places(strings.Join(operands[:first], ","))
	values := places(strings.Join(slices.DeleteFunc(slices.Clone(operands[first:]), isAddress), ","))
	if strings.Contains(opcode, ".param") {
		s.link(address, loaded, true)
		s.link(values, address, true)
		return
	}
	s.link([]place{memory}, loaded, false)
	for _, from := range address {
		s.loads[from] = append(s.loads[from], loaded...)
	}
	for _, operand := range operands[first+1:] {
		if isAddress(operand) { // a copy, after which any load may fetch what lay there
			for _, from := range places(operand) {
				s.loads[from] = append(s.loads[from], memory)
			}
		}
	}
	if !onlyReads(opcode) {
		s.link(address, []place{stored}, true)
		s.link(values, []place{memory}, false)
	}
}

// readCall takes the operands of "call (results), callee, (arguments), prototype", of which only the callee is required.
func (s *Stores) readCall(operands []string, places func(string) []place) {
	var c call
	for _, operand := range operands {
		switch isList := strings.HasPrefix(operand, "("); {
		case isList && c.callee == "":
			c.results = places(operand)
		case isList:
			for item := range strings.SplitSeq(operand, ",") {
				c.args = append(c.args, append(places(item), place{})[0]) // a constant keeps its position
			}
		case c.callee == "":
			c.callee = operand
		}
	}
	s.calls = append(s.calls, c)
}

func (s *Stores) connect(c call) {
	if _, defined := s.params[c.callee]; defined {
		for i, arg := range c.args {
			s.link([]place{arg}, []place{parameter(c.callee, i)}, true)
		}
		s.link([]place{result(c.callee)}, c.results, true)
		return
	}
	if DefinedByDriver[c.callee] {
		return
	}
	s.link(append(c.args, memory), []place{unseen}, false)
	if strings.HasPrefix(c.callee, "%") { // a function pointer
		s.link(append(c.args, memory), []place{stored}, false)
	}
}

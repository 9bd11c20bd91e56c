package cubin

import (
	"encoding/binary"
	"strings"
)

// Routine is what the code of a kernel or a function shows about how it must be launched.
type Routine struct {
	// Calls has the symbols of the routines that it may call.
	Calls []string
	// ReadsWorkspace says that it reads the address of the grid's barrier, which only a cooperative launch sets.
	ReadsWorkspace bool
	// Acquires says that it makes other blocks' writes visible, as the end of a wait for them must.
	Acquires bool
	// CountsClusters says that a launch's grid counts clusters, and not blocks.
	CountsClusters bool
	// Cluster is the size that it declares for its clusters, or zeros. NeedsClusters says that it runs only in clusters. Only a cubin tells them.
	Cluster       [3]int
	NeedsClusters bool
}

// AnyPointer is the symbol of a made-up routine, which calls every function whose address is taken.
const AnyPointer = "*"

const (
	// Instructions have had this size, and the fields below, since firstWideArch.
	instructionSize = 16
	firstWideArch   = 70
	opcodeMask      = 0xfff
	// cacheOpcode is CCTL, which an acquiring load and a fence end with.
	cacheOpcode = 0x98f
	// uniformLoadOpcode is LDCU, whose offset starts a bit lower than those of other instructions.
	uniformLoadOpcode = 0x7ac

	blocksPerCluster  = 0x3d
	explicitCluster   = 0x3e
	blocksAreClusters = 0x5b
)

// The parts of a call graph, each of which starts with its number.
const (
	directCalls   = -1
	addressTaken  = -2
	indirectCalls = -3
)

// Routines describes a cubin's code by symbol. No attribute marks a kernel that synchronises its grid, so it reads the instructions.
func Routines(data []byte) (map[string]*Routine, error) {
	f, err := open(data)
	if err != nil {
		return nil, err
	}
	arch, _ := f.target()
	routines := map[string]*Routine{AnyPointer: {}}
	for _, s := range f.sections {
		symbol, isCode := strings.CutPrefix(s.name, ".text.")
		if !isCode {
			continue
		}
		r := scan(s.data, arch)
		info, _ := attributes(f.section(".nv.info." + symbol)) // a malformed one says nothing
		for _, a := range info {
			switch a.id {
			case blocksAreClusters:
				r.CountsClusters = true
			case blocksPerCluster:
				r.Cluster = [3]int{a.side(0), a.side(1), a.side(2)}
			case explicitCluster:
				r.NeedsClusters = true
			}
		}
		routines[symbol] = r
	}
	f.addCalls(routines)
	return routines, nil
}

// workspaceOffset returns where in constant bank 0 the driver keeps %envreg1. %envreg2 follows it.
func workspaceOffset(arch int) uint64 {
	switch {
	case arch < 90:
		return 0x8c
	case arch < 100:
		return 0x44
	}
	return 0x254
}

func scan(code []byte, arch int) *Routine {
	r := new(Routine)
	if arch < firstWideArch {
		return r
	}
	var high, low bool
	for ; len(code) >= instructionSize; code = code[instructionSize:] {
		word := binary.LittleEndian.Uint64(code)
		r.Acquires = r.Acquires || word&opcodeMask == cacheOpcode
		if place, reads := constantOperand(word); reads {
			high = high || place == workspaceOffset(arch)
			low = low || place == workspaceOffset(arch)+4
		}
	}
	r.ReadsWorkspace = high && low
	return r
}

// constantOperand returns the place in constant memory that an instruction reads: an offset, with its bank's number above it.
func constantOperand(word uint64) (place uint64, reads bool) {
	const constantSecond, constantThird = 5, 3
	if word&opcodeMask == uniformLoadOpcode {
		return word >> 37 & (1<<22 - 1), true
	}
	form := word >> 9 & 7
	return word >> 38 & (1<<21 - 1), form == constantSecond || form == constantThird
}

func (f *file) addCalls(routines map[string]*Routine) {
	graph := f.section(".nv.callgraph")
	if graph == nil {
		return
	}
	name := func(index int32) string {
		if index < 0 || int(index) >= len(f.symbols) {
			return ""
		}
		return f.symbols[index].name
	}
	add := func(caller, callee string) {
		if r := routines[caller]; r != nil {
			r.Calls = append(r.Calls, callee)
		}
	}
	part := int32(directCalls)
	for rest := graph.data; len(rest) >= pairSize; rest = rest[pairSize:] {
		first, second := int32(binary.LittleEndian.Uint32(rest)), int32(binary.LittleEndian.Uint32(rest[4:]))
		switch {
		case second < 0:
			part = second
		case part == directCalls:
			add(name(first), name(second))
		case part == addressTaken:
			add(AnyPointer, name(first))
		case part == indirectCalls:
			add(name(first), AnyPointer)
		}
	}
}

package flags

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/kernel/source"
)

// Set holds the options of each tool.
type Set struct{ CXX, NVVM, PTX List }

// Raw holds options as their user spelt them.
type Raw struct{ CXX, NVVM, PTX []string }

// CheckOneEach refuses a string that holds two options. Only an option that passes others on, such as --ptxas-options, has a list.
func CheckOneEach(raw Raw) error {
	var single []string
	for i := 0; i < len(raw.CXX); i++ {
		body := strings.TrimLeft(raw.CXX[i], "- \t")
		if body == "" {
			continue
		}
		if f := nvrtc.split(body); !passesOn(f.Name) {
			single = append(single, raw.CXX[i])
		} else if f.Value == "" {
			i++
		}
	}
	return source.CheckRaw(slices.Concat(single, raw.NVVM, raw.PTX)...)
}

// With returns the set followed by raw options, or what is wrong with them together.
func (s Set) With(raw Raw) (Set, error) {
	cxx, cxxErr := nvrtc.parse(raw.CXX)
	ir, irErr := libNVVM.parse(raw.NVVM)
	assembler, ptxErr := ptxas.parse(raw.PTX)
	if err := cmp.Or(cxxErr, irErr, ptxErr); err != nil {
		return Set{}, err
	}
	s = Set{slices.Clone(s.CXX), slices.Concat(s.NVVM, ir), slices.Concat(s.PTX, assembler)}
	for _, f := range cxx {
		switch f.Name {
		case ptxasOptions:
			passed, err := ptxas.parse(strings.Fields(strings.ReplaceAll(f.Value, ",-", " -")))
			if err != nil {
				return Set{}, err
			}
			s.PTX = append(s.PTX, passed...)
		case "device-c":
			s.CXX = append(s.CXX, Flag{Relocatable, "true"})
		case "device-w":
			s.CXX = append(s.CXX, Flag{Relocatable, "false"})
		default:
			dropped, err := isDropped(f)
			if err != nil {
				return Set{}, err
			}
			if !dropped {
				s.CXX = append(s.CXX, f)
			}
		}
	}
	return s, cmp.Or(nvrtc.check(s.CXX), libNVVM.check(s.NVVM), ptxas.check(s.PTX), s.conflict(), s.CXX.checkDiagnostics())
}

// conflict finds options that a compiler would refuse together, or of which it would ignore one.
func (s Set) conflict() error {
	optimises := func(l List, name string) bool {
		level, found := l.Get(name)
		return found && level != "0"
	}
	unoptimised := s.PTX.On(Debug) || s.CXX.On(Debug) && !s.CXX.On(Optimize)
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{s.CXX.On(WholeProgram) && s.CXX.On(Relocatable, LTO), "an extensible whole program cannot also be relocatable or optimised at link time"},
		{s.CXX.On(MaxRegisters) && s.PTX.On(MaxRegisters), "the register limit is set for both NVRTC and ptxas: keep one"},
		{unoptimised && (s.CXX.On(LineInfo) || s.PTX.On(LineInfo)), "debug information includes line information: ask for one"},
		{unoptimised && optimises(s.PTX, "opt-level"), "ptxas cannot optimise code with debug information: drop the level, or ask for line information"},
		{s.NVVM.On("g") && optimises(s.NVVM, "opt"), "libNVVM's debug information needs optimisation level 0"},
		{s.PTX.On("def-load-cache") && s.PTX.On("force-load-cache"), "the cache mode of loads is both a default and forced: keep one"},
		{s.PTX.On("def-store-cache") && s.PTX.On("force-store-cache"), "the cache mode of stores is both a default and forced: keep one"},
		{s.CXX.On("display-error-number") && s.CXX.On("no-display-error-number"), "error numbers are both shown and hidden: keep one"},
	} {
		if rule.broken {
			return errors.New(rule.text)
		}
	}
	return nil
}

func (l List) checkDiagnostics() error {
	severities := map[string]string{}
	for _, f := range l {
		if !slices.Contains(nvrtc.repeatable, f.Name) {
			continue
		}
		for number := range strings.SplitSeq(f.Value, ",") {
			if other := severities[number]; other != "" && other != f.Name {
				return fmt.Errorf("diagnostic %s is in both --%s and --%s: keep one", number, other, f.Name)
			}
			severities[number] = f.Name
		}
	}
	return nil
}

package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/source"
)

// Request is a program as the user describes it. Its fields are those of opencl.Program, where Text is called Source.
type Request struct {
	Text     string
	Files    kernel.Files
	Options  Options
	Parts    []*Request
	Binaries [][]byte
	// Generated says that the program is only a Text, whose kernels are known to fit their launches. The sizes of the program's
	// own types are then left at 0, which spares the second build that would find them.
	Generated bool
}

// Source is a Request whose files have been read, whose options are checked, and whose parts are flattened. It never changes.
type Source struct {
	units    []*unit
	binaries []*Binary
	// linkFlags are the options of a program that has no source of its own.
	linkFlags []string
	generated bool
	// keys has the key of each unit and binary.
	keys []string
	key  string
	// size counts the bytes of the binaries.
	size source.Tally
}

// Key is equal for sources that can share a build.
func (s *Source) Key() string { return s.key }

// IsExecutable reports whether the source is a saved executable, which needs no building.
func (s *Source) IsExecutable() bool { return s.executable() != nil }

// ErrLinksExecutable reports an executable among the inputs of a link.
var ErrLinksExecutable = errors.New("an executable cannot be linked: it must be a program's only content, with no options")

// NewSource reads the files of a program and of its parts, and checks their options. It calls no driver.
func NewSource(p *Request) (*Source, error) {
	s := new(Source)
	if err := s.add(p, map[*Request]bool{}); err != nil {
		return nil, err
	}
	if !p.hasSource() {
		s.linkFlags = p.Options.flags()
	}
	if s.executable() != nil && len(s.keys)+len(s.linkFlags) > 1 {
		return nil, ErrLinksExecutable
	}
	seen := map[string]bool{}
	for _, u := range s.allUnits() {
		key := u.key()
		if seen[key] {
			return nil, fmt.Errorf("%s would be linked twice: a binary already holds it", u.Name)
		}
		seen[key] = true
	}
	s.key = "opencl:" + source.Key(s.keys, s.linkFlags)
	if p.Generated {
		s.generated = true
		s.key = "generated " + s.key
	}
	return s, nil
}

// add adds p and its parts to the source. finished is false for the programs that are still being added.
func (s *Source) add(p *Request, finished map[*Request]bool) error {
	done, visited := finished[p]
	switch {
	case p == nil:
		return errors.New("the program is nil")
	case done:
		return nil
	case visited:
		return errors.New("the program is a part of itself")
	case !p.hasSource() && len(p.Parts)+len(p.Binaries) == 0:
		return errors.New("the program has no Source, Files.Names, Parts or Binaries")
	}
	isPart := len(finished) > 0
	finished[p] = false
	if err := s.addSource(p, isPart); err != nil {
		return err
	}
	for i, part := range p.Parts {
		if err := s.add(part, finished); err != nil {
			return fmt.Errorf("part %d: %w", i+1, err)
		}
	}
	for i, encoded := range p.Binaries {
		if err := s.size.Add(fmt.Sprint("binary ", i+1), int64(len(encoded))); err != nil {
			return err
		}
		saved, err := Decode(slices.Clone(encoded))
		if err != nil {
			return fmt.Errorf("binary %d cannot be used: %w", i+1, err)
		}
		if s.addKey(source.Key([]string{string(encoded)})) {
			s.binaries = append(s.binaries, saved)
		}
	}
	finished[p] = true
	return nil
}

func (s *Source) addSource(p *Request, isPart bool) error {
	if p.hasSource() {
		u, err := newUnit(p)
		if err == nil && s.addKey(u.key()) {
			s.units = append(s.units, u)
		}
		return err
	}
	if len(p.Options.Defines) > 0 {
		return errors.New("the program has Defines but no source: each part has its own options")
	}
	for _, flag := range p.Options.flags() {
		if isPart || !slices.Contains(linkerFlags, flag) {
			return fmt.Errorf("the option %s is for compiling, but the program has no source: each part has its own options", flag)
		}
	}
	return nil
}

// addKey records a key and reports whether it is new, so that a part that is listed twice is linked once.
func (s *Source) addKey(key string) bool {
	if slices.Contains(s.keys, key) {
		return false
	}
	s.keys = append(s.keys, key)
	return true
}

// executable returns the binary that needs no building, if there is one.
func (s *Source) executable() *Binary {
	for _, saved := range s.binaries {
		if saved.Stage == Executable {
			return saved
		}
	}
	return nil
}

// allUnits returns the source's units, and those that its binaries were compiled from.
func (s *Source) allUnits() []*unit {
	all := slices.Clone(s.units)
	for _, saved := range s.binaries {
		all = append(all, saved.Units...)
	}
	return all
}

package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/kernel/source"
)

// recipe is a Program that has been read, checked and flattened. It never changes.
type recipe struct {
	units    []*unit
	binaries []*savedProgram
	// linkFlags are the options of a program that has no source of its own.
	linkFlags []string
	// keys has one for each unit and binary.
	keys []string
	key  string
	// size is that of the binaries.
	size source.Tally
}

func (r *recipe) Key() string { return r.key }

var errLinksExecutable = errors.New("an executable cannot be linked: it must be a program's only content, with no options")

func newRecipe(p *Program) (*recipe, error) {
	r := new(recipe)
	if err := r.add(p, map[*Program]bool{}); err != nil {
		return nil, err
	}
	if !p.hasSource() {
		r.linkFlags = p.Options.flags()
	}
	if r.executable() != nil && len(r.keys)+len(r.linkFlags) > 1 {
		return nil, errLinksExecutable
	}
	seen := map[string]bool{}
	for _, u := range r.allUnits() {
		key := u.key()
		if seen[key] {
			return nil, fmt.Errorf("%s would be linked twice: a binary already holds it", u.Name)
		}
		seen[key] = true
	}
	r.key = "opencl:" + source.Key(r.keys, r.linkFlags)
	return r, nil
}

// add takes in p and its parts. finished is false for the programs that are being added.
func (r *recipe) add(p *Program, finished map[*Program]bool) error {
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
	if err := r.addSource(p, isPart); err != nil {
		return err
	}
	for i, part := range p.Parts {
		if err := r.add(part, finished); err != nil {
			return fmt.Errorf("part %d: %w", i+1, err)
		}
	}
	for i, sealed := range p.Binaries {
		if err := r.size.Add(fmt.Sprint("binary ", i+1), int64(len(sealed))); err != nil {
			return err
		}
		saved, err := unseal(slices.Clone(sealed))
		if err != nil {
			return fmt.Errorf("binary %d cannot be used: %w", i+1, err)
		}
		if r.admit(source.Key([]string{string(sealed)})) {
			r.binaries = append(r.binaries, saved)
		}
	}
	finished[p] = true
	return nil
}

func (r *recipe) addSource(p *Program, isPart bool) error {
	if p.hasSource() {
		u, err := newUnit(p)
		if err == nil && r.admit(u.key()) {
			r.units = append(r.units, u)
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

// admit reports whether a key is new, so that what two parts both need is linked once.
func (r *recipe) admit(key string) bool {
	if slices.Contains(r.keys, key) {
		return false
	}
	r.keys = append(r.keys, key)
	return true
}

// executable returns the binary that needs no building, if there is one.
func (r *recipe) executable() *savedProgram {
	for _, saved := range r.binaries {
		if saved.Stage == executable {
			return saved
		}
	}
	return nil
}

// allUnits includes those that the binaries were compiled from.
func (r *recipe) allUnits() []*unit {
	all := slices.Clone(r.units)
	for _, saved := range r.binaries {
		all = append(all, saved.Units...)
	}
	return all
}

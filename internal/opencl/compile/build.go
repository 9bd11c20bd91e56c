package compile

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// builder holds the state of one build, and builds the variants of the program that answer questions about it.
type builder struct {
	*Compiler
	// units has the program's translation units, including those that its binaries were compiled from.
	units []*unit
	// objects has the units that have been compiled so far.
	objects map[*unit]driver.Program
	// scratch is released when the build ends.
	scratch []driver.Program
	logs    []string
	// outline returns the outline of the units, which it makes once.
	outline func() *outline
}

func (c *Compiler) newBuilder(s *Source) *builder {
	units := s.allUnits()
	return &builder{
		Compiler: c, units: units, objects: map[*unit]driver.Program{},
		outline: sync.OnceValue(func() *outline { return newOutline(units) }),
	}
}

// Build takes a source to a stage. A program that the driver refuses gives a *codelet.BuildError.
func (c *Compiler) Build(s *Source, target Stage) (*Artefact, error) {
	if saved := s.executable(); saved != nil {
		return c.restore(saved)
	}
	b := c.newBuilder(s)
	defer b.releaseScratch()
	handle, options, err := b.makeProgram(s, target)
	if err != nil {
		return nil, err
	}
	result := &Artefact{Handle: handle, manifest: manifest{Stage: target, Device: identify(c.device), Options: options}}
	m := &result.manifest
	m.Log = strings.Join(b.logs, "\n")
	if target != Executable {
		m.Units = b.units
		return result, nil
	}
	m.Kernels, err = b.describe(result.Handle, s.isDirect())
	if errors.Is(err, driver.ErrArgInfo) && len(s.binaries) > 0 {
		// A driver need not describe code that came from a binary, and Intel's does not. The binaries hold their sources.
		result.Handle.Release()
		return c.Build(&Source{units: b.units, linkFlags: s.linkFlags}, target)
	}
	if err == nil && !s.generated {
		err = b.analyse(m.Kernels)
	}
	if err != nil {
		result.Handle.Release()
		return nil, err
	}
	return result, nil
}

// isDirect reports whether an executable can be built from the source in one step.
func (s *Source) isDirect() bool { return len(s.units) == 1 && len(s.binaries)+len(s.linkFlags) == 0 }

// makeProgram runs the driver's compiler and linker. It also returns the options that a binary of the program must be loaded with.
func (b *builder) makeProgram(s *Source, target Stage) (handle driver.Program, options Options, err error) {
	switch {
	case target == Object:
		handle, err = b.logged(b.compile(s.units[0], driver.Program.Compile))
	case s.generated:
		var adapted *unit
		if adapted, err = s.units[0].generatedFor(b.device); err == nil {
			options = adapted.Options
			handle, err = b.logged(b.compile(adapted, driver.Program.Build))
		}
	case target == Executable && s.isDirect():
		options = s.units[0].Options
		handle, err = b.logged(b.compile(s.units[0], driver.Program.Build))
	default:
		handle, err = b.linkSource(s, target)
	}
	return handle, options, err
}

func (b *builder) releaseScratch() {
	for _, handle := range b.scratch {
		handle.Release()
	}
}

func (b *builder) logged(handle driver.Program, log string, err error) (driver.Program, error) {
	if log != "" && !slices.Contains(b.logs, log) { // PoCL's linker repeats its compiler
		b.logs = append(b.logs, log)
	}
	return handle, err
}

func (b *builder) linkSource(s *Source, target Stage) (driver.Program, error) {
	var inputs []driver.Program
	for _, u := range s.units {
		compiled, err := b.logged(b.object(u))
		if err != nil {
			return driver.Program{}, err
		}
		inputs = append(inputs, compiled)
	}
	for _, saved := range s.binaries {
		loaded, err := b.load(saved)
		if err != nil {
			return driver.Program{}, err
		}
		if saved.Stage == Object {
			b.objects[saved.Units[0]] = loaded
		}
		inputs = append(inputs, loaded)
		b.scratch = append(b.scratch, loaded)
	}
	return b.logged(b.link(inputs, target, s.linkFlags))
}

// object compiles a unit, or returns the earlier result. Only the first call returns a log.
func (b *builder) object(u *unit) (driver.Program, string, error) {
	if compiled, found := b.objects[u]; found {
		return compiled, "", nil
	}
	compiled, log, err := b.compile(u, driver.Program.Compile)
	if err == nil {
		b.objects[u] = compiled
		b.scratch = append(b.scratch, compiled)
	}
	return compiled, log, err
}

// variant builds an executable in which some units are replaced. The caller releases it.
func (b *builder) variant(replaced map[*unit]*unit) (driver.Program, string, error) {
	if len(b.units) == 1 {
		return b.compile(replaced[b.units[0]], driver.Program.Build)
	}
	var inputs []driver.Program
	for _, u := range b.units {
		if replaced[u] != nil {
			u = replaced[u]
		}
		compiled, log, err := b.object(u)
		if err != nil {
			return driver.Program{}, log, err
		}
		inputs = append(inputs, compiled)
	}
	return b.link(inputs, Executable, nil)
}

package opencl

import (
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/cl"
)

func (c *deviceContext) Build(s device.Source) (device.Program, error) {
	return asProgram(c.make(s.(*recipe), executable))
}

// builder takes a recipe to a stage, and builds the variants of it that reveal types.
type builder struct {
	*deviceContext
	// units includes those of the recipe's binaries.
	units []*unit
	// objects has the units that have been compiled so far.
	objects map[*unit]cl.Program
	// scratch is released when the build ends.
	scratch []cl.Program
	logs    []string
}

func (c *deviceContext) make(r *recipe, target stage) (*built, error) {
	if saved := r.executable(); saved != nil {
		return c.restore(saved)
	}
	b := &builder{deviceContext: c, units: r.allUnits(), objects: map[*unit]cl.Program{}}
	defer b.releaseScratch()
	result := &built{context: c, manifest: manifest{Stage: target, Device: identify(c.device)}}
	m := &result.manifest
	direct := len(r.units) == 1 && len(r.binaries)+len(r.linkFlags) == 0
	var err error
	switch {
	case target == object:
		result.handle, err = b.logged(c.compile(r.units[0], cl.Program.Compile))
	case target == executable && direct:
		m.Options = r.units[0].Options
		result.handle, err = b.logged(c.compile(r.units[0], cl.Program.Build))
	default:
		result.handle, err = b.linkRecipe(r, target)
	}
	if err != nil {
		return nil, err
	}
	m.Log = strings.Join(b.logs, "\n")
	if target != executable {
		m.Units = b.units
	} else if m.Kernels, err = b.describe(result.handle, direct); err != nil {
		result.Close()
		return nil, err
	}
	return result, nil
}

func (b *builder) releaseScratch() {
	for _, handle := range b.scratch {
		handle.Release()
	}
}

func (b *builder) logged(handle cl.Program, log string, err error) (cl.Program, error) {
	if log != "" && !slices.Contains(b.logs, log) { // PoCL's linker repeats its compiler
		b.logs = append(b.logs, log)
	}
	return handle, err
}

func (b *builder) linkRecipe(r *recipe, target stage) (cl.Program, error) {
	var inputs []cl.Program
	for _, u := range r.units {
		compiled, err := b.logged(b.object(u))
		if err != nil {
			return cl.Program{}, err
		}
		inputs = append(inputs, compiled)
	}
	for _, saved := range r.binaries {
		loaded, err := b.load(saved)
		if err != nil {
			return cl.Program{}, err
		}
		if saved.Stage == object {
			b.objects[saved.Units[0]] = loaded
		}
		inputs, b.scratch = append(inputs, loaded), append(b.scratch, loaded)
	}
	return b.logged(b.link(inputs, target, r.linkFlags))
}

// object compiles a unit once. Only that call returns a log.
func (b *builder) object(u *unit) (cl.Program, string, error) {
	if compiled, found := b.objects[u]; found {
		return compiled, "", nil
	}
	compiled, log, err := b.compile(u, cl.Program.Compile)
	if err == nil {
		b.objects[u], b.scratch = compiled, append(b.scratch, compiled)
	}
	return compiled, log, err
}

// variant builds an executable in which some units are replaced. The caller releases it.
func (b *builder) variant(replaced map[*unit]*unit) (cl.Program, string, error) {
	if len(b.units) == 1 {
		return b.compile(replaced[b.units[0]], cl.Program.Build)
	}
	var inputs []cl.Program
	for _, u := range b.units {
		if replaced[u] != nil {
			u = replaced[u]
		}
		compiled, log, err := b.object(u)
		if err != nil {
			return cl.Program{}, log, err
		}
		inputs = append(inputs, compiled)
	}
	return b.link(inputs, executable, nil)
}

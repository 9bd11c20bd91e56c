package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/scheduling/devices"
)

// ErrNoDevice reports a codelet that no permitted device has an implementation of.
var ErrNoDevice = errors.New("no device can run it")

// Plan lists where the tasks of one codelet may run, under one selector.
type Plan struct {
	// Err says why the tasks can run nowhere.
	Err error
	// Chooses says that each task needs Choose, and Offloads that it may go to a device.
	Chooses, Offloads bool
	// IgnoresPriority says that the policy, which is not asked, would give every task the same.
	IgnoresPriority bool

	// sole is the only candidate, if there is just one and the policy need not be asked.
	sole       *Target
	placer     *Placer
	codelet    *spec.Codelet
	candidates []candidate // by device, and the last resorts last
	missing    []Listing
}

// candidate is a target in a plan.
type candidate struct {
	*Target
	// preferred are the targets that take this one's tasks while one of them works.
	preferred []*Target
	// lastResort marks an OpenCL device that would compete with the CPU workers for cores.
	lastResort bool
}

// Plan returns the plan for a selector, which is empty or a device's or back
// end's name. The first call for a back end loads its driver.
func (pl *Placer) Plan(c *spec.Codelet, selector string) *Plan {
	if len(c.Kernels) == 0 && len(c.Funcs) == 1 && pl.cpuOnly != nil && (selector == "" || selector == device.CPU) {
		return pl.cpuOnly
	}
	return pl.cachedPlan(c, selector)
}

// FoldPlan returns the plan for a reducer's fold on a target's device.
func (pl *Placer) FoldPlan(r *spec.Reducer, beside *Target) *Plan {
	return pl.cachedPlan(r.On(beside.impl.Backend), beside.Device.Name)
}

func (pl *Placer) cachedPlan(c *spec.Codelet, selector string) *Plan {
	plans := &pl.stateOf(c).plans
	p, found := plans.Load(selector)
	if found {
		return p.(*Plan)
	}
	if selector != "" {
		if err := devices.CheckName(selector); err != nil {
			return &Plan{Err: err}
		}
	}
	p, _ = plans.LoadOrStore(selector, pl.newPlan(c, selector))
	return p.(*Plan)
}

func (pl *Placer) newPlan(c *spec.Codelet, selector string) *Plan {
	p := &Plan{placer: pl, codelet: c}
	if len(c.Funcs) > 0 && devices.Selects(selector, device.CPU, device.CPU) && p.admit(device.CPU, pl.settings.Devices.Excluded(device.CPU, device.CPU)) {
		for _, fn := range c.Funcs {
			p.candidates = append(p.candidates, candidate{Target: pl.target(targetKey{codelet: c, fn: fn})})
		}
	}
	for _, impl := range c.Kernels {
		if devices.Selects(selector, impl.Backend.Name, "") {
			p.addBackend(c, impl, selector)
		}
	}
	p.sortCandidates()
	if (p.Offloads || len(c.Funcs) > 1) && len(p.candidates) > 1 {
		pl.restoreModels(p.candidates)
	}
	if len(p.candidates) == 0 {
		p.Err = p.noDeviceError(selector)
	}
	return p
}

// admit reports whether err is nil, and otherwise keeps it as the reason why a device is missing.
func (p *Plan) admit(name string, err error) bool {
	if err != nil && !slices.ContainsFunc(p.missing, func(l Listing) bool { return l.Name == name }) {
		p.missing = append(p.missing, Listing{Name: name, Err: err})
	}
	return err == nil
}

func (p *Plan) addBackend(c *spec.Codelet, impl *spec.Kernel, selector string) {
	pl, backend := p.placer, impl.Backend.Name
	if !p.admit(backend, pl.settings.Devices.Excluded(backend, "")) {
		return
	}
	found, err := pl.settings.Devices.Discover(impl.Backend)
	if !p.admit(backend, err) {
		return
	}
	selected := false
	for _, d := range found {
		if !devices.Selects(selector, backend, d.Name) {
			continue
		}
		selected = true
		if p.admit(d.Name, cmp.Or(pl.settings.Devices.Excluded(backend, d.Name), pl.settings.Devices.LeftToOthers(d))) {
			unasked := !pl.settings.Devices.Listed()
			target := pl.target(targetKey{codelet: c, impl: impl, device: d})
			p.candidates = append(p.candidates, candidate{Target: target, lastResort: d.Info.HostCPU && unasked})
		}
	}
	if !selected {
		p.admit(selector, fmt.Errorf("there is no such device: %s has %d, numbered from 0", backend, len(found)))
	}
}

// sortCandidates orders the candidates, finds which give way to others, and works out whether tasks need a choice.
func (p *Plan) sortCandidates() {
	var first, last []candidate
	slices.SortStableFunc(p.candidates, func(a, b candidate) int { return a.Index() - b.Index() })
	for _, c := range p.candidates {
		for _, other := range p.candidates {
			if c.givesWayTo(other) {
				c.preferred = append(c.preferred, other.Target)
			}
		}
		if c.lastResort {
			last = append(last, c)
		} else {
			first = append(first, c)
		}
	}
	p.candidates = slices.Concat(first, last)
	// The CPU never fails as a device can, so next to it a last resort is never needed.
	p.Offloads = len(first) == 0 || first[len(first)-1].Device != nil
	if len(p.candidates) == 1 && p.Offloads && p.placer.byDefault {
		p.sole = p.candidates[0].Target
	}
	p.Chooses = p.Offloads || len(first) > 1 || !p.placer.byDefault
}

// givesWayTo reports whether another candidate is a better way to use the same card: CUDA rather than OpenCL,
// the first OpenCL platform rather than another, or anything rather than a fallback.
func (c candidate) givesWayTo(other candidate) bool {
	if c.on(device.OpenCL) && (other.on(device.CUDA) || other.on(device.OpenCL) && other.Index() < c.Index()) {
		return c.Device.Info.UUID == other.Device.Info.UUID && c.Device.Info.UUID != [16]byte{}
	}
	return c.Device != nil && c.Device == other.Device && c.impl.Fallback && !other.impl.Fallback
}

func (c candidate) on(backend string) bool { return c.impl != nil && c.impl.Backend.Name == backend }

// noDeviceError explains a plan that has no candidates.
func (p *Plan) noDeviceError(selector string) error {
	if len(p.missing) == 0 {
		return fmt.Errorf("%w: it has no implementation for %s: add one, or change On", ErrNoDevice, selector)
	}
	var reasons []string
	for _, m := range p.missing {
		reasons = append(reasons, m.Name+": "+m.Err.Error())
	}
	return fmt.Errorf("%w (Runtime.Devices lists those that could): %s", ErrNoDevice, strings.Join(reasons, "; "))
}

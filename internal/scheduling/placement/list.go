package placement

import (
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/kernel/spec"
)

// Listing describes a device, or a back end that has none. It mirrors runtime.Device.
type Listing struct {
	Name, Model string
	Memory      int64
	Standby     bool
	Err         error
}

// List describes where a codelet can run, and why not elsewhere.
func (pl *Placer) List(c *spec.Codelet) []Listing {
	p := pl.cachedPlan(c, "")
	var list []Listing
	serving := p.inService()
	for _, c := range p.candidates {
		l := Listing{Name: c.Name(), Model: fmt.Sprintf("%d workers", pl.settings.Workers), Err: c.broken()}
		if c.Device != nil {
			l.Model, l.Memory = c.Device.Info.Model, c.Device.Info.Memory
		}
		l.Standby = l.Err == nil && !slices.Contains(serving, c.Target)
		if last := len(list) - 1; last < 0 || list[last].Name != l.Name {
			list = append(list, l)
		} else if list[last].Err != nil && l.Err == nil { // one implementation that works is enough
			list[last] = l
		}
	}
	return append(list, p.missing...)
}

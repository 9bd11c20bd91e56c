package placement

import (
	"time"

	"github.com/starling-go/starling/internal/memory/coherence"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/scheduling/devices"
)

// copyTimes is how long a task's inputs take to arrive. least allows for a link
// that was measured at a bad moment.
type copyTimes struct{ expected, least time.Duration }

func (c *copyTimes) add(link *cost.Link, bytes int) {
	typical := cost.TypicalCopy(bytes)
	expected := typical
	if link != nil {
		expected = link.Copy(bytes)
	}
	c.expected += expected
	c.least += min(expected, typical)
}

// copyTime estimates how long the data that a task reads would take to reach a target.
func (pl *Placer) copyTime(uses []coherence.Use, to *Target) (total copyTimes) {
	for _, use := range uses {
		if !use.Mode.Reads() {
			continue
		}
		down, up := use.Buffer.Distance(to.Index())
		if down > 0 {
			switch from := pl.source(use.Buffer, to.Device); {
			case from == nil:
				total.add(nil, down)
			case to.Device.Reaches(from):
				total.add(&to.Device.Pulls, down)
				up -= down
			default:
				total.add(&from.Downloads, down)
			}
		}
		if up > 0 && to.Device != nil {
			total.add(&to.Device.Uploads, up)
		}
	}
	return total
}

// source returns the device that a buffer would come from. If the buffer is in pieces, any other open device will do.
func (pl *Placer) source(b *coherence.Buffer, to *devices.Device) (from *devices.Device) {
	for d := range pl.settings.Devices.Opened {
		switch {
		case d == to:
		case b.CurrentIn(d.Index):
			return d
		default:
			from = d
		}
	}
	return from
}

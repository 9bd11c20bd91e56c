package tracefile

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// limits keep a small gzip file from taking all the memory and time there is. Sizes are after decompression.
// An analysis looks at each device and each link at every event, and may give each worker thousands of gaps.
type limits struct{ bytes, eventBytes, events, references, lanes, devices int64 }

var standardLimits = limits{bytes: 2 << 30, eventBytes: 16 << 20, events: 16_000_000, references: 100_000_000, lanes: 16_384, devices: 256}

// ErrTooLarge is wrapped by the error for a file that is past a limit.
var ErrTooLarge = errors.New("too large to read")

// tooLarge returns the error for a file that is refused before all of it has been counted.
func tooLarge(limit string) error {
	return fmt.Errorf("%w: it has more than %s; record a shorter part of the run", ErrTooLarge, limit)
}

func (l limits) checkSize(bytes int64) error {
	if bytes <= l.bytes {
		return nil
	}
	return fmt.Errorf("%w: it has %s bytes, which is past the limit of %s; record a shorter part of the run",
		ErrTooLarge, humanize.Comma(bytes), humanize.IBytes(uint64(l.bytes)))
}

func (l limits) checkEvents(events, references int64) error {
	switch {
	case events > l.events:
		return tooLarge(humanize.Comma(l.events) + " events")
	case references > l.references:
		return tooLarge(humanize.Comma(l.references) + " dependencies and uses of data")
	}
	return nil
}

// checkLanes refuses too many lanes or devices.
// It leaves out spare lanes and stand-ins, which cost little, and of which a program may have one for each task that blocks or waits.
func (l limits) checkLanes(lanes []Lane) error {
	var counted int64
	devices := map[string]bool{}
	for _, lane := range lanes {
		devices[lane.Device], devices[lane.From] = true, true
		if lane.Kind != Spare && lane.Kind != StandIn {
			counted++
		}
	}
	delete(devices, "")
	delete(devices, Host)
	switch {
	case int64(len(devices)) > l.devices:
		return fmt.Errorf("%w: it has %d devices, which is past the limit of %d", ErrTooLarge, len(devices), l.devices)
	case counted > l.lanes:
		return fmt.Errorf("%w: it has %d lanes, which is past the limit of %d", ErrTooLarge, counted, l.lanes)
	}
	return nil
}

package placement

import (
	"fmt"
	"strings"
	"time"
)

// explain notes what the policy saw, for a trace.
func (p *selection) explain() {
	if len(p.policyTask.Places) == 1 {
		p.why = ""
		return
	}
	var places []string
	for _, place := range p.policyTask.Places {
		guess := ""
		if !place.Known {
			guess = "?"
		}
		places = append(places, fmt.Sprintf("%s (wait %v, copy %v, run %v%s)", place.Device, roundDuration(place.Wait), roundDuration(place.Copy), roundDuration(place.Run), guess))
	}
	p.why = "the policy's choice among " + strings.Join(places, ", ")
}

// roundDuration keeps three significant digits.
func roundDuration(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

// Explanation says why a task went where it did, and the run time expected there if there was an estimate.
func (p *Placement) Explanation() (why string, predicted time.Duration) {
	if !p.committed || !p.Explains {
		return "", 0
	}
	why = p.why
	if why == "" {
		why = "the only place allowed"
	}
	switch {
	case p.Avoid != 0:
		why = "another device turned it down; " + why
	case p.hasSlot:
		why = "the first place that was free; " + why
	case p.retrial:
		why = "a retrial; " + why
	case p.trial:
		why = "a trial; " + why
	}
	if p.known {
		predicted = p.Run
	}
	return why, predicted
}

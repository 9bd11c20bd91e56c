package tracefile

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// route is a sender and a receiver, as indices into the ranks.
type route struct{ from, to int }

// quickest has the least time that a message took on each route, by the hosts' clocks. It is negative if they disagree enough.
type quickest map[route]time.Duration

// align trusts the hosts' clocks unless a message would arrive before it was sent. It then moves ranks later, until every message
// takes at least half of the quickest round trip, which no skew affects. It returns the furthest that it has moved one.
func align(ranks []*Trace) time.Duration {
	times := quickestMessages(ranks)
	if len(times) == 0 || slices.Min(slices.Collect(maps.Values(times))) > 0 {
		return 0
	}
	least := max(1, times.roundTrip()/2)
	delays, enough := times.delays(len(ranks), least)
	for !enough && least > 1 { // a trip through three ranks may be quicker, and clocks that drift may never agree
		least /= 2
		delays, enough = times.delays(len(ranks), least)
	}
	for i, r := range ranks {
		r.Began = r.Began.Add(delays[i])
	}
	return slices.Max(delays)
}

func quickestMessages(ranks []*Trace) quickest {
	type end struct {
		rank int
		at   time.Time
	}
	ends := func(codelet string) map[string]end {
		found := map[string]end{}
		for rank, r := range ranks {
			for i := range r.Tasks {
				if task := &r.Tasks[i]; task.Details != nil && r.Codelets[task.Codelet] == codelet && task.Error == "" {
					found[task.Label] = end{rank, r.Began.Add(task.End)}
				}
			}
		}
		return found
	}
	sends, times := ends(SendCodelet), quickest{}
	for label, received := range ends(ReceiveCodelet) {
		sent, found := sends[label]
		if !found {
			continue
		}
		way, took := route{sent.rank, received.rank}, received.at.Sub(sent.at)
		if known, found := times[way]; !found || took < known {
			times[way] = took
		}
	}
	return times
}

// roundTrip returns the least time there and back between two ranks, or 0 if no two have sent to each other.
func (q quickest) roundTrip() time.Duration {
	var trips []time.Duration
	for way, there := range q {
		if back, found := q[route{way.to, way.from}]; found {
			trips = append(trips, there+back)
		}
	}
	if trips == nil {
		return 0
	}
	return slices.Min(trips)
}

// delays returns how far to move each rank so that every message takes at least some time, and whether that was achieved.
func (q quickest) delays(ranks int, least time.Duration) (delays []time.Duration, enough bool) {
	routes := slices.SortedFunc(maps.Keys(q), func(a, b route) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	delays = make([]time.Duration, ranks)
	for pass := 0; pass < ranks && !enough; pass++ { // one for each rank of the longest chain
		enough = true
		for _, way := range routes {
			if needed := delays[way.from] + least - q[way]; delays[way.to] < needed {
				delays[way.to] = needed
				enough = false
			}
		}
	}
	return delays, enough
}

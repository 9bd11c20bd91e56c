package cuda

import "math"

const (
	// maxNodes bounds the nodes of a stream's graphs, each of which takes several kilobytes of the driver's memory.
	maxNodes = 8192
	// graphOverhead is how many nodes a graph counts for, besides its own.
	graphOverhead = 8
	// maxSightings bounds the captures that are counted. Past it the counts start again.
	maxSightings = 2048
)

// graphCache decides which captures have graphs.
//
// When it is full, a capture takes the place only of graphs that have not been used since it was first seen. So a program
// that moves on replaces its old graphs at once, and a loop that is too long to fit keeps those that it has, and builds no more.
type graphCache struct {
	built     map[digest]*cachedGraph
	sightings map[digest]sighting
	// nodes is the sum of the graphs' sizes. clock counts the calls of use.
	nodes, clock int
}

type cachedGraph struct {
	graph
	size, lastUsed int
}

type sighting struct{ count, first int }

// use returns a capture's graph, or nil.
func (all *graphCache) use(key digest) *graph {
	all.clock++
	cached := all.built[key]
	if cached == nil {
		return nil
	}
	cached.lastUsed = all.clock
	return &cached.graph
}

// sight counts a capture that has no graph. It returns an empty one if the capture has now come often enough, and there is room.
func (all *graphCache) sight(key digest, commands, needed int) *graph {
	if all.sightings == nil || len(all.sightings) >= maxSightings {
		all.sightings = map[digest]sighting{}
	}
	s, seen := all.sightings[key]
	if !seen {
		s.first = all.clock
	}
	s.count++
	if s.count < needed {
		all.sightings[key] = s
		return nil
	}
	delete(all.sightings, key)
	if !all.makeRoom(commands+graphOverhead, s.first) {
		return nil
	}
	return all.add(key, commands)
}

// add returns a new, empty graph, whichever others must go for it.
func (all *graphCache) add(key digest, commands int) *graph {
	added := &cachedGraph{size: commands + graphOverhead, lastUsed: all.clock}
	all.makeRoom(added.size, math.MaxInt)
	if all.built == nil {
		all.built = map[digest]*cachedGraph{}
	}
	all.built[key] = added
	all.nodes += added.size
	return &added.graph
}

// makeRoom destroys graphs that were last used before some time, the stalest first. It reports whether there is then room.
func (all *graphCache) makeRoom(size, usedBefore int) bool {
	for all.nodes+size > maxNodes {
		var (
			stalest *cachedGraph
			itsKey  digest
		)
		for key, cached := range all.built {
			if stalest == nil || cached.lastUsed < stalest.lastUsed {
				stalest, itsKey = cached, key
			}
		}
		if stalest == nil || stalest.lastUsed >= usedBefore {
			return false
		}
		stalest.Destroy()
		delete(all.built, itsKey)
		all.nodes -= stalest.size
	}
	return true
}

func (all *graphCache) close() {
	for _, cached := range all.built {
		cached.Destroy()
	}
}

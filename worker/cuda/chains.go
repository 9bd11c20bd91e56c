package cuda

import (
	"math/bits"
	"slices"

	"github.com/starling-go/starling/internal/device"
)

// Kernels that have no graph of their own still launch faster as one. On an H100 a launch costs the host 3.7 µs. Giving
// a node of a graph other arguments costs 0.3, and another kernel 1.6. So a stream keeps a chain of each length that is a power of two,
// and launches any row of kernels by changing the nodes of a few of those.

const (
	shortestChain = 4
	// chainLengths counts the chains, each of which is twice as long as the last.
	chainLengths = 6
	longestChain = shortestChain << (chainLengths - 1)
)

// chain is a graph of kernels in a row.
type chain struct {
	graph
	// wanted counts the times that it would have been of use before it was built.
	wanted int
}

// runChains enqueues the held commands in order.
func (s *stream) runChains() {
	for first := 0; first < len(s.held.commands); {
		length := s.held.chainAt(first)
		if length < shortestChain || !s.launchChain(s.held.part(first, length)) {
			for i := range length { // which also tells each command its own error
				s.held.run(first+i, s.queue)
			}
		}
		first += length
	}
}

// chainAt returns the length of the longest chain that can start at a command, or else 1.
func (t *capture) chainAt(first int) int {
	row := t.commands[first:min(len(t.commands), first+longestChain)]
	// cuda.h does not say that a node takes on the clusters of another kernel.
	kernels := slices.IndexFunc(row, func(c command) bool { return c.function == nil || c.function.limits.cluster != [3]int{} })
	if kernels < 0 {
		kernels = len(row)
	}
	if kernels < shortestChain {
		return 1
	}
	return 1 << (bits.Len(uint(kernels)) - 1)
}

// part returns some of the commands, for as long as the capture is not changed.
func (t *capture) part(first, length int) *capture {
	return &capture{commands: t.commands[first:][:length], params: t.params}
}

// launchChain reports whether it has launched some kernels, which are as many as one of the chains has.
func (s *stream) launchChain(kernels *capture) bool {
	c := &s.chains[bits.Len(uint(len(kernels.commands)/shortestChain))-1]
	return c.become(s.context, kernels) && s.queue.LaunchGraph(&c.Graph) == nil
}

// become builds or changes the chain, and reports whether it now has the kernels.
func (c *chain) become(in *context, kernels *capture) bool {
	switch {
	case c.refused:
		return false
	case c.nodes != nil:
		return c.patch(in, kernels)
	}
	c.wanted++
	return c.wanted >= minSightings && c.finish(c.addAll(in, kernels, device.Branching{}), kernels, device.Branching{})
}

package cuda

import (
	"bytes"
	"slices"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

const (
	// minGraph is the fewest commands that launch faster as a graph.
	minGraph = 3
	// minSightings is how often a capture must come before it is built, which costs as much as several runs without a graph.
	minSightings = 3
	// oneKernelSightings replaces it for launches of one kernel in a row, which a chain serves nearly as well: see chains.go.
	oneKernelSightings = 12
)

// graph is a capture in the form that launches at once.
type graph struct {
	driver.Graph
	// nodes and order are what the graph does.
	nodes []node
	order device.Branching
	// until ends the graph if it is a loop, and is otherwise zero.
	until device.Condition
	// refused says that the driver would not build it.
	refused bool
}

// node is a command as a graph has it.
type node struct {
	driver.Node
	function  *function
	arguments []byte
}

func (n *node) set(held *capture, i int) {
	n.Node, n.function = held.commands[i].Node, held.commands[i].function
	n.arguments = append(n.arguments[:0], held.arguments(i)...)
}

// find returns a graph of the held commands, or nil if they are not worth one yet or the driver refuses.
//
// A capture that comes back with the same blocks gets a graph of its own, in which at most some scalars
// change. Until then it shares one with all that have the same shape, which has more to patch.
func (all *graphCache) find(c *context, held *capture, order device.Branching) *graph {
	if len(held.commands) < minGraph {
		return nil
	}
	shared, own := held.keys(order)
	keys, needed := []digest{own, shared}, minSightings
	switch {
	case len(order.Branches) > 0: // which gain twice as much from a graph
		needed--
	case held.isOneKernel():
		keys, needed = keys[:1], oneKernelSightings
	}
	for _, key := range keys {
		g := all.use(key)
		switch {
		case g == nil:
			if g = all.sight(key, len(held.commands), needed); g == nil {
				continue
			}
		case g.refused:
			return nil
		case g.until.Stop == 0 && g.fits(held, order) && g.patch(c, held):
			return g
		}
		g.Destroy()
		g.until = device.Condition{}
		if !g.finish(g.addAll(c, held, order), held, order) {
			return nil
		}
		return g
	}
	return nil
}

func (t *capture) isOneKernel() bool {
	first := t.commands[0].function
	return first != nil && !slices.ContainsFunc(t.commands, func(c command) bool { return c.function != first })
}

// keys returns digests of the capture without and with its blocks.
func (t *capture) keys(order device.Branching) (shared, own digest) {
	shared = t.shapes
	for _, branch := range order.Branches {
		shared.add(uint64(branch))
	}
	for _, edge := range order.Edges {
		shared.add(uint64(edge.From)<<32 | uint64(edge.To))
	}
	own = shared
	own.add(uint64(t.blocks))
	return shared, own
}

func (g *graph) addAll(c *context, held *capture, order device.Branching) error {
	for i, predecessors := range order.Predecessors(len(held.commands)) {
		if err := g.Add(c.primary, held.load(i), predecessors); err != nil {
			return err
		}
	}
	return nil
}

// finish ends the building of a graph, which has met err so far, and reports whether it can be launched.
func (g *graph) finish(err error, held *capture, order device.Branching) bool {
	g.refused = err != nil || g.Finish() != nil
	if g.refused {
		g.Destroy()
		return false
	}
	g.order = device.Branching{Branches: slices.Clone(order.Branches), Edges: slices.Clone(order.Edges)}
	g.nodes = make([]node, len(held.commands))
	for i := range g.nodes {
		g.nodes[i].set(held, i)
	}
	return true
}

// fits reports whether the graph differs from the held commands at most in their scalars and addresses.
func (g *graph) fits(held *capture, order device.Branching) bool {
	if len(held.commands) != len(g.nodes) || !order.Equal(g.order) {
		return false
	}
	for i := range held.commands {
		if now, before := &held.commands[i], &g.nodes[i]; now.function != before.function || !now.SameKind(&before.Node) {
			return false
		}
	}
	return true
}

// has reports whether a node is the same as the held command, which is of its kind.
func (g *graph) has(held *capture, i int) bool {
	return held.commands[i].Equal(&g.nodes[i].Node) && bytes.Equal(held.arguments(i), g.nodes[i].arguments)
}

// patch changes the nodes that differ from the held commands, and reports whether the driver allowed that.
func (g *graph) patch(c *context, held *capture) bool {
	for i := range held.commands {
		if g.has(held, i) {
			continue
		}
		if g.Set(c.primary, i, held.load(i)) != nil {
			return false
		}
		g.nodes[i].set(held, i)
	}
	return true
}

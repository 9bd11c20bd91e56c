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
	// maxGraphs bounds a stream's graphs. Past it, one at random makes room.
	maxGraphs = 1024
)

// capture is commands in a row, with the bytes of their kernels' arguments.
type capture struct {
	commands []command
	params   []byte
}

type command struct {
	driver.Node
	// function is nil unless it is a kernel, whose arguments start at params.
	function *function
	params   int
	failed   *error
}

func (t *capture) arguments(i int) []byte {
	if c := &t.commands[i]; c.function != nil {
		return t.params[c.params:][:len(c.function.params.all)]
	}
	return nil
}

// load returns a command, having put its arguments where the driver will read them.
func (t *capture) load(i int) *driver.Node {
	c := &t.commands[i]
	if c.function != nil {
		copy(c.function.params.all, t.arguments(i))
	}
	return &c.Node
}

func (t *capture) clear() { t.commands, t.params = t.commands[:0], t.params[:0] }

// graph is a capture that has been seen before, in the form that launches at once.
type graph struct {
	driver.Graph
	// capture is what the graph does. It is empty until the graph is built.
	capture capture
	// refused says that the driver would not build it.
	refused bool
}

type graphKey struct {
	device.CaptureKey
	commands int
}

func (s *stream) Hold(failed *error) { s.holding = failed }

func (s *stream) hold(node driver.Node, f *function) {
	s.held.commands = append(s.held.commands, command{node, f, len(s.held.params), s.holding})
	if f != nil {
		s.held.params = append(s.held.params, f.params.all...)
	}
}

// direct returns the queue, once the held commands are on it. It overwrites their kernels' arguments.
func (s *stream) direct() *driver.Stream {
	for i := range s.held.commands {
		c := &s.held.commands[i]
		if err := s.queue.Run(s.held.load(i)); err != nil && c.function != nil {
			*c.failed = c.function.launchError(err)
		} else if err != nil {
			*c.failed = err
		}
	}
	s.held.clear()
	return s.queue
}

func (s *stream) Play(key device.CaptureKey, timed bool) device.Timer {
	g := s.graphFor(graphKey{key, len(s.held.commands)})
	var watch *timer
	if timed {
		watch, _ = s.startTimer() // the commands then go untimed
	}
	if g != nil && s.queue.LaunchGraph(&g.Graph) == nil {
		s.held.clear()
	}
	s.direct()
	if watch == nil {
		return nil
	}
	if watch.Stop() != nil {
		watch.Release()
		return nil
	}
	return watch
}

// graphFor returns a graph of the held commands, or nil if they are new or the driver refuses.
// Running them one by one then tells which is at fault.
func (s *stream) graphFor(key graphKey) *graph {
	g := s.graphs[key]
	switch {
	case key.commands < minGraph || g != nil && g.refused:
		return nil
	case g == nil:
		s.remember(key)
		return nil
	case len(g.capture.commands) > 0 && s.update(g):
		return g
	}
	g.Destroy()
	for i := 0; i < key.commands && !g.refused; i++ {
		g.refused = g.Add(s.context.primary, s.held.load(i)) != nil
	}
	g.refused = g.refused || g.Finish() != nil
	if g.refused {
		g.Destroy()
		return nil
	}
	g.capture = capture{slices.Clone(s.held.commands), slices.Clone(s.held.params)}
	for i := range g.capture.commands {
		g.capture.commands[i].failed = nil
	}
	return g
}

func (s *stream) remember(key graphKey) {
	if s.graphs == nil {
		s.graphs = map[graphKey]*graph{}
	}
	for other, g := range s.graphs {
		if len(s.graphs) < maxGraphs {
			break
		}
		g.Destroy()
		delete(s.graphs, other)
	}
	s.graphs[key] = new(graph)
}

// update changes the nodes whose scalars or addresses differ, and reports whether that was enough.
func (s *stream) update(g *graph) bool {
	for i := range s.held.commands {
		now, before := &s.held.commands[i], &g.capture.commands[i]
		if now.function != before.function || !now.SameKind(&before.Node) {
			return false
		}
		if now.Equal(&before.Node) && bytes.Equal(s.held.arguments(i), g.capture.arguments(i)) {
			continue
		}
		if g.Set(s.context.primary, i, s.held.load(i)) != nil {
			return false
		}
		before.Node = now.Node
		copy(g.capture.arguments(i), s.held.arguments(i))
	}
	return true
}

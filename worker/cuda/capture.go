package cuda

import (
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// capture is commands in a row, with the bytes of their kernels' arguments.
type capture struct {
	commands []command
	params   []byte
	// shapes sums up what a graph of the commands cannot do without, and blocks their kernels' addresses.
	shapes, blocks digest
}

type command struct {
	driver.Node
	// function is nil unless it is a kernel, whose arguments start at params.
	function *function
	params   int
	failed   *error
}

// digest tells captures apart. Equal digests only suggest equal captures.
type digest uint64

func (d *digest) add(word uint64) {
	const odd = 0x9e3779b97f4a7c15
	mixed := (uint64(*d) + word + 1) * odd
	*d = digest(mixed ^ mixed>>32)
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

// run enqueues one command by itself.
func (t *capture) run(i int, queue *driver.Stream) {
	c := &t.commands[i]
	if err := queue.Run(t.load(i)); err != nil && c.function != nil {
		*c.failed = c.function.launchError(err)
	} else if err != nil {
		*c.failed = err
	}
}

func (t *capture) clear() { *t = capture{commands: t.commands[:0], params: t.params[:0]} }

func (s *stream) Hold(failed *error) {
	s.holding = failed
	s.capturing = s.capturing || failed != nil
}

// heldUpload is one or more uploads in a row.
type heldUpload struct {
	device.Transfer
	failed *error
}

func (s *stream) HoldUpload(t device.Transfer, failed *error) {
	s.capturing = true
	for i := range s.uploads {
		if u := &s.uploads[i]; u.failed == failed && u.Extend(t) {
			return
		}
	}
	s.uploads = append(s.uploads, heldUpload{t, failed})
}

func (s *stream) runUploads() {
	for _, u := range s.uploads {
		if err := s.queue.Upload(uintptr(u.Mem)+uintptr(u.Offset), u.Host); err != nil {
			*u.failed = err
		}
	}
	s.uploads = s.uploads[:0]
}

func (s *stream) Held() int { return s.heldSoFar }

// hold keeps a command. f is nil unless it is a kernel. Otherwise the command's blocks count as its
// shape, because changing those of a copy in a graph takes longer than enqueuing it afresh.
func (s *stream) hold(node driver.Node, f *function, blocks ...device.Mem) {
	t := &s.held
	t.commands = append(t.commands, command{node, f, len(t.params), s.holding})
	if f != nil {
		t.params = append(t.params, f.params.all...)
	}
	for _, word := range node.Shape() {
		t.shapes.add(word)
	}
	for _, block := range blocks {
		t.shapes.add(uint64(block))
	}
	s.heldSoFar++
}

// direct returns the queue, once the held commands are on it. It overwrites their kernels' arguments.
func (s *stream) direct() *driver.Stream {
	if s.capturing {
		s.interrupted = true
		s.runUploads()
		s.runChains()
		s.held.clear()
	}
	return s.queue
}

func (s *stream) endCapture() {
	s.held.clear()
	s.heldSoFar = 0
	s.capturing, s.interrupted = false, false
}

func (s *stream) Play(order device.Branching, timed bool) device.Timer {
	defer s.endCapture()
	if s.interrupted {
		order = device.Branching{}
	}
	s.runUploads()
	g := s.graphs.find(s.context, &s.held, order)
	var watch *timer
	if timed {
		watch, _ = s.startTimer() // the commands then go untimed
	}
	switch {
	case g != nil && s.queue.LaunchGraph(&g.Graph) == nil:
	case len(order.Branches) > 0:
		s.runBranches(order)
	default: // which also tells the command that a graph was refused for
		s.runChains()
	}
	if watch == nil {
		return nil
	}
	if watch.Stop() != nil {
		watch.Release()
		return nil
	}
	return watch
}

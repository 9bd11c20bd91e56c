package runner

import (
	"cmp"
	"math"
	goruntime "runtime"
	"sync"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/support/clock"
)

// CopierSizes are the sizes that decide how fast a copier copies.
type CopierSizes struct {
	// Piece is the most bytes that are staged at once: enough to run at the link's speed.
	Piece int
	// Depth is how many pieces may be under way, and so how many cores may be staging.
	Depth int
	// Shared is the bytes from which a piece is worth waking another core for, or a call of its own.
	Shared int
}

// Copiers is read as each device opens. Only tests and benchmarks change it.
var Copiers = CopierSizes{Piece: 2 << 20, Depth: min(max(4, goruntime.GOMAXPROCS(0)), 16), Shared: 256 << 10}

const (
	// maxPitch is the longest distance between rows that every driver can copy with.
	maxPitch = math.MaxInt32
	// maxSampled is how many transfers a copier that is never idle takes for one sample.
	maxSampled = 64
)

// transfer is one copy: between a block and the host, or from another device if peer is set.
type transfer struct {
	dst, src device.Place
	peer     *peer
	done     func(error)

	// Only the copier's goroutine uses these.
	locked *lockedBlock
	// entered says that the transfer has entered its source's gate.
	entered bool
	// unfinished counts its pieces in the ring, and one more while others may follow.
	unfinished int
	err        error
}

// copier makes one direction's copies, in order. It cuts each into pieces for its
// ring, and starts the next before the last has ended, so that the link stays busy.
type copier struct {
	device *Device
	link   *cost.Link
	sizes  CopierSizes

	mu              sync.Mutex
	arrived         sync.Cond
	queue           []*transfer
	started, closed bool

	// Only the copier's goroutine uses these.
	stream  device.Stream
	ring    ring
	staging staging
	sample  sample
}

// sample sums transfers that overlapped. Only together do they show the link's speed.
type sample struct {
	since            time.Duration
	transfers, bytes int
	failed           bool
}

func (c *copier) init(d *Device, link *cost.Link) {
	c.device = d
	c.link = link
	c.sizes = Copiers
	c.arrived.L = &c.mu
}

// copy queues a transfer between a block and the host, in the copier's direction.
func (c *copier) copy(onDevice, onHost device.Place, done func(error)) {
	t := &transfer{dst: onDevice, src: onHost, done: done}
	if c == &c.device.downloads {
		t.dst, t.src = onHost, onDevice
	}
	c.add(t)
}

func (c *copier) add(t *transfer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, t)
	c.arrived.Signal()
	if !c.started {
		c.started = true
		c.device.start(c.run)
	}
}

func (c *copier) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.arrived.Signal()
}

// take returns the queued transfers. If the copier is idle it waits for some, until it is closed.
func (c *copier) take(begun []*transfer, idle bool) []*transfer {
	clear(begun)
	c.mu.Lock()
	defer c.mu.Unlock()
	for idle && len(c.queue) == 0 && !c.closed {
		c.arrived.Wait()
	}
	taken := c.queue
	c.queue = begun[:0]
	return taken
}

func (c *copier) run() {
	c.ring.init(c.sizes.Depth)
	var taken []*transfer
	for {
		idle := c.ring.empty()
		taken = c.take(taken, idle)
		if idle && len(taken) == 0 {
			break
		}
		for _, t := range taken {
			c.begin(t)
		}
		if len(taken) == 0 {
			c.push()
		}
	}
	if c.stream != nil {
		c.stream.Close()
	}
	c.staging.close()
}

func (c *copier) open() error {
	if err := c.device.Lost(); err != nil || c.stream != nil {
		return err
	}
	stream, err := c.device.context.NewStream()
	if err == nil {
		c.stream = stream
	}
	return c.device.note(err)
}

// begin returns when all of a transfer has entered the ring.
func (c *copier) begin(t *transfer) {
	t.unfinished, t.err = 1, c.open()
	defer c.countOff(t)
	if c.ring.empty() {
		c.sample = sample{since: clock.Now()}
	}
	size, staged := t.src.Size, false
	if t.dst.Contiguous() && t.src.Contiguous() { // short rows would make short pieces
		size = [3]int{1, 1, t.src.Len()}
	}
	limit := t.src.Len()
	if t.peer == nil {
		limit, staged = c.plan(t, size)
	}
	if t.locked != nil && t.err == nil { // the driver reads the memory itself, until the transfer ends
		t.entered = t.src.Gate.Enter()
		if !t.entered {
			t.err = device.ErrGateClosed
		}
	}
	for part := range box.Pieces(size, limit) {
		dst, src := t.dst, t.src
		dst.Layout, src.Layout = dst.Part([3]int{}, part), src.Part([3]int{}, part)
		c.enter(t, dst, src, staged)
		if t.err != nil {
			return
		}
	}
}

// plan returns the most bytes in a piece, and whether they are staged.
// If not, the host's side stays locked for the transfer.
func (c *copier) plan(t *transfer, size [3]int) (limit int, staged bool) {
	host := t.src
	if host.Host == nil {
		host = t.dst
	}
	limit, fit := host.Len(), size[box.Planes]*size[box.Rows] == 1 || host.RowStride <= maxPitch
	if size[box.Planes] > 1 && host.PlaneStride%host.RowStride != 0 { // a driver takes such planes one by one
		limit /= size[box.Planes]
		fit = fit && limit >= c.sizes.Shared
	}
	if fit {
		t.locked = c.device.locked.join(host.Host)
	}
	if t.locked == nil {
		return c.sizes.Piece, true
	}
	return limit, false
}

// countOff lowers a transfer's count of unfinished pieces, and ends the transfer when that reaches zero.
func (c *copier) countOff(t *transfer) {
	t.unfinished--
	if t.unfinished > 0 {
		return
	}
	if t.locked != nil {
		t.locked.copies.Done()
	}
	if t.entered {
		t.src.Gate.Leave()
	}
	if t.peer != nil {
		t.err = cmp.Or(t.err, t.peer.from.Lost())
	}
	c.learn(t)
	t.done(t.err)
}

// learn teaches the link's cost model from a transfer that has ended.
func (c *copier) learn(t *transfer) {
	s := &c.sample
	s.transfers++
	s.bytes += t.src.Len()
	s.failed = s.failed || t.err != nil
	if !c.ring.empty() && s.transfers < maxSampled {
		return
	}
	now := clock.Now()
	if !s.failed {
		c.link.Observe(int64(s.bytes/s.transfers), (now-s.since)/time.Duration(s.transfers))
	}
	*s = sample{since: now}
}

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

// LaneSizes are the sizes that decide how fast a lane copies.
type LaneSizes struct {
	// Piece is the most bytes that are staged at once: enough to run at the link's speed.
	Piece int
	// Depth is how many pieces may be under way, and so how many cores may be staging.
	Depth int
	// Shared is the bytes from which a piece is worth waking another core for, or a call of its own.
	Shared int
}

// Lanes is read as each device opens. Only tests and benchmarks change it.
var Lanes = LaneSizes{Piece: 2 << 20, Depth: min(max(4, goruntime.GOMAXPROCS(0)), 16), Shared: 256 << 10}

const (
	// maxPitch is the longest distance between rows that every driver can copy with.
	maxPitch = math.MaxInt32
	// maxStretch is how many transfers a lane that is never idle takes for one sample.
	maxStretch = 64
)

// transfer is one copy: between a block and the host, or from another device if it has a route.
type transfer struct {
	dst, src device.Place
	route    *route
	done     func(error)

	// The lane's goroutine's.
	locked *lockedBlock
	// unfinished counts its pieces in the ring, and one more while others may follow.
	unfinished int
	err        error
}

// lane makes one direction's copies, in order. It cuts each into pieces for its
// ring, and starts the next before the last has ended, so that the link stays busy.
type lane struct {
	device *Device
	link   *cost.Link
	sizes  LaneSizes

	mu              sync.Mutex
	arrived         sync.Cond
	queue           []*transfer
	started, closed bool

	// The lane's goroutine's.
	stream  device.Stream
	ring    ring
	staging staging
	stretch stretch
}

// stretch sums transfers that overlapped. Only together do they show the link's speed.
type stretch struct {
	since            time.Duration
	transfers, bytes int
	failed           bool
}

func (l *lane) init(d *Device, link *cost.Link) {
	l.device = d
	l.link = link
	l.sizes = Lanes
	l.arrived.L = &l.mu
}

// copy queues a transfer between a block and the host, in the lane's direction.
func (l *lane) copy(onDevice, onHost device.Place, done func(error)) {
	t := &transfer{dst: onDevice, src: onHost, done: done}
	if l == &l.device.downloads {
		t.dst, t.src = onHost, onDevice
	}
	l.add(t)
}

func (l *lane) add(t *transfer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = append(l.queue, t)
	l.arrived.Signal()
	if !l.started {
		l.started = true
		l.device.start(l.run)
	}
}

func (l *lane) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.arrived.Signal()
}

// take returns the queued transfers. If the lane is idle it waits for some, until it is closed.
func (l *lane) take(begun []*transfer, idle bool) []*transfer {
	clear(begun)
	l.mu.Lock()
	defer l.mu.Unlock()
	for idle && len(l.queue) == 0 && !l.closed {
		l.arrived.Wait()
	}
	taken := l.queue
	l.queue = begun[:0]
	return taken
}

func (l *lane) run() {
	l.ring.init(l.sizes.Depth)
	for taken := []*transfer(nil); ; {
		idle := l.ring.empty()
		if taken = l.take(taken, idle); idle && len(taken) == 0 {
			break
		}
		for _, t := range taken {
			l.begin(t)
		}
		if len(taken) == 0 {
			l.push()
		}
	}
	if l.stream != nil {
		l.stream.Close()
	}
	l.staging.close()
}

func (l *lane) open() error {
	if err := l.device.Lost(); err != nil || l.stream != nil {
		return err
	}
	stream, err := l.device.context.NewStream()
	if err == nil {
		l.stream = stream
	}
	return l.device.note(err)
}

// begin returns when all of a transfer has entered the ring.
func (l *lane) begin(t *transfer) {
	t.unfinished, t.err = 1, l.open()
	defer l.settle(t)
	if l.ring.empty() {
		l.stretch = stretch{since: clock.Now()}
	}
	size, staged := t.src.Size, false
	if t.dst.Contiguous() && t.src.Contiguous() { // short rows would make short pieces
		size = [3]int{1, 1, t.src.Len()}
	}
	limit := t.src.Len()
	if t.route == nil {
		limit, staged = l.plan(t, size)
	}
	for part := range box.Pieces(size, limit) {
		dst, src := t.dst, t.src
		dst.Layout, src.Layout = dst.Part([3]int{}, part), src.Part([3]int{}, part)
		l.enter(t, dst, src, staged)
		if t.err != nil {
			return
		}
	}
}

// plan returns the most bytes in a piece, and whether they are staged.
// If not, the host's side stays locked for the transfer.
func (l *lane) plan(t *transfer, size [3]int) (limit int, staged bool) {
	host := t.src
	if host.Host == nil {
		host = t.dst
	}
	limit, fit := host.Len(), size[box.Planes]*size[box.Rows] == 1 || host.RowStride <= maxPitch
	if size[box.Planes] > 1 && host.PlaneStride%host.RowStride != 0 { // a driver takes such planes one by one
		limit /= size[box.Planes]
		fit = fit && limit >= l.sizes.Shared
	}
	if fit {
		t.locked = l.device.locked.join(host.Host)
	}
	if t.locked == nil {
		return l.sizes.Piece, true
	}
	return limit, false
}

// settle counts off one of a transfer's unfinished, and ends it with the last.
func (l *lane) settle(t *transfer) {
	t.unfinished--
	if t.unfinished > 0 {
		return
	}
	if t.locked != nil {
		t.locked.copies.Done()
	}
	if t.route != nil {
		t.err = cmp.Or(t.err, t.route.from.Lost())
	}
	l.learn(t)
	t.done(t.err)
}

func (l *lane) learn(t *transfer) {
	s := &l.stretch
	s.transfers = s.transfers + 1
	s.bytes = s.bytes + t.src.Len()
	s.failed = s.failed || t.err != nil
	if !l.ring.empty() && s.transfers < maxStretch {
		return
	}
	now := clock.Now()
	if !s.failed {
		l.link.Observe(int64(s.bytes/s.transfers), (now-s.since)/time.Duration(s.transfers))
	}
	*s = stretch{since: now}
}

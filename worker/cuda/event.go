package cuda

import (
	"sync"
	"time"

	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
)

// pool keeps driver objects for reuse. A sync.Pool would drop them without destroying them.
type pool[T any] struct {
	mu   sync.Mutex
	idle []T
}

func (p *pool[T]) take() (item T, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return item, false
	}
	item = p.idle[last]
	p.idle = p.idle[:last]
	return item, true
}

func (p *pool[T]) put(item T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, item)
}

// event is a pooled CUDA event. It may be released before it happens: a stream that awaits it is not
// affected when it is recorded again.
type event struct {
	*driver.Event
	pool *eventPool
}

// eventPool has events of one kind.
type eventPool struct {
	pool[*event]
	polled bool
}

func (p *eventPool) get() (*event, error) {
	if e, ok := p.take(); ok {
		return e, nil
	}
	flags := driver.ForWaiting
	if p.polled {
		flags = driver.ForPolling
	}
	created, err := driver.NewEvent(flags)
	if err != nil {
		return nil, err
	}
	return &event{created, p}, nil
}

func (p *eventPool) destroy() {
	for e, ok := p.take(); ok; e, ok = p.take() {
		e.Destroy()
	}
}

func (e *event) Wait() error {
	if e.pool.polled {
		return device.Poll(e)
	}
	return e.Event.Wait()
}

func (e *event) Release() { e.pool.put(e) }

type timer struct {
	start, end *driver.Event
	context    *context
	queue      *driver.Stream // where Stop records the end
}

func (c *context) newTimer() (*timer, error) {
	if t, ok := c.timers.take(); ok {
		return t, nil
	}
	start, err := driver.NewEvent(driver.ForTiming)
	if err != nil {
		return nil, err
	}
	end, err := driver.NewEvent(driver.ForTiming)
	if err != nil {
		start.Destroy()
		return nil, err
	}
	return &timer{start: start, end: end, context: c}, nil
}

func (t *timer) Stop() error { return t.queue.Record(t.end) }

func (t *timer) Elapsed() (time.Duration, error) { return t.end.Since(t.start) }

func (t *timer) Ended() (time.Duration, error) { return t.context.anchor.hostTime(t.end) }

func (t *timer) Release() { t.context.timers.put(t) }

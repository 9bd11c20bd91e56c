package tracefile

import (
	"sync"
	"sync/atomic"
)

// pipeline has a second goroutine collect events while the first decompresses and finds more, which is about as much work.
type pipeline struct {
	filling     *batch
	full, empty chan *batch
	collector   sync.WaitGroup
	// references is the collection's count, as of the last batch.
	references atomic.Int64
}

// batch is the text of some events, and where each ends.
type batch struct {
	text []byte
	ends []int
}

// newPipeline starts the second goroutine, which owns c until finish returns.
func newPipeline(c *collection) *pipeline {
	const batches = 8
	r := &pipeline{filling: new(batch), full: make(chan *batch, batches), empty: make(chan *batch, batches)}
	for range batches - 1 {
		r.empty <- new(batch)
	}
	r.collector.Go(func() {
		var e event
		for b := range r.full {
			start := 0
			for _, end := range b.ends {
				if e.parse(b.text[start:end]) == nil {
					c.add(&e)
				}
				start = end
			}
			r.references.Store(int64(len(c.references)))
			b.text, b.ends = b.text[:0], b.ends[:0]
			r.empty <- b
		}
	})
	return r
}

func (r *pipeline) add(event []byte) {
	const batchBytes = 64 << 10
	b := r.filling
	b.text = append(b.text, event...)
	b.ends = append(b.ends, len(b.text))
	if len(b.text) >= batchBytes {
		r.full <- b
		r.filling = <-r.empty
	}
}

func (r *pipeline) finish() {
	r.full <- r.filling
	close(r.full)
	r.collector.Wait()
}

package mpi

import (
	"encoding/binary"
	"slices"
	"unsafe" // C takes addresses

	"github.com/starling-go/starling/internal/support/clib"
)

// MaxTag is the greatest tag that every MPI allows.
const MaxTag = 32767

// Comm is Starling's own communicator, and its requests under way.
type Comm struct {
	*Library
	Rank, Size int

	// Notes have a communicator of their own, or each look for one would search all the data that is waiting.
	handle, notes uintptr
	finalizes     bool
	// handles is the C array of the requests.
	handles  []byte
	requests []*request
	indices  []int32
	staging  staging
}

type request struct {
	// block is what MPI reads or writes, and into is where a receive's bytes belong. Either may be nil.
	block, into []byte
	done        func()
}

func (c *Comm) rankAndSize(handle uintptr) (rank, size int) {
	var answers [2]int32
	c.rank.Call(handle, uintptr(unsafe.Pointer(&answers[0])))
	c.size.Call(handle, uintptr(unsafe.Pointer(&answers[1])))
	return int(answers[0]), int(answers[1])
}

// Leave frees the communicator, and finalises MPI if Join initialised it. No request may be left.
func (c *Comm) Leave() {
	defer clib.GuardSignals()()
	c.free.Call(uintptr(unsafe.Pointer(&c.notes)))
	c.free.Call(uintptr(unsafe.Pointer(&c.handle)))
	c.staging.close()
	if c.finalizes {
		c.end()
	}
}

// Broadcast gives every rank the bytes of rank 0, and waits.
func (c *Comm) Broadcast(bytes []byte) {
	block := c.staging.copyOf(bytes)
	defer c.staging.release(block)
	c.bcast.Call(address(block), uintptr(len(block)), c.bytes, 0, c.handle)
	copy(bytes, block)
}

// GatherOnHost returns the bytes of each rank on this host, and this one's place among them. It waits.
// describe is told how many ranks the host has, and must return as many bytes on each.
func (c *Comm) GatherOnHost(describe func(ranks int) []byte) (all [][]byte, index int) {
	var host uintptr
	c.splitType.Call(c.handle, uintptr(c.sharedMemory), uintptr(c.Rank), c.noInfo, uintptr(unsafe.Pointer(&host)))
	index, count := c.rankAndSize(host)
	own := describe(count)
	sent, received := c.staging.copyOf(own), c.staging.take(count*len(own))
	defer c.staging.release(sent)
	defer c.staging.release(received)
	c.allgather.Call(address(sent), uintptr(len(own)), c.bytes, address(received), uintptr(len(own)), c.bytes, host)
	c.free.Call(uintptr(unsafe.Pointer(&host)))
	return slices.Collect(slices.Chunk(slices.Clone(received), len(own))), index
}

func (c *Comm) track(handle uint64, r *request) {
	c.handles = append(c.handles, binary.LittleEndian.AppendUint64(nil, handle)[:c.handleSize]...)
	c.requests = append(c.requests, r)
}

func (c *Comm) start(f clib.Func, comm uintptr, peer, tag int, r *request) {
	var handle uint64
	f.Call(address(r.block), uintptr(len(r.block)), c.bytes, uintptr(peer), uintptr(tag), comm, uintptr(unsafe.Pointer(&handle)))
	c.track(handle, r)
}

// Send starts to send a copy of bytes, whose length is from 1 to 1 GiB.
// Poll calls done once the peer has begun to receive it, and MPI has finished with it.
func (c *Comm) Send(bytes []byte, to, tag int, done func()) {
	c.start(c.issend, c.handle, to, tag, &request{block: c.staging.copyOf(bytes), done: done})
}

// Tell is Send for a note: a short control message, which the peer gets from Take.
func (c *Comm) Tell(to int, note []byte) {
	c.start(c.issend, c.notes, to, 0, &request{block: c.staging.copyOf(note), done: func() {}})
}

// Receive starts to receive a message of just that length. Poll fills the bytes, and calls done.
func (c *Comm) Receive(bytes []byte, from, tag int, done func()) {
	c.start(c.irecv, c.handle, from, tag, &request{block: c.staging.take(len(bytes)), into: bytes, done: done})
}

// Staged returns the bytes of memory that the requests under way hold.
func (c *Comm) Staged() int { return c.staging.takenBytes }

// Barrier has Poll call done once every rank has called it.
func (c *Comm) Barrier(done func()) {
	var handle uint64
	c.ibarrier.Call(c.handle, uintptr(unsafe.Pointer(&handle)))
	c.track(handle, &request{done: done})
}

// Pending returns the number of requests under way.
func (c *Comm) Pending() int { return len(c.requests) }

// Poll ends the requests that are complete, and reports whether there were any.
func (c *Comm) Poll() bool {
	if len(c.requests) == 0 {
		return false
	}
	var count int32
	c.indices = append(c.indices[:0], make([]int32, len(c.requests))...)
	c.testsome.Call(uintptr(len(c.requests)), uintptr(unsafe.Pointer(&c.handles[0])), uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&c.indices[0])), c.ignoredStatus)
	if count <= 0 {
		return false
	}
	var ended []*request
	for _, i := range c.indices[:count] {
		ended = append(ended, c.requests[i])
		c.requests[i] = nil
	}
	kept := 0
	for i, r := range c.requests {
		if r != nil {
			copy(c.handles[kept*c.handleSize:][:c.handleSize], c.handles[i*c.handleSize:])
			c.requests[kept] = r
			kept++
		}
	}
	clear(c.requests[kept:])
	c.requests, c.handles = c.requests[:kept], c.handles[:kept*c.handleSize]
	for _, r := range ended {
		if r.block != nil {
			copy(r.into, r.block)
			c.staging.release(r.block)
		}
		r.done()
	}
	return true
}

// status has room for the MPI_Status of each ABI, and the alignment of Open MPI's size_t.
type status struct {
	_     [0]uintptr
	words [8]int32
}

// Take receives a note from any rank, if one has come. No note may be empty.
func (c *Comm) Take() (message []byte, from int) {
	var (
		found, length int32
		status        status
	)
	probe := func() {
		c.iprobe.Call(uintptr(c.anySource), 0, c.notes, uintptr(unsafe.Pointer(&found)), uintptr(unsafe.Pointer(&status)))
	}
	// Open MPI reads what has come only after it has looked, or in a Poll that has requests.
	probe()
	if found == 0 && len(c.requests) == 0 {
		probe()
	}
	if found == 0 {
		return nil, 0
	}
	c.getCount.Call(uintptr(unsafe.Pointer(&status)), c.bytes, uintptr(unsafe.Pointer(&length)))
	from = int(status.words[c.sourceAt])
	block := c.staging.take(int(length))
	defer c.staging.release(block)
	c.recv.Call(address(block), uintptr(length), c.bytes, uintptr(from), 0, c.notes, c.ignoredStatus)
	return slices.Clone(block), from
}

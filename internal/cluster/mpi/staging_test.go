//go:build linux

package mpi

import (
	"bytes"
	goruntime "runtime"
	"testing"
	"unsafe" // C takes addresses

	"github.com/ebitengine/purego"

	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
)

// A cache of registered memory goes stale only on a network with RDMA, so this looks at the addresses that one would keep.
func TestMPIIsNeverGivenGosMemory(t *testing.T) {
	testenv.EachMPI(t, func(t *testing.T, m testenv.MPI) {
		if !m.OnRanks(t, 1) {
			return
		}
		goruntime.LockOSThread()
		l, err := Find()
		if err != nil {
			t.Fatal(err)
		}
		c, err := l.Join()
		if err != nil {
			t.Fatal(err)
		}
		defer c.Leave()
		given := map[uintptr]bool{}
		for _, f := range []*clib.Func{&l.issend, &l.irecv, &l.recv} {
			original := *f
			*f = clib.Func(purego.NewCallback(func(buffer, count, datatype, peer, tag, comm, last uintptr) uintptr {
				given[buffer] = true
				return original.Call(buffer, count, datatype, peer, tag, comm, last)
			}))
		}
		for _, size := range []int{1, 5000, 1 << 20} {
			sent, received := bytes.Repeat([]byte{byte(size + 1)}, size), make([]byte, size)
			c.Send(sent, 0, 1, func() {})
			c.Receive(received, 0, 1, func() {})
			c.Tell(0, sent)
			var note []byte
			for note == nil {
				note, _ = c.Take()
			}
			for c.Pending() > 0 {
				c.Poll()
			}
			for _, ours := range [][]byte{sent, received, note} {
				if given[uintptr(unsafe.Pointer(&ours[0]))] || !bytes.Equal(ours, sent) {
					t.Errorf("a message of %d bytes was handed to MPI in place, or damaged", size)
				}
			}
		}
		if len(given) == 0 {
			t.Error("no call was seen")
		}
	})
}

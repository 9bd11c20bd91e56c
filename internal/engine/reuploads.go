package engine

import (
	"fmt"
	"hash/maphash"
	"sync/atomic"

	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/box"
)

// reuploads notices a slice that round after round lends to a device, only for it to be read. It knows a slice by its address, its length
// and a sample of its contents, so a buffer that is refilled for each request is not mistaken for one.
//
// Each slot has the high bits of a slice's hash, and a count in the rest. Slices that collide only put the warning off.
type reuploads [256]atomic.Uint64

const (
	// reuploadWarning is the count that earns a warning, for a slice of at least minReupload bytes.
	reuploadWarning = 8
	minReupload     = 4 << 10
	// A sample is runs of sampleRun bytes, which are spread over the slice.
	sampleRuns, sampleRun = 16, 16
	countMask             = 0xff
)

var reuploadSeed = maphash.MakeSeed()

// noteUploads is for a round whose tasks have finished, while it still has its loans.
func (r *round) noteUploads() {
	for _, d := range r.borrowed {
		if d.lent == access.Read && d.buffers.Bytes >= minReupload && d.buffers.Offloaded() && r.group.rt.reuploads.count(d) == reuploadWarning {
			r.group.book.Warn(fmt.Sprintf("data %v has been wrapped and uploaded by group after group, and does not seem to change: "+
				"make it once with data.Clone, which stays on the device, and give each group that handle", d.handle))
		}
	}
}

// count returns how often in a row the slot of some lent data has seen it.
func (u *reuploads) count(d *datum) uint64 {
	hash := fingerprint(d)
	slot := &u[hash%uint64(len(u))]
	seen := uint64(1)
	if last := slot.Load(); last&^countMask == hash&^countMask {
		seen = min(last&countMask+1, countMask)
	}
	slot.Store(hash&^countMask | seen)
	return seen
}

func fingerprint(d *datum) uint64 {
	contents, layout := d.buffers.HostBytes()
	var hash maphash.Hash
	hash.SetSeed(reuploadSeed)
	maphash.WriteComparable(&hash, [2]uintptr{uintptr(d.handle.Base), uintptr(len(contents))})
	columns := layout.Size[box.Columns]
	for i := range sampleRuns {
		point := (layout.Len() - sampleRun) / (sampleRuns - 1) * i
		row, column := point/columns, point%columns
		at := row/layout.Size[box.Rows]*layout.PlaneStride + row%layout.Size[box.Rows]*layout.RowStride + column
		_, _ = hash.Write(contents[at:][:min(sampleRun, columns-column)]) // it cannot fail
	}
	return hash.Sum64()
}

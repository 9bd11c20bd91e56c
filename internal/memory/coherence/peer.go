package coherence

import (
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/clock"
)

// pullDirty sends for those of some points that are dirty on a device within reach, and returns the rest.
// Points that are merely valid there will not do: a gather that has not run yet may have promised them.
func (r *replica) pullDirty(part box.Box, f *fetch) (rest box.Region) {
	rest = box.Region{part}
	if f.viaHost || r.buffer.CurrentIn(Host) {
		return rest
	}
	for _, other := range r.buffer.overlapping {
		for _, from := range other.replicas {
			if !r.store.memory.Reaches(from.store.memory.Index()) {
				continue
			}
			for _, piece := range from.dirty.Within(part) {
				r.pull(from, piece, f)
				rest.Remove(piece)
			}
		}
	}
	return rest
}

// pull copies points from another device, whose block it holds meanwhile.
// If that fails, the fetch's next round goes through the host.
func (r *replica) pull(from *replica, part box.Box, f *fetch) {
	r.buffer.share()
	r.uploading.Add(part)
	from.pin()
	src := from.place(part)
	source := from.store.memory
	memory := r.store.memory
	asked := clock.Now()
	memory.Pull(r.place(part), src, source.Index(), r.copying(f, func(err error) error {
		from.unpin()
		r.uploading.Remove(part)
		if err == nil {
			r.validate(part)
			f.copied(Copy{r.buffer, source.Name(), memory.Name(), src.Len(), asked})
			return nil
		}
		f.viaHost = true
		if !errors.Is(err, device.ErrLost) {
			f.book.Warn(fmt.Sprintf("a copy from %s to %s went through the host: %v", source.Name(), memory.Name(), err))
		}
		return nil
	}))
}

// handOverDirty makes dirty points of a lost device dirty on others that have them, and reports whether none is left.
func (r *replica) handOverDirty(part box.Box) bool {
	for _, other := range r.buffer.overlapping {
		for _, successor := range other.replicas {
			if successor.store == r.store || successor.gatherers.Load() > 0 {
				continue
			}
			for _, has := range successor.valid.Within(part) {
				for _, piece := range r.dirty.Within(has) {
					successor.dirty.Add(piece)
					r.dirty.Remove(piece)
					r.valid.Remove(piece) // so that a successor which is lost too cannot hand them back
					r.buffer.current.And(^(uint64(1) << r.store.memory.Index()))
				}
			}
		}
	}
	return !r.dirty.Overlaps(part)
}

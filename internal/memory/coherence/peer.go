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
func (r *replica) pullDirty(b *Buffer, part box.Box, f *fetch) (rest box.Region) {
	rest = box.Region{part}
	if f.viaHost {
		return rest
	}
	b.whole.find(part, func(from *replica) bool {
		if r.store.memory.Reaches(from.store.memory.Index()) {
			for _, piece := range from.dirty.within(part) {
				r.pull(b, from, piece, f)
				rest.Remove(piece)
			}
		}
		return false
	})
	return rest
}

// pull copies points from another device, whose block it holds meanwhile.
// If that fails, the fetch's next round goes through the host.
func (r *replica) pull(b *Buffer, from *replica, part box.Box, f *fetch) {
	r.uploading.add(part)
	from.pin()
	src := from.place(part)
	source := from.store.memory
	memory := r.store.memory
	asked := clock.Now()
	memory.Pull(r.place(part), src, source.Index(), r.copying(f, func(err error) error {
		from.unpin()
		r.uploading.remove(part)
		if err == nil {
			r.validate(part)
			f.copied(Copy{b, part, source.Name(), memory.Name(), src.Len(), asked})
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
	w := r.buffer.whole
	w.forgetShortcuts()
	for _, successor := range w.overlapping(nil, part) {
		if successor.store == r.store || successor.gatherers.Load() > 0 {
			continue
		}
		for _, has := range successor.valid.within(part) {
			for _, piece := range r.dirty.within(has) {
				successor.dirty.add(piece)
				r.dirty.remove(piece)
				for _, lost := range w.overlapping(nil, piece) {
					if lost.store == r.store { // so that a successor which is lost too cannot hand them back
						lost.valid.remove(piece)
					}
				}
			}
		}
	}
	return !r.dirty.overlaps(part)
}

package coherence

import (
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/observation/tally"
)

// fetch brings about some state of the replicas, in rounds. A round starts the
// copies that are needed, or watches another fetch's that are in the way. When
// they have all ended there is another round, until one finds nothing to do.
// So only its own copies can fail a fetch.
type fetch struct {
	domain *Domain
	// book counts its copies.
	book *tally.Book
	// round is called under Domain.mu, and done once, without it.
	round func(*fetch)
	done  func(error)

	// Under Domain.mu.
	pending int
	err     error
	// viaHost says that a pull has failed, so that the fetch tries no other.
	viaHost bool
}

func (f *fetch) run() {
	f.domain.mu.Lock()
	if f.err == nil {
		f.round(f)
	}
	over := f.pending == 0
	f.domain.mu.Unlock()
	if over {
		f.done(f.err)
	}
}

// fail records the fetch's first error, and reports whether err is an error.
func (f *fetch) fail(err error) bool {
	if f.err == nil {
		f.err = err
	}
	return err != nil
}

// watch waits for one of the copies of a replica, which may be nil, and reports whether there is one.
func (f *fetch) watch(r *replica) bool {
	if r != nil {
		f.pending++
		r.watchers = append(r.watchers, f)
	}
	return r != nil
}

// bringToHost reports whether the host has some of a buffer's points, and otherwise sends for them.
func (f *fetch) bringToHost(b *Buffer, part box.Box) bool {
	if b.knows(&b.current, Host) {
		return true
	}
	if f.watch(b.downloadingTo(part)) {
		return false
	}
	there := true
	b.whole.find(part, func(r *replica) bool {
		for _, piece := range r.dirty.within(part) {
			r.download(b, piece, f)
			there = false
		}
		return false
	})
	if there && part == b.Box {
		b.learn(&b.current, Host)
	}
	return there
}

// Resident reports whether all that uses read is current in a memory.
func Resident(uses []Use, index int) bool {
	for _, use := range uses {
		if use.Mode.Reads() && !use.Buffer.CurrentIn(index) {
			return false
		}
	}
	return true
}

// Fetch makes all that uses read current on the host, and waits out the evictions
// of what they write. It calls done once, with the first error, when every copy has
// ended; perhaps before it returns. The copies that it starts are counted in book.
func Fetch(uses []Use, book *tally.Book, done func(error)) {
	f := &fetch{domain: uses[0].Buffer.whole.domain, book: book, done: done}
	f.round = func(f *fetch) {
		for _, use := range uses {
			if b := use.Buffer; use.Mode.Reads() {
				f.bringToHost(b, b.Box)
			} else if use.Mode.Writes() {
				f.watch(b.downloadingTo(b.Box))
			}
		}
	}
	f.run()
}

// Distance returns the bytes that must be downloaded, and uploaded, to make the buffer current in a memory.
func (b *Buffer) Distance(index int) (down, up int) {
	switch {
	case b.knows(&b.current, index):
		return 0, 0
	case !b.whole.offloaded.Load() && index == Host:
		return 0, 0
	case !b.whole.offloaded.Load():
		return 0, b.Bytes
	}
	b.whole.domain.mu.Lock()
	defer b.whole.domain.mu.Unlock()
	if b.currentIn(index) {
		return 0, 0
	}
	// Points that several replicas have count more than once, which is close enough.
	present, elsewhere := 0, 0
	b.whole.find(b.Box, func(r *replica) bool {
		if r.store.memory.Index() == index {
			present += r.valid.count(b.Box)
		} else {
			elsewhere += r.dirty.count(b.Box)
		}
		return false
	})
	size, lacking := int(b.Elem.Size()), max(0, b.Box.Len()-present)
	if index == Host {
		return elsewhere * size, 0
	}
	return min(elsewhere, lacking) * size, lacking * size
}

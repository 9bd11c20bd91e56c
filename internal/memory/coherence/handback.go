package coherence

import (
	"github.com/starling-go/starling/internal/observation/tally"
)

// HandBack ends the use of a lent slice by a group that is cancelled, although devices may still
// have its tasks. It brings home what finished tasks wrote, and calls done once no copy to or from the slice
// is under way. None begins after that. No more of the tasks may be launched, and enqueued says that some have been and have not ended.
func (r *Root) HandBack(enqueued bool, book *tally.Book, done func(error)) {
	r.shared.gate.Close() // an upload that has read the slice need not have arrived: a driver may hold it behind another group's kernel
	download := &fetch{domain: r.shared.domain, book: book}
	download.round = func(f *fetch) {
		r.shared.forgetShortcuts()
		for _, replica := range r.shared.overlapping(nil, r.Box) {
			for h := replica.writers; enqueued && h != nil; h = h.next { // their points may hold anything until they have run
				replica.dirty.remove(h.view.Box)
			}
		}
		f.bringToHost(&r.Buffer, r.Box)
	}
	download.done = func(err error) {
		quiesce := &fetch{domain: r.shared.domain, round: r.watchDownloads, done: func(error) { done(err) }}
		quiesce.run()
	}
	download.run()
}

// watchDownloads waits for a download that is under way, and leaves nothing for an eviction to write back.
func (r *Root) watchDownloads(f *fetch) {
	r.shared.forgetShortcuts()
	for _, replica := range r.shared.overlapping(nil, r.Box) {
		replica.dirty.clear()
		if !replica.downloading.empty() {
			f.watch(replica)
		}
	}
}

package runner

import (
	"cmp"
	"time"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
	"github.com/starling-go/starling/internal/support/clock"
)

// A copier's goroutine and stream would cost a small copy several times what the copy itself takes. So the
// launcher enqueues those itself, between its kernels, and all that it has in hand with one call.
//
// An upload goes on quickStream, and counts as done as soon as it is enqueued. Three rules make that safe:
//   - A job on another stream first waits for the event behind the latest uploads: see followUploads.
//   - The job that sent for an upload holds its block until it ends, which is after the upload has.
//   - If that job gives up its blocks without being enqueued, the launcher waits for the event first.
//
// A download goes behind the kernel whose output it is, in that kernel's batch: see coherence.Claim.Deliver.

const (
	// quickStream takes the small uploads.
	quickStream = 0
	// A device is quiet while it has less than quietLead enqueued, and no batch has taken quietAge. A busy one
	// gets its uploads from the copier, so that they overlap its kernels.
	quietLead = 500 * time.Microsecond
	quietAge  = time.Millisecond
	// maxUploadDelay is how many turns of the launcher's loop may pass while uploads collect.
	maxUploadDelay = 4 * maxFetching
	// minBatched is the fewest copies for which a Batcher is faster.
	minBatched = 3
	// ringCopies is how many of the largest small copies the staging ring has room for.
	ringCopies = 4
)

// smallCopies is the launcher's state for the copies that it makes itself.
type smallCopies struct {
	staging stagingRing
	// uploads are not enqueued yet, and the first has waited for delay turns.
	uploads []*transfer
	delay   int
	// uploaded is nil, or marks the end of the latest uploads. following has a bit for each stream that waits for it.
	uploaded  device.Event
	following uint64
	// batched is storage for the copies that go in one call.
	batched []device.Transfer
}

// earlyDownload is an output on its way to staging memory.
type earlyDownload struct {
	job    *Job
	use    int
	part   box.Box
	staged []byte
	asked  time.Duration
}

// uploadsAreOverdue counts a turn of the launcher's loop.
func (c *smallCopies) uploadsAreOverdue() bool {
	if len(c.uploads) == 0 {
		return false
	}
	c.delay++
	return c.delay > maxUploadDelay
}

// upload enqueues the small uploads that have collected, or passes them to the copier.
func (l *launcher) upload() {
	d, c := l.device, &l.streams.small
	l.fence()                  // so that earlier requests end while these run
	d.settings.Executor.Idle() // a cancelled group need not wait for the driver
	quiet := l.lead < quietLead && d.activity.age() < quietAge && d.Lost() == nil
	own := c.uploads[:0]
	bytes := 0
	for _, t := range c.uploads {
		if quiet && d.isSmall(bytes+t.src.Len()) && c.stage(d, t) {
			bytes += t.src.Len()
			own = append(own, t)
		} else {
			d.uploads.add(t)
		}
	}
	if len(own) > 0 {
		err := l.streams.enqueueUploads(d, own)
		for _, t := range own {
			t.done(cmp.Or(t.err, err))
		}
	}
	clear(c.uploads)
	c.uploads, c.delay = c.uploads[:0], 0
}

// take returns some staging memory, or nil if there is no room.
func (c *smallCopies) take(d *Device, bytes int) []byte {
	r := &c.staging
	if !r.open(d, ringCopies*d.uploads.sizes.Small) || !r.hasRoom(bytes) {
		return nil
	}
	return r.memory[r.advance(bytes):][:bytes]
}

// stage replaces an upload's source with a packed copy in staging memory. It reports false if there is no room.
func (c *smallCopies) stage(d *Device, t *transfer) bool {
	staged := c.take(d, t.src.Len())
	if staged == nil {
		return false
	}
	if t.src.Gate.Enter() {
		box.Pack(staged, t.src.Host, t.src.Layout)
		t.src.Gate.Leave()
	} else {
		t.err = device.ErrGateClosed
	}
	t.src.Host = staged
	return true
}

func (s *streams) enqueueUploads(d *Device, uploads []*transfer) error {
	s.enqueuing.Lock()
	defer s.enqueuing.Unlock()
	b, c := s.batch(), &s.small
	b.stagedUpTo = c.staging.taken
	if err := s.open(d, quickStream); err != nil {
		return d.note(err)
	}
	s.used[quickStream] = true
	stream := s.all[quickStream]
	var err error
	for _, t := range uploads {
		if t.err == nil {
			err = cmp.Or(err, c.add(stream, t.dst, t.src.Host, toDevice))
		}
	}
	err = d.note(cmp.Or(err, c.flush(d, stream, toDevice)))
	event, failed := device.RecordPolled(stream)
	if failed != nil {
		d.lose(failed) // nothing can order later jobs behind the uploads
		return d.Lost()
	}
	c.forgetUploads()
	c.uploaded, c.following = event, 1<<quickStream
	return err
}

// followUploads makes a stream's next commands wait for the small uploads so far.
func (s *streams) followUploads(index int) error {
	c := &s.small
	if c.uploaded == nil || c.following&(1<<index) != 0 {
		return nil
	}
	err := s.all[index].Await(c.uploaded)
	if err == nil {
		c.following |= 1 << index
	}
	return err
}

// awaitUploads must come before a job that is not enqueued gives up its blocks.
func (l *launcher) awaitUploads(job *Job) {
	c := &l.streams.small
	if !job.fetched || c.uploaded == nil {
		return
	}
	l.device.settings.Executor.Idle() // so that a cancelled group need not wait too
	_ = l.device.await(c.uploaded)    // Lost tells
	c.forgetUploads()
}

func (c *smallCopies) forgetUploads() {
	if c.uploaded != nil {
		c.uploaded.Release()
		c.uploaded = nil
	}
}

// downloadEarly sends for the small outputs of a batch that the host is waiting for, before the batch is sealed.
func (s *streams) downloadEarly(d *Device, b *batch) {
	c := &s.small
	bytes := 0
	for _, job := range b.jobs {
		for i := range job.Task.Uses {
			use := &job.Task.Uses[i]
			if !use.Mode.Writes() || job.Err != nil {
				continue
			}
			part := use.Buffer.WantedFrom(job.Task.Ref().Serial())
			if part.Empty() || job.claim.IsParcel(i) {
				continue
			}
			size := part.Len() * int(use.Buffer.Elem.Size())
			if size == 0 || !d.isSmall(bytes+size) {
				continue
			}
			bytes += size
			if staged := c.take(d, size); staged != nil {
				b.downloads = append(b.downloads, earlyDownload{job, i, part, staged, clock.Now()})
				b.stagedUpTo = c.staging.taken
			}
		}
	}
	var err error
	for i, download := range b.downloads {
		index := download.job.Stream
		stream := s.all[index]
		err = cmp.Or(err, c.add(stream, download.job.claim.Output(download.use, download.part), download.staged, toHost))
		if i+1 == len(b.downloads) || b.downloads[i+1].job.Stream != index {
			err = cmp.Or(err, c.flush(d, stream, toHost))
		}
	}
	if d.note(err) != nil { // whoever wants the outputs fetches them, and gets any error then
		clear(b.downloads)
		b.downloads = b.downloads[:0]
	}
}

// deliver gives the host the early downloads of a batch that has run.
func (d *Device) deliver(b *batch) {
	for _, download := range b.downloads {
		if job := download.job; d.Lost() == nil {
			job.claim.Deliver(download.use, download.part, download.staged, job.Book, download.asked)
		}
	}
	clear(b.downloads)
	b.downloads = b.downloads[:0]
	if b.stagedUpTo != 0 {
		d.launcher.streams.small.staging.freed.Store(b.stagedUpTo)
		b.stagedUpTo = 0
	}
}

func (d *Device) isSmall(bytes int) bool { return bytes <= d.uploads.sizes.Small }

type direction bool

const toDevice, toHost direction = true, false

// add enqueues a copy between a box on the device and its packed form, or keeps it for flush.
func (c *smallCopies) add(stream device.Stream, onDevice device.Place, staged []byte, to direction) error {
	if onDevice.Contiguous() {
		c.batched = append(c.batched, device.Transfer{Host: staged, Mem: onDevice.Mem, Offset: onDevice.Offset})
		return nil
	}
	onHost := device.Place{Host: staged, Layout: box.Packed(onDevice.Size)}
	if to == toDevice {
		return stream.Copy(onDevice, onHost)
	}
	return stream.Copy(onHost, onDevice)
}

// flush enqueues the copies that add has kept.
func (c *smallCopies) flush(d *Device, stream device.Stream, to direction) (err error) {
	transfers := c.batched
	c.batched = c.batched[:0]
	switch {
	case !d.info.Batches || len(transfers) < minBatched:
	case to == toDevice:
		return stream.(device.Batcher).UploadAll(transfers)
	default:
		return stream.(device.Batcher).DownloadAll(transfers)
	}
	for i := 0; i < len(transfers) && err == nil; i++ {
		if t := transfers[i]; to == toDevice {
			err = stream.Upload(t.Mem, t.Offset, t.Host)
		} else {
			err = stream.Download(t.Host, t.Mem, t.Offset)
		}
	}
	return err
}

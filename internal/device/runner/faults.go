package runner

import (
	"encoding/binary"
	"fmt"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/gokernel"
)

// A kernel that was written in Go reports a panic in its job's fault word, in the device's memory. A job that
// does not panic leaves its word at zero, so it needs no command to clear one. The steps are these:
//
//  1. The launcher gives the job the next word of its stream's ring. No job in flight has that word.
//  2. The host has a flag for each word. Where a kernel can write the host's memory, a work-item that panics raises the
//     flag itself. Elsewhere the launcher downloads a batch's words into their flags, with one copy for each stream.
//  3. The reaper looks at the job's flag. If that is raised, it fetches the word, zeroes both, and fails the job.
//     Jobs that were enqueued behind it inherit the failure as they end.
//
// A captured job must have the same arguments each time, or its graph would need patching. So captures have a ring of
// their own, and such a job is given only its position in the capture. The kernel adds the base that it finds beside the words.
// The base moves, with one command, only for a capture that follows one whose words are still in flight.
//
// A device's loop would run the same job again after a panic, and hide from the jobs before it that their inputs were spoiled.
// So a panic also sets the ring's halt word, which ends the loop with that turn. One that is left over only ends a loop early.

// A ring has a word for every job that can be in flight.
const _ = uint(gokernel.FaultWords - captureDepth - maxWideCapture)

const faultWordBytes = 8

// faults are a device's rings. Each is made when it is first needed.
type faults struct {
	direct   [streamCount]*faultRing
	captured *faultRing
	// toDownload are the rings with words that the batch being filled must download.
	toDownload []*faultRing
}

// faultRing is the fault words of one stream's jobs. Only the launcher changes its fields.
type faultRing struct {
	stream device.Stream
	words  device.Mem
	// flags has as many bytes for each as a word. mapped is a kernel's name for them, or 0.
	flags     []byte
	mapped    device.Mem
	freeFlags func()
	// These count words without wrapping. next is the first that is free, and downloaded the first that has not been sent for.
	base, next, downloaded int
	// lastJob counts the device's jobs up to the latest that took a word.
	lastJob int
}

// faultWord is a job's word. Its ring is nil if the job has none.
type faultWord struct {
	ring  *faultRing
	index int
}

// ringFor returns the ring of a job that is about to go on a stream.
func (f *faults) ringFor(d *Device, job *Job, index int, stream device.Stream) (_ *faultRing, err error) {
	ring := &f.direct[index]
	if job.Captured {
		ring = &f.captured
	}
	if *ring == nil {
		if *ring, err = newFaultRing(d, stream); err != nil {
			return nil, fmt.Errorf("making the words in which kernels report a panic: %w", err)
		}
	}
	return *ring, nil
}

func newFaultRing(d *Device, stream device.Stream) (*faultRing, error) {
	const flagBytes = gokernel.FaultWords * faultWordBytes
	flags, freeFlags, err := d.context.AllocStaging(flagBytes)
	if err != nil {
		return nil, err
	}
	block, err := d.memory.Alloc(gokernel.FirstWordOffset+flagBytes, 0) // the pool frees it when the device closes
	if err == nil {
		err = stream.Clear(block.Mem, 0, gokernel.FirstWordOffset+flagBytes)
	}
	if err != nil {
		d.memory.Free(block)
		freeFlags()
		return nil, err
	}
	clear(flags)
	ring := &faultRing{stream: stream, words: block.Mem, flags: flags, freeFlags: freeFlags}
	if mapper, can := d.context.(device.Mapper); can {
		ring.mapped = mapper.Map(flags)
	}
	return ring, nil
}

// position returns what a kernel must add to the base to find the next word.
func (r *faultRing) position() uint32 { return uint32((r.next - r.base) % gokernel.FaultWords) }

// take gives the next word of a ring to a job that has been launched with its position. number counts the device's jobs up to that one.
func (f *faults) take(r *faultRing, number int) faultWord {
	if r.mapped == 0 && r.downloaded == r.next {
		f.toDownload = append(f.toDownload, r)
	}
	word := faultWord{r, r.next % gokernel.FaultWords}
	r.next++
	r.lastJob = number
	return word
}

// beginCapture makes position 0 the next free word for captured jobs. ended counts the device's jobs that have been reaped.
func (f *faults) beginCapture(ended int) error {
	switch r := f.captured; {
	case r == nil || r.next == r.base:
	case r.lastJob <= ended:
		r.next, r.downloaded = r.base, r.base
	default:
		if err := r.stream.Fill(device.Run(r.words, gokernel.BaseOffset, 4), uint32(r.next%gokernel.FaultWords)); err != nil {
			return err
		}
		r.base = r.next
	}
	return nil
}

// halt returns the Halt of a loop's condition.
func (f *faults) halt() device.Mem {
	if f.captured == nil {
		return 0
	}
	return f.captured.words + gokernel.HaltOffset
}

// download sends for the words of the batch that is about to be sealed, unless kernels raise their own flags.
func (f *faults) download(d *Device) {
	for _, r := range f.toDownload {
		for r.downloaded < r.next {
			first := r.downloaded % gokernel.FaultWords
			count := min(r.next-r.downloaded, gokernel.FaultWords-first)
			flags := r.flags[first*faultWordBytes:][:count*faultWordBytes]
			if d.note(r.stream.Download(flags, r.words, offsetOfWord(first))) != nil {
				for i := range flags { // so that the reaper fetches each word itself
					flags[i] = 1
				}
			}
			r.downloaded += count
		}
	}
	f.toDownload = f.toDownload[:0]
}

func offsetOfWord(index int) int { return gokernel.FirstWordOffset + index*faultWordBytes }

// finishFault fails a job whose commands have run, if its kernel panicked.
func (d *Device) finishFault(job *Job) {
	ring, index := job.fault.ring, job.fault.index
	if ring == nil || d.Lost() != nil {
		return
	}
	flag := ring.flags[index*faultWordBytes:][:faultWordBytes]
	if binary.LittleEndian.Uint64(flag) == 0 {
		return
	}
	clear(flag)
	word := make([]byte, faultWordBytes)
	err := d.downloads.copyNow(ring.words, offsetOfWord(index), word)
	if err == nil {
		err = d.uploads.copyNow(ring.words, offsetOfWord(index), make([]byte, faultWordBytes))
	}
	if err != nil { // the word would fail some later job
		d.lose(fmt.Errorf("reading where kernel %s panicked: %w", job.Kernel.impl.Name, err))
		return
	}
	if fault := binary.LittleEndian.Uint64(word); fault != 0 && job.Err == nil {
		job.Err = job.Kernel.translated.Fault(fault)
	}
}

func (f *faults) close() {
	for _, r := range append(f.direct[:], f.captured) {
		if r != nil {
			r.freeFlags()
		}
	}
}

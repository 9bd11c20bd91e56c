package libcall

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/starling-go/starling/internal/device"
)

const wordSize = 4

// status is a stream's one word on the device. Each call that asks for it zeroes it
// first, and copies it afterwards to the next slot of a ring on the host. The stream
// orders those steps, and the ring has a slot for every call that can be in flight.
type status struct {
	word        device.Mem
	ring        []byte
	freeRing    func()
	slots, next int
	asked       bool // by the call in hand
}

// Status returns a word that is 0 for the commands enqueued from now on.
func (c *Call) Status(meaning error) (device.Mem, error) {
	s := &c.status
	if s.asked {
		return 0, errors.New("a call has one status word, and Status was called twice")
	}
	if s.word == 0 {
		if err := s.open(c.context); err != nil {
			return 0, fmt.Errorf("making the status word: %w", err)
		}
		c.outcome.FirstUse = true
	}
	if err := c.stream.Fill(device.Run(s.word, 0, wordSize), 0); err != nil {
		return 0, fmt.Errorf("clearing the status word: %w", err)
	}
	s.asked, c.outcome.meaning = true, meaning
	return s.word, nil
}

func (s *status) open(context device.Context) error {
	ring, free, err := context.AllocStaging(s.slots * wordSize)
	if err != nil {
		return err
	}
	word, err := context.Alloc(wordSize)
	if err != nil {
		free()
		return err
	}
	s.word = word
	s.ring = ring
	s.freeRing = free
	return nil
}

// fetch returns the slot in which the word will arrive.
func (s *status) fetch(stream device.Stream) ([]byte, error) {
	slot := s.ring[s.next*wordSize:][:wordSize]
	if err := stream.Download(slot, s.word, 0); err != nil {
		return nil, fmt.Errorf("reading the status word: %w", err)
	}
	s.next = (s.next + 1) % s.slots
	return slot, nil
}

func statusIn(slot []byte) int32 {
	if slot == nil {
		return 0
	}
	return int32(binary.NativeEndian.Uint32(slot))
}

func (s *status) close(context device.Context) {
	if s.word != 0 {
		context.Free(s.word)
		s.freeRing()
	}
}

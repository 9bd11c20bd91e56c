package constants

import (
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
)

const (
	// maxVariable is all the constant memory of a module.
	maxVariable = 64 << 10
	halfSize    = 4 * maxVariable
)

// staging is page-locked memory for values on their way. One half fills while
// the copies from the other finish, so a launch seldom waits. Room for fetch follows them.
type staging struct {
	module Module
	memory []byte
	free   func()
	// half is the one being filled, up to used. drained is the end of the other's copies, or nil.
	half, used int
	drained    device.Event
}

// take returns staging memory for one upload. fetch must have been called, and the stream must already
// wait for every earlier copy.
func (s *staging) take(stream device.Stream, size int) ([]byte, error) {
	if s.used+size > halfSize {
		if err := s.switchHalves(stream); err != nil {
			return nil, err
		}
	}
	room := s.memory[s.half*halfSize+s.used:][:size]
	s.used += size
	return room, nil
}

func (s *staging) switchHalves(stream device.Stream) error {
	if s.drained != nil {
		if err := s.drained.Wait(); err != nil {
			return err
		}
	}
	filled, err := stream.Record()
	if err != nil {
		return err
	}
	if s.drained != nil {
		s.drained.Release()
	}
	s.half = 1 - s.half
	s.used = 0
	s.drained = filled
	return nil
}

// fetch reads device memory that nothing is writing, and waits for it.
func (s *staging) fetch(stream device.Stream, address device.Mem, size int) ([]byte, error) {
	if size > maxVariable {
		return nil, fmt.Errorf("it has %d bytes, which is more than constant memory holds", size)
	}
	if s.memory == nil {
		var err error
		if s.memory, s.free, err = s.module.AllocStaging(2*halfSize + maxVariable); err != nil {
			return nil, err
		}
	}
	room := s.memory[2*halfSize:][:size]
	if err := stream.Download(room, address, 0); err != nil {
		return nil, err
	}
	arrived, err := stream.Record()
	if err != nil {
		return nil, err
	}
	defer arrived.Release()
	err = arrived.Wait()
	return slices.Clone(room), err
}

func (s *staging) close() {
	if s.drained != nil {
		s.drained.Release()
	}
	if s.memory != nil {
		s.free()
	}
}

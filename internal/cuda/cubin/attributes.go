package cubin

import (
	"encoding/binary"
	"fmt"
)

// attribute is one fact in an info section.
type attribute struct {
	id   byte
	data []byte
}

// The attributes of info sections, which cuobjdump calls EIATTR_MAX_THREADS and so on.
const (
	maxThreads    = 0x05
	paramBank     = 0x0a
	externals     = 0x0f
	requiredBlock = 0x10
	frameSize     = 0x11
	minStackSize  = 0x12
	paramInfo     = 0x17
	paramBytes    = 0x19
	maxStackSize  = 0x23
	registerCount = 0x2f
	largeParam    = 0x45
)

// specificTarget, in the compatibility section, marks code for a target such as sm_90a.
const specificTarget = 0x09

// An attribute of the sized format has a length where the others have their value.
const sizedFormat = 4

func attributes(s *section) (all []attribute, err error) {
	const headerSize = 4
	if s == nil {
		return nil, nil
	}
	for rest := s.data; len(rest) > 0; {
		if len(rest) < headerSize || rest[0] == 0 || rest[0] > sizedFormat {
			return nil, fmt.Errorf("section %q is malformed", s.name)
		}
		a, size := attribute{rest[1], rest[2:headerSize]}, 0
		if rest[0] == sizedFormat {
			size = a.half(0)
			if a.data, err = slice(rest, headerSize, uint64(size)); err != nil {
				return nil, err
			}
		}
		all = append(all, a)
		rest = rest[headerSize+size:]
	}
	return all, nil
}

// half and word read the i-th number of their width, or 0 past the end.
func (a attribute) half(i int) int {
	if len(a.data) < 2*i+2 {
		return 0
	}
	return int(binary.LittleEndian.Uint16(a.data[2*i:]))
}

func (a attribute) word(i int) int { return a.half(2*i) | a.half(2*i+1)<<16 }

// side reads one dimension of a block. It caps the value far above any device's limit, so that three can still be multiplied.
func (a attribute) side(i int) int { return min(a.word(i), 1<<20) }

// namesSymbol reports whether the first word is the index of a symbol.
func (a attribute) namesSymbol() bool {
	switch a.id {
	case paramBank, paramInfo, largeParam, externals, frameSize, minStackSize, maxStackSize, registerCount:
		return true
	default:
		return false
	}
}

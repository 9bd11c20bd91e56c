package opencl

import (
	"errors"
	"fmt"
	"sync"

	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// Addressing says what a kernel reads outside an image.
type Addressing uint8

// The addressing modes. Repeat and MirroredRepeat need normalised coordinates.
const (
	ClampToEdge    Addressing = iota // the nearest pixel
	ClampToBorder                    // zeros, with an alpha of 1 if the format has none
	Repeat                           // the image, tiled
	MirroredRepeat                   // the image, tiled with every other copy flipped
	Unchecked                        // the kernel promises to stay inside
)

// Filter says what a kernel reads between the centres of pixels.
type Filter uint8

// The filters. Linear is for images that are read as floats.
const (
	Nearest Filter = iota
	Linear
)

var (
	addressingCodes = [...]uint32{Unchecked: 0x1130, ClampToEdge: 0x1131, ClampToBorder: 0x1132, Repeat: 0x1133, MirroredRepeat: 0x1134}
	filterCodes     = [...]uint32{Nearest: 0x1140, Linear: 0x1141}
)

// Sampling describes a sampler. The zero value reads the nearest pixel, at coordinates that count pixels.
type Sampling struct {
	_ struct{}
	// Addressing is for reads outside the image, and Filter for those between pixels.
	Addressing Addressing
	Filter     Filter
	// Normalized makes coordinates run from 0 to 1 across the image.
	Normalized bool
}

// Sampler is the argument for a sampler_t.
func Sampler(s Sampling) Arg {
	special := spec.Special{Argument: abi.Argument{Kind: abi.Sampler}, Detail: s}
	switch {
	case int(s.Addressing) >= len(addressingCodes):
		special.Err = fmt.Errorf("there is no Addressing %d", s.Addressing)
	case int(s.Filter) >= len(filterCodes):
		special.Err = fmt.Errorf("there is no Filter %d", s.Filter)
	case (s.Addressing == Repeat || s.Addressing == MirroredRepeat) && !s.Normalized:
		special.Err = errors.New("a sampler that repeats needs Normalized coordinates")
	}
	return newArg(special)
}

// samplers holds one sampler of each kind that a context has used. There are only sixteen kinds.
type samplers struct {
	mu   sync.Mutex
	made map[Sampling]driver.Sampler
}

func (c *context) sampler(s Sampling) (driver.Sampler, error) {
	if !c.device.Images {
		return driver.Sampler{}, errNoImages
	}
	c.samplers.mu.Lock()
	defer c.samplers.mu.Unlock()
	if made, found := c.samplers.made[s]; found {
		return made, nil
	}
	made, err := c.handle.NewSampler(s.Normalized, addressingCodes[s.Addressing], filterCodes[s.Filter])
	if err != nil {
		return made, err
	}
	if c.samplers.made == nil {
		c.samplers.made = map[Sampling]driver.Sampler{}
	}
	c.samplers.made[s] = made
	return made, nil
}

func (s *samplers) release() {
	for _, made := range s.made {
		made.Release()
	}
}

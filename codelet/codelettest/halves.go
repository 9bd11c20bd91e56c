package codelettest

import (
	"math"
	"reflect"
	"strings"

	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
)

// format says what a uint16 holds. Go has no 16-bit float, so only a kernel's parameter can tell.
type format uint8

const (
	integer format = iota
	half
	bfloat16
)

// formatsOf returns the format of each piece of data that goes to a kernel as 16-bit floats. Where two kernels name different
// formats, it is integer. So it is where a kernel cannot be built, which is for others to report.
func formatsOf[A any](c *spec.Codelet, args A) map[access.Identity]format {
	formats := map[access.Identity]format{}
	for _, impl := range c.Kernels {
		if impl.Library != nil || impl.Translated {
			continue
		}
		learn := func(build compiler) error {
			built, err := build(impl.Source)
			if err != nil {
				return err
			}
			passed, err := checkSample(built, impl, c.Signature, args)
			addFormats(formats, passed)
			return err
		}
		if places, err := placesOf(impl.Backend); err == nil {
			_ = onDevice(places[0], learn)
		} else if impl.Backend.BuildDry != nil {
			_ = learn(impl.Backend.BuildDry)
		}
	}
	return formats
}

func addFormats(formats map[access.Identity]format, passed []runner.Passed) {
	for _, p := range passed {
		found := formatOf(p.Element)
		if found == integer || !isUint16s(p.Data.Elem) {
			continue
		}
		if earlier, known := formats[p.Data.Identity()]; known && earlier != found {
			found = integer
		}
		formats[p.Data.Identity()] = found
	}
}

func formatOf(t abi.Type) format {
	for _, s := range t.Scalars {
		if s.Size != 2 || s.Class != t.Scalars[0].Class { // a struct that only starts with a half
			return integer
		}
	}
	switch {
	case !t.IsHalf():
		return integer
	case strings.Contains(t.Name, "bfloat16"):
		return bfloat16
	}
	return half
}

// isUint16s reports whether t is a uint16, or an array of them.
func isUint16s(t reflect.Type) bool {
	return t.Kind() == reflect.Uint16 || t.Kind() == reflect.Array && isUint16s(t.Elem())
}

// decode returns the number that some bits stand for.
func (f format) decode(bits uint16) float32 {
	if f == bfloat16 {
		return math.Float32frombits(uint32(bits) << 16)
	}
	const fractionBits, specialExponent = 10, 0x1f
	sign := uint32(bits>>15) << 31
	exponent, fraction := bits>>fractionBits&specialExponent, uint32(bits&(1<<fractionBits-1))
	if exponent == specialExponent { // an infinity or a NaN
		return math.Float32frombits(sign | 0xff<<23 | fraction<<13)
	}
	// The factor makes up for the two exponents' biases, in a subnormal number too.
	return math.Float32frombits(sign|uint32(exponent)<<23|fraction<<13) * 0x1p112
}

package abi

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// No compiler reports a struct's layout or what a typedef stands for, so the
// back ends ask with a probe: a static variable of the type whose every scalar
// is initialised, by position, from ProbeValue. Each scalar type stores that
// number as different bytes, and padding stays zero, so the variable's bytes
// spell out the layout.

// ProbeValue is the number that a probe stores in every scalar.
const ProbeValue = 0x0807060504030201

var (
	probeInteger = binary.LittleEndian.AppendUint64(nil, ProbeValue)
	// Longest first, because a narrow integer's bytes begin a wide one's.
	probePatterns = []struct {
		bytes []byte
		class Class
	}{
		{probeInteger, Integer},
		{binary.LittleEndian.AppendUint64(nil, math.Float64bits(ProbeValue)), Float},
		{probeInteger[:4], Integer},
		{binary.LittleEndian.AppendUint32(nil, math.Float32bits(ProbeValue)), Float},
		{probeInteger[:2], Integer},
		{[]byte{0x00, 0x7c}, Float}, // too large for a half: infinity
		{probeInteger[:1], Integer},
	}
)

// FromProbe returns the type whose probe holds image. Bytes that it cannot
// account for, as bit fields leave, make the layout unknown.
func FromProbe(name string, image []byte) Type {
	t := Type{Name: name, Size: len(image)}
	for offset := 0; offset < len(image); {
		if s, ok := probedScalar(image, offset); ok {
			t.Scalars = append(t.Scalars, s)
			offset += s.Size
		} else if image[offset] == 0 {
			offset++
		} else {
			return Type{Name: name, Size: len(image)}
		}
	}
	if len(t.Scalars) >= MaxScalars { // the probe ran out of initialisers
		t.Scalars = nil
	}
	return t
}

// SignProbeValue is the C constant that a second probe stores in every scalar.
// Compilers saturate a constant that is out of range, so it leaves -1 in a
// signed integer, 0 in an unsigned one and 1 in a bool.
const SignProbeValue = "-1.0f"

// WithSigns returns t with its integers told apart by image, the bytes of the second probe.
func WithSigns(t Type, image []byte) Type {
	t.Scalars = slices.Clone(t.Scalars)
	for i, s := range t.Scalars {
		switch stored := image[s.Offset:][:s.Size]; {
		case s.Class != Integer:
		case bytes.Count(stored, []byte{0xff}) == s.Size:
			t.Scalars[i].Class = Signed
		case bytes.Count(stored, []byte{0}) == s.Size:
			t.Scalars[i].Class = Unsigned
		case bytes.Equal(stored, []byte{1}):
			t.Scalars[i].Class = Bool
		}
	}
	return t
}

func probedScalar(image []byte, offset int) (Scalar, bool) {
	for _, p := range probePatterns {
		if bytes.HasPrefix(image[offset:], p.bytes) {
			return Scalar{Offset: offset, Size: len(p.bytes), Class: p.class}, true
		}
	}
	return Scalar{}, false
}

package compile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/kernel/abi/sound"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/internal/support/checksum"
)

// An encoded Binary is the driver's binary, a manifest in JSON, the binary's
// length in eight little-endian bytes, and a checksum.
const (
	savedSubject = checksum.OpenCL
	// FormatVersion rises when older binaries can no longer be read.
	FormatVersion = 1
	lengthBytes   = 8
)

// Stage is how far a program has been built.
type Stage string

// The stages. Objects and libraries are the inputs of a link.
const (
	Object     Stage = "object"
	Library    Stage = "library"
	Executable Stage = "executable"
)

// manifest is all that is known about a binary. Drivers forget most of it.
type manifest struct {
	Stage  Stage
	Device identity
	Log    string
	// Kernels lists an executable's kernels, sorted by name.
	Kernels []Kernel
	// Options are given again to an executable of one unit: NVIDIA's binary is assembled at each load.
	Options Options
	// Units holds the sources of an object or a library, whose kernels can be described only after a link.
	Units []*unit
}

// identity is equal for devices that can share binaries.
type identity struct{ Platform, Name, Driver string }

func identify(d *driver.Device) identity { return identity{d.Platform, d.Name, d.DriverVersion} }

func (i identity) String() string {
	return fmt.Sprintf("%s (%s, driver %s)", i.Name, i.Platform, i.Driver)
}

// Binary is a saved program.
type Binary struct {
	manifest
	// Code is the driver's own binary.
	Code []byte
}

// Encode returns the bytes that a user or the disk cache keeps.
func (b Binary) Encode() ([]byte, error) {
	described, err := json.Marshal(b.manifest)
	if err != nil {
		return nil, err
	}
	payload := binary.LittleEndian.AppendUint64(slices.Concat(b.Code, described), uint64(len(b.Code)))
	return checksum.Wrap(savedSubject, FormatVersion, payload), nil
}

var errMalformed = errors.New("it is not an OpenCL program")

// Decode checks and reads what Encode returned. The result shares its memory.
func Decode(encoded []byte) (*Binary, error) {
	if err := new(source.Tally).Add("it", int64(len(encoded))); err != nil {
		return nil, err
	}
	payload, err := checksum.Open(savedSubject, FormatVersion, encoded)
	if err != nil {
		return nil, err
	}
	end := len(payload) - lengthBytes
	if end < 0 {
		return nil, errMalformed
	}
	length := binary.LittleEndian.Uint64(payload[end:])
	if length == 0 || length > uint64(end) {
		return nil, errMalformed
	}
	b := &Binary{Code: payload[:length]}
	if err := json.Unmarshal(payload[length:end], &b.manifest); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if b.malformed() {
		return nil, errMalformed
	}
	return b, nil
}

func (m *manifest) malformed() bool {
	linkable := (m.Stage == Object || m.Stage == Library) && len(m.Units) > 0
	return m.Stage != Executable && !linkable || slices.Contains(m.Units, nil) || slices.ContainsFunc(m.Kernels, func(k Kernel) bool {
		group := k.Needs.Group[:] // a launch divides by its sides
		return !sound.Params(k.Parameters) || slices.Min(group) < 1 && k.Needs.Group != [3]int{}
	})
}

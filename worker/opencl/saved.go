package opencl

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi/sound"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/opencl/cl"
	"github.com/starling-go/starling/internal/support/checksum"
)

// A saved program is the driver's binary, a manifest in JSON, the binary's
// length in eight little-endian bytes, and a seal.
const (
	savedSubject = checksum.OpenCL
	savedVersion = 1
	lengthBytes  = 8
)

// stage is how far a program has been built.
type stage string

const (
	object     stage = "object"
	library    stage = "library"
	executable stage = "executable"
)

// manifest is all that is known about a binary. Drivers forget most of it.
type manifest struct {
	Stage  stage
	Device identity
	Log    string
	// Kernels are an executable's, sorted by name.
	Kernels []description
	// Options are given again to an executable of one unit: NVIDIA's binary is assembled at each load.
	Options Options
	// Units are an object's or a library's, whose kernels can be described only after a link.
	Units []*unit
}

// identity is equal for devices that can share binaries.
type identity struct{ Platform, Name, Driver string }

func identify(d *cl.Device) identity { return identity{d.Platform, d.Name, d.DriverVersion} }

func (i identity) String() string {
	return fmt.Sprintf("%s (%s, driver %s)", i.Name, i.Platform, i.Driver)
}

type savedProgram struct {
	manifest
	code []byte
}

func (b *built) Save() ([]byte, error) {
	code, err := b.handle.Binary()
	if err != nil {
		return nil, err
	}
	return savedProgram{b.manifest, code}.seal()
}

func (s savedProgram) seal() ([]byte, error) {
	described, err := json.Marshal(s.manifest)
	if err != nil {
		return nil, err
	}
	payload := binary.LittleEndian.AppendUint64(slices.Concat(s.code, described), uint64(len(s.code)))
	return checksum.Wrap(savedSubject, savedVersion, payload), nil
}

var errMalformed = errors.New("it is not an OpenCL program")

func unseal(sealed []byte) (*savedProgram, error) {
	if err := new(source.Tally).Add("it", int64(len(sealed))); err != nil {
		return nil, err
	}
	payload, err := checksum.Open(savedSubject, savedVersion, sealed)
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
	s := &savedProgram{code: payload[:length]}
	if err := json.Unmarshal(payload[length:end], &s.manifest); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if s.malformed() {
		return nil, errMalformed
	}
	return s, nil
}

func (m *manifest) malformed() bool {
	linkable := (m.Stage == object || m.Stage == library) && len(m.Units) > 0
	return m.Stage != executable && !linkable || slices.Contains(m.Units, nil) || slices.ContainsFunc(m.Kernels, func(k description) bool {
		group := k.Needs.Group[:] // a launch divides by its sides
		return !sound.Params(k.Parameters) || slices.Min(group) < 1 && k.Needs.Group != [3]int{}
	})
}

func (c *deviceContext) Restore(_ device.Source, sealed []byte) (device.Program, error) {
	saved, err := unseal(sealed)
	if err != nil {
		return nil, err
	}
	return asProgram(c.restore(saved))
}

func (c *deviceContext) load(saved *savedProgram) (cl.Program, error) {
	if own := identify(c.device); saved.Device != own {
		return cl.Program{}, fmt.Errorf("the %s was built for %v, not for %v: build it again", saved.Stage, saved.Device, own)
	}
	handle, err := c.handle.LoadProgram(saved.code)
	if err != nil {
		return cl.Program{}, fmt.Errorf("the driver cannot load the %s: %w", saved.Stage, err)
	}
	return handle, nil
}

func (c *deviceContext) restore(saved *savedProgram) (*built, error) {
	handle, err := c.load(saved)
	if err != nil {
		return nil, err
	}
	flags, err := saved.Options.flagsFor(c.device)
	if err == nil {
		err = handle.Build(commandLine([]string{describeParams}, withoutStickyFlags(flags)))
	}
	if err != nil {
		log, _ := handle.Log() // the status says enough without it
		handle.Release()
		return nil, c.refusal(err, log)
	}
	return &built{context: c, handle: handle, manifest: saved.manifest}, nil
}

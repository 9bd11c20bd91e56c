package compile

import (
	"bytes"
	"encoding/json"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// PoCL generates a kernel's machine code at its first launch, but asking for a binary makes it do that for every kernel
// of the program. So the disk cache gets only the description of a program that has many. The code comes from building
// the source again, which PoCL's own cache makes quick.
const (
	mostKernelsInBinary = 2
	descriptionMark     = "description\n"
)

// CacheEntry returns what the disk cache keeps of an executable.
func (a *Artefact) CacheEntry() ([]byte, error) {
	if a.Device.Platform != driver.PoCL || len(a.Kernels) <= mostKernelsInBinary {
		return a.Save()
	}
	described, err := json.Marshal(a.manifest)
	return append([]byte(descriptionMark), described...), err
}

// Restore loads a source's executable from what CacheEntry or Save returned.
func (c *Compiler) Restore(s *Source, entry []byte) (*Artefact, error) {
	described, onlyDescribed := bytes.CutPrefix(entry, []byte(descriptionMark))
	if !onlyDescribed {
		saved, err := Decode(entry)
		if err != nil {
			return nil, err
		}
		return c.restore(saved)
	}
	var m manifest
	if json.Unmarshal(described, &m) != nil || m.malformed() {
		return nil, errMalformed
	}
	b := c.newBuilder(s)
	defer b.releaseScratch()
	handle, _, err := b.makeProgram(s, Executable)
	if err != nil {
		return nil, err
	}
	return &Artefact{Handle: handle, manifest: m}, nil
}

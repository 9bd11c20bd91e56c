package compile

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/support/checksum"
)

// The linker's own relocatable output is of no use: it has already fixed the
// places of constants and shared memory, so a later link gives wrong code. So
// PTX stays PTX, and several parts lie side by side in an archive of our own.
const archiveMagic = "starling cuda parts\n"

// archiveForm marks an object that is such an archive. The linker never sees one.
const archiveForm nvjitlink.Form = 0

// keepRelocatable returns the program as one object that can be linked later.
func (b *build) keepRelocatable() (object, error) {
	for _, o := range b.objects {
		if o.Form == nvjitlink.PTX && len(b.assemblerOptions()) > 0 {
			b.note("warning: " + o.Name + " is assembled only when it is linked, so give the options for PTX then")
		}
	}
	if err := b.checkAgreement(); err != nil { // which also finds mistakes in PTX
		return object{}, err
	}
	if len(b.objects) == 1 {
		return b.objects[0], nil
	}
	var parts []source.File
	for _, o := range b.objects {
		parts = append(parts, source.File{Name: o.Name, Content: string(o.Code)})
	}
	archive := bytes.NewBufferString(archiveMagic)
	err := gob.NewEncoder(archive).Encode(parts)
	return object{Input: nvjitlink.Input{Form: archiveForm, Code: archive.Bytes()}}, err
}

// unpack checks a binary's checksum if it has one, and returns its parts.
func unpack(f source.File) ([]source.File, error) {
	payload, err := checksum.Open(checksumSubject, checksumVersion, []byte(f.Content))
	if errors.Is(err, checksum.ErrMissing) && !strings.HasPrefix(f.Content, archiveMagic) {
		return []source.File{f}, nil
	} else if err != nil {
		return nil, err
	}
	encoded, isArchive := bytes.CutPrefix(payload, []byte(archiveMagic))
	if !isArchive {
		return []source.File{{Name: f.Name, Content: string(payload)}}, nil
	}
	var parts []source.File
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&parts)
	for i := range parts {
		parts[i].Name = fmt.Sprintf("%s (%s)", f.Name, parts[i].Name)
	}
	return parts, err
}

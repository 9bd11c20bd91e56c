// Package checksum guards stored code with a checksum, because drivers crash on a damaged binary.
//
// The seal is a trailer, so the payload still starts the file: the SHA-256 of the
// subject and the payload, the format's version in four little-endian bytes, and "STARLING".
package checksum

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	magic       = "STARLING"
	trailerSize = sha256.Size + 4 + len(magic)
)

// The subjects of the binaries that users keep.
const (
	OpenCL = "an OpenCL program"
	CUDA   = "a CUDA program"
)

// ErrUnsealed reports bytes that end in no seal.
var ErrUnsealed = errors.New("it was cut short, or was not saved by Starling")

// Wrap seals a payload. The subject says what it is, and is checked but not stored.
func Wrap(subject string, version uint32, payload []byte) []byte {
	return slices.Concat(payload, checksum(subject, payload), binary.LittleEndian.AppendUint32(nil, version), []byte(magic))
}

// Subject returns OpenCL or CUDA for a sound binary of that kind, and otherwise "".
func Subject(sealed []byte) string {
	if size := len(sealed) - trailerSize; size >= 0 {
		for _, subject := range []string{OpenCL, CUDA} {
			if bytes.HasPrefix(sealed[size:], checksum(subject, sealed[:size])) {
				return subject
			}
		}
	}
	return ""
}

// Open undoes Wrap.
func Open(subject string, version uint32, sealed []byte) ([]byte, error) {
	rest, found := bytes.CutSuffix(sealed, []byte(magic))
	size := len(sealed) - trailerSize
	if !found || size < 0 {
		return nil, ErrUnsealed
	}
	payload, trailer := rest[:size:size], rest[size:]
	if stored := binary.LittleEndian.Uint32(trailer[sha256.Size:]); stored != version {
		return nil, fmt.Errorf("it has format version %d, and this Starling reads version %d", stored, version)
	}
	if !bytes.Equal(trailer[:sha256.Size], checksum(subject, payload)) {
		if other := Subject(sealed); other != "" {
			return nil, fmt.Errorf("it is %s", other)
		}
		return nil, errors.New("it is damaged: its checksum is wrong")
	}
	return payload, nil
}

func checksum(subject string, payload []byte) []byte {
	named := sha256.Sum256([]byte(subject))
	sum := sha256.New()
	sum.Write(named[:])
	sum.Write(payload)
	return sum.Sum(nil)
}

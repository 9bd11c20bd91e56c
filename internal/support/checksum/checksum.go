// Package checksum guards stored code with a checksum, because drivers crash on a damaged binary.
//
// The checksum is in a trailer, so the payload still starts the file: the SHA-256 of the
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

// ErrMissing reports bytes that do not end in a checksum trailer.
var ErrMissing = errors.New("it was cut short, or was not saved by Starling")

// Wrap returns a payload with its trailer. The subject says what the payload is, and is checked but not stored.
func Wrap(subject string, version uint32, payload []byte) []byte {
	return slices.Concat(payload, checksum(subject, payload), binary.LittleEndian.AppendUint32(nil, version), []byte(magic))
}

// Subject returns OpenCL or CUDA for an undamaged binary of that kind, and otherwise "".
func Subject(stored []byte) string {
	size := len(stored) - trailerSize
	if size < 0 {
		return ""
	}
	for _, subject := range []string{OpenCL, CUDA} {
		if bytes.HasPrefix(stored[size:], checksum(subject, stored[:size])) {
			return subject
		}
	}
	return ""
}

// Open verifies the trailer that Wrap added, and returns the payload.
func Open(subject string, version uint32, stored []byte) ([]byte, error) {
	rest, found := bytes.CutSuffix(stored, []byte(magic))
	size := len(stored) - trailerSize
	if !found || size < 0 {
		return nil, ErrMissing
	}
	payload, trailer := rest[:size:size], rest[size:]
	if storedVersion := binary.LittleEndian.Uint32(trailer[sha256.Size:]); storedVersion != version {
		return nil, fmt.Errorf("it has format version %d, and this Starling reads version %d", storedVersion, version)
	}
	if !bytes.Equal(trailer[:sha256.Size], checksum(subject, payload)) {
		if other := Subject(stored); other != "" {
			return nil, fmt.Errorf("it is %s", other)
		}
		return nil, errors.New("it is damaged: its checksum is wrong")
	}
	return payload, nil
}

func checksum(subject string, payload []byte) []byte {
	subjectHash := sha256.Sum256([]byte(subject))
	sum := sha256.New()
	sum.Write(subjectHash[:])
	sum.Write(payload)
	return sum.Sum(nil)
}

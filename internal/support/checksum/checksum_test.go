package checksum

import (
	"bytes"
	"slices"
	"testing"
)

func TestOnlyTheSameBytesOpen(t *testing.T) {
	stored := Wrap("subject", 1, []byte("payload"))
	if payload, err := Open("subject", 1, stored); string(payload) != "payload" {
		t.Fatalf("got %q, %v", payload, err)
	}
	refused := func(what, subject string, version uint32, stored []byte) {
		if _, err := Open(subject, version, stored); err == nil {
			t.Errorf("it opened with %s: %q", what, stored)
		}
	}
	refused("another subject", "other", 1, stored)
	refused("another version", "subject", 2, stored)
	for at := range stored {
		flipped := slices.Clone(stored)
		flipped[at] ^= 1
		refused("a flipped bit", "subject", 1, flipped)
		refused("its end cut off", "subject", 1, stored[:at])
		refused("its start cut off", "subject", 1, stored[at+1:])
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range [][]byte{nil, []byte(magic), Wrap(CUDA, 1, nil), Wrap(CUDA, 2, []byte("code")), Wrap(OpenCL, 1, []byte(magic))} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if payload, err := Open(CUDA, 1, data); err == nil && (!bytes.Equal(Wrap(CUDA, 1, payload), data) || Subject(data) != CUDA) {
			t.Errorf("it opened as %q, whose checksum is another", payload)
		}
		if payload, err := Open(OpenCL, 1, Wrap(OpenCL, 1, data)); err != nil || !bytes.Equal(payload, data) {
			t.Errorf("it came back as %q, %v", payload, err)
		}
	})
}

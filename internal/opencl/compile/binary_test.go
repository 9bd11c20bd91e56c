package compile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi/sound"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/support/checksum"
)

// manifests says of each whether it is sound.
var manifests = map[string]bool{
	`{"Stage":"executable","Kernels":[{"Name":"k","Needs":{"Group":[2,1,1]},"LocalMemory":4,
		"Parameters":[{"Kind":1,"Const":true,"Type":{"Name":"int","Size":4,"Scalars":[{"Size":4,"Class":2}]}}]}],"Options":{"Raw":["-w"]}}`: true,
	`{"Stage":"object","Units":[{"Name":"a.cl","Text":"x","Headers":[{"Name":"a.h"}]}]}`: true,

	`{"Stage":"library"}`:                                            false,
	`{"Stage":"object","Units":[null]}`:                              false,
	`{"Stage":"other","Units":[{}]}`:                                 false,
	`{"Stage":"executable","Kernels":[{"Needs":{"Group":[2,0,1]}}]}`: false,
	`{"Stage":"executable","Kernels":[{"Parameters":[{"Type":{"Size":4,"Scalars":[{"Size":4,"Class":9}]}}]}]}`: false,
}

func encodedWith(contents string, codeBytes uint64) []byte {
	return checksum.Wrap(savedSubject, FormatVersion, binary.LittleEndian.AppendUint64([]byte(contents), codeBytes))
}

func TestWhatAChecksumDoesNotVouchFor(t *testing.T) {
	for text, isSound := range manifests {
		if _, err := Decode(encodedWith("code"+text, 4)); isSound && err != nil || !isSound && !errors.Is(err, errMalformed) {
			t.Errorf("%s gave %v", text, err)
		}
	}
	if _, err := Decode(make([]byte, source.MaxBytes+1)); !errors.Is(err, source.ErrTooLarge) {
		t.Errorf("a binary past the limit gave %v", err)
	}
}

func FuzzUnseal(f *testing.F) {
	for text := range manifests {
		f.Add("code"+text, uint64(4))
	}
	f.Add("code{}", uint64(1<<64-1))
	f.Fuzz(func(t *testing.T, contents string, codeBytes uint64) {
		s, err := Decode(encodedWith(contents, codeBytes))
		if err != nil {
			return
		}
		if len(s.Code) == 0 || !strings.HasPrefix(contents, string(s.Code)) {
			t.Errorf("the code is %q", s.Code)
		}
		for _, k := range s.Kernels {
			if !sound.Params(k.Parameters) || len(k.Info().Params) != len(k.Parameters) || k.Needs.Group != [3]int{} && slices.Contains(k.Needs.Group[:], 0) {
				t.Errorf("got %+v", k)
			}
		}
		encoded, err := s.Encode()
		if err == nil {
			s, err = Decode(encoded)
		}
		if err != nil {
			t.Fatal(err)
		}
		if again, err := s.Encode(); err != nil || !bytes.Equal(again, encoded) {
			t.Errorf("%q came back as %q, %v", encoded, again, err)
		}
	})
}

package opencl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi/sound"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/opencl/cl"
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

func sealedWith(contents string, codeBytes uint64) []byte {
	return checksum.Wrap(savedSubject, savedVersion, binary.LittleEndian.AppendUint64([]byte(contents), codeBytes))
}

func TestWhatASealDoesNotVouchFor(t *testing.T) {
	for text, isSound := range manifests {
		if _, err := unseal(sealedWith("code"+text, 4)); isSound && err != nil || !isSound && !errors.Is(err, errMalformed) {
			t.Errorf("%s gave %v", text, err)
		}
	}
	if _, err := unseal(make([]byte, source.MaxBytes+1)); !errors.Is(err, source.ErrTooLarge) {
		t.Errorf("a binary past the limit gave %v", err)
	}
}

func FuzzUnseal(f *testing.F) {
	for text := range manifests {
		f.Add("code"+text, uint64(4))
	}
	f.Add("code{}", uint64(1<<64-1))
	f.Fuzz(func(t *testing.T, contents string, codeBytes uint64) {
		s, err := unseal(sealedWith(contents, codeBytes))
		if err != nil {
			return
		}
		if len(s.code) == 0 || !strings.HasPrefix(contents, string(s.code)) {
			t.Errorf("the code is %q", s.code)
		}
		for _, k := range s.Kernels {
			grid := cl.Grid{Range: k.Needs.Group, Group: k.Needs.Group}
			if !sound.Params(k.Parameters) || len(k.info().Params) != len(k.Parameters) || grid.Group != [3]int{} && !wholeGroups(grid) {
				t.Errorf("got %+v", k)
			}
		}
		sealed, err := s.seal()
		if err == nil {
			s, err = unseal(sealed)
		}
		if err != nil {
			t.Fatal(err)
		}
		if again, err := s.seal(); err != nil || !bytes.Equal(again, sealed) {
			t.Errorf("%q came back as %q, %v", sealed, again, err)
		}
	})
}

package compile

import (
	"bytes"
	"encoding/gob"
	"errors"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/support/checksum"
)

// saved returns a small artefact after a change to its kernel.
func saved(tb testing.TB, change func(*Kernel)) []byte {
	k := Kernel{Name: "k", Kernel: cubin.Kernel{Symbol: "_Z1kf", Sizes: []int{4}}, Params: []abi.Param{{Type: abi.Vector("float", abi.Float, 4, 1)}}}
	change(&k)
	a := Artefact{Cubin: []byte("code"), Kernels: []Kernel{k}, Constants: []Constant{{Name: "c"}}, Aliases: map[string]string{"k<1>": k.Symbol}}
	encoded, err := a.Save()
	if err != nil {
		tb.Fatal(err)
	}
	return encoded
}

var malformations = map[string]func(*Kernel){
	"a negative size":      func(k *Kernel) { k.Sizes[0] = -1 },
	"a huge size":          func(k *Kernel) { k.Sizes[0] = 1 << 30 },
	"a missing size":       func(k *Kernel) { k.Sizes = nil },
	"an unknown class":     func(k *Kernel) { k.Params[0].Type.Scalars[0].Class = 9 },
	"impossible registers": func(k *Kernel) { k.Registers = kernel.Known(1 << 30) },
}

func TestAMalformedArtefactIsNotRestored(t *testing.T) {
	if _, err := Restore(saved(t, func(*Kernel) {})); err != nil {
		t.Fatal(err)
	}
	for name, change := range malformations {
		if _, err := Restore(saved(t, change)); err == nil {
			t.Errorf("it was restored with %s", name)
		}
	}
}

func FuzzRestore(f *testing.F) {
	f.Add(saved(f, func(k *Kernel) { k.Registers = kernel.Known(32) }))
	for _, change := range malformations {
		f.Add(saved(f, change))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := Restore(data)
		if err != nil {
			return
		}
		for _, k := range a.Kernels {
			if info := k.Info(); len(info.Params) != len(k.Sizes) || info.MaxGroup.Value < 0 || info.MaxGroup.Value > maxBlock {
				t.Errorf("%+v is described as %+v", k, info)
			}
			for _, p := range k.Params {
				for _, s := range p.Type.Scalars {
					if s.String() == "" {
						t.Errorf("an error could not name the type of %+v", p)
					}
				}
			}
		}
		encoded, err := a.Save()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Restore(encoded); err != nil || len(again.Kernels) != len(a.Kernels) || !bytes.Equal(again.Cubin, a.Cubin) {
			t.Errorf("%+v came back as %+v, %v", a, again, err)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	archive := bytes.NewBufferString(archiveMagic)
	if err := gob.NewEncoder(archive).Encode([]source.File{{Name: "a", Content: ".version 8.0"}, {Name: "b", Content: ltoMagic}}); err != nil {
		f.Fatal(err)
	}
	f.Add(archive.Bytes())
	f.Add([]byte(".version 8.0"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		parts, err := unpack(source.File{Name: "file", Content: string(checksum.Wrap(checksumSubject, checksumVersion, payload))})
		if !bytes.HasPrefix(payload, []byte(archiveMagic)) && (err != nil || len(parts) != 1 || parts[0].Content != string(payload)) {
			t.Errorf("it came back as %q, %v", parts, err)
		}
		for _, part := range parts {
			if err == nil && (!strings.HasPrefix(part.Name, "file") || !bytes.Contains(payload, []byte(part.Content))) {
				t.Errorf("it has the part %q", part)
			}
		}
	})
}

func TestEveryPartCountsTowardsTheLimit(t *testing.T) {
	const part = "12345"
	var nearlyFull source.Tally
	if err := nearlyFull.Add("others", source.MaxBytes-int64(4*len(part)+len("#include <a.h>"))+1); err != nil {
		t.Fatal(err)
	}
	request := Request{Binaries: [][]byte{[]byte(part)}, Request: source.Request{
		Others: nearlyFull,
		Units:  []source.File{{Name: "a.ptx", Content: part}, {Name: "a.cu", Content: "#include <a.h>"}},
		Files:  kernel.Files{Names: []string{"a.ll"}, Inline: map[string]string{"a.ll": part, "a.h": part}},
	}}
	if _, err := NewSource(request); !errors.Is(err, source.ErrTooLarge) || !strings.Contains(err.Error(), "with a.h the program has 268435457 bytes") {
		t.Errorf("got %v", err)
	}
	request.Binaries = [][]byte{make([]byte, source.MaxBytes+1)}
	if _, err := NewSource(request); !errors.Is(err, source.ErrTooLarge) || !strings.Contains(err.Error(), "binary 1 has") {
		t.Errorf("got %v", err)
	}
}

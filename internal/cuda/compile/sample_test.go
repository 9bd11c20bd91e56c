package compile

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"reflect"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/cuda/cubin"
	"github.com/starling-go/starling/internal/cuda/debuginfo"
	"github.com/starling-go/starling/internal/kernel/abi"
)

// Save wrote this for the kernel cache. Never regenerate it: raise formatVersion, and add another.
//
//go:embed testdata/artefact-v4.gob
var version4Sample []byte

// Gob drops a renamed field in silence, so an entry would load with part of it missing.
func TestTheVersion4Sample(t *testing.T) {
	if formatVersion != 4 {
		t.Fatal("the version is in the cache's key, so this sample is never read again: replace it with one of the new version")
	}
	got, err := Restore(version4Sample)
	if err != nil {
		t.Fatal(err)
	}
	const digest = "25434a0af1a7f596ea71cccbdf16aea18b34e5a1282368c10dcbfd4789125aee"
	if sum := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%s%s", got.Cubin, got.PTX, got.Log))); sum != digest {
		t.Errorf("the code and the log have the digest %s, want %s", sum, digest)
	}
	got.Cubin, got.PTX, got.Log = nil, "", ""
	float, no := abi.Vector("float", abi.Float, 4, 1), kernel.Known(false)
	integer, pair := abi.Vector("int", abi.Signed, 4, 1), abi.Vector("float[2]", abi.Float, 4, 2)
	float.Align, integer.Align, pair.Align = 4, 4, 4
	address := abi.Vector("float*", abi.Unsigned, 8, 1)
	address.Align = 8
	want := &Artefact{
		PTXVersion: "9.0",
		Kernels: []Kernel{{
			Name: "k",
			Kernel: cubin.Kernel{
				Symbol: "k", Sizes: []int{8, 4},
				Resources: cubin.Resources{Registers: kernel.Known(8), Shared: kernel.Known(0), Local: kernel.Known(0)},
			},
			Params: []abi.Param{
				{
					Name: "x", Kind: abi.Pointer, Type: address, Const: no, Volatile: no, Writing: abi.NeverWritten,
					Each: &abi.Param{Kind: abi.Pointer, Type: float, Const: no, Volatile: no}, EachWriting: abi.MayBeWritten,
				},
				{Name: "n", Kind: abi.Value, Type: integer, Const: no, Restrict: no, Volatile: no},
			},
		}},
		Constants: []Constant{{Name: "gain", Symbol: "gain", Variable: debuginfo.Variable{Type: pair, Element: float}}},
		Aliases:   map[string]string{},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

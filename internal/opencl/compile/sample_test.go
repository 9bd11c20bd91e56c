package compile

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/codelet/kernel"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/opencl/driver"
)

var sampleDevice = identity{Platform: "Oclgrind", Name: "Oclgrind Simulator", Driver: "Oclgrind 21.10"}

// version1Binary returns a sample entry of the kernel cache, without the cache's own checksum.
func version1Binary(t *testing.T) []byte {
	t.Helper()
	entry, err := os.ReadFile("../../../worker/opencl/testdata/entry-v1.kernel")
	if err != nil {
		t.Fatal(err)
	}
	const checksumBytes = 44
	return entry[:len(entry)-checksumBytes]
}

func TestTheVersion1Sample(t *testing.T) {
	got, err := Decode(version1Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	no, integer := kernel.Known(false), abi.Vector("int", abi.Signed, 4, 1)
	integer.Align = 4
	want := manifest{Stage: Executable, Device: sampleDevice, Kernels: []Kernel{{
		Name:        "k",
		Parameters:  []abi.Param{{Name: "x", Kind: abi.Pointer, Type: integer, Const: no, Restrict: no, Volatile: no}},
		Needs:       driver.Needs{SafeGroup: 1024, PreferredMultiple: 1},
		LocalMemory: kernel.Known(0),
	}}}
	if !reflect.DeepEqual(got.manifest, want) {
		t.Errorf("got %+v, want %+v", got.manifest, want)
	}
	if !bytes.Equal(got.Code, version1Binary(t)[:2588]) {
		t.Errorf("the code has %d bytes, and is not the start of the file", len(got.Code))
	}
}

func TestASampleOfANewerVersionIsRefused(t *testing.T) {
	_, err := Decode(bytes.Replace(version1Binary(t), []byte("\x01\x00\x00\x00STARLING"), []byte("\x63\x00\x00\x00STARLING"), 1))
	if err == nil || !strings.Contains(err.Error(), "format version 99") {
		t.Errorf("got the error %v", err)
	}
}

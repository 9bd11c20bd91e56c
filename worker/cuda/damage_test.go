package cuda_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/worker/cuda"
)

// sealSize is that of the checksum at the end of a Binary, with its version and its mark.
const sealSize = 44

func flipped(code []byte, at int, bits byte) []byte {
	code = slices.Clone(code)
	code[at] ^= bits
	return code
}

// isRefused fails the test on any outcome but success or a BuildError.
func isRefused(t *testing.T, code []byte) bool {
	t.Helper()
	_, err := (&cuda.Program{Binaries: [][]byte{code}, Options: cuda.Options{Target: "sm_90"}}).Build("")
	if _, refusal := errors.AsType[*codelet.BuildError](err); err != nil && !refusal {
		t.Fatal(err)
	}
	return err != nil
}

func ownBinaries(t *testing.T) map[string][]byte {
	t.Helper()
	add := stored("add.cu")
	return map[string][]byte{
		"cubin": built(t, add).Binary, "relocatable": compiled(t, add).Binary, "LTO-IR": compiled(t, with(add, forCXX(cxx{LTO: true}))).Binary,
	}
}

func TestEveryFlipInOurOwnBinariesIsFound(t *testing.T) {
	all := ownBinaries(t)
	all["archive"] = compiled(t, twoFiles()).Binary
	if isRefused(t, all["archive"]) || !isRefused(t, all["archive"][:len(all["archive"])-sealSize]) {
		t.Error("an archive must build with its checksum, and only so")
	}
	for name, code := range all {
		for at := range len(code) - len("STARLING") {
			if !isRefused(t, flipped(code, at, 1<<(at%8))) {
				t.Fatalf("a %s with a flip in byte %d builds", name, at)
			}
		}
	}
}

// A crash would end the process, so these run in one of their own.
func TestTruncatedBinaries(t *testing.T) {
	offline(t, body(""))
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	all := ownBinaries(t)
	for name, code := range all {
		all[name] = code[:len(code)-sealSize]
	}
	for _, name := range []string{"zstd.fatbin", "lz4.fatbin", "lto.fatbin", "cuda12.cubin", "absolute.bc"} {
		all[name] = fixture(t, name)
	}
	if !hasToolkit(13, 0) {
		delete(all, "lto.fatbin") // it is from CUDA 13
		delete(all, "LTO-IR")     // see internal/suites/testdata/drivers/nvjitlink_truncated.c
	}
	for name, code := range all {
		if isRefused(t, code) {
			t.Errorf("the whole of %s is refused", name)
		}
		step := map[bool]int{false: 1, true: 61}[name == "LTO-IR"] // only the linker can judge it, which takes longer
		for size := 1; size < len(bytes.TrimRight(code, "\x00")); size += step {
			if !isRefused(t, code[:size]) {
				t.Fatalf("%d of the %d bytes of %s build", size, len(code), name)
			}
		}
	}
}

// These are samples: a few flips in bitcode still get past its structure, and crash LLVM.
func TestFlipsInForeignBinaries(t *testing.T) {
	offline(t, body(""))
	if inChild, _ := testenv.Child(t); !inChild {
		return
	}
	for name, step := range map[string]int{"cuda12.cubin": 1, "zstd.fatbin": 3, "lz4.fatbin": 3, "absolute.bc": 11} {
		code, refusals := fixture(t, name), 0
		for at := 0; at < len(code); at += step {
			t.Logf("%s, byte %d", name, at) // the last line names a crash
			if isRefused(t, flipped(code, at, 0xff)) {
				refusals++
			}
		}
		if refusals == 0 {
			t.Errorf("no damage to %s is refused", name)
		}
	}
}

func TestWildReferencesNeverReachTheLinker(t *testing.T) {
	code := compiled(t, cuda.Program{Source: callerCXX}).Binary
	code = code[:len(code)-sealSize]
	cubin, err := testenv.OpenCubin(code)
	succeed(t, err)
	const headerSize, symbolSize = 64, 24
	headers := int(binary.LittleEndian.Uint64(code[40:]))
	start := func(name string) int { return int(cubin.Section(name).Offset) }
	lastSymbol := start(".symtab") + int(cubin.Section(".symtab").Size) - symbolSize
	// Each is the second byte of an index, or the third of an offset.
	places := []int{lastSymbol + 2, lastSymbol + 7, start(".nv.info") + 5, start(".nv.callgraph") + 1, start(".rela.text.add") + 13}
	for i := 1; i < len(cubin.Sections); i++ {
		places = append(places, headers+i*headerSize+2, headers+i*headerSize+26, headers+i*headerSize+41, headers+i*headerSize+45)
	}
	for _, at := range places {
		refused(t, binaries(flipped(code, at, 0x7f)), "the cubin is damaged")
	}
}

func TestWhatIsNoBinary(t *testing.T) {
	refused(t, binaries([]byte("\x01\x02\x00junk")), "binary 1 cannot be used", "not PTX")
	refused(t, inline("k.cubin", "some text"), "k.cubin cannot be used")
	self, err := os.Executable()
	succeed(t, err)
	host, err := os.ReadFile(self)
	succeed(t, err)
	refused(t, binaries(host[:4096]), "cannot be used")
}

func TestBitcodeThatLibNVVMCannotTake(t *testing.T) {
	for _, target := range []string{"sm_90", "sm_100"} {
		refused(t, with(stored("no-layout.bc"), cuda.Options{Target: target}), "no-layout.bc", "target datalayout")
	}
	refused(t, stored("llvm18.bc"), "must come from LLVM 7")
}

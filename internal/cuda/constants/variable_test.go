package constants

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/source"
	"github.com/starling-go/starling/internal/suites/testenv"
)

const program = `
namespace ns { struct Pair { int i; double d; }; __constant__ Pair pair; static __constant__ short own; }
__constant__ float gain = 1, table[1000];
__constant__ float4 colours[100];
const __constant__ int fixed[2] = {1, 2};
static __constant__ int twin;
__global__ void k(float* x, int i) { *x = ns::pair.d + ns::own + gain + table[i] + colours[i].x + fixed[i] + twin; }`

const otherPart = "static __constant__ int twin; __global__ void other(int* x) { *x = twin; }"

func declaredBy(t *testing.T, r compile.Request) *compile.Artefact {
	t.Helper()
	s, err := compile.NewSource(r)
	if err != nil {
		t.Fatal(err)
	}
	a, err := s.Build(90, compile.ToKeep)
	if errors.Is(err, toolkit.ErrMissing) {
		testenv.CUDACompilers.Missing(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
	return a
}

func units(files ...source.File) compile.Request {
	return compile.Request{Request: source.Request{Units: files}}
}

// verdict has a phrase of the error that setting a symbol must give, or "" for none.
type verdict struct {
	name  string
	value any
	want  string
}

func judge(t *testing.T, a *compile.Artefact, verdicts ...verdict) {
	t.Helper()
	g := newGPU(func(int) int { return 0 })
	for _, c := range a.Constants {
		g.memory[c.Symbol] = make([]byte, c.Type.Size)
	}
	bank := NewBank(g, a.Constants)
	defer bank.Close()
	for _, v := range verdicts {
		symbol, count := device.Symbol{Name: v.name, Type: reflect.TypeOf(v.value)}, 1
		if symbol.Slice = symbol.Type.Kind() == reflect.Slice; symbol.Slice {
			symbol.Type, count = symbol.Type.Elem(), reflect.ValueOf(v.value).Len()
		}
		symbol.Value = make([]byte, count*int(symbol.Type.Size()))
		err := bank.Prepare(g.streams[0], []device.Symbol{symbol})
		if v.want == "" && err != nil || v.want != "" && (!errors.Is(err, abi.ErrArgument) || !strings.Contains(err.Error(), v.want)) {
			t.Errorf("setting %s to a %T gives %v, want %q", v.name, v.value, err, v.want)
		}
	}
}

func TestSymbolsOfCXXAreChecked(t *testing.T) {
	type pair struct {
		I int32
		D float64
	}
	main, other := source.File{Name: "k.cu", Content: program}, source.File{Name: "other.cu", Content: otherPart}
	lto, virtual := units(main), units(main)
	lto.Flags.CXX, virtual.Target = flags.List{{Name: flags.LTO}}, "compute_90"
	for name, r := range map[string]compile.Request{"whole": units(main), "linked": units(main, other), "LTO": lto, "PTX": virtual} {
		t.Run(name, func(t *testing.T) {
			judge(t, declaredBy(t, r),
				verdict{"gain", float32(0), ""}, verdict{"gain", 0.0, "takes float (float32), but the value is float64"},
				verdict{"gain", int32(0), "symbol gain"}, verdict{"::gain", []float32{0}, ""},
				verdict{"ns::pair", pair{}, ""}, verdict{"ns::pair", [2]float64{}, "Pair"}, verdict{"ns::own", int16(0), ""},
				verdict{"table", [1000]float32{}, ""}, verdict{"table", [1000]int32{}, "float"}, verdict{"table", [999]float32{}, "4000 bytes"},
				verdict{"table", make([]float32, 7), ""}, verdict{"table", make([]float32, 1001), "4004"}, verdict{"table", []float64{0}, "float64"},
				verdict{"colours", [][4]float32{{}}, ""}, verdict{"colours", [400]float32{}, ""}, verdict{"colours", [][4]int32{{}}, "float4"},
				verdict{"fixed", [2]int32{}, "is const"},
				verdict{"twin", int32(0), map[bool]string{true: "rename them"}[name == "linked"]},
				verdict{"pair", pair{}, `"pair": it has colours, fixed, gain, ns::own, ns::pair, table, twin`})
		})
	}
}

func TestASymbolOfAnotherSignNeverChangesANumber(t *testing.T) {
	a := declaredBy(t, units(source.File{Name: "k.cu", Content: "__constant__ int one, many[4]; __global__ void k(int* x) { *x = one + many[*x]; }"}))
	judge(t, a, verdict{"one", uint32(0), ""}, verdict{"many", []uint32{0}, "signs differ"})

	g := newGPU(func(int) int { return 0 })
	g.memory["one"] = make([]byte, 4)
	bank := NewBank(g, a.Constants)
	defer bank.Close()
	err := bank.Prepare(g.streams[0], []device.Symbol{{Name: "one", Type: reflect.TypeFor[uint32](), Value: []byte{0, 0, 0, 0x80}}})
	if !errors.Is(err, abi.ErrArgument) || !strings.Contains(err.Error(), "holds 2147483648") {
		t.Errorf("a value that does not fit gives %v", err)
	}
}

func TestSymbolsOfOtherFormsAreCheckedAsFarAsTheyTell(t *testing.T) {
	cxx := declaredBy(t, units(source.File{Name: "k.cu", Content: program}))
	bySize := []verdict{{"gain", float32(0), ""}, {"gain", 0.0, "float64"}, {"ns::pair", [2]float64{}, ""}, {"table", make([]byte, 4001), "4000 bytes"}}
	judge(t, declaredBy(t, compile.Request{Binaries: [][]byte{cxx.Cubin}}), append(bySize, verdict{"gain", int32(0), ""})...)
	judge(t, declaredBy(t, units(source.File{Name: "k.ptx", Content: cxx.PTX})), append(bySize, verdict{"gain", int32(0), ".f32"})...)
}

package constants

import (
	"bytes"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/debuginfo"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/suites/seeded"
)

// sizes has one variable large enough to turn the staging memory over.
var sizes = map[string]int{"small": 2, "other": 3, "large": maxVariable}

func newBank(g *gpu) *Bank {
	var declared []compile.Constant
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		declared = append(declared, compile.Constant{Name: name, Symbol: "_" + name, Variable: debuginfo.Variable{Type: abi.Type{Size: sizes[name]}}})
		g.memory["_"+name] = initial(name)
	}
	return NewBank(g, declared)
}

func initial(name string) []byte { return bytes.Repeat([]byte{1}, sizes[name]) }

func set(name string, value ...byte) device.Symbol {
	return device.Symbol{Name: name, Value: value, Type: reflect.TypeFor[byte](), Slice: true}
}

func TestEachLaunchSeesItsOwnValues(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		g := newGPU(func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "next") })
		bank := newBank(g)
		for launch := range rapid.IntRange(1, 60).Draw(t, "launches") {
			s := g.streams[rapid.IntRange(0, len(g.streams)-1).Draw(t, "stream")]
			want := map[string][]byte{"_small": initial("small"), "_other": initial("other"), "_large": initial("large")}
			var symbols []device.Symbol
			for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"small", "_small", "other", "large"}), 0, 3).Draw(t, "names") {
				value, bare := rapid.SliceOfN(rapid.ByteRange(1, 3), 0, 2).Draw(t, "value"), strings.TrimPrefix(name, "_")
				symbols, want["_"+bare] = append(symbols, set(name, value...)), slices.Concat(value, initial(bare)[len(value):])
			}
			g.failUpload = rapid.IntRange(0, 12).Draw(t, "failing upload")
			err := bank.Prepare(s, symbols)
			for _, symbol := range symbols {
				clear(symbol.Value)
			}
			if errors.Is(err, errUpload) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			s.enqueue(func() {
				if !maps.EqualFunc(g.memory, want, bytes.Equal) {
					t.Fatalf("launch %d sees the wrong values", launch)
				}
			})
		}
		bank.Close()
		g.runUntil(g.idle)
		if g.held != 0 {
			t.Fatalf("%d events or blocks of memory are still held", g.held)
		}
	})
}

func TestOnlyAChangeCostsAnything(t *testing.T) {
	g := newGPU(func(int) int { return 0 })
	bank := newBank(g)
	everywhere := func(symbols ...device.Symbol) func() {
		return func() {
			for _, s := range g.streams {
				if err := bank.Prepare(s, symbols); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	for _, c := range []struct {
		launches func()
		uploads  int
	}{{everywhere(), 0}, {everywhere(set("small", 1, 1)), 0}, {everywhere(set("small", 2)), 1}, {everywhere(), 2}} {
		c.launches()
		calls := g.calls
		if allocations := testing.AllocsPerRun(10, c.launches); allocations != 0 || g.calls != calls || g.uploads != c.uploads {
			t.Errorf("got %v allocations, %d more calls and %d uploads; want %d uploads alone", allocations, g.calls-calls, g.uploads, c.uploads)
		}
	}
}

func TestAModuleWithoutConstants(t *testing.T) {
	bank := NewBank(nil, nil)
	defer bank.Close()
	if err := bank.Prepare(nil, nil); err != nil {
		t.Error(err)
	}
	if err := bank.Prepare(nil, []device.Symbol{set("gain")}); !errors.Is(err, abi.ErrArgument) || !strings.Contains(err.Error(), `"gain": it has none`) {
		t.Errorf("got %v", err)
	}
}

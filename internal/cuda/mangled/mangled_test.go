package mangled

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/kernel/abi/sound"
)

// doubling returns a symbol each of whose parameters is a pair of the one before.
func doubling(params int) string {
	symbol := []byte("_Z1k1PIiiE")
	for i := range params - 1 {
		symbol = fmt.Appendf(symbol, "S_IS%s_S%[1]s_E", strings.ToUpper(strconv.FormatInt(int64(i), 36)))
	}
	return string(symbol)
}

func FuzzSymbol(f *testing.F) {
	for _, seed := range []string{
		"plain", "_Z5scalefPKfPVdRi", "_ZN2ns5scaleIfLi4EEEvT_PKS1_NS1_4typeE", "_ZN12_GLOBAL__N_11kEv", "_Z1kIJifEEvDpT_", "_Z1kPFviEA3_i",
		"__nv_static_4_abcd__ZN14_INTERNAL_abcd1kEPf", "__nv_static_99999999999999999999_", "_ZZ4mainENKUlvE_clEv", doubling(4),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		name, signature, params := Name(symbol), Signature(symbol), Params(symbol)
		if limit := max(len(symbol), 1<<maxSpellingLog2); len(name) > limit || len(signature) > limit || !sound.Params(params) {
			t.Errorf("got a name of %d bytes, a signature of %d, and %+v", len(name), len(signature), params)
		}
		if !strings.Contains(symbol, "_") && !strings.Contains(symbol, "::") && (name != symbol || signature != symbol || params != nil) {
			t.Errorf("a plain symbol gave %q, %q and %+v", name, signature, params)
		}
		if !Same("::"+name, " & "+name) {
			t.Errorf("%q is not the same as itself", name)
		}
	})
}

func TestASymbolPastTheLimitsStaysAsItIs(t *testing.T) {
	if got := Signature(doubling(2)); got != "k(P<int, int>, P<P<int, int>, P<int, int> >)" {
		t.Fatalf("got %s", got)
	}
	for _, symbol := range []string{doubling(60), "_Z1k" + strings.Repeat("P", maxSymbol) + "i"} {
		if Signature(symbol) != symbol || Params(symbol) != nil {
			t.Errorf("%.20s was read", symbol)
		}
	}
}

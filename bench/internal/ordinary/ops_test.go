package ordinary

import (
	"testing"

	"github.com/starling-go/starling/runtime"
)

func TestWrongResultsOfOperationsAreFound(t *testing.T) {
	keys := []uint32{5, middleKey, 2, 2}
	for name, got := range map[string][]uint32{"out of order": keys, "with other keys": {2, 5, 5, middleKey}} {
		if expectSorted(got, keys) == nil {
			t.Errorf("a sort %s passed", name)
		}
	}
	for name, got := range map[string][]uint32{"out of order": {2, 2, 5}, "with too few": {5, 2}} {
		var filter trial
		expectLoop(&filter, got, plainFilter, keys)
		if filter.err == nil {
			t.Errorf("a filter %s passed", name)
		}
	}
}

// The suites have this program only on a GPU.
func TestTheProductRunsOnTheCores(t *testing.T) {
	rt, err := runtime.New(runtime.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	parsed, err := Parse("ops-product:67:2")
	if err != nil {
		t.Fatal(err)
	}
	if samples, err := parsed[0].Run(t.Context(), rt, "cpu"); err != nil || len(samples) != rounds-warmRounds {
		t.Errorf("got %v, %v", samples, err)
	}
}

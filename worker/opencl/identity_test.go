package opencl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/opencl/driver"
	"github.com/starling-go/starling/internal/suites/testenv"
)

func TestOnlyOneCardOnTwoPlatformsHasOneIdentity(t *testing.T) {
	card := func(platform, bus string, uuid byte) *driver.Device {
		return &driver.Device{Platform: platform, Bus: bus, UUID: [16]byte{uuid}}
	}
	// want has, for each device, the index of the first that is the same card, or -1 for one with no identity.
	for name, c := range map[string]struct {
		devices []*driver.Device
		want    []int
	}{
		"by UUID":           {[]*driver.Device{card("a", "", 1), card("a", "", 2), card("b", "", 2)}, []int{0, 1, 1}},
		"by bus":            {[]*driver.Device{card("a", "x", 0), card("a", "y", 1), card("b", "y", 2), card("b", "x", 3)}, []int{0, 1, 1, 0}},
		"parts of one card": {[]*driver.Device{card("a", "x", 1), card("a", "x", 2), card("b", "x", 0)}, []int{0, 1, 0}},
		"a careless UUID":   {[]*driver.Device{card("a", "x", 1), card("a", "y", 1), card("b", "", 2), card("b", "", 2)}, []int{0, 1, -1, -1}},
		"nothing to go by":  {[]*driver.Device{card("a", "", 0), card("b", "", 0), {Platform: "c", CPU: true, UUID: [16]byte{1}}}, []int{-1, -1, -1}},
	} {
		ids := identify(c.devices)
		var got []int
		for _, id := range ids {
			got = append(got, map[bool]int{true: -1, false: slices.Index(ids, id)}[id == [16]byte{}])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// The child's output is a pipe, for which C keeps a buffer.
func TestAKernelsPrintfIsNotLost(t *testing.T) {
	inChild, output := testenv.Child(t, testenv.OnlyICD(t, "libpocl.so.2")...)
	if !inChild {
		if !strings.Contains(output, "the kernel says 42\nthe wait has ended") {
			t.Errorf("the output is\n%s", output)
		}
		return
	}
	r := newRig(t, pocl, pocl.devices(t)[0])
	r.wantInts(&Program{Source: `kernel void k(global int *x) { x[0] = 42; printf("the kernel says %d\n", x[0]); }`}, 42)
	fmt.Println("the wait has ended")
}

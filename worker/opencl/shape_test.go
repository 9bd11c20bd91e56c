package opencl

import (
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
)

func TestChooseGrid(t *testing.T) {
	type sizes = [3]int
	d := &driver.Device{AddressBits: 32, MaxGroup: 256, MaxGroupSides: sizes{256, 256, 4}}
	for _, c := range []struct {
		dims                                 int
		items, group, required, want, offset sizes
		refusal                              string
	}{
		{dims: 1, items: sizes{7, 1, 1}},
		{dims: 2, items: sizes{1<<16 - 1, 1<<16 + 1, 1}},
		{dims: 2, items: sizes{32, 32, 1}, group: sizes{16, 16, 1}, want: sizes{16, 16, 1}},
		{dims: 1, items: sizes{16, 1, 1}, required: sizes{8, 1, 1}, want: sizes{8, 1, 1}},
		{dims: 1, items: sizes{16, 1, 1}, group: sizes{8, 1, 1}, required: sizes{8, 1, 1}, want: sizes{8, 1, 1}},

		{dims: 1, items: sizes{8, 1, 1}, offset: sizes{1<<32 - 4}, refusal: "offset of 4294967292 is too large"},
		{dims: 0, refusal: "1 to 3 dimensions"},
		{dims: 2, items: sizes{4, 0, 1}, refusal: "4x0 has no work-items"},
		{dims: 2, items: sizes{1 << 16, 1 << 16, 1}, refusal: "65536x65536 is too large"},
		{dims: 2, items: sizes{32, 32, 1}, group: sizes{32, 16, 1}, refusal: "allows 256 work-items"},
		{dims: 3, items: sizes{1, 1, 8}, group: sizes{1, 1, 8}, refusal: "within 256x256x4"},
		{dims: 1, items: sizes{10, 1, 1}, group: sizes{4, 1, 1}, refusal: "4 does not divide the range of 10"},
		{dims: 1, items: sizes{16, 1, 1}, group: sizes{4, 1, 1}, required: sizes{8, 1, 1}, refusal: "8x1x1, but the launch asks for 4"},
		{dims: 1, items: sizes{16, 1, 1}, required: sizes{4, 4, 1}, refusal: "4x4x1, which does not divide the range of 16"},
		{dims: 1, items: sizes{512, 1, 1}, required: sizes{512, 1, 1}, refusal: "allows 256 work-items"},
	} {
		grid, err := chooseGrid(&device.Launch{Dims: c.dims, Range: c.items, Group: c.group, Offset: c.offset}, c.required, d)
		if c.refusal != "" {
			wantError(t, err, c.refusal)
		} else if want := (driver.Grid{Dims: c.dims, Range: c.items, Group: c.want}); err != nil || grid != want {
			t.Errorf("got %v and %v, want %v", grid, err, want)
		}
	}
}

package cuda

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/suites/seeded"
)

func limitsOf(threads int, required [3]int) *limits {
	return &limits{threads: threads, block: [3]int{1024, 1024, 64}, grid: [3]int{math.MaxInt32, 65535, 65535}, required: required}
}

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		threads                      int
		required, items, group, want [3]int
	}{
		{threads: 1024, items: [3]int{1 << 20, 1, 1}, want: [3]int{256, 1, 1}},
		{threads: 1024, items: [3]int{100, 1, 1}, want: [3]int{100, 1, 1}},
		{threads: 1024, items: [3]int{1_000_003, 1, 1}, want: [3]int{1, 1, 1}},
		{threads: 1024, items: [3]int{4000, 3000, 1}, want: [3]int{32, 8, 1}},
		{threads: 1024, items: [3]int{1, 1 << 20, 1}, want: [3]int{1, 256, 1}},
		{threads: 96, items: [3]int{1 << 20, 1, 1}, want: [3]int{64, 1, 1}},
		{threads: 1024, items: [3]int{64, 64, 1}, group: [3]int{4, 2, 1}, want: [3]int{4, 2, 1}},
		{threads: 1024, items: [3]int{512, 8, 1}, required: [3]int{8, 4, 1}, want: [3]int{8, 4, 1}},
	} {
		if got, err := limitsOf(c.threads, c.required).fit(c.items, c.group); got.block != c.want {
			t.Errorf("%+v: got %v (%v)", c, got.block, err)
		}
	}
}

func TestImpossibleShapes(t *testing.T) {
	for want, c := range map[string]struct{ required, items, group [3]int }{
		"is empty":                    {items: [3]int{0, 1, 1}},
		"the kernel requires [8 1 1]": {items: [3]int{16, 1, 1}, required: [3]int{8, 1, 1}, group: [3]int{4, 1, 1}},
		"not a multiple":              {items: [3]int{12, 1, 1}, required: [3]int{8, 1, 1}},
		"allows at most 512":          {items: [3]int{32, 32, 1}, group: [3]int{32, 32, 1}},
		"outside the device's limits": {items: [3]int{1, 1, 128}, group: [3]int{1, 1, 128}},
		"needs more than":             {items: [3]int{1, 65536, 1}, group: [3]int{1, 1, 1}},
		"set a group size":            {items: [3]int{1, 65537, 1}},
	} {
		_, err := limitsOf(512, c.required).fit(c.items, c.group)
		wantError(t, err, want)
	}
}

func TestChosenShapeRunsExactlyTheRange(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		side := rapid.IntRange(1, 65535)
		items := [3]int{side.Draw(t, "x"), side.Draw(t, "y"), side.Draw(t, "z")}
		l := limitsOf(rapid.IntRange(1, 1024).Draw(t, "threads"), [3]int{})
		s, err := l.fit(items, [3]int{})
		if err != nil || s.block[0]*s.block[1]*s.block[2] > l.threads {
			t.Fatalf("got %v (%v)", s, err)
		}
		for axis, size := range s.block {
			if size*s.grid[axis] != items[axis] || size > l.block[axis] {
				t.Fatalf("got %v", s)
			}
		}
	})
}

func TestAGridIsWholeClusters(t *testing.T) {
	l := limitsOf(1024, [3]int{})
	l.cluster = [3]int{4, 1, 1}
	if got, err := l.fit([3]int{512, 1, 1}, [3]int{}); got != (shape{grid: [3]int{4, 1, 1}, block: [3]int{128, 1, 1}}) {
		t.Errorf("got %v (%v)", got, err)
	}
	_, err := l.fit([3]int{512, 1, 1}, [3]int{256, 1, 1})
	wantError(t, err, "whole number of the kernel's clusters")
	_, err = l.fit([3]int{6, 1, 1}, [3]int{})
	wantError(t, err, "cannot be divided")
}

// residentOn returns the residency of a device whose multiprocessors each hold 2048 threads in 32 blocks.
func residentOn(multiprocessors int, cluster [3]int) residency {
	return func(block [3]int) (int, error) {
		warps := (device.Volume(block) + compile.WarpSize - 1) / compile.WarpSize
		blocks := multiprocessors * min(32, 64/warps)
		return blocks - blocks%max(1, device.Volume(cluster)), nil
	}
}

func TestACooperativeGridIsResident(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		side := func(most int) int { return rapid.IntRange(1, most).Draw(t, "side") }
		l := limitsOf(rapid.SampledFrom([]int{96, 512, 1024}).Draw(t, "threads"), [3]int{})
		l.cluster = rapid.SampledFrom([][3]int{{}, {4, 1, 1}, {2, 2, 1}}).Draw(t, "cluster")
		r := request{items: [3]int{side(5000), side(100), side(3)}, gridStride: rapid.Bool().Draw(t, "gridStride")}
		resident := residentOn(side(132), l.cluster)
		s, cooperative, err := l.fitCooperative(r, compile.Synchronised, resident)
		if err != nil {
			if room, _ := resident([3]int{l.threads, 1, 1}); r.gridStride && room > 0 {
				t.Fatal(err)
			}
			return
		}
		if room, _ := resident(s.block); !cooperative || device.Volume(s.grid) > room || device.Volume(s.grid) < 1 {
			t.Fatalf("got %v, with room for %d blocks", s, room)
		}
		for axis, blocks := range s.grid {
			if blocks%max(1, l.cluster[axis]) != 0 || !r.gridStride && blocks*s.block[axis] != r.items[axis] {
				t.Fatalf("got %v", s)
			}
		}
	})
}

func TestAnotherBlockMayMakeAGridResident(t *testing.T) {
	l, resident := limitsOf(1024, [3]int{}), residentOn(1, [3]int{})
	r := request{items: [3]int{7 * 292, 1, 1}} // seven blocks of 292 take 70 warps, and two of 1022 take 64
	if s, _, err := l.fitCooperative(r, compile.Synchronised, resident); device.Volume(s.grid) > 4 || err != nil {
		t.Errorf("got %v (%v)", s, err)
	}
	r.items[0] = 2049
	_, _, err := l.fitCooperative(r, compile.Synchronised, resident)
	wantError(t, err, "must be resident at once", "GridStride")
	if _, cooperative, err := l.fitCooperative(r, compile.Aware, resident); cooperative || err != nil {
		t.Errorf("a kernel that can do without is cooperative: %v (%v)", cooperative, err)
	}
}

package opencl

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// chooseGrid settles a launch's work-group size, given the one that the kernel
// requires, if any. It finds the mistakes that a driver would report as a bare code.
func chooseGrid(l *device.Launch, required [3]int, d *driver.Device) (driver.Grid, error) {
	grid := driver.Grid{Dims: l.Dims, Offset: l.Offset, Range: l.Range, Group: l.Group}
	if err := checkRange(grid, d); err != nil {
		return grid, err
	}
	switch {
	case l.Shared != 0:
		return grid, errors.New("only CUDA has Launch.SharedBytes: OpenCL takes a __local pointer, for which Args must pass an opencl.Local")
	case len(l.Symbols) > 0:
		return grid, errors.New("only CUDA has Launch.Symbol: OpenCL takes a value or a __constant pointer as an argument")
	}
	var unset [3]int
	switch {
	case required == unset && grid.Group == unset:
		return grid, nil
	case required == unset:
		return grid, checkGroup(grid, d)
	case grid.Group != unset && grid.Group != required:
		return grid, fmt.Errorf("it requires a work-group of %s, but the launch asks for %s", formatSizes(required, 3), formatSizes(grid.Group, grid.Dims))
	}
	grid.Group = required
	if !wholeGroups(grid) {
		return grid, fmt.Errorf("it requires a work-group of %s, which does not divide the range of %s; a launch hook that sets that GroupSize rounds the range up",
			formatSizes(required, 3), formatSizes(grid.Range, grid.Dims))
	}
	return grid, checkGroup(grid, d)
}

func checkRange(grid driver.Grid, d *driver.Device) error {
	if grid.Dims < 1 || grid.Dims > 3 {
		return fmt.Errorf("a range has 1 to 3 dimensions, not %d", grid.Dims)
	}
	limit := math.MaxInt >> max(0, 63-d.AddressBits)
	room := limit
	for i, side := range grid.Range[:grid.Dims] {
		if side < 1 {
			return fmt.Errorf("a range of %s has no work-items", formatSizes(grid.Range, grid.Dims))
		}
		room /= side
		if room == 0 {
			return fmt.Errorf("a range of %s is too large: the device counts up to %d work-items", formatSizes(grid.Range, grid.Dims), limit)
		}
		if grid.Offset[i] > limit-side {
			return fmt.Errorf("an offset of %d is too large: the device counts up to %d", grid.Offset[i], limit)
		}
	}
	return nil
}

func checkGroup(grid driver.Grid, d *driver.Device) error {
	items := 1
	for i, side := range grid.Group {
		if side < 1 {
			return fmt.Errorf("a work-group of %s has no work-items", formatSizes(grid.Group, grid.Dims))
		}
		items *= side
		if side > d.MaxGroupSides[i] || items > d.MaxGroup {
			return fmt.Errorf("a work-group of %s is too large: the device allows %d work-items, within %s",
				formatSizes(grid.Group, grid.Dims), d.MaxGroup, formatSizes(d.MaxGroupSides, 3))
		}
	}
	if !wholeGroups(grid) {
		return fmt.Errorf("a work-group of %s does not divide the range of %s", formatSizes(grid.Group, grid.Dims), formatSizes(grid.Range, grid.Dims))
	}
	return nil
}

func wholeGroups(grid driver.Grid) bool {
	return grid.Range[0]%grid.Group[0] == 0 && grid.Range[1]%grid.Group[1] == 0 && grid.Range[2]%grid.Group[2] == 0
}

// formatSizes prints sizes as 16x16.
func formatSizes(sizes [3]int, dims int) string {
	sides := make([]string, dims)
	for i := range sides {
		sides[i] = strconv.Itoa(sizes[i])
	}
	return strings.Join(sides, "x")
}

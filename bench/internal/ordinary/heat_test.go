package ordinary

import (
	"slices"
	"testing"
)

// The plate is large enough for expectPlate to shorten both its sides.
func TestExpectPlateAgreesWithSteppingTheWhole(t *testing.T) {
	const rows, columns = 2*reach + 2*period + 5, 2*reach + 3*period
	now := newPlate(rows, columns)
	for range rounds * heatSteps {
		old := slices.Clone(now)
		for y := 1; y < rows-1; y++ {
			for x := 1; x < columns-1; x++ {
				i := y*columns + x
				now[i] = (old[i-columns] + old[i+columns] + old[i-1] + old[i+1] + old[i]) * 0.2
			}
		}
	}
	if err := expectPlate(now, rows, columns); err != nil {
		t.Fatal(err)
	}
	middle := rows/2*columns + columns/2
	now[middle] = now[middle+1]
	if expectPlate(now, rows, columns) == nil {
		t.Error("a point with its neighbour's value passed")
	}
}

package runner

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/spec"
	"github.com/starling-go/starling/internal/memory/access"
	"github.com/starling-go/starling/internal/memory/coherence"
)

func commonLength(uses []coherence.Use) (int, error) {
	var first *access.Handle
	for _, use := range uses {
		switch h := use.Ref.Handle; {
		case use.Mode == access.Private:
		case first == nil:
			first = h
		case h.Len != first.Len:
			return 0, fmt.Errorf("its buffers %v and %v differ in length", first, h)
		}
	}
	if first == nil {
		return 0, errors.New("it has no buffer")
	}
	return first.Len, nil
}

func setRange(l *device.Launch, answers *spec.Launch) error {
	sizes, group := answers.Range, answers.Group
	l.Dims = len(sizes)
	l.Range = [3]int{1, 1, 1}
	l.Group = [3]int{}
	l.Offset = [3]int{}
	l.Cluster = [3]int{}
	l.GridStride = answers.GridStride
	l.Cramped = ""
	switch {
	case len(sizes) > len(l.Range) || slices.Min(sizes) < 0:
		return fmt.Errorf("the range %v must be one to three sizes, none negative", sizes)
	case len(group) == 0:
		copy(l.Range[:], sizes)
	case len(group) != len(sizes) || slices.Min(group) < 1:
		return fmt.Errorf("the group %v must have a positive size for each dimension of the range %v", group, sizes)
	default:
		l.Group = [3]int{1, 1, 1}
		for i, size := range sizes {
			l.Group[i], l.Range[i] = group[i], size+(group[i]-size%group[i])%group[i]
		}
	}
	items := uint(1)
	for _, size := range l.Range {
		overflow, product := bits.Mul(items, uint(max(1, size)))
		items = product
		if size < 0 || overflow != 0 || items > math.MaxInt {
			return fmt.Errorf("the range %v has too many work-items to count", sizes)
		}
	}
	return setOffset(l, answers.Offset)
}

func setOffset(l *device.Launch, offset []int) error {
	if len(offset) != 0 && len(offset) != l.Dims {
		return fmt.Errorf("the offset %v must have an index for each dimension of the range %v", offset, l.Range[:l.Dims])
	}
	for i, first := range offset {
		l.Offset[i] = first
		if first < 0 || first > math.MaxInt-l.Range[i] {
			return fmt.Errorf("the offset %v is negative or too large", offset)
		}
	}
	return nil
}

// maxCluster is far more groups than any device has in a cluster, and keeps products small.
const maxCluster = 1 << 10

// setGrid passes on a hook's clusters, rounds the default range up to them, and notes how far that goes past the data.
func (a *arguments) setGrid(answers *spec.Launch, byDefault bool) error {
	l := &a.launch
	clustered, hasClusters := a.kernel.compiled.(device.Clustered)
	switch sizes := answers.Cluster; {
	case len(sizes) == 0:
	case !hasClusters:
		return errors.New("only a CUDA launch has clusters")
	case len(sizes) != l.Dims || slices.Min(sizes) < 1 || slices.Max(sizes) > maxCluster:
		return fmt.Errorf("the cluster %v must have a small, positive number of groups for each dimension of the range %v", sizes, answers.Range)
	default:
		l.Cluster = [3]int{1, 1, 1}
		copy(l.Cluster[:], sizes)
	}
	a.overrun = overrun{}
	if !byDefault {
		return nil
	}
	step := max(1, l.Group[0])
	if hasClusters && l.Group[0] > 0 && l.Group[0] <= maxPadding { // a larger group is refused for its padding
		step *= max(1, cmp.Or(l.Cluster, clustered.Cluster())[0])
		l.Range[0] += (step - l.Range[0]%step) % step
	}
	if step > 1 || l.Offset[0] > 0 {
		a.overrun = overrun{known: true, groupSize: step, offset: l.Offset[0]}
	}
	return nil
}

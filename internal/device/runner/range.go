package runner

import (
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

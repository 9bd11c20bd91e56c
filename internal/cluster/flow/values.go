package flow

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe" // arguments are untyped below the public API
)

// values digests the scalars, Fill values and labels of a group's tasks since its last Wait.
//
// Ranks need not agree on those, since only the rank that runs a task uses them, and it may be the only one
// that knows them. But ranks that have the same ones in different orders, as after ranging over a map,
// disagree about which task is which, even though nothing else tells those tasks apart.
type values struct {
	// ordered depends on the tasks' order, and unordered does not.
	ordered, unordered digest
}

// valuesSize is the length of what values.encode returns.
const valuesSize = 16

func (v *values) add(step *task, data []*datum, rank int) {
	var sum digest
	sum.add(rank) // or ranks that each passed a value to their own tasks, and 0 to the others', would seem to have swapped them
	sum.addText(step.Name())
	sum.addText(step.Label)
	signature, args := step.Signature(), step.Args
	for i := range signature.Fields {
		if field := &signature.Fields[i]; field.Mode == 0 {
			sum.addValue(reflect.NewAt(field.Type, unsafe.Add(args, field.Offset)).Elem())
		}
	}
	if value := step.FillValue(); value != nil && data[0] != nil {
		sum.addElement(data[0].handle, value)
	}
	v.ordered.add(int(sum))
	v.unordered += sum
}

func (v values) encode() string {
	return string(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(v.unordered)), uint64(v.ordered)))
}

// checkOrder compares the encoded values with which each rank's report starts.
func checkOrder(reports []string) error {
	first := map[string]int{}
	for rank, report := range reports {
		unordered := report[:valuesSize/2]
		other, found := first[unordered]
		switch {
		case !found:
			first[unordered] = rank
		case reports[other][:valuesSize] != report[:valuesSize]:
			return fmt.Errorf("ranks %d and %d submitted the same scalars, Fill values and labels in different orders: submit in one order, and not in that of a map", other, rank)
		}
	}
	return nil
}

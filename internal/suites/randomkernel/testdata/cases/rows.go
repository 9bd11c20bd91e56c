package main

import (
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/suites/randomkernel/trial"
	"github.com/starling-go/starling/par"
)

type rowsArgs struct {
	Keys         data.In[uint8]
	Fixed, ByKey data.InOut[int32]
	Cube         data.InOut[int64]
}

func init() {
	trial.Add("totalsInRows", totalsInRows, totalsInRowsKernel, func(d *trial.Draw) rowsArgs {
		// The keys are enough for several cores, which then have totals of their own.
		keys := trial.Data[uint8](d, "Keys", 1000*d.Shape(1, 1)[0]%400_001)
		return rowsArgs{
			keys.In(), trial.Data[int32](d, "Fixed", 3, 5).InOut(), trial.Data[int32](d, "ByKey", 4, 7).InOut(),
			trial.Data[int64](d, "Cube", 2, 3, 4).InOut(),
		}
	})
}

//starling:kernel
func totalsInRows(r par.Range, a rowsArgs) {
	keys := a.Keys.Slice()
	for i := range r.Each(len(keys)) {
		key := int(keys[i])
		if key > 3 {
			last := a.Fixed.Size(0) - 1 // the same in every turn, but not found before the loop
			par.Add(&a.Fixed.Row(last)[key%5], 1)
		}
		at := key % 4
		row := a.ByKey.Row(at)
		at = 0 // which must not move the row
		for k := range row {
			par.Add(&row[k], int32(k+at))
		}
		par.Max(&a.Cube.Row(key%2, key%3)[key%4], int64(i))
	}
}

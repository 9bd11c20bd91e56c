package tally

import (
	"fmt"
	"runtime"
	"testing"
)

func TestManyNamesCostLinearly(t *testing.T) {
	const names = 5000
	var before, after runtime.MemStats
	book := Book{Parent: new(Book)}
	runtime.ReadMemStats(&before)
	for i := range 2 * names {
		book.Tasks(fmt.Sprintf("%04d", i*7%names), "cpu").Ran(1, 0, 0)
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / names; each > 2000 {
		t.Errorf("each name allocated %d bytes", each)
	}
	rows := book.Parent.Snapshot().Tasks
	if len(rows) != names {
		t.Fatalf("there are %d rows", len(rows))
	}
	for i, row := range rows {
		if row.Codelet != fmt.Sprintf("%04d", i) || row.Count != 2 {
			t.Fatalf("row %d is %+v", i, row)
		}
	}
}

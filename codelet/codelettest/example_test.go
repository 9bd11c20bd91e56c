package codelettest_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/codelet/codelettest"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/worker/cpu"
)

// printer stands in for a test's *testing.T, which an example does not have.
type printer struct{ testing.TB }

func (printer) Helper()                  {}
func (printer) Context() context.Context { return context.Background() }
func (printer) Error(args ...any)        { fmt.Println(args...) }

func ExampleCompare() {
	type args struct{ X data.InOut[int32] }
	halve := func(half func(int32) int32) codelet.Impl[args] {
		return cpu.Func(func(_ context.Context, a args) error {
			for i, x := range a.X.Slice() {
				a.X.Slice()[i] = half(x)
			}
			return nil
		})
	}
	c := codelet.New("halve", halve(func(x int32) int32 { return x / 2 }), halve(func(x int32) int32 { return x >> 1 }))

	codelettest.Compare(printer{}, c, args{data.Wrap([]int32{4, 3, -3}).InOut()}, codelettest.Tolerance{})
	// Output: codelet "halve": the CPU function #2: X[2] is -2, but the CPU function #1 gives -1: 1 of its 3 elements differ
}

package ordinary

import (
	"fmt"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
)

type turnArgs struct {
	Turns uint32
	Count data.InOut[uint32]
	Stop  data.Out[uint32]
}

var turn = kernel[turnArgs]("turn", `KERNEL turn(unsigned turns, GLOBAL unsigned *count, GLOBAL unsigned *stop) {
	*stop = ++*count % turns == 0;
}`, nil)

// loop repeats one tiny kernel until that says to stop, which is well before the limit.
func loop(t *trial, n []int) {
	turns := n[0]
	count, stop := data.CloneValue(uint32(0)), data.CloneValue(uint32(0))
	body, err := runtime.Record(func(g *runtime.Group) {
		runtime.Submit(g, turn, turnArgs{uint32(turns), count.InOut(), stop.Out()}, t.on)
	})
	t.check(err)
	t.timed(turns, func(g *runtime.Group) {
		made, err := runtime.ReplayUntil(g, body, stop, 2*turns)
		t.check(err)
		if made != turns {
			t.check(fmt.Errorf("the loop made %d turns, not %d", made, turns))
		}
	})
	if got := take(t, count)[0]; int(got) != rounds*turns {
		t.check(fmt.Errorf("the kernel ran %d times, not %d", got, rounds*turns))
	}
}

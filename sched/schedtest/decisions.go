package schedtest

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/starling-go/starling/sched"
)

func checkDecisions(_ context.Context, policy sched.Policy) error {
	var callers errgroup.Group
	for seed := range uint64(4) {
		callers.Go(func() error {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 2000 {
				if err := checkDecision(policy, randomTask(random)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return callers.Wait()
}

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// randomTask may lack the CPU, or have nothing else.
func randomTask(random *rand.Rand) sched.Task {
	span := func() time.Duration {
		return pick(random, 0, 1, time.Microsecond, time.Millisecond, time.Second, 24*time.Hour)
	}
	t := sched.Task{
		Codelet: pick(random, "gemm", "read"), Label: pick(random, "", "tile 3"),
		Priority: pick(random, 0, 0, 1, -1, math.MaxInt, math.MinInt),
	}
	for len(t.Places) == 0 {
		for _, device := range []string{"cpu", "opencl0", "cuda0", "cuda1"} {
			if random.IntN(2) == 0 {
				t.Places = append(t.Places, sched.Place{Device: device, Wait: span(), Copy: span(), Run: span(), Known: random.IntN(3) > 0})
			}
		}
	}
	return t
}

func checkDecision(policy sched.Policy, t sched.Task) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("it panicked on %+v: %v", t, value)
		}
	}()
	lent := t
	lent.Places = slices.Clone(t.Places)
	switch d := policy.Place(&lent); {
	case !reflect.DeepEqual(lent, t):
		return fmt.Errorf("it changed the task from %+v to %+v", t, lent)
	case d.Place != sched.Anywhere && (d.Place < 0 || d.Place >= len(t.Places)):
		return fmt.Errorf("it chose place %d for %+v", d.Place, t)
	}
	return nil
}

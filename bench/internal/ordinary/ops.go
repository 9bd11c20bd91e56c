package ordinary

import (
	"fmt"
	"slices"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/ops"
	"github.com/starling-go/starling/runtime"
)

// The programs ops-NAME call package ops, and the peers ops_cub.cu and ops_cublas.cu have them under the same names.
// The programs plain-NAME time the loops that the results are checked against.
func init() {
	const repeated = "LENGTH:CALLS"
	programs["ops-sum"] = definition{repeated, opsSum}
	programs["ops-histogram"] = definition{repeated, opsHistogram}
	programs["ops-scan"] = definition{repeated, opsScan}
	programs["ops-filter"] = definition{repeated, opsFilter}
	programs["ops-sort"] = definition{"LENGTH", opsSort}
	programs["ops-product"] = definition{"SIDE:CALLS", opsProduct}
	programs["plain-sum"] = definition{repeated, timeLoop(key, plainSum)}
	programs["plain-histogram"] = definition{repeated, timeLoop(binned, plainHistogram)}
	programs["plain-scan"] = definition{repeated, timeLoop(key, plainScan)}
	programs["plain-filter"] = definition{repeated, timeLoop(key, plainFilter)}
	programs["plain-sort"] = definition{"LENGTH", plainSort}
}

const (
	binCount = 256
	binWidth = 1000
	// middleKey is above half of the keys.
	middleKey = 1 << 31
)

// scramble mixes the bits of a number, as the peers' does.
func scramble(n uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	n = (n + 1) * odd
	n = (n ^ n>>32) * odd
	return n ^ n>>32
}

func key(i int) uint32 { return uint32(scramble(uint64(i))) }

// binned is a key that falls in one of the bins.
func binned(i int) uint32 { return key(i) % (binCount * binWidth) }

// A plainLoop returns an operation's result in the start of room, which has space for the bins or for all of x.
type plainLoop func(room, x []uint32) []uint32

func roomFor(x []uint32) []uint32 { return make([]uint32, max(len(x), binCount)) }

func plainSum(room, x []uint32) []uint32 {
	var sum uint32
	for _, element := range x {
		sum += element
	}
	return append(room[:0], sum)
}

func plainHistogram(room, x []uint32) []uint32 {
	bins := room[:binCount]
	clear(bins)
	for _, element := range x {
		if bin := element / binWidth; bin < binCount {
			bins[bin]++
		}
	}
	return bins
}

func plainScan(room, x []uint32) []uint32 {
	var sum uint32
	sums := room[:len(x)]
	for i, element := range x {
		sums[i] = sum
		sum += element
	}
	return sums
}

func plainFilter(room, x []uint32) []uint32 {
	kept := room[:0]
	for _, element := range x {
		if element < middleKey {
			kept = append(kept, element)
		}
	}
	return kept
}

func timeLoop(element func(int) uint32, loop plainLoop) func(*trial, []int) {
	return func(t *trial, n []int) {
		x := tabulate(n[0], element)
		room := roomFor(x)
		t.timedCalls(n[1], func(*runtime.Group) { loop(room, x) })
	}
}

// timedCalls times rounds of so many calls.
func (t *trial) timedCalls(calls int, call func(*runtime.Group)) {
	t.timed(calls, func(g *runtime.Group) {
		for range calls {
			call(g)
		}
	})
}

func expectLoop[T uint32 | int](t *trial, got []T, loop plainLoop, x []uint32) {
	want := loop(roomFor(x), x)
	if len(got) != len(want) {
		t.check(fmt.Errorf("there are %d elements, not %d", len(got), len(want)))
		return
	}
	for i := range want {
		if got[i] != T(want[i]) {
			t.check(fmt.Errorf("element %d is %d, not %d", i, got[i], want[i]))
			return
		}
	}
}

func opsSum(t *trial, n []int) {
	keys := tabulate(n[0], key)
	x, sum := data.Clone(keys), data.New[uint32](1)
	t.timedCalls(n[1], func(g *runtime.Group) { ops.Sum(g, sum, x, t.on) })
	expectLoop(t, take(t, sum), plainSum, keys)
	free(t, x)
}

func opsHistogram(t *trial, n []int) {
	keys := tabulate(n[0], binned)
	x, bins := data.Clone(keys), data.New[int](binCount)
	t.timedCalls(n[1], func(g *runtime.Group) { ops.Histogram(g, bins, x, 0, binWidth, t.on) })
	expectLoop(t, take(t, bins), plainHistogram, keys)
	free(t, x)
}

func opsScan(t *trial, n []int) {
	keys := tabulate(n[0], key)
	x, sums := data.Clone(keys), data.New[uint32](len(keys))
	t.timedCalls(n[1], func(g *runtime.Group) { ops.Scan(g, sums, x, t.on) })
	expectLoop(t, take(t, sums), plainScan, keys)
	free(t, x)
}

func opsFilter(t *trial, n []int) {
	keys := tabulate(n[0], key)
	x, kept := data.Clone(keys), data.New[uint32](len(keys))
	count := data.New[int](1)
	t.timedCalls(n[1], func(g *runtime.Group) { ops.Filter(g, kept, count, x, ops.Less, middleKey, t.on) })
	passed := take(t, count)[0]
	if passed < 0 || passed > len(keys) {
		t.check(fmt.Errorf("%d of %d elements passed", passed, len(keys)))
		return
	}
	expectLoop(t, take(t, kept)[:passed], plainFilter, keys)
	free(t, x)
}

// opsSort puts the keys back in their first order before each round, and does not time that.
func opsSort(t *trial, n []int) {
	keys := tabulate(n[0], key)
	unsorted, x := data.Clone(keys), data.Clone(keys)
	for round := range rounds {
		took := t.once(func(g *runtime.Group) { ops.Sort(g, x, t.on) })
		if round >= warmRounds {
			t.samples = append(t.samples, took)
		}
		if round < rounds-1 {
			t.once(func(g *runtime.Group) { runtime.Copy(g, x, unsorted, t.on) })
		}
	}
	t.check(expectSorted(take(t, x), keys))
	free(t, unsorted)
}

// plainSort has fewer rounds, because each takes seconds and there is nothing to warm up.
func plainSort(t *trial, n []int) {
	const samples = 3
	keys, x := tabulate(n[0], key), make([]uint32, n[0])
	for range samples {
		copy(x, keys)
		began := time.Now()
		slices.Sort(x)
		t.samples = append(t.samples, float64(time.Since(began))/1e3)
	}
}

// expectSorted compares sums of scrambled keys, which no order changes, because sorting them again would take most of the run.
func expectSorted(got, keys []uint32) error {
	var difference uint64
	for i := range keys {
		difference += scramble(uint64(got[i])) - scramble(uint64(keys[i]))
	}
	if difference != 0 || !slices.IsSorted(got) {
		return fmt.Errorf("the result is not the %d keys in ascending order", len(keys))
	}
	return nil
}

func opsProduct(t *trial, n []int) {
	checkedProduct(t, n[0], func(product, a, b data.Handle[float32]) {
		t.timedCalls(n[1], func(g *runtime.Group) { ops.MatMul(g, product, a, b, t.on) })
	})
}

package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device/runner"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// useCopiers holds for the devices that open until the test ends, so the test must not be parallel.
func useCopiers(tb testing.TB, sizes runner.CopierSizes) {
	usual := runner.Copiers
	tb.Cleanup(func() { runner.Copiers = usual })
	runner.Copiers = sizes
}

// tinyCopiers cut small data into many pieces, which end inside elements.
var tinyCopiers = runner.CopierSizes{Piece: 1001, Depth: 3, Shared: 500}

func stallSometimes(fakedevice.Op, int) error {
	if rand.IntN(500) == 0 {
		time.Sleep(100 * time.Microsecond)
	}
	return nil
}

func TestRandomProgramsInTinyPieces(t *testing.T) {
	useCopiers(t, tinyCopiers)
	r, _ := fakeRig(t, stallSometimes, roomy, roomy)
	runPrograms(t, r, slices.Repeat(largeShapes[:3], 3))
}

func TestEachPieceOfACopyMayFail(t *testing.T) {
	useCopiers(t, tinyCopiers)
	const n, pieces = 1500, 6
	for _, op := range []fakedevice.Op{fakedevice.Upload, fakedevice.Download} {
		for piece := range int64(pieces) {
			t.Run(fmt.Sprint(op, " ", piece), func(t *testing.T) {
				r, _ := fakeRig(t, failNth(op, piece+1, new(atomic.Bool)), roomy)
				g, got := r.rt.Group(t.Context()), counting(1, n)
				r.triple(g, data.Wrap(counting(1, n)), "cuda0")
				failWith(t, g.Wait(), errBroken)
				r.triple(g, data.Wrap(got), "cuda0")
				succeed(t, g.Wait())
				same(t, "the next result", got, tripled(counting(1, n)))
			})
		}
	}
}

func TestALaneMakesDoWithTheStagingMemoryThatItGets(t *testing.T) {
	useCopiers(t, tinyCopiers)
	var blocks atomic.Int64 // that the driver would still give
	r, _ := fakeRig(t, func(op fakedevice.Op, _ int) error {
		if op == fakedevice.Stage && blocks.Add(-1) < 0 {
			return errBroken
		}
		return nil
	}, roomy)
	g, x, got := r.rt.Group(t.Context()), data.Clone(counting(1, 5000)), make([]uint32, 5000)
	r.triple(g, data.Wrap(got), "cuda0")
	failWith(t, g.Wait(), errBroken)

	blocks.Store(1)
	r.triple(g, x, "cuda0")
	succeed(t, g.Wait())
	blocks.Store(1)
	succeed(t, runtime.Read(g, x, got))
	same(t, "the result", got, tripled(counting(1, 5000)))
}

// leaveAllToCopiers keeps the launcher from making small copies itself.
func leaveAllToCopiers(t *testing.T) {
	sizes := runner.Copiers
	sizes.Small = 0
	useCopiers(t, sizes)
}

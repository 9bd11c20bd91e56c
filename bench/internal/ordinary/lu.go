package ordinary

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/runtime"
	"github.com/starling-go/starling/trace"
)

type panelArgs struct {
	Panel  data.InOut[float64]
	Pivots data.Out[int32]
}

// factorPanel factors a tall view with partial pivoting, in one group.
var factorPanel = kernel("factor", `KERNEL factor(GLOBAL double *a, GLOBAL int *pivots, int h, int w) {
	SHARED int best[128];
	int me = ID_X;
	for (int k = 0; k < w; k++) {
		best[me] = k;
		for (int i = k + me; i < h; i += 128) if (fabs(a[i * w + k]) > fabs(a[best[me] * w + k])) best[me] = i;
		BARRIER;
		if (me == 0) {
			int p = k;
			for (int i = 0; i < 128; i++) if (fabs(a[best[i] * w + k]) > fabs(a[p * w + k])) p = best[i];
			for (int j = 0; j < w; j++) { double v = a[k * w + j]; a[k * w + j] = a[p * w + j]; a[p * w + j] = v; }
			pivots[k] = p;
		}
		BARRIER;
		for (int i = k + 1 + me; i < h; i += 128) {
			double by = a[i * w + k] /= a[k * w + k];
			for (int j = k + 1; j < w; j++) a[i * w + j] -= by * a[k * w + j];
		}
		BARRIER;
	}
}`, func(a panelArgs, l *codelet.Launch) {
	l.Range(128)
	l.GroupSize(128)
	l.Args(a.Panel, a.Pivots, int32(a.Panel.Size(0)), int32(a.Panel.Size(1)))
})

type solveArgs struct {
	Diagonal data.In[float64]
	Pivots   data.In[int32]
	Panel    data.InOut[float64]
}

// swapAndSolve swaps the rows of a tall view to the right of the factored one, and solves for its top tile.
var swapAndSolve = kernel("solve", `KERNEL solve(GLOBAL const double *l, GLOBAL const int *pivots, GLOBAL double *a, int w) {
	int j = ID_X;
	for (int k = 0; k < w; k++) { double v = a[k * w + j]; a[k * w + j] = a[pivots[k] * w + j]; a[pivots[k] * w + j] = v; }
	for (int i = 1; i < w; i++) for (int k = 0; k < i; k++) a[i * w + j] -= l[i * w + k] * a[k * w + j];
}`, func(a solveArgs, l *codelet.Launch) {
	l.Range(a.Panel.Size(1))
	l.Args(a.Diagonal, a.Pivots, a.Panel, int32(a.Panel.Size(1)))
})

type updateArgs struct {
	L, U data.In[float64]
	Tile data.InOut[float64]
}

var updateTile = kernel("update", `KERNEL update(GLOBAL const double *l, GLOBAL const double *u, GLOBAL double *a, int w) {
	int j = ID_X, i = ID_Y;
	double sum = 0;
	for (int k = 0; k < w; k++) sum += l[i * w + k] * u[k * w + j];
	a[i * w + j] -= sum;
}`, func(a updateArgs, l *codelet.Launch) {
	l.Range(a.Tile.Size(1), a.Tile.Size(0))
	l.Args(a.L, a.U, a.Tile, int32(a.Tile.Size(1)))
})

// luMemory factors a matrix whose panels are tall views and whose updates are on square tiles, so that its views overlap.
// It has a runtime of its own, whose trace gives the most memory that the device held.
func luMemory(t *trial, numbers []int) {
	dir, err := os.MkdirTemp("", "starling-lu")
	if err != nil {
		t.check(err)
		return
	}
	defer func() { _ = os.RemoveAll(dir) }() // a scratch file that stays behind harms nothing
	file := filepath.Join(dir, "trace.json")
	t.rt, err = runtime.New(runtime.Config{Trace: trace.Options{File: file}})
	if err != nil {
		t.check(err)
		return
	}
	n := numbers[0] * numbers[1]
	t.factorAndSolve(n, numbers[1])
	t.check(t.rt.Close())
	peak, err := peakMemory(file)
	t.check(err)
	t.samples = []float64{peak / float64(8*n*n)}
}

// factorAndSolve checks the factors with a system whose solution is all ones.
func (t *trial) factorAndSolve(n, tile int) {
	random := rand.New(rand.NewPCG(1, 2))
	a, b := make([]float64, n*n), make([]float64, n)
	for i := range a {
		a[i] = random.Float64() - 0.5
		b[i/n] += a[i]
	}
	pivots := make([]int32, n)
	t.once(func(g *runtime.Group) { t.factor(g, data.Wrap(a, data.Shape(n, n)), data.Wrap(pivots), tile) })
	if t.err != nil {
		return
	}
	solve(a, pivots, tile, b)
	for i, x := range b {
		if !(math.Abs(x-1) < 1e-6) {
			t.check(fmt.Errorf("element %d of the solution is %v, not 1", i, x))
		}
	}
}

func (t *trial) factor(g *runtime.Group, a data.Handle[float64], allPivots data.Handle[int32], tile int) {
	tiles, pivots := a.Tiles(tile, tile), allPivots.Tiles(tile)
	panel := func(k, j int) data.InOut[float64] {
		return a.Part(data.Span{From: k * tile, To: a.Size(0)}, data.Span{From: j * tile, To: (j + 1) * tile}).InOut()
	}
	count := tiles.Count(0)
	for k := range count {
		runtime.Submit(g, factorPanel, panelArgs{panel(k, k), pivots.At(k).Out()}, t.on)
		for j := k + 1; j < count; j++ {
			runtime.Submit(g, swapAndSolve, solveArgs{tiles.At(k, k).In(), pivots.At(k).In(), panel(k, j)}, t.on)
			for i := k + 1; i < count; i++ {
				runtime.Submit(g, updateTile, updateArgs{tiles.At(i, k).In(), tiles.At(k, j).In(), tiles.At(i, j).InOut()}, t.on)
			}
		}
	}
}

// solve replaces b with the solution. A panel's swaps were not applied to the panels on its left, so b takes them panel by panel.
func solve(lu []float64, pivots []int32, tile int, b []float64) {
	n := len(b)
	for first := 0; first < n; first += tile {
		for k := first; k < first+tile; k++ {
			p := first + int(pivots[k])
			b[k], b[p] = b[p], b[k]
		}
		for i := first + 1; i < n; i++ {
			for k := first; k < min(i, first+tile); k++ {
				b[i] -= lu[i*n+k] * b[k]
			}
		}
	}
	for i := n - 1; i >= 0; i-- {
		for k := i + 1; k < n; k++ {
			b[i] -= lu[i*n+k] * b[k]
		}
		b[i] /= lu[i*n+i]
	}
}

// peakMemory returns the greatest value of a trace's memory counters, in bytes. A trace has one event on each line.
func peakMemory(file string) (peak float64, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(text)) {
		if !strings.Contains(line, `"ph":"C"`) && !strings.Contains(line, `"starling_end"`) {
			continue
		}
		var event struct {
			Name string
			Args struct{ Bytes, Dropped float64 }
		}
		if err := json.NewDecoder(strings.NewReader(line)).Decode(&event); err != nil {
			return 0, fmt.Errorf("reading the trace: %w", err)
		}
		if event.Args.Dropped > 0 {
			return 0, errors.New("the trace dropped events, and may lack the peak: use fewer tiles")
		}
		if strings.HasSuffix(event.Name, " memory") {
			peak = max(peak, event.Args.Bytes)
		}
	}
	if peak == 0 {
		return 0, errors.New("the trace shows no device memory")
	}
	return peak, nil
}

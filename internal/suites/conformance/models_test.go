package conformance

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/data"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/diskcache"
	"github.com/starling-go/starling/internal/scheduling/cost"
	"github.com/starling-go/starling/internal/suites/fakedevice"
	"github.com/starling-go/starling/runtime"
)

// duo is two fake devices whose kernels report the times that a test gives.
type duo struct {
	*testing.T
	driver *fakedevice.Driver
	fill   *codelet.Codelet[fillArgs]
	dir    string
	rt     *runtime.Runtime
	// gate holds back kernels while it is locked.
	gate sync.RWMutex
}

func newDuo(t *testing.T, second device.Info, took func(device int) time.Duration) *duo {
	p := &duo{T: t, driver: fakedevice.New("cuda", roomy, second), dir: t.TempDir()}
	p.driver.Took = func(device int) time.Duration {
		p.gate.RLock()
		defer p.gate.RUnlock()
		return took(device)
	}
	p.fill = codelet.New("fill", fakeFill(p.driver))
	p.restart()
	return p
}

func (p *duo) restart() {
	if p.rt != nil {
		succeed(p.T, p.rt.Close())
	}
	p.rt = start(p.T, runtime.Config{CacheDir: p.dir})
	succeed(p.T, p.rt.Prepare(p.Context(), p.fill))
}

// serial runs tasks one at a time, and returns how many the first device got.
func (p *duo) serial(tasks int, options ...runtime.Option) int64 {
	g := p.rt.Group(p.Context())
	for range tasks {
		runtime.Submit(g, p.fill, fillArgs{1, data.Temp[uint32](64).Out()}, options...)
		succeed(p.T, g.Wait())
	}
	return tasksOn(g.Stats(), "cuda0")
}

// burst submits 40 tasks before any ends, and returns how many the first device got.
func (p *duo) burst() int64 {
	g := p.rt.Group(p.Context())
	p.gate.Lock()
	for range 40 {
		runtime.Submit(g, p.fill, fillArgs{1, data.Temp[uint32](64).Out()})
	}
	p.gate.Unlock()
	succeed(p.T, g.Wait())
	return tasksOn(g.Stats(), "cuda0")
}

func (p *duo) expect(when string, got, want int64) {
	p.Helper()
	if got != want {
		p.Errorf("%s, cuda0 got %d tasks, want %d", when, got, want)
	}
}

// poisoned makes the first device's first runs slower than the millisecond of all others.
func poisoned(runs int32, factor time.Duration) func(int) time.Duration {
	var count atomic.Int32
	return func(device int) time.Duration {
		if device == 0 && count.Add(1) <= runs {
			return factor * time.Millisecond
		}
		return time.Millisecond
	}
}

func otherModel() device.Info {
	info := roomy
	info.Model = "other"
	return info
}

func TestAPoisonedModelRecovers(t *testing.T) {
	p := newDuo(t, roomy, poisoned(3, 500))
	p.expect("in its trials", p.serial(10), 2)
	p.expect("while poisoned", p.burst(), 0)
	p.serial(200)
	p.expect("after its retrials", p.burst(), 20)
	p.restart()
	p.expect("after a restart", p.burst(), 20)
}

func TestARestartDoesNotKeepThePoison(t *testing.T) {
	p := newDuo(t, roomy, poisoned(3, 500))
	p.expect("in its trials", p.serial(10), 2)
	p.restart()
	p.expect("after a restart", p.burst(), 20)
}

func TestShortRunsAddUpToARetrial(t *testing.T) {
	p := newDuo(t, otherModel(), poisoned(2, 3))
	p.expect("in its trials", p.serial(4), 2)
	for range 3 {
		p.restart()
		p.expect("with a saved model", p.serial(60), 0)
	}
	p.restart()
	p.serial(60)
	p.expect("after its retrial", p.burst(), 20)
}

func TestRetrialsOfASlowDeviceStayCheap(t *testing.T) {
	p := newDuo(t, otherModel(), poisoned(math.MaxInt32, 4))
	p.expect("with two trials and a retrial for each 256 ms", p.serial(600), 4)
}

func TestAHintSeedsANewCodelet(t *testing.T) {
	p := newDuo(t, otherModel(), poisoned(math.MaxInt32, 100))
	p.expect("in its trials", p.serial(10, runtime.Flops(1e9)), 2)
	p.fill = codelet.New("another", fakeFill(p.driver))
	p.restart()
	p.expect("with a hint", p.serial(10, runtime.Flops(2e9)), 0)
	p.expect("with a hint that means nothing", p.serial(10, runtime.Flops(math.NaN())), 2)
}

func TestAChangedKernelIsTriedAfresh(t *testing.T) {
	p := newDuo(t, otherModel(), poisoned(math.MaxInt32, 100))
	p.expect("in its trials", p.serial(10), 2)
	p.fill = codelet.New("fill", fakeFill(p.driver))
	p.restart()
	p.expect("with another source", p.serial(10), 2)
}

func TestAnUnusableFileOfModelsIsOnlyAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		spoil       func(path string) error
		read, saved bool
	}{
		"sound":    {func(string) error { return nil }, true, true},
		"damaged":  {func(path string) error { return os.WriteFile(path, []byte("{\x00"), 0o600) }, false, true},
		"newer":    {func(path string) error { return os.WriteFile(path, []byte(`{"version":99}`), 0o600) }, false, false},
		"a folder": {func(path string) error { return os.Mkdir(path, 0o700) }, false, false},
		"no lock":  {func(path string) error { return os.Mkdir(path+".lock", 0o700) }, true, false},
	} {
		p := newDuo(t, otherModel(), poisoned(math.MaxInt32, 100))
		path := filepath.Join(p.dir, "models.json")
		succeed(t, c.spoil(path))
		p.restart()
		p.expect(name, p.serial(10), 2)
		succeed(t, p.rt.Close())
		warnings := fmt.Sprint(p.rt.Stats().Warnings)
		same(t, name+": whether it was read and saved, by "+warnings,
			[]bool{!strings.Contains(warnings, path+" cannot be read"), !strings.Contains(warnings, path+" cannot be saved")}, []bool{c.read, c.saved})
	}
}

func TestAProgramWithNoChoiceSavesNoModels(t *testing.T) {
	dir := t.TempDir()
	rt := start(t, runtime.Config{CacheDir: dir, Exclude: onlyCUDA})
	fillMany(t, rt, codelet.New("fill", hosted(fillArgs.run)), 64)
	fillMany(t, rt, codelet.New("fill", hosted(fillArgs.run), fakeFill(fakedevice.New("cuda", roomy))), 64)
	succeed(t, rt.Close())
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the folder has %v, %v", left, err)
	}
}

func TestCopiesTeachBothDirectionsOfALink(t *testing.T) {
	leaveAllToCopiers(t)
	const length = 1 << 10
	r, _ := fakeRig(t, nil, roomy)
	dir := t.TempDir()
	rt := r.restart(t, runtime.Config{CacheDir: dir}).rt
	succeed(t, rt.Prepare(t.Context(), r.fill))
	g, x := rt.Group(t.Context()), data.Temp[uint32](length)
	y := data.Temp[uint32](length)
	runtime.Submit(g, r.fill, fillArgs{1, x.Out()}, runtime.On("cpu"))
	runtime.Submit(g, r.fill, fillArgs{1, y.Out()}, runtime.On("cpu"))
	for _, on := range []string{"cuda", "cpu"} {
		runtime.Submit(g, r.update, updateArgs{1, x.In(), y.InOut()}, runtime.On(on))
	}
	succeed(t, g.Wait())
	succeed(t, rt.Close())
	records, err := cost.Beside(diskcache.New(dir, 0)).Read()
	succeed(t, err)
	for _, direction := range []string{cost.Upload, cost.Download} {
		if !slices.ContainsFunc(records, func(r cost.Record) bool {
			return r.Implementation == direction && r.Device == "cuda fake" && r.Classes[0].Samples[0].Size == 4*length
		}) {
			t.Errorf("no %s is in %v", direction, records)
		}
	}
}

package placement

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/scheduling/cost"
)

// archive ties models to their records in the file. It reads the file when the first is tied.
type archive struct {
	file *cost.File // nil for none
	warn func(string)

	mu sync.Mutex
	// saved is what a new model starts from, and news the part of it that the file lacks.
	saved, news map[cost.Key][]cost.Class
	models      map[*cost.Model]cost.Key
}

// recall restores the models that a choice between these candidates depends on.
func (pl *Placer) recall(candidates []candidate) {
	a := &pl.archive
	if a.file == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.saved == nil {
		a.saved, a.models = map[cost.Key][]cost.Class{}, map[*cost.Model]cost.Key{}
		a.news = map[cost.Key][]cost.Class{}
		records, err := a.file.Read()
		a.warnOf(err, "cannot be read, so they are learned again")
		for _, r := range records {
			a.saved[r.Key] = r.Classes
		}
	}
	for _, c := range candidates {
		name := c.codelet.Name
		impl := c.implementation()
		kind := c.kind()
		a.tie(c.byBytes, cost.Key{Codelet: name, Implementation: impl, Device: kind, Unit: cost.Bytes})
		a.tie(c.byFlops, cost.Key{Codelet: name, Implementation: impl, Device: kind, Unit: cost.Flops})
		a.tie(c.hinted, cost.Key{Implementation: cost.Hinted, Device: kind, Unit: cost.Flops})
		if d := c.Device; d != nil {
			a.tie(&d.Uploads.Model, cost.Key{Implementation: cost.Upload, Device: kind, Unit: cost.Bytes})
			a.tie(&d.Pulls.Model, cost.Key{Implementation: cost.Pull, Device: kind, Unit: cost.Bytes})
			a.tie(&d.Downloads.Model, cost.Key{Implementation: cost.Download, Device: kind, Unit: cost.Bytes})
		}
	}
}

func (a *archive) tie(m *cost.Model, key cost.Key) {
	if _, tied := a.models[m]; !tied {
		key.Codelet, key.Device = strings.ToValidUTF8(key.Codelet, "?"), strings.ToValidUTF8(key.Device, "?") // or JSON would change them
		a.models[m] = key
		m.Restore(a.saved[key])
	}
}

// retire keeps what some models have learned, for the file and for a codelet that is made again, and lets go of them.
func (a *archive) retire(models []*cost.Model) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.untie(models)
}

func (a *archive) untie(models []*cost.Model) {
	alike := map[cost.Key][]*cost.Model{}
	for _, m := range models {
		if key, tied := a.models[m]; tied {
			alike[key] = append(alike[key], m)
			delete(a.models, m)
		}
	}
	for key, models := range alike {
		if classes := cost.News(models...); len(classes) > 0 {
			a.saved[key], a.news[key] = cost.Extended(a.saved[key], classes), cost.Extended(a.news[key], classes)
		}
	}
}

func (a *archive) save() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.untie(slices.Collect(maps.Keys(a.models)))
	if len(a.news) > 0 {
		a.warnOf(a.file.Merge(a.news), "cannot be saved")
	}
}

func (a *archive) warnOf(err error, outcome string) {
	if err != nil {
		a.warn(fmt.Sprintf("the cost models in %s %s: %v", a.file.Path(), outcome, err))
	}
}

// implementation changes whenever a kernel's source or options do.
func (t *Target) implementation() string {
	if nth := slices.Index(t.codelet.Funcs, t.Func); nth == 0 {
		return device.CPU
	} else if nth > 0 {
		return fmt.Sprintf("%s#%d", device.CPU, nth+1)
	}
	digest := sha256.Sum256([]byte(t.impl.Source.Key()))
	return fmt.Sprintf("%s@%x", t.impl.Name, digest[:8])
}

// kind is equal for identical devices under one back end.
func (t *Target) kind() string {
	if t.Device == nil {
		return device.CPU + " " + cpuModel()
	}
	return t.impl.Backend.Name + " " + t.Device.Info.Model
}

// cpuModel tells apart the machines that share a home folder.
var cpuModel = sync.OnceValue(func() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if found := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); found != nil {
		return string(found[1])
	}
	return runtime.GOARCH
})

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

// modelStore restores cost models from the file of saved models, and saves what they learn. It reads the file on first use.
type modelStore struct {
	file *cost.File // nil for none
	warn func(string)

	mu sync.Mutex
	// saved is what a new model starts from, and unsaved is the part of it that the file lacks.
	saved, unsaved map[cost.Key][]cost.Class
	models         map[*cost.Model]cost.Key
}

// restoreModels restores the models that a choice between these candidates depends on.
func (pl *Placer) restoreModels(candidates []candidate) {
	s := &pl.modelStore
	if s.file == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.saved == nil {
		s.saved = map[cost.Key][]cost.Class{}
		s.models = map[*cost.Model]cost.Key{}
		s.unsaved = map[cost.Key][]cost.Class{}
		records, err := s.file.Read()
		s.warnOf(err, "cannot be read, so they are learned again")
		for _, r := range records {
			s.saved[r.Key] = r.Classes
		}
	}
	for _, c := range candidates {
		name := c.codelet.Name
		impl := c.implementation()
		kind := c.kind()
		s.attach(c.byBytes, cost.Key{Codelet: name, Implementation: impl, Device: kind, Unit: cost.Bytes})
		s.attach(c.byFlops, cost.Key{Codelet: name, Implementation: impl, Device: kind, Unit: cost.Flops})
		s.attach(c.hinted, cost.Key{Implementation: cost.Hinted, Device: kind, Unit: cost.Flops})
		if d := c.Device; d != nil {
			s.attach(&d.Uploads.Model, cost.Key{Implementation: cost.Upload, Device: kind, Unit: cost.Bytes})
			s.attach(&d.Pulls.Model, cost.Key{Implementation: cost.Pull, Device: kind, Unit: cost.Bytes})
			s.attach(&d.Downloads.Model, cost.Key{Implementation: cost.Download, Device: kind, Unit: cost.Bytes})
		}
	}
}

// attach restores a model from the record with a key, and remembers to save it there.
func (s *modelStore) attach(m *cost.Model, key cost.Key) {
	if _, attached := s.models[m]; !attached {
		key.Codelet, key.Device = strings.ToValidUTF8(key.Codelet, "?"), strings.ToValidUTF8(key.Device, "?") // or JSON would change them
		s.models[m] = key
		m.Restore(s.saved[key])
	}
}

// retire keeps what some models have learned, for the file and for a codelet that is made again, and lets go of them.
func (s *modelStore) retire(models []*cost.Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.detach(models)
}

// detach undoes attach, and keeps what the models have learned since. The caller holds mu.
func (s *modelStore) detach(models []*cost.Model) {
	alike := map[cost.Key][]*cost.Model{}
	for _, m := range models {
		if key, attached := s.models[m]; attached {
			alike[key] = append(alike[key], m)
			delete(s.models, m)
		}
	}
	for key, models := range alike {
		if classes := cost.News(models...); len(classes) > 0 {
			s.saved[key] = cost.Extended(s.saved[key], classes)
			s.unsaved[key] = cost.Extended(s.unsaved[key], classes)
		}
	}
}

func (s *modelStore) save() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.detach(slices.Collect(maps.Keys(s.models)))
	if len(s.unsaved) > 0 {
		s.warnOf(s.file.Merge(s.unsaved), "cannot be saved")
	}
}

func (s *modelStore) warnOf(err error, outcome string) {
	if err != nil {
		s.warn(fmt.Sprintf("the cost models in %s %s: %v", s.file.Path(), outcome, err))
	}
}

// implementation names the target's code in the saved models. The name changes whenever a kernel's source or options do.
func (t *Target) implementation() string {
	if nth := slices.Index(t.codelet.Funcs, t.Func); nth == 0 {
		return device.CPU
	} else if nth > 0 {
		return fmt.Sprintf("%s#%d", device.CPU, nth+1)
	}
	digest := sha256.Sum256([]byte(t.impl.Source.Key()))
	return fmt.Sprintf("%s@%x", t.impl.Name, digest[:8])
}

// kind names the target's device in the saved models. The name is equal for identical devices under one back end.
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

package cost

import (
	"slices"
	"time"
)

// Unit is what a model's sizes count.
type Unit string

// A task with a hint is sized in flops, and any other work in bytes.
const (
	Bytes Unit = "bytes"
	Flops Unit = "flops"
)

// The implementations of the models that belong to a device and to no codelet.
const (
	Upload   = "upload"
	Download = "download"
	// Pull is a copy straight from another device.
	Pull = "pull"
	// Hinted is the model of the rate that a device achieves over all codelets with a hint.
	Hinted = "hinted"
)

// Key identifies a model.
type Key struct {
	Codelet        string `json:"codelet"`
	Implementation string `json:"implementation"`
	// Device is the kind of device, which identical ones share.
	Device string `json:"device"`
	Unit   Unit   `json:"unit"`
}

// Record is a model in the form that is saved.
type Record struct {
	Key
	Updated time.Time `json:"updated"`
	Classes []Class   `json:"classes"`
}

// Class is what is known of sizes from 2^Log2 up to twice that.
type Class struct {
	Log2 int `json:"log2"`
	// Samples lists the most recent runs, the latest last.
	Samples []Sample      `json:"samples,omitempty"`
	Forgone time.Duration `json:"forgone_ns,omitempty"`
	// HostTimed says that the host took the samples, because the device's clock is wrong.
	HostTimed bool `json:"host_timed,omitempty"`
}

// Fastest returns the sample that estimates come from, if there are enough.
func (c Class) Fastest() (s Sample, known bool) {
	if len(c.Samples) < minSamples {
		return Sample{}, false
	}
	return slices.MinFunc(c.Samples, byPace), true
}

// maxForgone keeps a sum over many runs from overflowing.
const maxForgone = 1000 * maxDuration

func (c Class) invalid() bool {
	return c.Log2 < 0 || c.Log2 >= classCount || c.Forgone < 0 || c.Forgone > maxForgone || len(c.Samples) > maxSamples ||
		slices.ContainsFunc(c.Samples, func(s Sample) bool {
			return s.Size < 1 || classOf(s.Size) != c.Log2 || s.Took < 1 || s.Took > maxDuration
		})
}

// Restore adds classes that File.Read returned to the model, except where the model has samples already.
func (m *Model) Restore(saved []Class) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range saved {
		if c := &m.classes[s.Log2]; c.count == 0 && c.restored == 0 && (s.HostTimed || !m.hostTimed) {
			c.hostTimed = s.HostTimed
			for _, sample := range s.Samples {
				m.add(sample)
			}
			c.restored = s.Forgone
			c.forgone.Add(int64(s.Forgone))
		}
	}
}

// News returns what the models of identical devices have learned in this process, without what
// they restored. It keeps the fastest samples, so that one disturbed device spoils nothing.
func News(models ...*Model) (news []Class) {
	for at := range classCount {
		c := Class{Log2: at, Forgone: maxForgone}
		for _, m := range models {
			m.mu.Lock()
			own := &m.classes[at]
			for i := own.count - min(own.fresh, maxSamples); i < own.count; i++ {
				c.Samples = append(c.Samples, own.samples[i%maxSamples])
			}
			c.HostTimed = c.HostTimed || m.hostTimed && own.fresh > 0
			c.Forgone = min(c.Forgone, time.Duration(own.forgone.Load())-own.restored)
			m.mu.Unlock()
		}
		if len(c.Samples) > maxSamples {
			slices.SortFunc(c.Samples, byPace)
			c.Samples = c.Samples[:maxSamples]
		}
		if len(c.Samples) > 0 || c.Forgone > 0 {
			news = append(news, c)
		}
	}
	return news
}

// Extended returns a copy of classes with what News returned added.
func Extended(classes, news []Class) []Class {
	r := Record{Classes: slices.Clone(classes)}
	r.extend(news)
	return r.Classes
}

// extend adds what News returned to a record, as if those runs had come after those in the record.
func (r *Record) extend(news []Class) {
	for _, n := range news {
		at := slices.IndexFunc(r.Classes, func(c Class) bool { return c.Log2 == n.Log2 })
		if at < 0 {
			r.Classes = append(r.Classes, n)
			continue
		}
		c := &r.Classes[at]
		if len(n.Samples) > 0 {
			if n.HostTimed != c.HostTimed { // the samples of two clocks do not mix
				c.Samples = nil
				c.HostTimed = n.HostTimed
			}
			all := slices.Concat(c.Samples, n.Samples)
			c.Samples = all[max(0, len(all)-maxSamples):]
			c.Forgone = 0
		}
		c.Forgone = min(c.Forgone+n.Forgone, maxForgone)
	}
	slices.SortFunc(r.Classes, func(a, b Class) int { return a.Log2 - b.Log2 })
}

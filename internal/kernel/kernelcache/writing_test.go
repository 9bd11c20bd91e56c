package kernelcache

import (
	"testing"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/kernel/abi"
	"github.com/starling-go/starling/internal/kernel/diskcache"
)

// countingExaminer says that only the second parameter may be written.
type countingExaminer struct {
	device.Context
	asked int
}

func (*countingExaminer) Toolchain(device.Source) string { return "version 1" }

func (c *countingExaminer) Examine(_ device.Source, _ string, _ []abi.Param, index int) (abi.Writing, error) {
	c.asked++
	return []abi.Writing{abi.NeverWritten, abi.MayBeWritten}[index], nil
}

type keyedSource string

func (s keyedSource) Key() string { return string(s) }

func TestAParameterIsExaminedOnce(t *testing.T) {
	examiner, disk := new(countingExaminer), diskcache.New(t.TempDir(), 0)
	params := []abi.Param{{}, {}, {Writing: abi.NeverWritten}}
	for range 2 { // the second is a warm start
		cache := New("device", examiner, disk)
		for _, index := range []int{0, 1, 2, 1, 0} {
			got, err := cache.Writing(keyedSource("source"), "k", params, index)
			if err != nil || got == abi.WritingUnknown || (got == abi.MayBeWritten) != (index == 1) {
				t.Errorf("parameter %d gives %d, %v", index, got, err)
			}
		}
	}
	if examiner.asked != 2 {
		t.Errorf("the back end was asked %d times, want 2", examiner.asked)
	}
}

package runner

import (
	"slices"
	"testing"
	"time"
)

// capturesAfterARest returns the lengths of the captures that are cut short for a device that has been idle, when a turn of kernels repeats.
// With keepsUp, the device has run each capture by the time that the next is opened.
func capturesAfterARest(turn []time.Duration, keepsUp bool) (lengths []int) {
	s := &streams{streak: minStreak, capture: capture{ahead: minStreak}}
	for i := 0; s.capture.jobs < minCapture-1 && i < 1000; i++ {
		job := &Job{Brief: true, Run: turn[i%len(turn)]}
		s.streak++
		s.capture.jobs++
		s.branches.serial += job.Run
		if !s.keepsDeviceWaiting(job) {
			continue
		}
		lengths = append(lengths, s.capture.jobs)
		s.capture = capture{ahead: s.streak}
		s.branches.reset()
		if keepsUp {
			s.capture.ahead = 0
		}
	}
	return lengths
}

func TestCapturesAfterARestStartShort(t *testing.T) {
	const us = time.Microsecond
	for _, c := range []struct {
		name    string
		turn    []time.Duration
		keepsUp bool
		want    []int
	}{
		{"brief kernels", []time.Duration{40 * us}, false, []int{8, 32}},
		{"tiny kernels", []time.Duration{10 * us}, false, []int{8, 32}},
		{"tiny kernels that the device keeps up with", []time.Duration{7 * us}, true, []int{8, 32}},
		{"a long kernel among empty ones", []time.Duration{90 * us, 3 * us, 3 * us, 3 * us}, false, []int{8, 32}},
		{"empty kernels", []time.Duration{3 * us}, true, nil},
	} {
		if got := capturesAfterARest(c.turn, c.keepsUp); !slices.Equal(got, c.want) {
			t.Errorf("%s: the captures have %v jobs, want %v", c.name, got, c.want)
		}
	}
}

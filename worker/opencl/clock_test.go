package opencl

import (
	"testing"
	"time"

	"github.com/starling-go/starling/internal/device"
)

// The bounds hold on any machine, however busy. A driver outside them would have its kernels timed by the host.
func TestTheClockKeepsTime(t *testing.T) {
	on(t, everyDriver, func(r *rig) {
		const pause = time.Millisecond
		start := time.Now()
		counted, err := r.context.(device.Clocked).TimeAcross(func() { time.Sleep(pause) })
		r.ok(err)
		if most := time.Since(start); counted < pause*9/10 || counted > most*11/10 {
			r.Errorf("the device counted %v, want %v to %v", counted, pause, most)
		}
	})
}

package cuda

import (
	"testing"
	"time"

	"github.com/starling-go/starling/internal/device"
)

// The bounds hold on any machine, however busy. A driver outside them would have its kernels timed by the host.
func TestGPUClockKeepsTime(t *testing.T) {
	const pause = time.Millisecond
	r := newRig(t)
	start := time.Now()
	counted, err := r.context.(device.Clocked).TimeAcross(func() { time.Sleep(pause) })
	must(t, err)
	if most := time.Since(start); counted < pause*9/10 || counted > most*11/10 {
		t.Errorf("the device counted %v, want %v to %v", counted, pause, most)
	}
}

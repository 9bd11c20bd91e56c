package opencl

import (
	"time"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// TimeAcross measures a pause by the device's clock. It times two fills, because a driver need not give a marker its own time.
func (c *context) TimeAcross(pause func()) (time.Duration, error) {
	queue, err := c.handle.NewQueue(true)
	if err != nil {
		return 0, err
	}
	defer queue.Release()
	buffer, err := c.handle.NewBuffer(driver.TickBytes)
	if err != nil {
		return 0, err
	}
	defer c.handle.ReleaseBuffer(buffer)
	first, err := queue.Tick(buffer)
	if err != nil {
		return 0, err
	}
	defer first.Release()
	if err := first.Wait(); err != nil {
		return 0, err
	}
	pause()
	second, err := queue.Tick(buffer)
	if err != nil {
		return 0, err
	}
	defer second.Release()
	return second.Since(first)
}

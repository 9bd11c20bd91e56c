package cuda

import (
	"time"

	"github.com/starling-go/starling/internal/cuda/driver"
)

func (c *context) TimeAcross(pause func()) (time.Duration, error) {
	queue, err := driver.NewStream()
	if err != nil {
		return 0, err
	}
	defer queue.Destroy()
	t, err := c.newTimer()
	if err != nil {
		return 0, err
	}
	defer t.Release()
	reach := func(e *driver.Event) error {
		if err := queue.Record(e); err != nil {
			return err
		}
		return e.Wait()
	}
	if err := reach(t.start); err != nil {
		return 0, err
	}
	pause()
	if err := reach(t.end); err != nil {
		return 0, err
	}
	return t.Elapsed()
}

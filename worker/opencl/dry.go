package opencl

import "github.com/starling-go/starling/internal/device"

// CheckLaunch makes f a device.LaunchChecker.
func (f *function) CheckLaunch(l *device.Launch) error {
	if _, err := chooseGrid(l, f.kernel.Needs.Group, f.context.device); err != nil {
		return err
	}
	return f.checkLocalMemory(l.Args)
}

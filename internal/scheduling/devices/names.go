package devices

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var validName = regexp.MustCompile(`^(cpu|(opencl|cuda)(0|[1-9][0-9]*)?)$`)

// CheckName reports a string that can name neither a back end nor a device.
func CheckName(name string) error {
	if validName.MatchString(name) {
		return nil
	}
	return fmt.Errorf(`%q names no device: use "cpu", "opencl" or "cuda", or a name such as "cuda0"`, name)
}

// Selects reports whether a selector matches a device or, if name is empty, might match one of a back end's.
func Selects(selector, backend, name string) bool {
	return selector == "" || selector == backend || selector == name ||
		name == "" && len(selector) > len(backend) && selector[:len(backend)] == backend
}

// Named reports whether a selector is the name of the device or of its back end.
func (d *Device) Named(selector string) bool {
	return selector == d.Name || selector == strings.TrimRight(d.Name, "0123456789")
}

var (
	errExcluded = errors.New("it is in Config.Exclude")
	errUnlisted = errors.New("it is not in Config.Devices")
)

// Excluded returns why the configuration rules a device out, or nil. With an
// empty name it asks whether all of a back end's devices are ruled out.
func (s *Set) Excluded(backend, name string) error {
	allows := func(entry string) bool { return Selects(entry, backend, name) }
	switch {
	case slices.Contains(s.settings.Exclude, backend) || slices.Contains(s.settings.Exclude, name):
		return errExcluded
	case s.Listed() && !slices.ContainsFunc(s.settings.Devices, allows):
		return errUnlisted
	}
	return nil
}

// Listed reports whether the configuration names the devices to use.
func (s *Set) Listed() bool { return len(s.settings.Devices) > 0 }

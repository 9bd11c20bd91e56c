package compile

import (
	"fmt"
	"regexp"
	"strconv"
)

// arch is what code is compiled for.
type arch struct {
	// number is a compute capability: 90 for 9.0.
	number int
	// suffix is "a" for the features of that one alone, and "f" for those of its family.
	suffix string
	// virtual is for PTX, which later devices can compile too.
	virtual bool
}

var targetName = regexp.MustCompile(`^(sm|compute)_([1-9]\d{1,2})([af]?)$`)

func parseTarget(name string) (arch, error) {
	match := targetName.FindStringSubmatch(name)
	if match == nil && name != "" {
		return arch{}, fmt.Errorf("%q is not a target: write one such as sm_90, sm_90a or compute_90", name)
	} else if match == nil {
		return arch{}, nil
	}
	number, err := strconv.Atoi(match[2])
	return arch{number, match[3], match[1] == "compute"}, err
}

func (a arch) String() string {
	if a.virtual {
		return fmt.Sprint("compute_", a.number, a.suffix)
	}
	return fmt.Sprint("sm_", a.number, a.suffix)
}

func (a arch) asVirtual() arch { return arch{a.number, a.suffix, true} }

// runsOn reports whether the code suits a device of this compute capability.
func (a arch) runsOn(device int) bool {
	switch {
	case a.suffix == "a":
		return device == a.number
	case a.virtual && a.suffix == "":
		return device >= a.number
	}
	return device >= a.number && device/10 == a.number/10
}

// HasTarget reports whether the source names what it is compiled for, and so builds with no device.
func (s *Source) HasTarget() bool { return s.target != arch{} }

// RealArch returns the compute capability of a target such as sm_80. It is 0 for a virtual target, or none.
func (s *Source) RealArch() int {
	if s.target.virtual {
		return 0
	}
	return s.target.number
}

// targets returns what the sources are compiled for, and what PTX is assembled for. Device is 0 if there is none.
func (s *Source) targets(device int) (code, machine arch, err error) {
	code = s.target
	switch {
	case code == arch{}:
		return arch{number: device}, arch{number: device}, nil
	case device != 0 && !code.runsOn(device):
		return code, code, fmt.Errorf("code for the target %v does not run on this device, which is sm_%d: leave the target empty, "+
			"or name a compute_ target no newer than the device", code, device)
	case device != 0 && code.virtual:
		return code, arch{number: device, suffix: code.suffix}, nil
	}
	return code, arch{number: code.number, suffix: code.suffix}, nil
}

func tooOld(compiler fmt.Stringer, a arch) error {
	return fmt.Errorf("%v does not support compute capability %d.%d: set CUDA_HOME to an older toolkit", compiler, a.number/10, a.number%10)
}

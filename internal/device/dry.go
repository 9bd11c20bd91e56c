package device

// DryProgram is a program that was built with no device. Its kernels can be checked, and cannot be launched.
type DryProgram struct {
	Kernel func(name string) (Kernel, error)
	// Caveat is an UncheckedError if the build stopped short, and otherwise nil.
	Caveat error
}

// LaunchChecker is a Kernel that can tell whether it would refuse a launch.
type LaunchChecker interface {
	// CheckLaunch enqueues nothing, and reads no argument's Mem. It returns an UncheckedError if only a device could tell.
	CheckLaunch(*Launch) error
}

// UncheckedError says what a check had to leave open, and why.
type UncheckedError string

func (e UncheckedError) Error() string { return string(e) }

package compile

import (
	"errors"
	"slices"

	"github.com/starling-go/starling/internal/opencl/driver"
)

// link makes an executable or a library. It leaves out the optional flags if
// the driver refuses them: PoCL takes none of the specification's, but tells
// nothing about parameters without argInfoFlag, which is not one of those.
func (c *Compiler) link(inputs []driver.Program, target Stage, permissions []string) (linked driver.Program, log string, err error) {
	if c.device.Platform == driver.Oclgrind {
		twice, err := definedTwice(inputs)
		if err != nil {
			return driver.Program{}, "", err
		}
		if twice != "" {
			log = twice + " is defined in two parts"
			return driver.Program{}, log, c.buildError(driver.ErrBuild, log)
		}
	}
	attempts := []string{commandLine(permissions, []string{argInfoFlag}), argInfoFlag, commandLine(permissions), ""}
	if target == Library {
		attempts = []string{libraryFlag}
	}
	for _, options := range slices.Compact(attempts) {
		linked, log, err = c.context.Link(inputs, options)
		if errors.Is(err, driver.ErrBuild) && c.device.Platform == driver.PoCL && log == "" {
			log = c.context.FailedLinkLog(inputs, options)
		}
		// NVIDIA reports an unknown option as a failure of the program.
		if !errors.Is(err, driver.ErrBuildOptions) && (!errors.Is(err, driver.ErrBuild) || c.device.Platform != driver.NVIDIA) {
			break
		}
	}
	log = new(layout).tidy(log)
	if log == "" && errors.Is(err, driver.ErrBuild) {
		log = "the linker gives no reason: look for a function that no part defines, or that two do"
	}
	return linked, log, c.buildError(err, log)
}

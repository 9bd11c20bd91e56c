// Package compile builds OpenCL C programs with a driver's compiler. It also finds out what
// drivers do not report: the layouts of kernels' parameters, and whether a kernel writes through one.
package compile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/opencl/driver"
)

// Compiler builds programs for one device. Several goroutines may use it at once.
type Compiler struct {
	device  *driver.Device
	context driver.Context
	// queue runs the probe kernels that measure types.
	queue driver.Queue
}

// NewCompiler returns a compiler that borrows a context and one of its queues.
func NewCompiler(d *driver.Device, context driver.Context, queue driver.Queue) *Compiler {
	return &Compiler{device: d, context: context, queue: queue}
}

const argInfoFlag = "-cl-kernel-arg-info"

// quietFlag stops clang, which is inside most drivers, from printing "1 error
// generated." to standard error. It prints that only when it also draws carets.
func quietFlag(platform string) string {
	switch platform {
	case driver.PoCL:
		// PoCL takes no -f option. It splits at spaces to check options, and at any white space to use them.
		return "-DSTARLING_QUIET\t-fno-caret-diagnostics"
	case driver.Oclgrind:
		return "-fno-caret-diagnostics"
	}
	return ""
}

const ignoreWarnings = "#pragma clang diagnostic ignored \"-Weverything\"\n"

// withoutStickyFlags removes -w and -Werror. On NVIDIA, one -w silences every later build in the process.
func withoutStickyFlags(flags []string) []string {
	return slices.DeleteFunc(flags, func(flag string) bool { return flag == noWarningsFlag || flag == warningsAsErrorsFlag })
}

func commandLine(flags ...[]string) string {
	return strings.TrimSpace(strings.Join(slices.Concat(flags...), " "))
}

// compile takes a unit through step, which is driver.Program's Build or Compile.
func (c *Compiler) compile(u *unit, step func(driver.Program, string) error) (driver.Program, string, error) {
	flags, err := u.Options.flagsFor(c.device)
	if err != nil {
		return driver.Program{}, "", err
	}
	silent := slices.Contains(flags, noWarningsFlag)
	strict := slices.Contains(flags, warningsAsErrorsFlag)
	if c.device.Platform == driver.NVIDIA {
		// A unique macro defeats NVIDIA's own cache, whose hits have no log.
		flags = append(withoutStickyFlags(flags), "-DSTARLING_BUILD_"+rand.Text())
		if silent {
			silenced := *u
			silenced.Text = ignoreWarnings + u.Text
			u = &silenced
		}
	}
	l, err := layOut(u)
	if err != nil {
		return driver.Program{}, "", err
	}
	defer l.remove()
	flags = slices.Concat([]string{argInfoFlag}, flags, l.flags)
	quiet := quietFlag(c.device.Platform)
	handle, log, err := c.compileText(l.main, commandLine(flags, []string{quiet}), step)
	if errors.Is(err, driver.ErrBuildOptions) && quiet != "" { // a stricter version of the driver
		handle, log, err = c.compileText(l.main, commandLine(flags), step)
	}
	log = l.tidy(log)
	switch { // Oclgrind ignores both flags, and NVIDIA does not get them
	case err != nil || c.device.Platform != driver.Oclgrind && c.device.Platform != driver.NVIDIA:
	case silent:
		log = ""
	case strict && strings.Contains(log, "warning:"):
		handle.Release()
		err = driver.ErrBuild
		log += "\nerror: warnings are treated as errors"
	}
	return handle, log, c.buildError(err, log)
}

func (c *Compiler) compileText(text, options string, step func(driver.Program, string) error) (driver.Program, string, error) {
	handle, err := c.context.NewProgram(text)
	if err != nil {
		return driver.Program{}, "", err
	}
	err = step(handle, options)
	log, _ := handle.Log() // the status says enough without it
	if err != nil {
		handle.Release()
	}
	return handle, log, err
}

// buildError turns a compiler's failure into a BuildError, and leaves other errors alone.
func (c *Compiler) buildError(err error, log string) error {
	if !errors.Is(err, driver.ErrBuild) && !errors.Is(err, driver.ErrBuildOptions) {
		return err
	}
	d := c.device
	if d.Platform == driver.NVIDIA && strings.Contains(log, "Parsing error near '}'") {
		log += "\nNVIDIA's driver cannot describe a program in which some kernel has no parameters: give that kernel one"
	}
	return &codelet.BuildError{Compiler: d.Platform + " " + strings.TrimPrefix(d.DriverVersion, d.Platform+" "), Log: cmp.Or(log, err.Error())}
}

func isBuildError(err error) bool {
	_, is := errors.AsType[*codelet.BuildError](err)
	return is
}

package opencl

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/starling-go/starling/codelet"
	"github.com/starling-go/starling/internal/opencl/cl"
)

const describeParams = "-cl-kernel-arg-info"

// quietFlag stops clang, which is inside most drivers, from printing "1 error
// generated." to standard error. It prints that only when it also draws carets.
func quietFlag(platform string) string {
	switch platform {
	case cl.PoCL:
		// PoCL takes no -f option. It splits at spaces to check options, and at any white space to use them.
		return "-DSTARLING_QUIET\t-fno-caret-diagnostics"
	case cl.Oclgrind:
		return "-fno-caret-diagnostics"
	}
	return ""
}

const ignoreWarnings = "#pragma clang diagnostic ignored \"-Weverything\"\n"

// withoutStickyFlags is for NVIDIA, where one -w silences every later build in the process.
func withoutStickyFlags(flags []string) []string {
	return slices.DeleteFunc(flags, func(flag string) bool { return flag == noWarningsFlag || flag == warningsAsErrorsFlag })
}

func commandLine(flags ...[]string) string {
	return strings.TrimSpace(strings.Join(slices.Concat(flags...), " "))
}

// compile takes a unit through step, which is cl.Program's Build or Compile.
func (c *deviceContext) compile(u *unit, step func(cl.Program, string) error) (cl.Program, string, error) {
	flags, err := u.Options.flagsFor(c.device)
	if err != nil {
		return cl.Program{}, "", err
	}
	silent, strict := slices.Contains(flags, noWarningsFlag), slices.Contains(flags, warningsAsErrorsFlag)
	if c.device.Platform == cl.NVIDIA {
		// A hit in its own cache has no log.
		flags = append(withoutStickyFlags(flags), "-DSTARLING_BUILD_"+rand.Text())
		if quiet := *u; silent {
			quiet.Text, u = ignoreWarnings+u.Text, &quiet
		}
	}
	l, err := layOut(u)
	if err != nil {
		return cl.Program{}, "", err
	}
	defer l.remove()
	flags = slices.Concat([]string{describeParams}, flags, l.flags)
	quiet := quietFlag(c.device.Platform)
	handle, log, err := c.compileText(l.main, commandLine(flags, []string{quiet}), step)
	if errors.Is(err, cl.ErrBuildOptions) && quiet != "" { // a stricter version of the driver
		handle, log, err = c.compileText(l.main, commandLine(flags), step)
	}
	log = l.tidy(log)
	switch { // Oclgrind ignores both flags, and NVIDIA does not get them
	case err != nil || c.device.Platform != cl.Oclgrind && c.device.Platform != cl.NVIDIA:
	case silent:
		log = ""
	case strict && strings.Contains(log, "warning:"):
		handle.Release()
		err, log = cl.ErrBuild, log+"\nerror: warnings are treated as errors"
	}
	return handle, log, c.refusal(err, log)
}

func (c *deviceContext) compileText(text, options string, step func(cl.Program, string) error) (cl.Program, string, error) {
	handle, err := c.handle.NewProgram(text)
	if err != nil {
		return cl.Program{}, "", err
	}
	err = step(handle, options)
	log, _ := handle.Log() // the status says enough without it
	if err != nil {
		handle.Release()
	}
	return handle, log, err
}

// link makes an executable or a library. It leaves out the optional flags if
// the driver refuses them: PoCL takes none of the specification's, but tells
// nothing about parameters without describeParams, which is not one of those.
func (c *deviceContext) link(inputs []cl.Program, target stage, permissions []string) (linked cl.Program, log string, err error) {
	if c.device.Platform == cl.Oclgrind {
		if twice, err := definedTwice(inputs); err != nil {
			return cl.Program{}, "", err
		} else if twice != "" {
			log = twice + " is defined in two parts"
			return cl.Program{}, log, c.refusal(cl.ErrBuild, log)
		}
	}
	attempts := []string{commandLine(permissions, []string{describeParams}), describeParams, commandLine(permissions), ""}
	if target == library {
		attempts = []string{libraryFlag}
	}
	for _, options := range slices.Compact(attempts) {
		linked, log, err = c.handle.Link(inputs, options)
		if errors.Is(err, cl.ErrBuild) && c.device.Platform == cl.PoCL && log == "" {
			log = c.handle.FailedLinkLog(inputs, options)
		}
		// NVIDIA reports an unknown option as a failure of the program.
		if !errors.Is(err, cl.ErrBuildOptions) && (!errors.Is(err, cl.ErrBuild) || c.device.Platform != cl.NVIDIA) {
			break
		}
	}
	if log = new(layout).tidy(log); log == "" && errors.Is(err, cl.ErrBuild) {
		log = "the linker gives no reason: look for a function that no part defines, or that two do"
	}
	return linked, log, c.refusal(err, log)
}

// refusal turns a compiler's failure into a BuildError, and leaves other errors alone.
func (c *deviceContext) refusal(err error, log string) error {
	if !errors.Is(err, cl.ErrBuild) && !errors.Is(err, cl.ErrBuildOptions) {
		return err
	}
	d := c.device
	if d.Platform == cl.NVIDIA && strings.Contains(log, "Parsing error near '}'") {
		log += "\nNVIDIA's driver cannot describe a program in which some kernel has no parameters: give that kernel one"
	}
	return &codelet.BuildError{Compiler: d.Platform + " " + strings.TrimPrefix(d.DriverVersion, d.Platform+" "), Log: cmp.Or(log, err.Error())}
}

func refused(err error) bool {
	_, is := errors.AsType[*codelet.BuildError](err)
	return is
}

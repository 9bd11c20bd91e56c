package compile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/starling-go/starling/internal/cuda/ccall"
	"github.com/starling-go/starling/internal/cuda/flags"
	"github.com/starling-go/starling/internal/cuda/nvcc"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/kernel/source"
)

// NVRTC takes only device code, and has none of the system's headers. Nothing short of compiling tells whether a file
// needs more, so each unit that NVRTC refuses goes to nvcc. The cache's key is made before that is known. So the
// artefact lists what nvcc depended on, and Restore refuses one whose list is out of date.

// HostBuild is what a program depends on, beyond its Toolchain, if nvcc has built some of it.
type HostBuild struct {
	// Headers are the toolkit's and the system's, and Identity is nvcc's with them. It is empty if nvcc had no part.
	Headers  []string
	Identity string
}

// check reports whether nvcc would build the same again.
func (h HostBuild) check() error {
	if h.Identity == "" {
		return nil
	}
	library, err := nvrtc.Load()
	if err != nil {
		return err
	}
	compiler, err := nvcc.Find(library.Path)
	if err == nil && compiler.Identity(h.Headers) != h.Identity {
		err = errors.New("nvcc or a header has changed since it was built")
	}
	return err
}

// hostCompiler is nvcc, at work on one unit.
type hostCompiler struct {
	*nvcc.Compiler
	headers []source.File
	read    []string
}

func (h *hostCompiler) run(unit source.File, names, options []string) (nvrtc.Result, error) {
	result, err := h.Compile(nvrtc.Job{Unit: unit, Headers: h.headers, Names: names, Options: options})
	h.read = append(h.read, result.Read...)
	return result.Result, err
}

var (
	// hostCode matches what NVRTC says of host code, of a header that it lacks, of a name that the standard library has, and of an annotated lambda.
	hostCode   = regexp.MustCompile(`host (function|variable)s? (is|are) not allowed|considered (a )?host|open source file|namespace "std" has no member|__host__ function|nvcc flag`)
	lacking    = regexp.MustCompile(`open source file "(.*)"`)
	firstError = regexp.MustCompile(`(?m)^.*error.*$`)
)

// compileWithNVCC compiles a unit that NVRTC, as c, has refused with a log. If nvcc refuses it too, the error is that
// of the compiler that the unit was written for.
func (b *build) compileWithNVCC(c cxxCompiler, unit source.File, log string) error {
	own := slices.IndexFunc(c.options, func(f flags.Flag) bool { return slices.Contains(flags.NVCCOnly, f.Name) })
	cure := fmt.Sprintf("if %s has host code or needs the system's headers, the cure is to build it with nvcc", unit.Name)
	if own >= 0 {
		cure = fmt.Sprintf("NVRTC has no option --%s, so the cure is to leave that out, or to build %s with nvcc", c.options[own].Name, unit.Name)
	}
	needsNVCC := own >= 0 || hostCode.MatchString(log)
	compiler, err := nvcc.Find(c.library.Path)
	if err == nil {
		c.host = &hostCompiler{Compiler: compiler, headers: b.cxx.Headers}
		c.options = withoutLTO(c.options)
		err = b.compileUnit(&c, unit)
	}
	refusal, refused := errors.AsType[*ccall.Refusal](err)
	switch {
	case err == nil:
		b.note(fmt.Sprintf("note: nvcc built %s, because NVRTC said: %s", unit.Name, strings.TrimSpace(firstError.FindString(log))))
		b.host.Headers = slices.Compact(slices.Sorted(slices.Values(append(b.host.Headers, c.host.read...))))
		b.host.Identity = compiler.Identity(b.host.Headers)
		return nil
	case !needsNVCC || refused && bothLack(log, refusal.Log):
	case refused:
		return asBuildError(compiler, err)
	default:
		log = fmt.Sprintf("%s\n%s, but %v", strings.TrimRight(log, "\n"), cure, err)
	}
	return refuse(c.library.String(), log)
}

// bothLack reports whether NVRTC and nvcc have failed to find the same header.
func bothLack(nvrtcLog, nvccLog string) bool {
	match := lacking.FindStringSubmatch(nvrtcLog)
	return match != nil && strings.Contains(nvccLog, " "+match[1]+": No such file")
}

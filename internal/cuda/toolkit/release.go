package toolkit

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe" // the driver answers through pointers

	"github.com/starling-go/starling/internal/support/clib"
)

// A release is a major version of CUDA. A driver runs the machine code of its own release and of earlier
// ones. So the older of the two that Starling supports suits every host that the newer does, and some more.
const (
	olderRelease = 12
	newerRelease = 13
	// oldestArchOfNewer is the oldest compute capability that the newer release compiles for.
	oldestArchOfNewer = 75
)

// host is what a toolkit must suit. It is zero on a machine that has no card.
type host struct {
	// driver is the newest version that the driver supports: 12040 for 12.4.
	driver int
	// oldestArch is the lowest compute capability among the cards: 70 for 7.0.
	oldestArch int
}

// objection says why a release does not suit the host. It is empty if it does, or if the release is 0 because it is not known.
func (h host) objection(release int) string {
	switch {
	case h == host{}:
	case release > h.driver/1000:
		return fmt.Sprintf("is from CUDA %d, and the driver supports only CUDA %d.%d", release, h.driver/1000, h.driver%1000/10)
	case release >= newerRelease && h.oldestArch < oldestArchOfNewer:
		return fmt.Sprintf("is from CUDA %d, which has dropped cards of compute capability %d.%d", release, h.oldestArch/10, h.oldestArch%10)
	}
	return ""
}

// askDriver starts the driver, but makes no context. It cannot use package driver, which imports this one.
var askDriver = sync.OnceValue(func() host {
	defer clib.GuardSignals()()
	var start, version, count, device, attribute clib.Func
	library, err := clib.Open(DriverFiles[runtime.GOOS]...)
	if err == nil {
		err = library.Bind(map[string]*clib.Func{
			"cuInit": &start, "cuDriverGetVersion": &version, "cuDeviceGetCount": &count, "cuDeviceGet": &device, "cuDeviceGetAttribute": &attribute,
		})
	}
	if err != nil || int32(start.Call(0)) != 0 {
		return host{}
	}
	ask := func(f clib.Func, about ...int) int {
		var answer int32 // a failure leaves it 0
		var args [2]uintptr
		for i, arg := range about {
			args[i] = uintptr(arg)
		}
		f.Call(uintptr(unsafe.Pointer(&answer)), args[0], args[1])
		return int(answer)
	}
	const capabilityMajor, capabilityMinor = 75, 76
	var archs []int
	for ordinal := range ask(count) {
		card := ask(device, ordinal)
		archs = append(archs, 10*ask(attribute, capabilityMajor, card)+ask(attribute, capabilityMinor, card))
	}
	if len(archs) == 0 {
		return host{}
	}
	return host{ask(version), slices.Min(archs)}
})

// DriverFiles names the driver's library, by operating system.
var DriverFiles = map[string][]string{"linux": {"libcuda.so.1"}, "windows": {"nvcuda.dll"}}

var releaseInName = regexp.MustCompile(`(?:\.so\.|_)(1\d)(?:$|\.|0_0\.dll$)`)

// releaseOf returns the release that a library is from, or 0 if that is not known. The name of libNVVM
// is the same in each, so it is judged by the other libraries of its toolkit.
func (s search) releaseOf(library string) int {
	if match := releaseInName.FindStringSubmatch(filepath.Base(library)); match != nil {
		release, _ := strconv.Atoi(match[1]) // the pattern admits only numbers
		if strings.HasPrefix(filepath.Base(library), "libcusolver") {
			return release + 1 // its own number is one behind CUDA's
		}
		return release
	}
	if filepath.Base(library) == library {
		return 0
	}
	const deepest = 3 // as in nvvm/bin/x64
	root := filepath.Dir(library)
	for range deepest {
		root = filepath.Dir(root)
		if release := s.releaseUnder(root); release != 0 {
			return release
		}
	}
	return 0
}

// releaseUnder returns the release of the toolkit at a root, or 0 if that is not known.
func (s search) releaseUnder(root string) int {
	if filepath.Base(root) == olderWheelOfNVVM {
		return olderRelease
	}
	if found := existing([]string{root}, s.folders(), slices.Concat(NVRTC.files[s.goos], NVJitLink.files[s.goos])); len(found) > 0 {
		return s.releaseOf(found[0])
	}
	return 0
}

// ownReleaseFirst moves the roots of another release than a library's to the end.
func (s search) ownReleaseFirst(roots []string, library string) []string {
	var own, others []string
	wanted := s.releaseOf(library)
	for _, root := range roots {
		if release := s.releaseUnder(root); wanted == 0 || release == 0 || release == wanted {
			own = append(own, root)
		} else {
			others = append(others, root)
		}
	}
	return append(own, others...)
}

// isAvailable reports whether a candidate is a file, or a bare name that the loader knows.
func isAvailable(candidate string) bool {
	if filepath.Base(candidate) != candidate {
		return true
	}
	_, err := clib.Open(candidate)
	return err == nil
}

// alternatives returns the candidates of the older release, if one is available and the search would not reach it first anyway.
func (s search) alternatives(candidates []string) []string {
	older := slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return s.releaseOf(c) != olderRelease })
	if len(older) == 0 || older[0] == candidates[0] || !slices.ContainsFunc(older, isAvailable) {
		return nil
	}
	return older
}

// suitableFirst puts the alternatives first if the newer release does not suit the host.
func (s search) suitableFirst(candidates []string) []string {
	if older := s.alternatives(candidates); older != nil && s.host().objection(newerRelease) != "" {
		return slices.Concat(older, candidates)
	}
	return candidates
}

// AsksDriver reports whether loading the library starts the driver, to choose between two releases.
func (l Library) AsksDriver() bool {
	s := thisMachine()
	return s.alternatives(s.candidates(l)) != nil
}

// Mismatch explains why the library that was loaded from a path does not suit the driver or a
// card, or else why one that comes earlier in the search was passed over. It is empty if all is well.
func (l Library) Mismatch(loaded string) string { return thisMachine().mismatch(l, loaded) }

func (s search) mismatch(l Library, loaded string) string {
	if objection := s.host().objection(s.releaseOf(loaded)); objection != "" {
		return fmt.Sprintf("%s %s, so what it builds cannot run there: %s", loaded, objection, s.host().cure(l))
	}
	candidates := s.candidates(l)
	first := slices.IndexFunc(candidates, isAvailable)
	if first < 0 {
		return ""
	}
	if objection := s.host().objection(s.releaseOf(candidates[first])); objection != "" {
		return fmt.Sprintf("%s was passed over, because it %s", candidates[first], objection)
	}
	return ""
}

func (h host) cure(l Library) string {
	if h.objection(olderRelease) != "" {
		return "update the driver"
	}
	return fmt.Sprintf("install conda-forge's %s with cuda-version=%d, or that CUDA toolkit, and set CUDA_HOME to its folder", l.condaPackage, olderRelease)
}

package toolkit

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// twoToolkits returns a search that meets a toolkit of CUDA 13 before one of 12, and the paths of each one's NVRTC and libNVVM.
func twoToolkits(t *testing.T, h host) (s search, newer, older []string) {
	t.Helper()
	newerRoot, newer := install(t, "lib64/libnvrtc.so.13", "nvvm/lib64/libnvvm.so.4")
	olderRoot, older := install(t, "lib/libnvrtc.so.12", "nvvm/lib64/libnvvm.so.4")
	return search{goos: "linux", chosen: []string{newerRoot, olderRoot}, host: func() host { return h }}, newer, older
}

func TestTheToolkitSuitsTheDriverAndTheCards(t *testing.T) {
	for h, objection := range map[host]string{
		{}: "", {13000, 75}: "", {14010, 120}: "",
		{12040, 90}: "the driver supports only CUDA 12.4", {13000, 70}: "compute capability 7.0",
	} {
		s, newer, older := twoToolkits(t, h)
		for i, library := range []Library{NVRTC, NVVM} {
			want := map[bool]string{true: newer[i], false: older[i]}[objection == ""]
			if got := s.suitableFirst(s.candidates(library))[0]; got != want {
				t.Errorf("%+v gets %s, want %s", h, got, want)
			}
			for loaded, phrase := range map[string]string{older[i]: newer[i] + " was passed over", newer[i]: "cuda-version=12"} {
				note := s.mismatch(library, loaded)
				if objection == "" && note != "" || objection != "" && (!strings.Contains(note, objection) || !strings.Contains(note, phrase)) {
					t.Errorf("%+v with %s is told %q", h, loaded, note)
				}
			}
		}
	}
}

func TestADriverOlderThanEveryToolkitIsToBeUpdated(t *testing.T) {
	s, _, older := twoToolkits(t, host{11080, 80})
	if note := s.mismatch(NVRTC, older[0]); !strings.Contains(note, "only CUDA 11.8") || !strings.Contains(note, "update the driver") {
		t.Errorf("got %q", note)
	}
}

func TestTheDriverIsNotAskedWithoutAChoice(t *testing.T) {
	s, _, _ := twoToolkits(t, host{})
	s.host = func() host { t.Error("it was asked"); return host{} }
	s.chosen = s.chosen[:1]
	s.suitableFirst(s.candidates(NVVM))
}

func TestHeadersAreOfTheCompilersRelease(t *testing.T) {
	newer, _ := install(t, "lib64/libnvrtc.so.13", "include/cuda_fp16.h")
	older, _ := install(t, "lib64/libnvrtc.so.12", "include/cuda_fp16.h")
	got, err := search{goos: "linux", chosen: []string{newer}, usual: []string{older}}.headers("libnvrtc.so.12")
	if err != nil || got[0] != filepath.Join(older, "include") {
		t.Errorf("got %q (%v), want those under %s", got, err, older)
	}
}

func TestReleaseInAName(t *testing.T) {
	for name, want := range map[string]int{
		"libnvrtc.so.12": 12, "libnvJitLink.so.13.2.51": 13, "nvrtc64_120_0.dll": 12, "nvJitLink_130_0.dll": 13, "cublas64_12.dll": 12,
		"libnvvm.so.4": 0, "nvvm64_40_0.dll": 0, "libcusolver.so.11": 12, "libcusolver.so.12": 13,
	} {
		if got := (search{}).releaseOf(name); got != want {
			t.Errorf("%s is from %d, want %d", name, got, want)
		}
	}
}

func TestPipsLayout(t *testing.T) {
	const nvidia = "lib/python3.12/site-packages/nvidia/"
	prefix, paths := install(t,
		nvidia+"cu13/lib/libnvrtc.so.13", nvidia+"cu13/lib/libnvvm.so.4", nvidia+"cu13/nvvm/libdevice/libdevice.10.bc", nvidia+"cu13/include/cuda_fp16.h",
		nvidia+"cuda_nvrtc/lib/libnvrtc.so.12", nvidia+"cuda_nvcc/nvvm/lib64/libnvvm.so", nvidia+"cuda_nvcc/nvvm/libdevice/libdevice.10.bc",
		nvidia+"cuda_runtime/include/cuda_fp16.h", nvidia+"cuda_nvcc/include/crt/mma.h")
	for _, folder := range []string{prefix, filepath.Join(prefix, nvidia), filepath.Join(prefix, nvidia, "..")} {
		for h, want := range map[host][]string{{13000, 90}: paths[:4], {12040, 90}: paths[4:]} {
			s := search{goos: "linux", chosen: withWheels([]string{folder}), host: func() host { return h }}
			nvrtc, nvvm := s.suitableFirst(s.candidates(NVRTC))[0], s.suitableFirst(s.candidates(NVVM))[0]
			libdevice, _ := s.libdevice(nvvm)
			headers, _ := s.headers(nvrtc)
			if got := []string{nvrtc, nvvm, libdevice}; !slices.Equal(got, want[:3]) {
				t.Errorf("%+v gets %q, want %q", h, got, want[:3])
			}
			for _, header := range want[3:] {
				if !slices.ContainsFunc(headers, func(folder string) bool { return strings.HasPrefix(header, folder) }) {
					t.Errorf("%+v gets the headers %q, which lack %s", h, headers, header)
				}
			}
		}
	}
}

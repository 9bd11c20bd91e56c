package toolkit

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// install makes a toolkit of empty files, and returns its root and their paths.
func install(t *testing.T, files ...string) (root string, paths []string) {
	t.Helper()
	root = t.TempDir()
	for _, file := range files {
		path := filepath.Join(root, filepath.FromSlash(file))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return root, paths
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		goos, goarch, file string
		library            Library
	}{
		{"linux", "amd64", "lib64/libnvrtc.so.13", NVRTC},
		{"linux", "amd64", "lib/libnvrtc.so.12", NVRTC},
		{"linux", "amd64", "nvvm/lib64/libnvvm.so.4", NVVM},
		{"linux", "amd64", "targets/x86_64-linux/lib/libnvJitLink.so.13", NVJitLink},
		{"linux", "arm64", "targets/sbsa-linux/lib/libnvJitLink.so.13", NVJitLink},
		{"windows", "amd64", "bin/x64/nvrtc64_130_0.dll", NVRTC},
		{"windows", "amd64", "Library/nvvm/bin/nvvm64_40_0.dll", NVVM},
	} {
		root, paths := install(t, c.file)
		if got := (search{goos: c.goos, goarch: c.goarch, chosen: []string{root}}).candidates(c.library); got[0] != paths[0] {
			t.Errorf("%s is not the first of %v", c.file, got)
		}
	}
}

func TestTheLoaderComesBetweenChosenAndUsualRoots(t *testing.T) {
	chosen, first := install(t, "nvvm/lib64/libnvvm.so.4")
	usual, last := install(t, "nvvm/lib64/libnvvm.so.4")
	s := search{goos: "linux", chosen: []string{t.TempDir(), chosen}, usual: []string{usual}}
	if got, want := s.candidates(NVVM), []string{first[0], "libnvvm.so.4", "libnvvm.so", last[0]}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("CUDA_HOME", "home")
	t.Setenv("CUDA_PATH", "path")
	t.Setenv("CONDA_PREFIX", "conda")
	s := thisMachine()
	if !slices.Equal(s.chosen, []string{"home", "path", "conda"}) {
		t.Errorf("the chosen roots are %v", s.chosen)
	}
	if runtime.GOOS == "linux" && !slices.Contains(s.usual, "/usr/local/cuda") {
		t.Errorf("the usual roots are %v", s.usual)
	}
}

func TestLibdeviceMatchesItsLibrary(t *testing.T) {
	other, fallback := install(t, "nvvm/libdevice/libdevice.10.bc")
	_, own := install(t, "nvvm/lib64/libnvvm.so.4", "nvvm/libdevice/libdevice.10.bc")
	for library, want := range map[string]string{own[0]: own[1], "libnvvm.so.4": fallback[0]} {
		if got, err := (search{chosen: []string{other}}).libdevice(library); got != want {
			t.Errorf("for %s got %q (%v), want %s", library, got, err, want)
		}
	}
}

func TestHeadersMatchTheirLibrary(t *testing.T) {
	other, fallback := install(t, "include/cuda_fp16.h")
	_, own := install(t, "targets/x86_64-linux/lib/libnvrtc.so.13", "targets/x86_64-linux/include/cuda_fp16.h")
	for library, header := range map[string]string{own[0]: own[1], "libnvrtc.so.13": fallback[0]} {
		want := []string{filepath.Dir(header), filepath.Join(filepath.Dir(header), "cccl")}
		if got, err := (search{chosen: []string{other}}).headers(library); !slices.Equal(got, want) {
			t.Errorf("for %s got %q (%v), want %q", library, got, err, want)
		}
	}
}

func TestIdentityChangesWithTheFile(t *testing.T) {
	_, paths := install(t, "libnvrtc.so.13")
	before := Identify(paths[0])
	if err := os.WriteFile(paths[0], []byte("a patch release"), 0o600); err != nil {
		t.Fatal(err)
	}
	if after := Identify(paths[0]); before.Identity == "" || after.Identity == before.Identity {
		t.Errorf("the identity was %q, and is %q", before.Identity, after.Identity)
	}
	if absent := Identify(paths[0] + ".absent"); absent.Identity != "" {
		t.Errorf("a file that is absent has the identity %q", absent.Identity)
	}
}

func TestWhatIsMissingSaysWhatToInstall(t *testing.T) {
	library := Library{"Absent", "cuda-absent", "absentVersion", map[string][]string{runtime.GOOS: {"libstarling-absent.so"}}}
	root, _ := install(t, "lib64/libstarling-absent.so")
	_, absent := search{goos: runtime.GOOS}.open(library, nil)
	_, damaged := search{goos: runtime.GOOS, chosen: []string{root}}.open(library, nil)
	_, noLibdevice := search{}.libdevice("")
	_, noHeaders := search{}.headers("")
	for err, want := range map[error]string{
		absent: "cuda-absent", damaged: "cuda-absent", noLibdevice: "cuda-nvvm-tools", noHeaders: "cuda-cudart-dev",
	} {
		if !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "CUDA_HOME") {
			t.Errorf("got %v, want advice to install %s", err, want)
		}
	}
}

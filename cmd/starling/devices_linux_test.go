package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/toolkit"
)

// fakeLibrary is enough of a driver for CUDA 12.4 with one card, and of nvJitLink, for a toolkit to be chosen.
const fakeLibrary = `
int cuInit(void) { return 0; }
int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device) { *device = 0; return 0; }
int cuDeviceGetAttribute(int *value, int which) { *value = which == 75 ? 8 : 6; return 0; }
int nvJitLinkVersion(int *major, int *minor) { *major = MAJOR; *minor = 7; return 0; }
#define STUB(name) void nvJitLink##name(void) {}
#define OUTPUT(name) STUB(Get##name) STUB(Get##name##Size)
STUB(Create) STUB(AddData) STUB(Complete) STUB(Destroy) OUTPUT(ErrorLog) OUTPUT(InfoLog) OUTPUT(LinkedPtx) OUTPUT(LinkedCubin)
`

func TestDevicesExplainsAToolkitThatIsTooNew(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip(err)
	}
	sh := newShell(t, map[string]string{"fake.c": fakeLibrary, "new/lib/empty": "", "old/lib/empty": ""})
	for library, major := range map[string]string{"libcuda.so.1": "0", "new/lib/libnvJitLink.so.13": "13", "old/lib/libnvJitLink.so.12": "12"} {
		cc := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-DMAJOR="+major, "-o", library, "fake.c")
		cc.Dir = sh.dir
		if printed, err := cc.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, printed)
		}
	}
	sh.settings = append(sh.settings, "LD_LIBRARY_PATH="+sh.dir, "CUDA_HOME="+filepath.Join(sh.dir, "new"), "CUDA_PATH="+filepath.Join(sh.dir, "old"))
	sh.run("devices", 0, "nvJitLink 12.7", "libnvJitLink.so.13 was passed over, because it is from CUDA 13, and the driver supports only CUDA 12.4")
}

func TestDevicesListsNVCC(t *testing.T) {
	sh := newShell(t, map[string]string{"nvcc": "#!/bin/sh\necho 'Cuda compilation tools, release 12.7, V12.7.1'\n"})
	nvcc := filepath.Join(sh.dir, "nvcc")
	sh.run("devices", 0, "nvcc is not available", "host code needs it") // testenv turns it off in the tool

	t.Setenv(toolkit.NVCCVariable, nvcc)
	if err := compile.NVCC().Err; err == nil || !strings.Contains(err.Error(), "does not run") {
		t.Errorf("an nvcc that cannot be run gives %v", err)
	}
	if err := os.Chmod(nvcc, 0o700); err != nil {
		t.Fatal(err)
	}
	var found inventory
	found.addCompilers()
	if !slices.Contains(found.Compilers, foundCompiler{"nvcc", "12.7", nvcc}) {
		t.Errorf("it found %+v", found)
	}
}

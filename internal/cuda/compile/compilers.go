package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/starling-go/starling/internal/cuda/nvcc"
	"github.com/starling-go/starling/internal/cuda/nvjitlink"
	"github.com/starling-go/starling/internal/cuda/nvrtc"
	"github.com/starling-go/starling/internal/cuda/nvvm"
	"github.com/starling-go/starling/internal/cuda/toolkit"
)

// Compiler is a part of the toolkit. Err says why it is missing, and what to install.
type Compiler struct {
	// Version is empty if the part does not tell.
	Name, Version, Path string
	Err                 error
}

// Compilers looks for each part of the toolkit that a build may need, apart from nvcc. It compiles nothing.
func Compilers() []Compiler {
	cxx := Compiler{Name: "NVRTC"}
	ir := Compiler{Name: "libNVVM"}
	linker := Compiler{Name: "nvJitLink"}
	if library, err := nvrtc.Load(); err != nil {
		cxx.Err = err
	} else {
		cxx.Version = library.Version()
		cxx.Path = library.Path
	}
	if library, err := nvvm.Load(); err != nil {
		ir.Err = err
	} else {
		ir.Version = library.Version()
		ir.Path = library.Path
	}
	if library, err := nvjitlink.Load(); err != nil {
		linker.Err = err
	} else {
		linker.Version = library.Version()
		linker.Path = library.Path
	}

	libdevice, headers := Compiler{Name: "libdevice"}, Compiler{Name: "CUDA headers"}
	libdevice.Path, libdevice.Err = toolkit.Libdevice(ir.Path)
	if folders, err := toolkit.Headers(cxx.Path); err != nil {
		headers.Err = err
	} else {
		headers.Version = headersVersion(folders[0])
		headers.Path = folders[0]
	}
	return []Compiler{cxx, ir, libdevice, linker, headers}
}

// NVCC looks for nvcc, which only some sources need.
func NVCC() Compiler {
	var nvrtcPath string
	if library, err := nvrtc.Load(); err == nil {
		nvrtcPath = library.Path
	}
	compiler, err := nvcc.Find(nvrtcPath)
	if err != nil {
		return Compiler{Name: "nvcc", Err: fmt.Errorf("%w (only a .cu file with host code needs it)", err)}
	}
	version, err := compiler.Version()
	return Compiler{"nvcc", version, compiler.Path(), err}
}

// Mismatches explains each compiler that does not suit the driver or a card, or that was chosen because another does not. It starts the driver.
func Mismatches() (notes []string) {
	add := func(library toolkit.Library, loaded toolkit.Part) {
		if note := library.Mismatch(loaded.Path); note != "" {
			notes = append(notes, loaded.Name+": "+note)
		}
	}
	if library, err := nvrtc.Load(); err == nil {
		add(toolkit.NVRTC, library.Part)
	}
	if library, err := nvvm.Load(); err == nil {
		add(toolkit.NVVM, library.Part)
	}
	if library, err := nvjitlink.Load(); err == nil {
		add(toolkit.NVJitLink, library.Part)
	}
	return notes
}

var versionMacro = regexp.MustCompile(`#define\s+CUDA_VERSION\s+(\d+)`)

func headersVersion(folder string) string {
	text, _ := os.ReadFile(filepath.Join(folder, "cuda.h")) // without it there is no version
	match := versionMacro.FindSubmatch(text)
	if match == nil {
		return ""
	}
	version, _ := strconv.Atoi(string(match[1])) // the pattern admits only numbers
	return fmt.Sprintf("%d.%d", version/1000, version%1000/10)
}

package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

//go:embed peers
var sources embed.FS

// A peer is a C, C++ or CUDA program that Starling is compared with.
type peer struct {
	// build is a shell command that makes $out, in a folder of the sources.
	build, install string
}

const (
	gcc = `gcc -O2 -o "$out" `
	// The run path finds the libraries that scripts/pack-bench puts beside a peer, and theirs too.
	packable = gcc + `-Wl,--disable-new-dtags,-rpath,'$ORIGIN/lib' `
	// Go does not vectorize the loop of forkjoin.cpp, so neither does the compiler here.
	forkJoin = `g++ -std=c++20 -O2 -fno-tree-vectorize -pthread -o "$out" forkjoin.cpp `
	library  = `gcc -O2 -DLIBRARY -c graphs.c && ` + forkJoin + `graphs.o `
	// Without a GPU, -arch=native only warns. CUDA_ARCH, such as sm_90, builds for another host.
	nvcc = `PATH=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin; top=$(dirname "$(command -v nvcc)")/..
		nvcc -O2 -arch="${CUDA_ARCH:-native}" -o "$out" -Xlinker "--disable-new-dtags,-rpath=$top/lib64:$top/lib" `
	cusolver = nvcc + `cusolver.cu -Xcompiler -fopenmp -lgomp -lcusolver -DREAL=`
	// CUDASTF is among CCCL's experimental headers, which the toolkit leaves out.
	stf     = nvcc + `-DNDEBUG -std=c++17 --extended-lambda --expt-relaxed-constexpr -I"${CCCL_INCLUDE:-$top/include/cccl}" ordinary_stf.cu -lcuda`
	toolkit = "the CUDA toolkit"
)

var peers = map[string]peer{
	"serial": {gcc + `graphs.c`, "Debian's gcc"},
	"gomp":   {gcc + `-fopenmp graphs.c`, "Debian's gcc"},
	// LLVM's runtime has GNU's entry points. It cannot be asked for its version, but its folder's name has it.
	"llvm": {`lib=$(realpath -e "$(gcc -print-file-name=libomp.so.5)") &&
		gcc -O2 -fopenmp -DOPENMP_VERSION="\"$(echo "$lib" | grep -o 'llvm-[0-9]*' || echo libomp)\"" -c graphs.c &&
		` + packable + `graphs.o "$lib"`, "Debian's libomp-dev"},
	"starpu": {`name=starpu-1.4; pkg-config --exists $name || name=starpu-1.3
		flags=$(pkg-config --cflags --libs $name) &&
		` + packable + `-DSTARPU graphs.c -Wl,--as-needed,-rpath,"$(pkg-config --variable=libdir $name)" $flags`, "Debian's libstarpu-dev and pkg-config"},
	"gomp-forkjoin":    {forkJoin + `-fopenmp`, "Debian's g++"},
	"taskflow":         {library + `-DTASKFLOW -I"${TASKFLOW_INCLUDE:-.}"`, "Debian's g++, and Taskflow 4, whose headers TASKFLOW_INCLUDE names"},
	"tbb":              {library + `-DTBB -Wl,--disable-new-dtags,-rpath,'$ORIGIN/lib' -ltbb`, "Debian's g++ and libtbb-dev"},
	"opencl":           {gcc + `opencl.c -l:libOpenCL.so.1`, "Debian's gcc and ocl-icd-libopencl1"},
	"openblas":         {gcc + `openblas.c -l:libopenblas.so.0 -lm`, "Debian's gcc and libopenblas0"},
	"cuda-chain":       {nvcc + `chain.cu`, toolkit},
	"cuda-transfer":    {nvcc + `transfer.cu`, toolkit},
	"ordinary-cuda":    {nvcc + `ordinary.cu`, toolkit},
	"ordinary-stf":     {stf, toolkit + ", NVIDIA's driver and CCCL 3.2, whose headers CCCL_INCLUDE names"},
	"ordinary-opencl":  {gcc + `ordinary_opencl.c -pthread -l:libOpenCL.so.1`, "Debian's gcc and ocl-icd-libopencl1"},
	"ops-cub":          {nvcc + `-DNDEBUG -std=c++17 ops_cub.cu`, toolkit},
	"ops-cublas":       {nvcc + `ops_cublas.cu -lcublas`, toolkit},
	"cusolver-float32": {cusolver + `float`, toolkit},
	"cusolver-float64": {cusolver + `double`, toolkit},
}

// A program is an executable, or the reason that there is none.
type program struct{ path, absent string }

// buildPeers builds, all at once, those of the named peers that dir lacks.
func buildPeers(ctx context.Context, dir string, names []string) (map[string]program, error) {
	if i := slices.IndexFunc(names, func(name string) bool { return peers[name].build == "" }); i >= 0 {
		return nil, fmt.Errorf("there is no peer %q", names[i])
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	var (
		builds sync.WaitGroup
		mu     sync.Mutex
	)
	programs := map[string]program{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		builds.Go(func() {
			p := peers[name]
			path := filepath.Join(dir, name+"-"+p.digest())
			built := program{path: path}
			if err := p.ensure(ctx, path); err != nil {
				built = program{absent: fmt.Sprintf("install %s (%v)", p.install, err)}
			}
			mu.Lock()
			defer mu.Unlock()
			programs[name] = built
		})
	}
	builds.Wait()
	return programs, ctx.Err()
}

// digest goes in the file's name, so that a peer built from other sources is not reused.
func (p peer) digest() string {
	text := []byte(p.build)
	files, _ := sources.ReadDir("peers") // reading what is embedded cannot fail
	for _, file := range files {
		source, _ := sources.ReadFile("peers/" + file.Name())
		text = append(text, source...)
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}

func (p peer) ensure(ctx context.Context, path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".build")
	if err != nil {
		return err
	}
	defer removeAll(scratch)
	folder, _ := fs.Sub(sources, "peers") // fails only for a bad name
	if err := os.CopyFS(scratch, folder); err != nil {
		return err
	}
	shell := exec.CommandContext(ctx, "sh", "-c", "out=built; "+p.build)
	shell.Dir = scratch
	if printed, err := shell.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.300s", err, strings.Join(strings.Fields(string(printed)), " "))
	}
	return os.Rename(filepath.Join(scratch, "built"), path)
}

// removeAll removes scratch files. One that stays behind harms nothing.
func removeAll(dir string) { _ = os.RemoveAll(dir) }

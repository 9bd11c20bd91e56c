package tiled

import (
	"cmp"
	"fmt"
	"os"
	goruntime "runtime"
	"sync"

	"github.com/starling-go/starling/worker/cuda"
)

// cudaLibraries binds cuBLAS and cuSOLVER for one precision. Getting a handle loads its library.
type cudaLibraries[T Float] struct {
	blas, solver *cuda.Resource[uintptr]

	cublasTrsm func(handle uintptr, side, uplo, trans, diag, m, n int32, alpha *T, a uintptr, lda int32, b uintptr, ldb int32) int32
	cublasSyrk func(handle uintptr, uplo, trans, n, k int32, alpha *T, a uintptr, lda int32, beta *T, c uintptr, ldc int32) int32
	cublasGemm func(handle uintptr, transA, transB, m, n, k int32, alpha *T, a uintptr, lda int32, b uintptr, ldb int32, beta *T, c uintptr, ldc int32) int32

	cusolverPotrfSize func(handle uintptr, uplo, n int32, a uintptr, lda int32, elements *int32) int32
	cusolverPotrf     func(handle uintptr, uplo, n int32, a uintptr, lda int32, workspace uintptr, elements int32, info uintptr) int32
}

func newCUDALibraries[T Float]() *cudaLibraries[T] {
	l, letter := new(cudaLibraries[T]), pick[T, string]("S", "D")
	// A new handle's mode is the full precision of its type: TF32 must be asked for.
	l.blas = handles("cublas", "_v2", toolkitFiles("cublas", 13, 12), functions{
		"cublas" + letter + "trsm_v2": &l.cublasTrsm,
		"cublas" + letter + "syrk_v2": &l.cublasSyrk,
		"cublas" + letter + "gemm_v2": &l.cublasGemm,
	})
	l.solver = handles("cusolverDn", "", toolkitFiles("cusolver", 12, 11), functions{
		"cusolverDn" + letter + "potrf_bufferSize": &l.cusolverPotrfSize,
		"cusolverDn" + letter + "potrf":            &l.cusolverPotrf,
	})
	return l
}

// handles gives each stream a handle of its own, which both libraries make in the same way.
func handles(prefix, suffix string, files []string, routines functions) *cuda.Resource[uintptr] {
	var (
		create    func(handle *uintptr) int32
		setStream func(handle, stream uintptr) int32
		destroy   func(handle uintptr) int32
	)
	routines[prefix+"Create"+suffix] = &create
	routines[prefix+"SetStream"+suffix] = &setStream
	routines[prefix+"Destroy"+suffix] = &destroy
	load := sync.OnceValue(func() error { return bind(files, routines) })
	return &cuda.Resource[uintptr]{
		Open: func(c *cuda.Call) (handle uintptr, err error) {
			if err := load(); err != nil {
				return 0, fmt.Errorf("%s is not available: install the CUDA toolkit, and set CUDA_HOME to its folder: %w", prefix, err)
			}
			if err := check(prefix+"Create", create(&handle)); err != nil {
				return 0, err
			}
			if err := check(prefix+"SetStream", setStream(handle, c.Stream())); err != nil {
				destroy(handle)
				return 0, err
			}
			return handle, nil
		},
		Close: func(handle uintptr) { destroy(handle) },
	}
}

// toolkitFiles lists where a library may be, given its versions in CUDA 13 and 12.
func toolkitFiles(name string, versions ...int) (files []string) {
	home := cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda")
	for _, version := range versions {
		if file := fmt.Sprintf("lib%s.so.%d", name, version); goruntime.GOOS == "windows" {
			files = append(files, fmt.Sprintf("%s64_%d.dll", name, version))
		} else {
			files = append(files, home+"/lib64/"+file, home+"/lib/"+file, file)
		}
	}
	return files
}

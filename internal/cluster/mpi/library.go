// Package mpi binds the few calls of Open MPI and MPICH that Starling needs. All must be made on one
// locked thread. They return no errors, because the communicator's handler ends the whole job on one.
package mpi

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe" // C takes addresses

	"github.com/starling-go/starling/internal/support/clib"
)

// Variable names the library to load, in place of the launcher's.
const Variable = "STARLING_MPI"

// abi has what Open MPI, MPICH and the standard ABI of MPI 5 define differently.
type abi struct {
	world, bytes, noInfo, ignoredStatus, errorsAreFatal uintptr
	anySource, sharedMemory                             int
	// funneled and multiple are levels of thread support.
	funneled, multiple int
	// handleSize is the size of an MPI_Request. sourceAt is the index of MPI_SOURCE in a status.
	handleSize, sourceAt int
}

var mpichABI = abi{
	world: 0x44000000, bytes: 0x4c00010d, noInfo: 0x1c000000, ignoredStatus: 1, errorsAreFatal: 0x54000000,
	anySource: -2, sharedMemory: 1, funneled: 1, multiple: 3, handleSize: 4, sourceAt: 2,
}

var standardABI = abi{
	world: 0x101, bytes: 0x247, noInfo: 0x130, errorsAreFatal: 0x141,
	anySource: -1, sharedMemory: 221, funneled: 1024, multiple: 4096, handleSize: int(unsafe.Sizeof(uintptr(0))),
}

// hasStandardABI asks the library, which may be done before it is initialised. One with an ABI of its own answers -1.
func hasStandardABI(l *clib.Library) bool {
	var version [2]int32
	if get := l.Lookup("MPI_Abi_get_version"); get != 0 {
		get.Call(uintptr(unsafe.Pointer(&version[0])), uintptr(unsafe.Pointer(&version[1])))
	}
	return version[0] > 0
}

func abiOf(l *clib.Library) abi {
	if hasStandardABI(l) {
		return standardABI
	}
	world := l.Lookup("ompi_mpi_comm_world")
	if world == 0 {
		return mpichABI
	}
	return abi{
		world: uintptr(world), bytes: uintptr(l.Lookup("ompi_mpi_byte")), noInfo: uintptr(l.Lookup("ompi_mpi_info_null")),
		errorsAreFatal: uintptr(l.Lookup("ompi_mpi_errors_are_fatal")), anySource: -1, funneled: 1, multiple: 3,
		handleSize: int(unsafe.Sizeof(uintptr(0))),
	}
}

// Library is a loaded MPI.
type Library struct {
	abi
	Path string

	initialized, finalized, initThread, queryThread, finalize, version clib.Func
	dup, splitType, free, rank, size, allgather, bcast, ibarrier       clib.Func
	issend, irecv, recv, iprobe, getCount, testsome, setErrhandler     clib.Func
	allocMem, freeMem                                                  clib.Func
}

func bind(loaded *clib.Library) (*Library, error) {
	l := &Library{abi: abiOf(loaded), Path: loaded.Path}
	return l, loaded.Bind(map[string]*clib.Func{
		"MPI_Initialized": &l.initialized, "MPI_Finalized": &l.finalized, "MPI_Init_thread": &l.initThread,
		"MPI_Query_thread": &l.queryThread, "MPI_Finalize": &l.finalize, "MPI_Get_library_version": &l.version,
		"MPI_Comm_dup": &l.dup, "MPI_Comm_split_type": &l.splitType, "MPI_Comm_free": &l.free, "MPI_Comm_rank": &l.rank,
		"MPI_Comm_size": &l.size, "MPI_Allgather": &l.allgather, "MPI_Bcast": &l.bcast, "MPI_Ibarrier": &l.ibarrier,
		"MPI_Issend": &l.issend, "MPI_Irecv": &l.irecv, "MPI_Recv": &l.recv, "MPI_Iprobe": &l.iprobe,
		"MPI_Get_count": &l.getCount, "MPI_Testsome": &l.testsome, "MPI_Comm_set_errhandler": &l.setErrhandler,
		"MPI_Alloc_mem": &l.allocMem, "MPI_Free_mem": &l.freeMem,
	})
}

// Find returns the library that $STARLING_MPI names, or the one that the application has loaded, or else its
// launcher's. It returns nil if there is none, and the process is known to be the only rank.
func Find() (*Library, error) {
	if isSet(Variable) {
		loaded, err := clib.OpenGlobal(os.Getenv(Variable))
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", Variable, err)
		}
		return bind(loaded)
	}
	job := launched()
	files := launchersOwn(job.files)
	for _, file := range append(slices.Clip(allFiles), standardFile) {
		if clib.IsLoaded(file) {
			files = []string{file}
		}
	}
	loaded, err := clib.OpenGlobal(files...) // Open MPI's plug-ins look its symbols up
	switch {
	case err == nil:
		return bind(loaded)
	case job.alone():
		return nil, nil
	case files == nil:
		return nil, fmt.Errorf("%v, with no way to reach each other: give srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH, or name a library that needs neither in $%s", job, Variable)
	}
	return nil, fmt.Errorf("%v, but its MPI library does not load: put that on the loader's path, or name it in $%s: %w", job, Variable, err)
}

func queryInt(f clib.Func) int {
	var answer int32
	f.Call(uintptr(unsafe.Pointer(&answer)))
	return int(answer)
}

// Version returns the first line of the library's description.
func (l *Library) Version() string {
	text, length := make([]byte, 8192), int32(0) // MPI_MAX_LIBRARY_VERSION_STRING in MPICH, and more than in Open MPI
	l.version.Call(uintptr(unsafe.Pointer(&text[0])), uintptr(unsafe.Pointer(&length)))
	line, _, _ := strings.Cut(strings.Replace(clib.GoString(&text[0]), ",", "\n", 1), "\n")
	return strings.Join(strings.Fields(line), " ")
}

// end finalises MPI. Recent versions of MPICH tell their launcher of that only from an exit handler.
// Without that word, the launcher takes the first rank that exits to have failed, and kills the others.
func (l *Library) end() {
	l.finalize.Call()
	if l.abi == mpichABI || l.abi == standardABI {
		clib.RunExitHandlers(l.finalize)
	}
}

// Join returns a communicator of all the ranks, having initialised MPI unless the application has.
func (l *Library) Join() (*Comm, error) {
	defer clib.GuardSignals()() // both families install handlers of their own
	c := &Comm{Library: l, finalizes: queryInt(l.initialized) == 0}
	c.staging = staging{library: l, spare: map[int][][]byte{}}
	switch {
	case queryInt(l.finalized) != 0:
		return nil, errors.New("MPI has been finalised, and a process can initialise it only once")
	case c.finalizes:
		var provided int32
		l.initThread.Call(0, 0, uintptr(l.funneled), uintptr(unsafe.Pointer(&provided)))
		if int(provided) < l.funneled {
			l.end()
			return nil, fmt.Errorf("%s was built without MPI_THREAD_FUNNELED, which a process with threads needs", l.Version())
		}
	case queryInt(l.queryThread) < l.multiple:
		return nil, errors.New("the application initialised MPI without MPI_THREAD_MULTIPLE, which Starling's own thread needs")
	}
	l.dup.Call(l.world, uintptr(unsafe.Pointer(&c.handle)))
	l.setErrhandler.Call(c.handle, l.errorsAreFatal) // it would inherit the application's
	l.dup.Call(c.handle, uintptr(unsafe.Pointer(&c.notes)))
	c.Rank, c.Size = c.rankAndSize(c.handle)
	if job := launched(); !job.allows(c.Size) {
		err := fmt.Errorf("%v, but %s sees %d: use its own launcher, or name the right library in $%s", job, l.Version(), c.Size, Variable)
		c.Leave()
		return nil, err
	}
	return c, nil
}

package codelet

import "github.com/starling-go/starling/internal/kernel/spec"

// Launch is how a kernel's launch hook departs from the default, which passes
// the fields in order and, when all buffers have one length, runs a work-item
// for each element. A hook runs on the device's worker just before each launch,
// so it must be quick and must not keep the Launch. Slices that it passes are read
// after it has returned.
type Launch spec.OpaqueLaunch

func (l *Launch) open() *spec.Launch { return (*spec.OpaqueLaunch)(l).Open().Last() }

// Range sets the number of work-items (in CUDA, threads and not blocks) in each
// of one to three dimensions. An empty range succeeds without running the kernel.
func (l *Launch) Range(sizes ...int) { l.open().Range = append(l.open().Range[:0], sizes...) }

// GroupSize sets the size of a work-group (in CUDA, a block), with as many
// dimensions as the range, and rounds the range up to whole groups. Without it
// exactly the range runs, and the kernel must be right for any groups that divide it. A kernel whose
// work-items cooperate is then slow if the range has no divisor near 256. PoCL also compiles
// again for each new size, so set one if the range varies.
//
// Under the default range each buffer gets room for the extra work-items, so they touch no
// other data, and a kernel that handles each element on its own needs no check of its
// index. One that combines elements, or whose hook gives the Range, must check it.
func (l *Launch) GroupSize(sizes ...int) { l.open().Group = append(l.open().Group[:0], sizes...) }

// GridStride says that the kernel loops over its data in steps of the whole grid and checks its
// index, so that it is right for any number of work-items. The range is then only a guide. CUDA
// runs whole blocks and clusters, and no more blocks than a kernel that synchronises its grid may have.
func (l *Launch) GridStride() { l.open().GridStride = true }

// ClusterSize sets the number of blocks in each thread-block cluster of a CUDA kernel that does not
// declare it, with as many dimensions as the range. The range must be a whole number of
// clusters, but the default range is rounded up to them if there is a [Launch.GroupSize].
func (l *Launch) ClusterSize(sizes ...int) { l.open().Cluster = append(l.open().Cluster[:0], sizes...) }

// Offset sets the index of the first work-item, with as many dimensions as the
// range. Only OpenCL has one. Under the default range, buffers get room as for [Launch.GroupSize].
func (l *Launch) Offset(first ...int) { l.open().Offset = append(l.open().Offset[:0], first...) }

// SharedBytes gives each block of a CUDA kernel dynamic shared memory, up to the
// device's limit. OpenCL takes its local memory as an argument instead.
func (l *Launch) SharedBytes(n int) { l.open().Shared = n }

// Symbol sets a __constant__ variable of a CUDA program for this task alone,
// whatever other tasks set. The value holds no pointer, or is a slice for the
// start of an array. What a task does not set has its initial value.
func (l *Launch) Symbol(name string, value any) {
	l.open().SetSymbol(spec.Symbol{Name: name, Value: value})
}

// Args replaces the argument list. Each is one of the task's accesses, which
// [As] may recast, a slice of them for an array of pointers, nil for a null pointer,
// a value without pointers, or local memory, an image or a sampler from package
// opencl. They are checked against the kernel like fields are, and must include every Out.
func (l *Launch) Args(args ...any) {
	launch := l.open()
	launch.Args = append(launch.Args[:0], args...)
	launch.HasArgs = true
}

// Then ends the description of one launch, and begins that of the task's next, which runs after it.
// kernel names any kernel of the same program, and an instance of a template must be among the program's Instances.
// The new launch starts from the defaults, but keeps the symbols. Each Out must go to at least one launch.
func (l *Launch) Then(kernel string) { (*spec.OpaqueLaunch)(l).Open().Then(kernel) }

package cuda

import (
	"encoding/binary"
	"math"
	goruntime "runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/starling-go/starling/internal/cuda/compile"
	"github.com/starling-go/starling/internal/cuda/driver"
	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/memory/box"
)

// A mover is a kernel that copies or fills a box within the device. The driver has commands for that, but a graph cannot
// cheaply give those other addresses, they cut a chain of kernels in two, and its copies of rows with gaps are slow.
// The driver's commands serve until the movers have been loaded, and for the boxes that it does better.

const (
	// movesBeforeLoad spares a program that hardly moves anything the loading of the driver's PTX compiler.
	movesBeforeLoad = 8
	// maxHeldMove is the most elements that are worth a mover only for the sake of a capture.
	maxHeldMove = 1 << 20
	// Each thread of a block of moverThreads takes moverColumns elements of one row.
	moverThreads, moverColumns = 256, 4
	warpThreads                = 32
	wordBytes                  = 4
	maxGridSide                = math.MaxUint16
)

// moverPTX has NAME, TYPE and BYTES to replace. A source of 0 stands for the value. All loads come before the stores, so that they overlap.
const moverPTX = `
.visible .entry NAME(.param .u64 dst, .param .u64 dstRow, .param .u64 dstPlane, .param .u64 src, .param .u64 srcRow, .param .u64 srcPlane,
	.param .u32 columns, .param .u32 rows, .param .u32 value)
{
	.reg .u32 block, threads, thread, column, row, plane, limit, v<4>;
	.reg .u64 to, from, wideRow, widePlane, stride, step;
	.reg .pred outside, copies, in<4>, reads;

	mov.u32 block, %ctaid.y;
	mov.u32 threads, %ntid.y;
	mov.u32 thread, %tid.y;
	mad.lo.u32 row, block, threads, thread;
	ld.param.u32 limit, [rows];
	setp.ge.u32 outside, row, limit;
	@outside ret;
	cvt.u64.u32 wideRow, row;
	mov.u32 plane, %ctaid.z;
	cvt.u64.u32 widePlane, plane;
	mov.u32 block, %ctaid.x;
	mov.u32 threads, %ntid.x;
	mov.u32 thread, %tid.x;
	mul.lo.u32 block, block, 4;
	mad.lo.u32 column, block, threads, thread;
	mul.wide.u32 step, threads, BYTES;

	ld.param.u64 to, [dst];
	ld.param.u64 stride, [dstRow];
	mad.lo.u64 to, wideRow, stride, to;
	ld.param.u64 stride, [dstPlane];
	mad.lo.u64 to, widePlane, stride, to;
	mad.wide.u32 to, column, BYTES, to;
	ld.param.u64 from, [src];
	setp.ne.u64 copies, from, 0;
	ld.param.u64 stride, [srcRow];
	mad.lo.u64 from, wideRow, stride, from;
	ld.param.u64 stride, [srcPlane];
	mad.lo.u64 from, widePlane, stride, from;
	mad.wide.u32 from, column, BYTES, from;
	ld.param.u32 limit, [columns];
LOADS
STORES
	ret;
}
`

// These two come once for each of a thread's elements, whose number replaces #.
const (
	moverLoad = `
	setp.lt.u32 in#, column, limit;
	and.pred reads, in#, copies;
	ld.param.u32 v#, [value];
	@reads ld.global.TYPE v#, [from];
	add.u32 column, column, threads;
	add.u64 from, from, step;`
	moverStore = `
	@in# st.global.TYPE [to], v#;
	add.u64 to, to, step;`
)

var moverParamSizes = []int{8, 8, 8, 8, 8, 8, 4, 4, 4}

// moverKinds are the movers of bytes and of words.
var moverKinds = [...]struct{ name, element, bytes string }{{"move_bytes", "u8", "1"}, {"move_words", "u32", "4"}}

func moversText() string {
	var loads, stores, text strings.Builder
	for i := range moverColumns {
		loads.WriteString(strings.ReplaceAll(moverLoad, "#", strconv.Itoa(i)))
		stores.WriteString(strings.ReplaceAll(moverStore, "#", strconv.Itoa(i)))
	}
	entry := strings.NewReplacer("LOADS", loads.String(), "STORES", stores.String()).Replace(moverPTX)
	text.WriteString(".version 7.0\n.target sm_50\n.address_size 64\n")
	for _, kind := range moverKinds {
		text.WriteString(strings.NewReplacer("NAME", kind.name, "TYPE", kind.element, "BYTES", kind.bytes).Replace(entry))
	}
	return text.String()
}

// movers are a context's. They are loaded in the background, so that no launch waits for the compiler.
type movers struct {
	wanted  atomic.Int64
	loading sync.WaitGroup
	module  driver.Module
	// loaded is nil until then, and for ever if the driver refuses them.
	loaded atomic.Pointer[[len(moverKinds)]driver.Function]
}

// find counts a box that wants a mover, and returns them if they are loaded.
func (m *movers) find(c *context) *[len(moverKinds)]driver.Function {
	loaded := m.loaded.Load()
	if loaded == nil && m.wanted.Add(1) == movesBeforeLoad {
		m.loading.Go(func() { m.load(c) })
	}
	return loaded
}

func (m *movers) load(c *context) {
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	if c.Attach() != nil {
		return
	}
	defer c.Detach()
	module, _, err := driver.LoadModule([]byte(moversText()))
	if err != nil {
		return
	}
	m.module = module
	var functions [len(moverKinds)]driver.Function
	for i, kind := range moverKinds {
		if functions[i], err = module.Function(kind.name); err != nil {
			return
		}
	}
	m.loaded.Store(&functions)
}

// close comes after the loading has ended.
func (m *movers) close() {
	if m.module != 0 {
		m.module.Unload()
	}
}

// move enqueues or holds a mover, which copies src, or writes word if src has no memory. It reports false if it leaves the box to the driver.
func (s *stream) move(dst, src device.Place, word uint32) (moved bool, err error) {
	if dst.Contiguous() && (src.Mem == 0 || src.Contiguous()) {
		dst, src = device.Run(dst.Mem, dst.Offset, dst.Len()), device.Run(src.Mem, src.Offset, src.Len())
	}
	kind, element := 0, 1
	if isAligned(dst) && isAligned(src) {
		kind, element = 1, wordBytes
	}
	size := dst.Size
	size[box.Columns] /= element
	hasGaps := size[box.Rows]*size[box.Planes] > 1
	forCapture := s.holding != nil && device.Volume(size) <= maxHeldMove
	forSpeed := hasGaps && element == wordBytes && src.Mem != 0
	grid, block, fits := moverShape(size)
	if !fits || !forCapture && !forSpeed {
		return false, nil
	}
	f := s.mover(kind)
	if f == nil {
		return false, nil
	}
	if s.holding == nil {
		s.direct() // first, because it overwrites the arguments
	}
	setMoverParams(f.params.values, dst, src, size, word)
	if s.holding == nil {
		return true, f.launchError(s.queue.Launch(f.handle, grid, block, 0, f.params.pointers))
	}
	s.hold(driver.KernelNode(f.handle, grid, block, 0, f.params.pointers), f)
	s.held.blocks.add(uint64(dst.Mem) + uint64(dst.Offset))
	s.held.blocks.add(uint64(src.Mem) + uint64(src.Offset))
	return true, nil
}

// isAligned reports whether each row of a place is whole words. A part of a block may start at any address.
func isAligned(p device.Place) bool {
	return ((int(p.Mem)+p.Offset)|p.Size[box.Columns]|p.RowStride|p.PlaneStride)%wordBytes == 0
}

// mover returns the stream's own record of a mover, which has its arguments, or nil if there is none yet.
func (s *stream) mover(kind int) *function {
	if s.movers[kind] == nil {
		if loaded := s.context.movers.find(s.context); loaded != nil {
			s.movers[kind] = &function{kernel: &compile.Kernel{Name: moverKinds[kind].name}, handle: loaded[kind], params: newParamBuffer(moverParamSizes)}
		}
	}
	return s.movers[kind]
}

// moverShape returns a launch that covers a box of elements, and reports whether a device allows it.
func moverShape(size [3]int) (grid, block [3]int, fits bool) {
	over := func(n, each int) int { return (n + each - 1) / each }
	columns, rows := size[box.Columns], size[box.Rows]
	across := min(columns, moverThreads, over(columns, moverColumns*warpThreads)*warpThreads)
	down := min(rows, moverThreads/across)
	grid = [3]int{over(columns, moverColumns*across), over(rows, down), size[box.Planes]}
	return grid, [3]int{across, down, 1}, columns <= math.MaxInt32 && max(grid[1], grid[2]) <= maxGridSide
}

func setMoverParams(values [][]byte, dst, src device.Place, size [3]int, word uint32) {
	for i, place := range [...]device.Place{dst, src} {
		binary.LittleEndian.PutUint64(values[3*i], uint64(place.Mem)+uint64(place.Offset))
		binary.LittleEndian.PutUint64(values[3*i+1], uint64(place.RowStride))
		binary.LittleEndian.PutUint64(values[3*i+2], uint64(place.PlaneStride))
	}
	binary.LittleEndian.PutUint32(values[6], uint32(size[box.Columns]))
	binary.LittleEndian.PutUint32(values[7], uint32(size[box.Rows]))
	binary.LittleEndian.PutUint32(values[8], word)
}

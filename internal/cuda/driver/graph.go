package driver

import (
	"runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/device"
	"github.com/starling-go/starling/internal/support/clib"
)

var (
	cuGraphCreate, cuGraphDestroy, cuGraphInstantiate, cuGraphExecDestroy, cuGraphLaunch clib.Func
	// These functions are indexed by the kind of node.
	cuGraphAddNode, cuGraphExecSetNode [3]clib.Func

	hasGraphs bool
)

// graphCalls are the functions that a Graph needs. Drivers have them all from CUDA 12.0.
var graphCalls = map[string]*clib.Func{
	"cuGraphCreate":                     &cuGraphCreate,
	"cuGraphDestroy":                    &cuGraphDestroy,
	"cuGraphInstantiateWithFlags":       &cuGraphInstantiate,
	"cuGraphExecDestroy":                &cuGraphExecDestroy,
	"cuGraphLaunch":                     &cuGraphLaunch,
	"cuGraphAddKernelNode_v2":           &cuGraphAddNode[kernelNode],
	"cuGraphAddMemcpyNode":              &cuGraphAddNode[copyNode],
	"cuGraphAddMemsetNode":              &cuGraphAddNode[fillNode],
	"cuGraphExecKernelNodeSetParams_v2": &cuGraphExecSetNode[kernelNode],
	"cuGraphExecMemcpyNodeSetParams":    &cuGraphExecSetNode[copyNode],
	"cuGraphExecMemsetNodeSetParams":    &cuGraphExecSetNode[fillNode],
}

// HasGraphs reports whether the driver has the calls that a Graph needs.
func HasGraphs() bool { return hasGraphs }

const (
	kernelNode = iota
	copyNode
	fillNode
)

// Node is a step of a graph. It is small but for a copy, because kernels come by the million.
type Node struct {
	kind   int
	kernel kernelParams
	fill   fillParams
	box    *boxCopy
}

// kernelParams is CUDA_KERNEL_NODE_PARAMS_v2.
type kernelParams struct {
	function    uintptr
	grid, block [3]uint32
	shared      uint32
	params      **byte
	_           [3]uintptr // extra, kern and ctx
}

// fillParams is CUDA_MEMSET_NODE_PARAMS.
type fillParams struct {
	dst, pitch         uintptr
	value, elementSize uint32
	width, height      int
}

// KernelNode is like Stream.Launch. What params point to is read whenever the node is used.
func KernelNode(f Function, grid, block [3]int, sharedBytes int, params []*byte) Node {
	narrow := func(v [3]int) [3]uint32 { return [3]uint32{uint32(v[0]), uint32(v[1]), uint32(v[2])} }
	return Node{kind: kernelNode, kernel: kernelParams{
		function: f.handle, grid: narrow(grid), block: narrow(block), shared: uint32(sharedBytes), params: unsafe.SliceData(params),
	}}
}

// CopyNode is like Stream.Copy, within the device.
func CopyNode(dst, src device.Place) Node {
	if dst.Contiguous() && src.Contiguous() {
		n := src.Len()
		dst.Size = [3]int{1, 1, n}
		dst.RowStride = n
		dst.PlaneStride = n
		src.Size = dst.Size
		src.RowStride = n
		src.PlaneStride = n
	}
	return Node{kind: copyNode, box: &boxCopy{side(src), side(dst), src.Size[2], src.Size[1], src.Size[0]}}
}

// FillNode is like Stream.Fill.
func FillNode(dst uintptr, word uint32, count int) Node {
	return Node{kind: fillNode, fill: fillParams{dst: dst, value: word, elementSize: 4, width: count, height: 1}}
}

// ClearNode zeroes some bytes.
func ClearNode(dst uintptr, bytes int) Node {
	if dst%4 == 0 && bytes%4 == 0 {
		return FillNode(dst, 0, bytes/4)
	}
	return Node{kind: fillNode, fill: fillParams{dst: dst, elementSize: 1, width: bytes, height: 1}}
}

// Run enqueues a node by itself.
func (s *Stream) Run(n *Node) error {
	defer runtime.KeepAlive(n)
	switch k, b := &n.kernel, n.box; {
	case n.kind == kernelNode:
		return check("cuLaunchKernel", s.call(cuLaunchKernel, k.function,
			uintptr(k.grid[0]), uintptr(k.grid[1]), uintptr(k.grid[2]), uintptr(k.block[0]), uintptr(k.block[1]), uintptr(k.block[2]),
			uintptr(k.shared), s.handle, uintptr(unsafe.Pointer(k.params)), 0))
	case n.kind == fillNode && n.fill.height > 1:
		return s.fillRows(&n.fill)
	case n.kind == fillNode && n.fill.elementSize == 1:
		return check("cuMemsetD8Async", s.call(cuMemsetD8Async, n.fill.dst, uintptr(n.fill.value), uintptr(n.fill.width), s.handle))
	case n.kind == fillNode:
		return s.Fill(n.fill.dst, n.fill.value, n.fill.width)
	case b.height*b.depth == 1:
		return check("cuMemcpyDtoDAsync", s.call(cuMemcpyDtoDAsync, b.dst.device, b.src.device, uintptr(b.width), s.handle))
	}
	return check("cuMemcpy3DAsync", s.call(cuMemcpy3DAsync, uintptr(unsafe.Pointer(n.box)), s.handle))
}

// Graph is nodes and the order among them. The zero value is empty.
type Graph struct {
	graph, exec uintptr
	// body takes the nodes. It is graph itself, unless that is a loop.
	body  uintptr
	nodes []uintptr
	// These fields give the driver addresses that do not move, and spare an allocation for each call.
	node   Node
	args   [6]uintptr
	before []uintptr
}

// call appends a node's parameters to the arguments, and the context, which a kernel's calls ignore.
func (g *Graph) call(f clib.Func, c Context, n *Node, first ...uintptr) uintptr {
	defer runtime.KeepAlive(g)
	g.node = *n
	params := [...]unsafe.Pointer{unsafe.Pointer(&g.node.kernel), unsafe.Pointer(g.node.box), unsafe.Pointer(&g.node.fill)}[n.kind]
	return f.Call(append(append(g.args[:0], first...), uintptr(params), c.handle)...)
}

func (g *Graph) create() error {
	if g.graph != 0 {
		return nil
	}
	err := check("cuGraphCreate", cuGraphCreate.Call(uintptr(unsafe.Pointer(&g.graph)), 0))
	g.body = g.graph
	return err
}

// Add appends a node that follows some earlier ones, each named once. It comes before Finish.
func (g *Graph) Add(c Context, n *Node, predecessors []int) error {
	if err := g.create(); err != nil {
		return err
	}
	g.before = g.before[:0]
	for _, i := range predecessors {
		g.before = append(g.before, g.nodes[i])
	}
	var before uintptr
	if len(g.before) > 0 {
		before = uintptr(unsafe.Pointer(&g.before[0]))
	}
	g.nodes = append(g.nodes, 0)
	added := uintptr(unsafe.Pointer(&g.nodes[len(g.nodes)-1]))
	return check("cuGraphAddNode", g.call(cuGraphAddNode[n.kind], c, n, added, g.body, before, uintptr(len(g.before))))
}

// Finish readies the graph for Launch.
func (g *Graph) Finish() error {
	return check("cuGraphInstantiate", cuGraphInstantiate.Call(uintptr(unsafe.Pointer(&g.exec)), g.graph, 0))
}

// Set replaces a node for later launches. The driver refuses one of another kind, and some changes of a copy's shape.
func (g *Graph) Set(c Context, index int, n *Node) error {
	return check("cuGraphExecSetNode", g.call(cuGraphExecSetNode[n.kind], c, n, g.exec, g.nodes[index]))
}

// Shape sums up a node, but for its addresses and a kernel's arguments.
func (n *Node) Shape() [3]uint64 {
	switch k := &n.kernel; n.kind {
	case kernelNode:
		pack := func(v [3]uint32) uint64 { return uint64(v[0]) ^ uint64(v[1])<<32 ^ uint64(v[2])<<48 }
		return [3]uint64{uint64(k.function), pack(k.grid), pack(k.block)}
	case fillNode:
		return [3]uint64{fillNode, uint64(n.fill.width), uint64(n.fill.height)<<32 ^ uint64(n.fill.elementSize)}
	}
	return [3]uint64{copyNode, uint64(n.box.width), uint64(n.box.height)<<32 ^ uint64(n.box.depth)}
}

// SameKind reports whether Set may be tried.
func (n *Node) SameKind(other *Node) bool { return n.kind == other.kind }

// Equal reports whether two nodes of the same kind do the same, given equal bytes behind a kernel's parameters.
func (n *Node) Equal(other *Node) bool {
	switch n.kind {
	case kernelNode:
		return n.kernel == other.kernel
	case fillNode:
		return n.fill == other.fill
	}
	return *n.box == *other.box
}

// LaunchGraph enqueues a graph.
func (s *Stream) LaunchGraph(g *Graph) error {
	return check("cuGraphLaunch", s.call(cuGraphLaunch, g.exec, s.handle))
}

// Destroy empties the graph. Its launches so far still run.
func (g *Graph) Destroy() {
	if g.exec != 0 {
		cuGraphExecDestroy.Call(g.exec)
	}
	if g.graph != 0 {
		cuGraphDestroy.Call(g.graph)
	}
	*g = Graph{}
}

package driver

import (
	"runtime"
	"unsafe"

	"github.com/starling-go/starling/internal/support/clib"
)

var (
	cuGraphConditionalHandleCreate, cuGraphAddAnyNode clib.Func

	hasLoops bool
)

// loopCalls are the functions that a Graph needs to loop. Drivers have them from CUDA 12.3.
var loopCalls = map[string]*clib.Func{
	"cuGraphConditionalHandleCreate": &cuGraphConditionalHandleCreate,
	"cuGraphAddNode_v2":              &cuGraphAddAnyNode,
}

// HasLoops reports whether the driver has the calls that Graph.Loop needs.
func HasLoops() bool { return hasLoops }

const (
	conditionalNodeType = 13
	conditionalWhile    = 1
	assignDefault       = 0x1
)

// loopParams is CUgraphNodeParams, with CUDA_CONDITIONAL_NODE_PARAMS in its union.
type loopParams struct {
	nodeType     int32
	_            [3]int32
	condition    uint64
	kind, bodies uint32
	// body is the driver's own memory.
	body    *uintptr
	context uintptr
	_       [26]uint64
}

// Loop makes an empty graph run its nodes again and again, until a kernel
// among them passes the returned condition and zero to cudaGraphSetConditional.
func (g *Graph) Loop(c Context) (condition uint64, err error) {
	if err := g.create(); err != nil {
		return 0, err
	}
	const firstValue, noPredecessors, noEdgeData = 1, 0, 0
	params := &loopParams{nodeType: conditionalNodeType, kind: conditionalWhile, bodies: 1, context: c.handle}
	defer runtime.KeepAlive(params)
	result := cuGraphConditionalHandleCreate.Call(uintptr(unsafe.Pointer(&params.condition)), g.graph, c.handle, firstValue, assignDefault)
	if err := check("cuGraphConditionalHandleCreate", result); err != nil {
		return 0, err
	}
	var node uintptr
	result = cuGraphAddAnyNode.Call(uintptr(unsafe.Pointer(&node)), g.graph, noPredecessors, noEdgeData, 0, uintptr(unsafe.Pointer(params)))
	if err := check("cuGraphAddNode", result); err != nil {
		return 0, err
	}
	g.body = *params.body
	return params.condition, nil
}

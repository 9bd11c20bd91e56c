package driver

import (
	"fmt"
	"maps"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe" // layouts are what is tested

	"github.com/starling-go/starling/internal/cuda/toolkit"
	"github.com/starling-go/starling/internal/suites/testenv"
	"github.com/starling-go/starling/internal/support/clib"
)

// facts pairs expressions in C with the values that this package takes them to have.
func facts() map[string]uintptr {
	var (
		b boxCopy
		k kernelParams
		f fillParams
		l loopParams
		c launchConfig
	)
	all := map[string]uintptr{
		"CUDA_ERROR_OUT_OF_MEMORY": uintptr(outOfMemory), "CUDA_ERROR_NOT_READY": uintptr(notReady),
		"CUDA_ERROR_UNSUPPORTED_PTX_VERSION": uintptr(ErrPTXVersion), "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED": uintptr(alreadyPeers),

		"CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X": attributeMaxBlockX, "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z": attributeMaxBlockX + 2,
		"CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X": attributeMaxGridX, "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z": attributeMaxGridX + 2,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR":          attributeCapabilityMajor,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR":          attributeCapabilityMinor,
		"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": attributeMaxSharedOptIn,

		"CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK": attributeMaxThreads, "CU_FUNC_ATTRIBUTE_NUM_REGS": attributeRegisters,
		"CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES": attributeShared, "CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES": attributeLocal,
		"CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES": attributeMaxDynamicShared,

		"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT": attributeMultiprocessors, "CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH": attributeCooperative,
		"CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH": attributeClusterWidth, "CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH": attributeClusterWidth + 2,
		"CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET":          attributeNeedsCluster,
		"CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED": attributeLargeClusters,

		"CU_JIT_ERROR_LOG_BUFFER": jitErrorLog, "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES": jitErrorLogSize,
		"CU_EVENT_BLOCKING_SYNC": uintptr(eventBlockingSync), "CU_EVENT_DISABLE_TIMING": uintptr(eventDisableTiming),
		"CU_MEMHOSTALLOC_PORTABLE": portable, "CU_MEMHOSTREGISTER_PORTABLE": portable,
		"CU_MEMORYTYPE_HOST": memoryHost, "CU_MEMORYTYPE_DEVICE": memoryDevice, "CU_STREAM_NON_BLOCKING": streamNonBlocking,

		"CU_GRAPH_NODE_TYPE_CONDITIONAL": conditionalNodeType, "CU_GRAPH_COND_TYPE_WHILE": conditionalWhile,
		"CU_GRAPH_COND_ASSIGN_DEFAULT": assignDefault, "sizeof(CUgraphNodeParams)": unsafe.Sizeof(l),

		"CU_LAUNCH_ATTRIBUTE_COOPERATIVE": launchCooperative, "CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION": launchClusterSize,
		"sizeof(CUlaunchConfig)": unsafe.Offsetof(c.storage), "sizeof(CUlaunchAttribute)": unsafe.Sizeof(c.storage[0]),
		"offsetof(CUlaunchAttribute, value.clusterDim.z)": unsafe.Offsetof(c.storage[0].value) + 8,

		"sizeof(CUDA_MEMCPY3D)": unsafe.Sizeof(b), "sizeof(CUDA_MEMCPY3D_PEER)": unsafe.Sizeof(b),
		"sizeof(CUDA_KERNEL_NODE_PARAMS)": unsafe.Sizeof(k), "sizeof(CUDA_MEMSET_NODE_PARAMS)": unsafe.Sizeof(f),
	}
	fields := func(cType, prefix string, start uintptr, offsets map[string]uintptr) {
		for name, offset := range offsets {
			all[fmt.Sprintf("offsetof(%s, %s%s)", cType, prefix, name)] = start + offset
		}
	}
	for prefix, start := range map[string]uintptr{"src": unsafe.Offsetof(b.src), "dst": unsafe.Offsetof(b.dst)} {
		for _, cType := range []string{"CUDA_MEMCPY3D", "CUDA_MEMCPY3D_PEER"} {
			fields(cType, prefix, start, map[string]uintptr{
				"MemoryType": unsafe.Offsetof(b.src.memoryType), "Host": unsafe.Offsetof(b.src.host), "Device": unsafe.Offsetof(b.src.device),
				"Pitch": unsafe.Offsetof(b.src.pitch), "Height": unsafe.Offsetof(b.src.rowsInEachPlane),
			})
			fields(cType, "", 0, map[string]uintptr{"WidthInBytes": unsafe.Offsetof(b.width), "Depth": unsafe.Offsetof(b.depth)})
		}
		fields("CUDA_MEMCPY3D_PEER", prefix, start, map[string]uintptr{"Context": unsafe.Offsetof(b.src.context)})
	}
	fields("CUDA_KERNEL_NODE_PARAMS", "", 0, map[string]uintptr{
		"gridDimX": unsafe.Offsetof(k.grid), "blockDimX": unsafe.Offsetof(k.block),
		"sharedMemBytes": unsafe.Offsetof(k.shared), "kernelParams": unsafe.Offsetof(k.params),
	})
	fields("CUDA_MEMSET_NODE_PARAMS", "", 0, map[string]uintptr{
		"value": unsafe.Offsetof(f.value), "elementSize": unsafe.Offsetof(f.elementSize),
		"width": unsafe.Offsetof(f.width), "height": unsafe.Offsetof(f.height),
	})
	fields("CUgraphNodeParams", "conditional.", 0, map[string]uintptr{
		"handle": unsafe.Offsetof(l.condition), "type": unsafe.Offsetof(l.kind), "size": unsafe.Offsetof(l.bodies),
		"phGraph_out": unsafe.Offsetof(l.body), "ctx": unsafe.Offsetof(l.context),
	})
	fields("CUlaunchConfig", "", 0, map[string]uintptr{
		"blockDimX": unsafe.Offsetof(c.block), "sharedMemBytes": unsafe.Offsetof(c.shared), "hStream": unsafe.Offsetof(c.stream),
		"attrs": unsafe.Offsetof(c.attributes), "numAttrs": unsafe.Offsetof(c.count),
	})
	return all
}

func TestBindingAgreesWithTheHeader(t *testing.T) {
	folders, err := toolkit.Headers("")
	if err != nil {
		testenv.CUDACompilers.Missing(t, err)
	}
	if _, err := exec.LookPath("gcc"); err != nil || bits.UintSize != 64 {
		t.Skip("it needs gcc, on a 64-bit system")
	}
	var c strings.Builder
	c.WriteString("#include <stddef.h>\n#include <cuda.h>\n#define QUOTE(x) #x\n#define SYMBOL(x) QUOTE(x)\n")
	for expression, value := range facts() {
		fmt.Fprintf(&c, "_Static_assert(%s == %d, \"\");\n", expression, value)
	}
	c.WriteString("#if CUDA_VERSION / 1000 == 13\n") // each release's macros give other symbols
	var symbols []string
	for _, calls := range []map[string]*clib.Func{required, graphCalls, loopCalls, clusterCalls} {
		symbols = slices.AppendSeq(symbols, maps.Keys(calls))
	}
	for _, symbol := range symbols {
		if symbol == "cuEventElapsedTime" {
			symbol += "_v2" // which Init prefers
		}
		name := strings.TrimSuffix(symbol, "_v2")
		fmt.Fprintf(&c, "_Static_assert(sizeof &%s && !__builtin_strcmp(SYMBOL(%[1]s), %q), \"\");\n", name, symbol)
	}
	c.WriteString("#endif\n")

	source := filepath.Join(t.TempDir(), "facts.c") // a file, so that gcc quotes the lines
	if err := os.WriteFile(source, []byte(c.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if said, err := exec.CommandContext(t.Context(), "gcc", "-fsyntax-only", "-I", folders[0], source).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
}

package opencl

import (
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/device"
)

// storedAtOnce keeps the parameters well within the 1024 bytes that every device takes.
const storedAtOnce = 32

func storeKernel() (device.Source, string, error) {
	var params, stores strings.Builder
	for i := range storedAtOnce {
		fmt.Fprintf(&params, ", global uchar *block%d", i)
		fmt.Fprintf(&stores, "\tif (count > %[1]d) table[first + %[1]d] = (ulong)block%[1]d;\n", i)
	}
	program := Program{Source: fmt.Sprintf("kernel void store(global ulong *table, ulong first, ulong count%s) {\n%s}", &params, &stores)}
	source, err := program.read()
	return source, "store", err
}

package opencl

import (
	"fmt"
	"reflect"

	"github.com/starling-go/starling/internal/device"
)

var (
	foldTypes = map[reflect.Kind]string{
		reflect.Int8: "char", reflect.Int16: "short", reflect.Int32: "int", reflect.Int64: "long",
		reflect.Uint8: "uchar", reflect.Uint16: "ushort", reflect.Uint32: "uint", reflect.Uint64: "ulong",
		reflect.Float32: "float", reflect.Float64: "double", reflect.Complex64: "float2", reflect.Complex128: "double2",
	}
	// OpenCL's own min and max do not keep a NaN.
	foldFormulas = map[device.FoldOp]string{device.Sum: "a + b", device.Min: "b < a || b != b ? b : a", device.Max: "b > a || b != b ? b : a"}
)

func foldKernel(op device.FoldOp, elem reflect.Kind) (device.Source, string, error) {
	if foldTypes[elem] == "" {
		return nil, "", fmt.Errorf("OpenCL C has no %v", elem)
	}
	program := Program{Source: fmt.Sprintf(`
kernel void fold(global %[1]s *into, global const %[1]s *from) {
	size_t i = get_global_id(0);
	%[1]s a = into[i], b = from[i];
	into[i] = %[2]s;
}`, foldTypes[elem], foldFormulas[op])}
	source, err := program.read()
	return source, "fold", err
}

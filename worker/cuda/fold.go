package cuda

import (
	"fmt"
	"reflect"

	"github.com/starling-go/starling/internal/device"
)

// foldTypes has the PTX types of an element, or of each part of a complex one, in memory and in a register.
var foldTypes = map[reflect.Kind]struct {
	memory, register string
	size             int
}{
	reflect.Int8: {"s8", "s32", 1}, reflect.Int16: {"s16", "s32", 2}, reflect.Int32: {"s32", "s32", 4}, reflect.Int64: {"s64", "s64", 8},
	reflect.Uint8: {"u8", "u32", 1}, reflect.Uint16: {"u16", "u32", 2}, reflect.Uint32: {"u32", "u32", 4}, reflect.Uint64: {"u64", "u64", 8},
	reflect.Float32: {"f32", "f32", 4}, reflect.Float64: {"f64", "f64", 8},
	reflect.Complex64: {"f32", "f32", 8}, reflect.Complex128: {"f64", "f64", 16},
}

// foldPTX is PTX so that it needs no compiler but the driver's.
const foldPTX = `.version 7.0
.target sm_50
.address_size 64

.visible .entry fold(.param .u64 into, .param .u64 from)
{
	.reg .u32 block, width, thread;
	.reg .u64 i, target, source;
	.reg .%[2]s a, b;
	.reg .pred better;
	mov.u32 block, %%ctaid.x;
	mov.u32 width, %%ntid.x;
	mov.u32 thread, %%tid.x;
	cvt.u64.u32 i, thread;
	mad.wide.u32 i, block, width, i;
	ld.param.u64 target, [into];
	ld.param.u64 source, [from];
	mad.lo.u64 target, i, %[3]d, target;
	mad.lo.u64 source, i, %[3]d, source;
	ld.%[1]s a, [target];
	ld.%[1]s b, [source];
	%[4]s
	st.%[1]s [target], a;
	ret;
}
`

func foldProgram(op device.FoldOp, elem reflect.Kind) (*Program, error) {
	t, known := foldTypes[elem]
	if !known {
		return nil, fmt.Errorf("PTX has no %v", elem)
	}
	formula := "add.%[1]s a, a, b;"
	if op != device.Sum {
		// PTX's own min and max keep a NaN only from sm_80.
		formula = map[device.FoldOp]string{device.Min: "setp.lt", device.Max: "setp.gt"}[op] + ".%[1]s better, b, a;"
		if elem == reflect.Float32 || elem == reflect.Float64 {
			formula += " setp.nan.or.%[1]s better, b, b, better;"
		}
		formula += " selp.%[1]s a, b, a, better;"
	}
	if elem == reflect.Complex64 || elem == reflect.Complex128 { // the real parts are done, and the imaginary ones go last
		formula += fmt.Sprintf(" st.%%[1]s [target], a; add.u64 target, target, %[1]d; ld.%%[1]s a, [target]; ld.%%[1]s b, [source+%[1]d]; ", t.size/2) + formula
	}
	return &Program{PTX: fmt.Sprintf(foldPTX, t.memory, t.register, t.size, fmt.Sprintf(formula, t.register))}, nil
}

func foldKernel(op device.FoldOp, elem reflect.Kind) (device.Source, string, error) {
	program, err := foldProgram(op, elem)
	if err != nil {
		return nil, "", err
	}
	source, err := program.read()
	return source, "fold", err
}

package cuda

import (
	"fmt"
	"strings"

	"github.com/starling-go/starling/internal/device"
)

// storedAtOnce keeps the parameters well within the 4 KiB that every device takes.
const storedAtOnce = 256

// storeProgram is PTX so that it needs no compiler but the driver's.
func storeProgram() *Program {
	var params, stores strings.Builder
	for i := range storedAtOnce {
		fmt.Fprintf(&params, ", .param .u64 block%d", i)
		fmt.Fprintf(&stores, "\tsetp.gt.u64 wanted, total, %[1]d;\n\tld.param.u64 address, [block%[1]d];\n\t@wanted st.u64 [at+%[2]d], address;\n", i, i*pointerSize)
	}
	return &Program{PTX: fmt.Sprintf(`.version 7.0
.target sm_50
.address_size 64

.visible .entry store(.param .u64 table, .param .u64 first, .param .u64 count%s)
{
	.reg .u64 at, index, total, address;
	.reg .pred wanted;
	ld.param.u64 at, [table];
	ld.param.u64 index, [first];
	ld.param.u64 total, [count];
	mad.lo.u64 at, index, 8, at;
%s	ret;
}
`, &params, &stores)}
}

func storeKernel() (device.Source, string, error) {
	source, err := storeProgram().read()
	return source, "store", err
}

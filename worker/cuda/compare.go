package cuda

import "github.com/starling-go/starling/internal/device"

// comparePTX is PTX so that it needs no compiler but the driver's. It takes
// device.CompareBytes as one vector, for which every allocation is aligned.
const comparePTX = `.version 7.0
.target sm_50
.address_size 64

.visible .entry compare(.param .u64 first, .param .u64 second, .param .u64 bytes, .param .u64 status, .param .u32 number)
{
	.reg .u32 block, width, thread, verdict;
	.reg .u64 at, left, a, b, a0, a1, b0, b1, word;
	.reg .pred over, partial, differs;
	mov.u32 block, %ctaid.x;
	mov.u32 width, %ntid.x;
	mov.u32 thread, %tid.x;
	cvt.u64.u32 at, thread;
	mad.wide.u32 at, block, width, at;
	mul.lo.u64 at, at, 16;
	ld.param.u64 left, [bytes];
	setp.ge.u64 over, at, left;
	@over bra DONE;
	sub.u64 left, left, at;
	ld.param.u64 a, [first];
	ld.param.u64 b, [second];
	add.u64 a, a, at;
	add.u64 b, b, at;
	setp.lt.u64 partial, left, 16;
	@partial bra TAIL;
	ld.v2.u64 {a0, a1}, [a];
	ld.v2.u64 {b0, b1}, [b];
	setp.ne.u64 differs, a0, b0;
	setp.ne.or.u64 differs, a1, b1, differs;
	@differs bra REPORT;
	bra DONE;
TAIL:
	ld.u8 a0, [a];
	ld.u8 b0, [b];
	setp.ne.u64 differs, a0, b0;
	@differs bra REPORT;
	add.u64 a, a, 1;
	add.u64 b, b, 1;
	sub.u64 left, left, 1;
	setp.eq.u64 over, left, 0;
	@over bra DONE;
	bra TAIL;
REPORT:
	ld.param.u64 word, [status];
	ld.param.u32 verdict, [number];
	st.u32 [word], verdict;
DONE:
	ret;
}
`

func compareKernel() (device.Source, string, error) {
	program := Program{PTX: comparePTX}
	source, err := program.read()
	return source, "compare", err
}

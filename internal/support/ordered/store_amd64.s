//go:build !race

#include "textflag.h"

// func Store(word *atomic.Uint64, value uint64)
TEXT ·Store(SB), NOSPLIT, $0-16
	MOVQ word+0(FP), AX
	MOVQ value+8(FP), BX
	MOVQ BX, (AX) // amd64 keeps stores in order
	RET

// func Clear(counter *atomic.Int32)
TEXT ·Clear(SB), NOSPLIT, $0-8
	MOVQ counter+0(FP), AX
	MOVL $0, (AX)
	RET

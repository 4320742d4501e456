//go:build !purego

#include "textflag.h"

// func Prefetch(at *uint64)
TEXT ·Prefetch(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ       at+0(FP), AX
	PREFETCHT0 (AX)
	RET

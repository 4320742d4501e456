//go:build !purego

#include "textflag.h"

// func Prefetch(at *uint64)
TEXT ·Prefetch(SB), NOSPLIT|NOFRAME, $0-8
	MOVD at+0(FP), R0
	PRFM (R0), PLDL1KEEP
	RET

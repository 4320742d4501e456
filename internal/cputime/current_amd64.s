//go:build !purego

#include "textflag.h"

// func currentGoroutine() *goroutine
TEXT ·currentGoroutine(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

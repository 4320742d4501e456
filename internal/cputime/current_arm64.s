//go:build !purego

#include "textflag.h"

// func currentGoroutine() *goroutine
TEXT ·currentGoroutine(SB), NOSPLIT|NOFRAME, $0-8
	MOVD g, ret+0(FP)
	RET

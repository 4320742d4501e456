//go:build !purego

#include "textflag.h"

// The assembler takes the barrier's option as a number.
#define ISHST $0xa

// func storeBarrier()
TEXT ·storeBarrier(SB), NOSPLIT|NOFRAME, $0-0
	DMB	ISHST
	RET

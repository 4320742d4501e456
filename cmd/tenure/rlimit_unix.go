//go:build unix && !openbsd

package main

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/tenure/tenure/stats"
)

// addressSpace gives the process's limit on virtual memory, if it has one.
func addressSpace() (size stats.Bytes, isBounded bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_AS, &limit)
	return stats.Bytes(limit.Cur), err == nil && limit.Cur < math.MaxInt64
}

//go:build !unix || openbsd

package main

import "github.com/tenure/tenure/stats"

// addressSpace reports that the system has no limit on a process's virtual memory.
func addressSpace() (size stats.Bytes, isBounded bool) { return 0, false }

//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakRSSOf(state *os.ProcessState) int64 {
	n := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return n
	}
	return n << 10
}

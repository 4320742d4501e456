// Package usage reads what a process has used, from Linux's /proc.
package usage

import (
	"time"

	"github.com/prometheus/procfs"

	"github.com/tenure/tenure/bench/programs/must"
)

// RSS gives the resident bytes of a process.
func RSS(pid int) int64 { return int64(status(pid).VmRSS) }

// PeakRSS gives the most that RSS has been.
func PeakRSS(pid int) int64 { return int64(status(pid).VmHWM) }

func status(pid int) procfs.ProcStatus { return must.Get(must.Get(procfs.NewProc(pid)).NewStatus()) }

// CPUTime gives the time that this process has run for, to a hundredth of a second.
func CPUTime() time.Duration {
	return time.Duration(must.Get(must.Get(procfs.Self()).Stat()).CPUTime() * float64(time.Second))
}

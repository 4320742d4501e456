// Package usage reads what a process has used, from Linux's /proc.
package usage

import (
	"runtime"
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

// CPUTimeOfOne warms a job up, runs it in batches for half a second, and gives the nanoseconds that
// each repeat took.
func CPUTimeOfOne(job func(repeats int), batch int) float64 {
	job(batch)
	runtime.GC()
	start, done := CPUTime(), 0
	for ; CPUTime()-start < time.Second/2; done += batch {
		job(batch)
	}
	return float64(CPUTime()-start) / float64(done)
}

package cputime

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

// scheduler counts all of the process's goroutines.
type scheduler []metrics.Sample

func newScheduler() scheduler {
	return scheduler{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
}

// count gives those that run, with the caller, and those that wait for a processor; or zeros if Go does not say.
func (s scheduler) count() (running, waiting int) {
	if metrics.Read(s); s[0].Value.Kind() != metrics.KindUint64 || s[1].Value.Kind() != metrics.KindUint64 {
		return 0, 0
	}
	return int(s[0].Value.Uint64()), int(s[1].Value.Uint64())
}

// borrower is held by one ticker at a time, since one may start before the last has given its processor back.
var borrower sync.Mutex

// borrowProcessor adds a second processor to a process that has one. Without it the ticker could run only when no
// thread does, and would never find a call at work that is too short for Go to preempt.
func borrowProcessor() (giveBack func()) {
	if borrower.Lock(); runtime.GOMAXPROCS(0) > 1 {
		return borrower.Unlock
	}
	runtime.GOMAXPROCS(2)
	return func() {
		defer borrower.Unlock()
		switch {
		case runtime.GOMAXPROCS(0) != 2: // the host has set it since
		case runtime.NumCPU() == 1:
			runtime.SetDefaultGOMAXPROCS()
		default:
			runtime.GOMAXPROCS(1)
		}
	}
}

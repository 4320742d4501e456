package gc

import (
	"syscall"
	"time"
	"unsafe"

	win "golang.org/x/sys/windows"
)

// Go's clock here ticks every 0.5 to 16 ms, which is longer than most pauses.
var (
	kernel32       = win.NewLazySystemDLL("kernel32.dll")
	queryCounter   = kernel32.NewProc("QueryPerformanceCounter").Addr()
	countsInSecond = query(kernel32.NewProc("QueryPerformanceFrequency").Addr())
)

// query calls either function, which cannot fail.
func query(function uintptr) (n time.Duration) {
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&n)))
	return n
}

func fineClock() time.Duration {
	n := query(queryCounter)
	return n/countsInSecond*time.Second + n%countsInSecond*time.Second/countsInSecond
}

// fineClockAt gives what fineClock read at a recent moment, as nearly as Go's clock can tell.
func fineClockAt(moment time.Time) time.Duration { return fineClock() - max(time.Since(moment), 0) }

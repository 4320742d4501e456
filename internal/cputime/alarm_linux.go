package cputime

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// alarm is a timer's descriptor. Go's own timers here are up to a millisecond late unless a goroutine blocks
// meanwhile, so they would seldom find a short request at work.
type alarm struct {
	descriptor int
	file       *os.File // nil if the system would give none
}

func newAlarm() alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return alarm{}
	}
	return alarm{fd, os.NewFile(uintptr(fd), "timer")}
}

func (a alarm) sleep(d time.Duration) {
	if a.file != nil && unix.TimerfdSettime(a.descriptor, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil) == nil {
		var expirations [8]byte
		if _, err := a.file.Read(expirations[:]); err == nil {
			return
		}
	}
	time.Sleep(d)
}

func (a alarm) close() { _ = a.file.Close() } // nothing was written

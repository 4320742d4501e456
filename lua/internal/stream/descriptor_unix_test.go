//go:build unix

package stream

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"
)

func TestGoClosesAFileThatNobodyDoes(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	lock := func() error {
		d := must(openStored(name, os.O_CREATE|os.O_RDWR)).(*descriptor)
		defer runtime.KeepAlive(d)
		return syscall.Flock(d.fd, syscall.LOCK_EX|syscall.LOCK_NB)
	}
	if err := errors.Join(must(Open(name, "w", nil)).seeker.(*descriptor).Close(), lock()); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); lock() != nil; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("the first descriptor still holds its lock")
		}
	}
}

package raw_test

import (
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

func TestTheLockHasOneHolderAndHoldsUpNoCollection(t *testing.T) {
	heap, err := tenure.New(tenure.Config{Limit: tenure.MiB})
	if err != nil {
		t.Fatal(err)
	}
	thread, err := raw.NewThread(heap, "locked")
	if err != nil {
		t.Fatal(err)
	}
	if !thread.TryLockAndUnpark() || thread.TryLock() || thread.TryLockAndUnpark() {
		t.Fatal("a running thread's lock must have one holder")
	}
	if thread.ParkAndUnlock(); !thread.TryLock() || thread.TryLockAndUnpark() {
		t.Fatal("a parked thread's lock must have one holder")
	}
	if err := heap.Collect(-1); err != nil {
		t.Error(err)
	}
	if thread.Unlock(); heap.Close() != nil || thread.TryLockAndUnpark() || !thread.TryLock() {
		t.Error("a closed heap's thread must lock, and not unpark")
	}
}

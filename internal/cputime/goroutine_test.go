//go:build (amd64 || arm64) && !purego

package cputime

import (
	"runtime"
	"testing"
	"time"
)

// If this fails, a new Go has changed its record of a goroutine, and waits in Go functions may count as work.
func TestAGoroutineIsSeenToRunAndToWait(t *testing.T) {
	if got := currentGoroutine().status(); got != statusRunning {
		t.Fatalf("this goroutine has the status %d, at word %d", got, statusPlace())
	}
	other := make(chan *goroutine)
	go func() {
		other <- currentGoroutine()
		<-t.Context().Done()
	}()
	for g, began := <-other, time.Now(); g.status() != statusWaiting; runtime.Gosched() {
		if time.Since(began) > time.Minute {
			t.Fatalf("one that waits has the status %d", g.status())
		}
	}
}

func TestAStatusIsFoundWhereItIsOrNotAtAll(t *testing.T) {
	if got := findStatus(currentGoroutine); got != statusPlace() || got < 0 {
		t.Errorf("it is at %d, and was at %d", got, statusPlace())
	}
	for name, record := range map[string]*goroutine{"without one": new(goroutine), "that cannot be read": nil} {
		if got := findStatus(func() *goroutine { return record }); got != -1 {
			t.Errorf("a record %s has it at %d", name, got)
		}
	}
}

func TestANewStatusIsNotTakenForAWait(t *testing.T) {
	var g goroutine
	if g[statusPlace()].Store(99); g.status() != statusUnknown {
		t.Errorf("got %d", g.status())
	}
}

package cputime

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// goroutine is the start of the runtime's record of one, which is an object of Go's heap, and is only read here.
// No API says whether a goroutine is running, but a word of the record does. Its place is found by
// experiment, so a Go that has moved it is still read rightly, and one that has changed it gives statusUnknown.
type goroutine [64]atomic.Uint32

// anyGoroutine stands for the current one where that cannot be had.
var anyGoroutine goroutine

// status has the runtime's numbers.
type status uint32

const (
	statusUnknown status = iota
	statusRunnable
	statusRunning
	statusSystemCall
	statusWaiting

	statusDead         status = 6
	statusCopyingStack status = 8
	statusPreempted    status = 9
	statusLeaked       status = 10
	statusDeadInC      status = 11
	beingScanned       status = 0x1000
)

func (g *goroutine) word(i int) status { return status(g[i].Load()) &^ beingScanned }

func (g *goroutine) status() status {
	place := statusPlace()
	if place < 0 {
		return statusUnknown
	}
	switch s := g.word(place); s {
	case statusRunnable, statusRunning, statusSystemCall, statusWaiting:
		return s
	case statusCopyingStack, statusPreempted:
		return statusRunning
	case statusDead, statusLeaked, statusDeadInC:
		return statusWaiting
	}
	return statusUnknown
}

// statusPlace is the index of the status among a record's words, or -1.
var statusPlace = sync.OnceValue(func() int {
	if currentGoroutine() == &anyGoroutine {
		return -1
	}
	return findStatus(currentGoroutine)
})

// findStatus gives the first word that says running in two goroutines that are, and waiting in one once it does.
// It reads no further than that word, so it stays within a record that has one.
func findStatus(current func() *goroutine) (place int) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil { // a record without one has ended, and so has the memory
			place = -1
		}
	}()
	for i := range len(goroutine{}) {
		if current().word(i) == statusRunning && showsWaiting(current, i) {
			return i
		}
	}
	return -1
}

// showsWaiting reports whether word i of a new goroutine goes from running to waiting as it blocks.
func showsWaiting(current func() *goroutine, i int) bool {
	subject, over := make(chan *goroutine, 1), make(chan struct{})
	defer close(over)
	go func() {
		if g := current(); g.word(i) == statusRunning {
			subject <- g
		}
		close(subject)
		<-over
	}()
	g := <-subject
	// The patience is in turns and not in time, which a busy or suspended process would use up.
	for turns := 0; g != nil && turns < 1000; turns++ {
		if g.word(i) == statusWaiting {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

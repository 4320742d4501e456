package cputime

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// goroutine is the start of the runtime's record of one, which is never freed, and is only read here.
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

	statusCopyingStack status = 8
	statusPreempted    status = 9
	beingScanned       status = 0x1000
)

func (g *goroutine) word(i int) status { return status(g[i].Load()) &^ beingScanned }

func (g *goroutine) status() status {
	place := statusPlace()
	if place < 0 {
		return statusUnknown
	}
	switch s := g.word(place); s {
	case statusRunnable, statusRunning, statusSystemCall:
		return s
	case statusCopyingStack, statusPreempted:
		return statusRunning
	}
	return statusWaiting
}

// statusPlace is the one word that says running in a goroutine that is, and waiting once it does; or -1.
var statusPlace = sync.OnceValue(func() int {
	if currentGoroutine() == &anyGoroutine {
		return -1
	}
	var candidates []int
	subject, over := make(chan *goroutine), make(chan struct{})
	defer close(over)
	go func() {
		g := currentGoroutine()
		for i := range g {
			if g.word(i) == statusRunning {
				candidates = append(candidates, i)
			}
		}
		subject <- g
		<-over
	}()
	g := <-subject
	for began := time.Now(); time.Since(began) < time.Second; runtime.Gosched() {
		for _, i := range candidates {
			if g.word(i) == statusWaiting && currentGoroutine().word(i) == statusRunning {
				return i
			}
		}
	}
	return -1
})

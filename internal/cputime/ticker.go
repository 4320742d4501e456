package cputime

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Period is the mean time between ticks. Each is random, so that no loop keeps step with them.
const Period = 4 * time.Millisecond

const (
	// periodPerMeter is a hundred times what a tick spends on one, so very many make the period longer.
	periodPerMeter = 3 * time.Microsecond
	// maxCredit bounds the processor time that waits for a tick to find someone at work.
	maxCredit = 50 * time.Millisecond
	// linger keeps the ticks going from one short-lived heap to the next.
	linger = 100 * time.Millisecond
)

var meters struct {
	sync.Mutex
	started   map[*Meter]struct{}
	lastUsed  time.Duration
	isTicking bool
}

// crowdedTicks is how many more ticks IsCrowded will hold for.
var crowdedTicks atomic.Int32

// IsCrowded reports whether a recent tick has found a goroutine waiting for a processor.
func IsCrowded() bool { return crowdedTicks.Load() != 0 }

// Start has the ticker charge m until Stop. Any goroutine may call isParked.
func (m *Meter) Start(isParked func() bool) {
	meters.Lock()
	defer meters.Unlock()
	if !meters.isTicking {
		meters.isTicking, meters.started = true, map[*Meter]struct{}{}
		go newTicker().run()
	}
	m.isParked, meters.started[m] = isParked, struct{}{}
	m.owed.Or(nudge) // for a Claim
}

// Stop ends the charges.
func (m *Meter) Stop() {
	meters.Lock()
	defer meters.Unlock()
	delete(meters.started, m)
	meters.lastUsed = now()
}

type ticker struct {
	last, lastUsage time.Duration // by the clock, and by processTime
	credit          time.Duration // processor time that no meter has been charged

	found      [unknown + 1][]*Meter
	goroutines map[*goroutine]bool // those at work, and whether in a thread that is not parked
}

func newTicker() *ticker {
	return &ticker{last: now(), lastUsage: processTime(), goroutines: map[*goroutine]bool{}}
}

func (t *ticker) run() {
	statusPlace()
	alarm := newAlarm()
	defer alarm.close()
	for period, goesOn := Period, true; goesOn; {
		alarm.sleep(period/2 + rand.N(period))
		var watched int
		watched, goesOn = t.tick()
		period = max(Period, time.Duration(watched)*periodPerMeter)
	}
}

func (t *ticker) tick() (watched int, goesOn bool) {
	at, usage, isAlone := now(), processTime(), runtime.GOMAXPROCS(0) == 1
	elapsed := at - t.last
	t.credit += usage - t.lastUsage
	t.last, t.lastUsage = at, usage

	meters.Lock()
	defer meters.Unlock()
	if workers := t.survey(isAlone); workers > 0 {
		share := t.spend(elapsed, workers)
		for _, m := range t.found[working] {
			// A goroutine that has gone on to another thread owes nothing to the parked one.
			if !m.isParked() || !t.goroutines[m.goroutine.Load()] {
				m.charge(share)
			}
		}
	}
	if len(t.found[inSystemCall])+len(t.found[unknown]) > 0 {
		share := t.spend(elapsed, 1)
		for _, m := range t.found[inSystemCall] {
			m.chargeIfBrief(share)
		}
		for _, m := range t.found[unknown] {
			m.charge(share)
		}
	}
	t.credit = min(t.credit, maxCredit)
	for i := range t.found {
		clear(t.found[i])
		t.found[i] = t.found[i][:0]
	}
	meters.isTicking = len(meters.started) > 0 || at-meters.lastUsed < linger
	return len(meters.started), meters.isTicking
}

// survey sorts the meters by activity, and counts the goroutines that are at work.
func (t *ticker) survey(isAlone bool) (workers int) {
	if clear(t.goroutines); IsCrowded() {
		crowdedTicks.Add(-1)
	}
	for m := range meters.started {
		g, isParked := m.goroutine.Load(), m.isParked()
		doing := m.look(g, isParked, isAlone)
		if doing == idle {
			continue
		}
		t.found[doing] = append(t.found[doing], m)
		if doing == working && (g == nil || g == &anyGoroutine) {
			workers++
		} else if doing == working {
			t.goroutines[g] = t.goroutines[g] || !isParked
		}
	}
	return workers + len(t.goroutines)
}

// spend gives each of n goroutines the time that has elapsed, or its share of the credit if that is less.
func (t *ticker) spend(elapsed time.Duration, n int) time.Duration {
	share := min(elapsed, t.credit/time.Duration(n))
	t.credit -= share * time.Duration(n)
	return share
}

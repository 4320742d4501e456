package cputime

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"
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

// crowdedTicks is for how many more ticks the processors count as crowded.
var crowdedTicks atomic.Int32

// Crowding gives a word, to be only read, that is not 0 if a recent tick has found a goroutine waiting for a processor.
func Crowding() *atomic.Int32 { return &crowdedTicks }

// Start gives a Meter that the ticker charges until Stop, or until thread is dropped. Any goroutine may call isParked.
func Start[T any](thread *T, isParked func(*T) bool) *Meter {
	weakly := weak.Make(thread)
	m := &Meter{askIfParked: func() bool {
		t := weakly.Value()
		return t == nil || isParked(t)
	}}
	m.onDrop = runtime.AddCleanup(thread, (*Meter).forget, m)
	m.lastTake.Store(int64(now()))
	m.owed.Store(nudge) // for a Claim
	meters.Lock()
	defer meters.Unlock()
	if !meters.isTicking {
		meters.isTicking, meters.started = true, map[*Meter]struct{}{}
		go newTicker().run()
	}
	meters.started[m] = struct{}{}
	return m
}

// Stop ends the charges.
func (m *Meter) Stop() {
	m.onDrop.Stop()
	m.forget()
}

func (m *Meter) forget() {
	meters.Lock()
	defer meters.Unlock()
	delete(meters.started, m)
	meters.lastUsed = now()
}

type ticker struct {
	last, lastUsage time.Duration // by the clock, and by processTime
	credit          time.Duration // processor time that no meter has been charged

	scheduler  scheduler
	found      [unknown + 1][]*Meter
	goroutines map[*goroutine]bool // those at work, and whether in a thread that is not parked
}

func newTicker() *ticker {
	return &ticker{last: now(), lastUsage: processTime(), scheduler: newScheduler(), goroutines: map[*goroutine]bool{}}
}

func (t *ticker) run() {
	defer borrowProcessor()()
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
	if running, waiting := t.survey(at, isAlone); running+waiting > 0 {
		// The processors were with the goroutines that run, metered or not, and with one of those that wait: the
		// one that the ticker has displaced. Which one is not known, so they share its time.
		allRunning, allWaiting := t.scheduler.count()
		running, waiting = max(running, allRunning-1), max(waiting, allWaiting)
		share := t.spend(elapsed, running+min(waiting, 1))
		t.chargeAll(working, share)
		t.chargeAll(preempted, share/time.Duration(max(waiting, 1)))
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

// survey sorts the meters by activity, and counts their goroutines that are working and preempted.
func (t *ticker) survey(at time.Duration, isAlone bool) (running, waiting int) {
	if clear(t.goroutines); crowdedTicks.Load() != 0 {
		crowdedTicks.Add(-1)
	}
	var counts [unknown + 1]int
	for m := range meters.started {
		m.noteIfParked(at)
		g := m.goroutine.Load()
		doing := m.look(g, isAlone)
		if doing == idle {
			continue
		}
		t.found[doing] = append(t.found[doing], m)
		isInThread, isSeen := t.goroutines[g]
		if !isSeen {
			counts[doing]++
		}
		if g != nil && g != &anyGoroutine {
			t.goroutines[g] = isInThread || !m.isParked
		}
	}
	return counts[working], counts[preempted]
}

func (t *ticker) chargeAll(doing activity, share time.Duration) {
	for _, m := range t.found[doing] {
		// A goroutine that has gone on to another thread owes nothing to the parked one.
		if !m.isParked || !t.goroutines[m.goroutine.Load()] {
			m.charge(share)
		}
	}
}

// spend gives each of n goroutines the time that has elapsed, or its share of the credit if that is less.
func (t *ticker) spend(elapsed time.Duration, n int) time.Duration {
	share := min(elapsed, t.credit/time.Duration(n))
	t.credit -= share * time.Duration(n)
	return share
}

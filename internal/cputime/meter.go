package cputime

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Meter holds the time that one thread owes. The zero Meter is ready for Start.
type Meter struct {
	owed      atomic.Int64
	goroutine atomic.Pointer[goroutine] // nil until Claim

	// A system call may be work or a wait. Its tick is owed only if the call ends soon after.
	ifBrief, briefUntil atomic.Int64

	postponedTo time.Duration // the thread's own; 0 unless a tick is postponed

	// The ticker's own.
	isParked   func() bool
	wasRunning bool
}

// briefCall is how soon that is.
const briefCall = 100 * time.Microsecond

// crowdMemory is in ticks.
const crowdMemory = 25

// nudge is an amount that makes a thread look at its meter, and that Take leaves out.
const nudge = 1

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// IsDue reports whether Take may give anything. It costs one load.
func (m *Meter) IsDue() bool { return m.owed.Load() != 0 }

// Take gives what is owed, and clears it.
func (m *Meter) Take() time.Duration {
	if m.postponedTo != 0 && now() < m.postponedTo {
		return 0
	}
	m.postponedTo = 0
	owed := m.owed.Swap(0) &^ nudge
	if doubtful := m.ifBrief.Swap(0); doubtful != 0 && int64(now()) < m.briefUntil.Load() {
		owed += doubtful
	}
	return time.Duration(owed)
}

// Postpone moves what is owed to a random moment soon. IsDue stays true.
func (m *Meter) Postpone() {
	if m.IsDue() {
		m.postponedTo = now() + rand.N(Period/4)
	}
}

// Claim says that the caller's goroutine runs the thread, and that its time counts even while the thread
// is parked. Until then only a thread that is not parked owes anything.
func (m *Meter) Claim() {
	if g := currentGoroutine(); m.goroutine.Load() != g {
		m.goroutine.Store(g)
	}
}

// IsClaimedByCaller reports whether the last Claim came from the caller's goroutine, as far as can be told.
func (m *Meter) IsClaimedByCaller() bool { return m.goroutine.Load() == currentGoroutine() }

func (m *Meter) charge(d time.Duration) { m.owed.Add(int64(d) &^ nudge) }

func (m *Meter) chargeIfBrief(d time.Duration) {
	m.briefUntil.Store(int64(now() + briefCall))
	m.ifBrief.Store(int64(d))
	m.owed.Or(nudge)
}

// activity is what a thread is doing at a tick.
type activity uint8

const (
	idle activity = iota
	working
	inSystemCall
	unknown // it is parked, and its goroutine cannot be seen
)

// look is for the ticker, which has taken the only processor if isAlone.
func (m *Meter) look(g *goroutine, isParked, isAlone bool) activity {
	if !isParked && g == nil {
		return working
	} else if g == nil {
		return idle
	}
	switch g.status() {
	case statusRunning:
		m.wasRunning = true
		return working
	case statusRunnable: // it was preempted, or else it has just been woken
		crowdedTicks.Store(crowdMemory)
		if !isParked || m.wasRunning || isAlone {
			return working
		}
	case statusSystemCall:
		return inSystemCall
	case statusWaiting:
		m.wasRunning = false
	case statusUnknown:
		crowdedTicks.Store(crowdMemory)
		if isParked {
			return unknown
		}
		return working
	}
	return idle
}

package cputime

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"
)

// Meter holds the time that one thread owes. It does not keep the thread alive.
type Meter struct {
	owed      atomic.Int64
	goroutine atomic.Pointer[goroutine] // nil until Claim

	// A system call may be work or a wait. Its tick is owed only if the call ends soon after.
	ifBrief, briefUntil atomic.Int64

	postponedTo time.Duration // the thread's own; 0 unless a tick is postponed
	lastTake    atomic.Int64
	onDrop      runtime.Cleanup

	// The ticker's own.
	askIfParked func() bool
	isParked    bool // at the latest tick
	wasRunning  bool
}

// briefCall is how soon that is.
const briefCall = 100 * time.Microsecond

// dormancy is how long a parked thread must have ignored its meter for the ticker to stop asking about it.
const dormancy = 200 * time.Millisecond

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
	m.lastTake.Store(int64(now()))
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

// noteIfParked leaves a dormant thread alone until it answers a nudge. To follow the weak pointer to it during
// each of Go's collections would keep it alive.
func (m *Meter) noteIfParked(at time.Duration) {
	isQuiet := at-time.Duration(m.lastTake.Load()) > dormancy
	if m.isParked && isQuiet && m.IsDue() {
		return
	}
	if m.isParked = m.askIfParked(); m.isParked && isQuiet {
		m.owed.Or(nudge)
	}
}

// activity is what a thread is doing at a tick.
type activity uint8

const (
	idle activity = iota
	working
	preempted // it was at work, and waits for a processor
	inSystemCall
	unknown // it is parked, and its goroutine cannot be seen
)

// look is for the ticker, which has taken the only processor if isAlone.
func (m *Meter) look(g *goroutine, isAlone bool) activity {
	if !m.isParked && g == nil {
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
		if !m.isParked || m.wasRunning || isAlone {
			return preempted
		}
	case statusSystemCall:
		return inSystemCall
	case statusWaiting:
		m.wasRunning = false
	case statusUnknown:
		crowdedTicks.Store(crowdMemory)
		if m.isParked {
			return unknown
		}
		return working
	}
	return idle
}

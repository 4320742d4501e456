package profile

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure/internal/cputime"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/trace"
)

// MaxTimedFrames is how many of its innermost frames a sample of time keeps.
const MaxTimedFrames = 64

// TimedRuntime is a Runtime that books its own processor time. That of any other goes to the calls that
// it has at its next Poll, and none counts while it is parked.
type TimedRuntime interface {
	Runtime
	// SetTimer gives the thread's Timer when a CPU starts to sample it, and nil when the last stops. The
	// runtime may still Record on the old one within this call, in which it must not read the heap.
	SetTimer(*Timer)
	// Frames gives at most so many of the thread's calls, innermost first, with those of functions that are
	// not the guest's, which have no File. It gives none while the runtime is idle.
	Frames(most int) []trace.Function
}

// correctingRuntime is a TimedRuntime that corrects for how the ticker works, as Lua does. The ticker may change,
// so this is no part of the API.
type correctingRuntime interface {
	// SetCorrections follows each SetTimer that gives a Timer.
	//
	//   - crowding is not 0 if goroutines have lately waited for processors. Code that Go cannot preempt should then call
	//     a function before it asks IsDue, or the time of its wait goes to the next thing that it does.
	//   - postpone moves the time that is due to a random moment soon. It is for a thread that has been switched out
	//     at a place that draws far more than its share of switches, and so of ticks.
	//   - promise is for time that has been taken and will be recorded later: it goes to frames if the heap is dropped
	//     first. Each call replaces the last, and one with no time takes it back.
	SetCorrections(crowding *atomic.Int32, postpone func(), promise func(spent time.Duration, frames []trace.Function))
}

// Timer holds the processor time that a thread has used and not yet booked. The runtime asks IsDue
// wherever it moves on from something that may have taken time. Its methods are for the running thread.
type Timer struct {
	meter   *cputime.Meter
	sampler *sampler
	thread  *gc.Thread
}

// giveTimer tells a thread's runtime that it has a Meter.
func (s *sampler) giveTimer(t *gc.Thread) {
	r := timedRuntimeOf(t)
	if r == nil {
		return
	}
	timer := &Timer{t.Meter, s, t}
	r.SetTimer(timer)
	if r, ok := r.(correctingRuntime); ok {
		r.SetCorrections(cputime.Crowding(), t.Meter.Postpone, timer.promise)
	}
}

func timedRuntimeOf(t *gc.Thread) TimedRuntime {
	r, _ := runtimeOf(t).(TimedRuntime)
	return r
}

// IsDue reports whether Take may give any time. It costs one load.
func (t *Timer) IsDue() bool { return t.meter.IsDue() }

// Claim says that the caller's goroutine runs the thread from now on, so that what it does counts even
// while the thread is parked. A runtime calls it when the host calls in.
func (t *Timer) Claim() { t.meter.Claim() }

// Take gives the time that is not booked, for Record. Time that was spent idle is just dropped.
func (t *Timer) Take() time.Duration {
	t.meter.Claim()
	return t.meter.Take()
}

func (t *Timer) promise(spent time.Duration, frames []trace.Function) {
	frames, _ = framesToShow(slices.Clone(frames))
	t.sampler.promised.set(t.thread.ID(), trace.TimedStack{Frames: frames, Time: spent, Samples: 1})
}

// Record books time to frames, innermost first, which it may change.
func (t *Timer) Record(spent time.Duration, frames []trace.Function) {
	t.sampler.record(t.thread, spent, frames)
}

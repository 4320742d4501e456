package profile

import (
	"errors"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// A guest can catch refusals in a loop. One gets a snapshot if it has an eighth more live data than
// any before it, or else after a rest, which is longer where snapshots are slow. Huge requests are
// paced apart, so that a harmless one never costs a full heap its snapshot.
const (
	refusalRest    = 10 * time.Second
	restOverLength = 20
)

// recorded is what the snapshots so far have held. Its amounts include charges.
type recorded struct {
	whenFull, whenHuge refusals
	mostAtExit         stats.Bytes
}

// refusals paces the snapshots of one kind of refusal.
type refusals struct {
	mostLive  stats.Bytes
	restUntil time.Time
	// A survey that finds too little is not repeated during the rest until a refusal's figure reaches
	// resurveyAt, which takes the allocation of a sixteenth of what it found.
	resurveyAt stats.Bytes
}

// collected keeps resurveyAt in step with the figure. A full collection, or a whole cycle, has paid for
// another survey.
func (r *recorded) collected(e stats.Event) {
	for _, kind := range [...]*refusals{&r.whenFull, &r.whenHuge} {
		if kind.resurveyAt -= e.Before.Occupied() - e.After.Occupied(); pause.CompletesOld(&e) {
			kind.resurveyAt = 0
		}
	}
}

func (o *observer) Refused(t *gc.Thread, refusal *stats.Refusal) {
	p := (*Profile)(o)
	defer timeAsSnapshot(p.world)()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.outputs.wantEvents {
		return
	}
	p.tick()
	p.emit(generationsOf(p.world.Room()))
	functions, _ := p.sites.functionsOf(t)
	p.emit(&trace.Refusal{Figures: *refusal, Thread: t.ID(), Functions: functions})

	earlier := &p.recorded.whenFull
	if refusal.Requested > refusal.Live {
		earlier = &p.recorded.whenHuge
	}
	began, needed := time.Now(), stats.Bytes(0)
	if began.Before(earlier.restUntil) {
		needed = earlier.mostLive + earlier.mostLive/8
	} else {
		earlier.resurveyAt = 0
	}
	// The refusal's figure may count garbage, so it can only rule a snapshot out.
	if !p.outputs.wantSnapshots() || refusal.Live < max(needed, earlier.resurveyAt) {
		return
	}
	if s := p.survey(); s.live >= needed {
		p.record(s, trace.Snapshot{Reason: trace.ReasonRefusal, Refusal: *refusal})
		earlier.mostLive = max(earlier.mostLive, s.live)
		earlier.restUntil = time.Now().Add(max(refusalRest, restOverLength*time.Since(began)))
	} else {
		earlier.resurveyAt = refusal.Live + s.live/16
	}
}

// Snapshot records a snapshot in Options.Trace and Options.Sink, if there is either. It returns the
// errors that they have had.
func (p *Profile) Snapshot(label string) error {
	return p.whileStopped(func() error {
		if p.outputs.wantSnapshots() {
			p.record(p.survey(), trace.Snapshot{Reason: trace.ReasonRequest, Label: clip(label, maxLabel)})
		}
		return p.outputs.err
	})
}

// SnapshotAtExit is Snapshot for the end of the program. Of several calls, as a program comes apart,
// it records only those that find more live data than the ones before.
func (p *Profile) SnapshotAtExit() error {
	return p.whileStopped(func() error {
		if !p.outputs.wantSnapshots() {
			return p.outputs.err
		}
		if s := p.survey(); s.live > p.recorded.mostAtExit || p.recorded.mostAtExit == 0 {
			p.recorded.mostAtExit = s.live
			p.record(s, trace.Snapshot{Reason: trace.ReasonExit})
		}
		return p.outputs.err
	})
}

func (p *Profile) record(s *snapshot, opening trace.Snapshot) {
	p.tick()
	p.emit(generationsOf(p.world.Room()))
	p.emitGauges()
	p.drainRing()
	if o := &p.outputs; o.sink == nil && o.writer != nil {
		p.checkWriter(s.write(opening, o.writer))
	} else {
		_ = s.write(opening, (*pastRing)(p)) // the outputs keep their own errors
	}
	p.flush()
}

// Dump gives sink a trace that stands alone: the definitions, the events in the ring if there is
// one, the totals of the sites, and a new snapshot. The threads stay stopped while sink runs, and it
// must not call the heap or the profile. A profile that has stopped gives all but the snapshot.
func (p *Profile) Dump(sink trace.Sink) error {
	sink = guardedSink{sink}
	ran := false
	err := p.whileStopped(func() error {
		ran = true
		return p.dumpWithSnapshot(sink)
	})
	if ran || !errors.Is(err, ErrStopped) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dumpHistory(sink)
}

func (p *Profile) dumpWithSnapshot(sink trace.Sink) error {
	s := p.survey()
	p.tick()
	err := p.dumpHistory(sink)
	write := untilError(sink, &err)
	write(generationsOf(p.world.Room()))
	if p.eachGauge(write); err != nil {
		return err
	}
	return s.write(trace.Snapshot{Reason: trace.ReasonRequest}, sink)
}

func (p *Profile) dumpHistory(sink trace.Sink) (err error) {
	write := untilError(sink, &err)
	if p.outputs.ring != nil {
		_, err = p.outputs.ring.Replay(sink)
	} else {
		write(new(p.start))
		p.sites.eachDefinition(write)
		write(&trace.Interval{Elapsed: p.clock.last.Sub(p.start.Time)})
	}
	p.sites.eachTotal(func(total *trace.SiteTotal) { write(total) })
	return err
}

func untilError(sink trace.Sink, err *error) func(trace.Record) {
	return func(r trace.Record) {
		if *err == nil {
			*err = sink.Write(r)
		}
	}
}

// Dump is Profile.Dump for the profile that is running on a heap. If there is none, the snapshot
// says who holds what, but not who allocated it.
func Dump(heap *tenure.Heap, sink trace.Sink) error {
	return (*gc.Heap)(heap).Inspect(func(world gc.Stopped) error {
		defer timeAsSnapshot(world)()
		running, _ := world.Observer().(*observer)
		p := (*Profile)(running)
		if p == nil {
			p = new(Profile)
			p.begin((*gc.Heap)(heap), world)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.dumpWithSnapshot(guardedSink{sink})
	})
}
